"""Undo the tricks that hide a word from a filter and leave it legible, and tell them from honest uses.

The tables are Unicode's data. They are kept here so that no library's update changes a stored clue.
"""

import re
import unicodedata

from mailfilter.clues.characters import byte_table, special_characters

# From the confusables of UTS #39: each Latin letter, then the letters of other alphabets that pass for it.
_CONFUSABLES = (
    "aαаꭺ bЬвᏏᏼᑲᖯ cсⲥꮯ dԁᏧᑯꓒꭰ eεеҽꭼ fғք gԍցᏻꮐ hнһհᏂꮋ iιіᎥꙇꭵ jϳјꭻ kκкⲕꮶ lӏⳑꮮ mмꮇ nηпոռ oοσоօⲟ "
    "pρрᴩⲣꮲ qԛգզ rгᴦⲅꭱꮁꮢ sѕꮪ tτтꭲ uυս vνѵꮩ wωѡԝաꮃ xχхᕁᕽ yγуү zꮓ AΑАᎪᗅꓮ BΒВᏴᗷꓐ CСᏟⲤꓚ DᎠᗞᗪꓓ EΕЕᎬꓰ "
    "FϜᖴꓝ GԌᏀᏳꓖ HΗНᎻᕼⲎꓧ IΙІӀⲒꓲ JͿЈᎫᒍꓙ KΚКᏦⲔꓗ LᏞᒪⳐꓡ MΜϺМᎷᗰⲘꓟ NΝⲚꓠ OΟОՕⲞꓳ PΡРᏢᑭⲢꓑ RᎡᏒᖇꓣ SЅՏᏕᏚꓢ "
    "TΤТᎢⲦꓔ UՍᑌꓴ VѴᏙᐯꓦ WԜᎳᏔꓪ XΧХⲬꓫ YΥУҮᎩᎽⲨꓬ ZΖᏃꓜ "
)
_FOREIGN = "\u0370-\u058f\u13a0-\u167f\u2c80-\u2cff\ua4d0-\ua4ff\ua640-\ua69f\uab70-\uabbf"  # those alphabets
_FOREIGN_LETTER = re.compile(f"[{_FOREIGN}]")
_MIXED = re.compile(f"[{_FOREIGN}](?:[a-zA-Z]|(?<=[a-zA-Z].))")
_WORD = re.compile(r"[^\W\d_]+")
_FORMULA = re.compile("[a-zA-Z]*[α-ξπ-ω][A-Z]*|[μΩΔ][a-zA-Z]+")  # such as a protein's name, or a unit

# Latin letters in a style that NFKC leaves alone: small capitals, and letters in brackets, discs and squares.
_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_SMALL_CAPITALS = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡxʏᴢ"
_ENCLOSED_ALPHABETS = (0x249C, 0x1F110, 0x1F150, 0x1F170)  # where each one's A is
_SMALL = "\u0251\u0261\u0262\u0269\u026a\u0274\u0280\u028f\u0299\u029c\u029f\u1d00-\u1d22\ua730\ua731\ua7af"
_STYLED = f"{_SMALL}\u1d2c-\u1d5b\u249c-\u24e9\U0001d400-\U0001d6a3\U0001f110-\U0001f189"
_STYLED_LETTER = re.compile(f"[{_STYLED}]|ǫ(?=ᴜ)")  # generators of small capitals have no q
_STYLED_WORD = re.compile(f"[{_STYLED}]{{3}}")
_WIDE_WORD = re.compile("[Ａ-Ｚａ-ｚ]{3}")
_EAST_ASIAN = re.compile("[\u3040-\u9fff\uac00-\ud7af]")  # whose writers use wide letters in earnest
_ACCENT = re.compile("[\u0300-\u036f]")  # the only characters that NFKC joins to ASCII ones
_OVERLAY = re.compile("[\u0300-\u036f](?<=[a-zA-Z].)[\u0300-\u036f]*")  # what NFKC could not join to a letter

_IGNORABLE = (  # Default_Ignorable_Code_Point, less the soft hyphen
    "\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164"
    "\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufff8\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
_CONTROL = "\x00-\x08\x0e-\x1a\x7f"
_INVISIBLE = re.compile(f"[\xad{_IGNORABLE}{_CONTROL}]+")
# Other scripts need joiners and word breaks, and German keeps an f from a ligature with one.
_ALPHABETIC = "a-zA-Z\xc0-\u024f\u0370-\u052f"
_SPLIT = re.compile(
    f"[{_IGNORABLE}](?<=[{_ALPHABETIC}].)(?<!f\u200c)[\xad{_IGNORABLE}]*+[{_ALPHABETIC}]"
    "|\xad(?:[a-zA-Z]\xad){3}"  # no language is hyphenated after every letter
)
_LINKABLE = re.compile(r"\d|\.\S*[a-z]")
_REVERSED = re.compile("\u202e([^\u202c\n]*)")
_ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u205f\u2800]")
_KEPT_APART = "\x1f"  # for an odd space, which NFKC would make a plain one. It is white space to str.split.

_GAPS = f" {_KEPT_APART}._*|/~+-"
_SPACED = re.compile(rf"(?<![\w'])[^\s._*|/~+-]([{_GAPS}])\S(?:\1\S)*(?![\w'])")
_LONGEST_HEADING = 40  # letters
_MOST_HEADING_WORDS = 4

_UNUSUAL = re.compile("[^\t-\r -~¡-§©«¬®°±¶·»¿-ÿ‘-”•–—€]")  # other characters need no work
_FEWEST_TRICKS = 3  # in a long text, where one or two come from pasting
_CHARACTERS_A_TRICK = 80
_NEARBY_WORDS = 3


def _latin_by_look_alike() -> dict[int, str]:
    latin = {}
    for row in _CONFUSABLES.split():
        for look_alike in row[1:]:
            latin[ord(look_alike)] = row[0]
    return latin


def _plain_by_styled() -> dict[str, str]:
    plain = {"ɑ": "a", "ɡ": "g", "ɩ": "i", "ǫ": "q"}
    for position, letter in enumerate(_LETTERS):
        plain[_SMALL_CAPITALS[position]] = letter
        for start in _ENCLOSED_ALPHABETS:
            plain[chr(start + position)] = letter
    return plain


def _in_outline(character: str) -> str:
    if character.isalpha() or character == "?":  # which stands for whatever is not ASCII
        return "a"
    if character in f"\n{_GAPS}":
        return " "
    return "#"


_AS_LATIN = _latin_by_look_alike()
_UNSTYLED = _plain_by_styled()
_OUTLINE_TABLE = byte_table(_in_outline)


def plain_text(text: str) -> str:
    """The text as a reader takes it."""
    revealed, _ = reveal(text)
    return revealed


def reveal(text: str) -> tuple[str, list[str]]:
    """The text as a reader takes it, in its own case, and the tricks that were needed to hide it."""
    tricks: list[str] = []  # each step adds those that it finds
    if not text.isascii() and _UNUSUAL.search(special_characters(text)):
        text = _visible(text, tricks)
        text = _unstyled(text, tricks)
        text = _in_latin(text, tricks)
    if _may_have_spaced_letters(text):
        text = _unspaced(text, tricks)
    return text.replace(_KEPT_APART, " "), tricks


def _is_deliberate(count: int, text: str) -> bool:
    """Whether so many uses of a trick are too many to be an accident."""
    return count >= min(_FEWEST_TRICKS, 1 + len(text) // _CHARACTERS_A_TRICK)


def _visible(text: str, tricks: list[str]) -> str:
    """Without invisible characters, and with reversed letters in the order in which they show."""
    if not _INVISIBLE.search(special_characters(text)):
        return text
    if "\u202e" in text and _has_reversed_word(text):
        tricks.append("reversed letters")
        text = _REVERSED.sub(lambda run: run[1][::-1], text)
    visible = _INVISIBLE.sub("", text)
    if _SPLIT.search(text) and _splits_words_on_purpose(text, visible):
        tricks.append("split words")
    return visible


def _has_reversed_word(text: str) -> bool:
    return any(re.search("[a-zA-Z]{3}", run) for run in _REVERSED.findall(text))


def _splits_words_on_purpose(text: str, visible: str) -> bool:
    """Shops split dates, streets and host names, so that a phone does not make links of them."""
    words = [word for word in text.split() if _WORD.search(word) or _LINKABLE.search(word)]
    split_positions = [position for position, word in enumerate(words) if _SPLIT.search(word)]
    if 2 * len(split_positions) > len(words):
        return True
    unexplained = 0
    for position in split_positions:
        nearby = words[max(0, position - _NEARBY_WORDS) : position + _NEARBY_WORDS + 1]
        if not _LINKABLE.search(" ".join(nearby)):
            unexplained += 1
    return _is_deliberate(unexplained, visible)


def _unstyled(text: str, tricks: list[str]) -> str:
    """With plain letters for bold, wide, enclosed and struck ones."""
    special = special_characters(text)
    has_styled_letters = bool(_STYLED_LETTER.search(special))
    has_styled_word = has_styled_letters and _STYLED_WORD.search(text)
    has_wide_word = _WIDE_WORD.search(special) and _WIDE_WORD.search(text)
    if has_styled_word or (has_wide_word and not _EAST_ASIAN.search(special)):
        tricks.append("styled letters")
    if has_styled_letters:
        text = _STYLED_LETTER.sub(lambda letter: _UNSTYLED.get(letter[0], letter[0]), text)
    if _ODD_SPACE.search(special):
        text = _ODD_SPACE.sub(_KEPT_APART, text)
    if unicodedata.is_normalized("NFKC", special) and not has_styled_letters and not _ACCENT.search(special):
        return text
    # By line, since one character that needs work makes NFKC slow for all of a string.
    text = "\n".join([unicodedata.normalize("NFKC", line) for line in text.split("\n")])
    return _OVERLAY.sub("", text)


def _in_latin(text: str, tricks: list[str]) -> str:
    """A word is Latin in disguise if it can be read as Latin throughout, and has no reason to be foreign."""
    foreign = _FOREIGN_LETTER.findall(special_characters(text))
    if not foreign:
        return text
    # Real Greek or Russian soon needs a letter that looks like no Latin one.
    has_no_language = all(ord(letter) in _AS_LATIN for letter in set(foreign))
    is_long = has_no_language and len(foreign) >= _LONGEST_HEADING
    if not is_long and not _MIXED.search(text):
        return text
    suspects = set(_WORD.findall(text))
    if not has_no_language:
        suspects = {word for word in suspects if _MIXED.search(word)}
    readings = {word: word.translate(_AS_LATIN) for word in suspects if _passes_for_latin(word)}
    telling = [word for word in readings if len(word) > 2 and not _FORMULA.fullmatch(word)]
    # In a Russian text, a stray Latin letter is a slip of the keyboard.
    is_mostly_latin = has_no_language or 4 * len(foreign) < len(text)
    if is_mostly_latin and _is_deliberate(len(telling), text):
        tricks.append("look-alike letters")
    return _WORD.sub(lambda word: readings.get(word[0], word[0]), text)


def _passes_for_latin(word: str) -> bool:
    """Whether it has foreign letters, and each of them looks like a Latin one."""
    return bool(_FOREIGN_LETTER.search(word)) and not _FOREIGN_LETTER.search(word.translate(_AS_LATIN))


def _may_have_spaced_letters(text: str) -> bool:
    outline = f" {text} ".encode("ascii", "replace").translate(_OUTLINE_TABLE)
    return outline.rfind(b" a a a ") >= 0  # a third faster than `in`, for this pattern


def _unspaced(text: str, tricks: list[str]) -> str:
    """Join letters that stand one gap apart. A wider gap, or another kind, ends the word."""
    lines = text.split("\n")
    letters_in_prose = 0
    letters_in_headings = 0
    for position, line in enumerate(lines):
        words = _spaced_words(line)
        long_words = [word for word in words if len(word) > 2]
        if not long_words:
            continue
        lines[position] = _SPACED.sub(_without_gaps, line)
        letters = "".join([word for word in long_words if word.isascii()])
        is_alone = len(lines) > 1 and len(_WORD.findall(lines[position])) == len(words)
        is_set_off = letters.isupper() or (is_alone and letters_in_headings < _LONGEST_HEADING // 2)
        if is_set_off and len(words) <= _MOST_HEADING_WORDS and len(letters) <= _LONGEST_HEADING:
            letters_in_headings += len(letters)
        elif any(len(set(word)) > 3 for word in words):  # not initials, nor a row of a table
            letters_in_prose += len(letters)
    text = "\n".join(lines)
    if letters_in_prose >= 4 + len(text) // 60 or _is_all_headings(text, letters_in_headings):
        tricks.append("spaced letters")
    return text


def _spaced_words(line: str) -> list[str]:
    words = []
    for spaced in _SPACED.finditer(line):
        words += _WORD.findall(_without_gaps(spaced))
    return words


def _without_gaps(spaced: re.Match[str]) -> str:
    return spaced[0][::2]


def _is_all_headings(text: str, letters_in_headings: int) -> bool:
    """A spaced heading or two is a matter of style, but not a third of the text."""
    if letters_in_headings <= _LONGEST_HEADING:
        return False
    letters = sum(character.isalpha() for character in text)
    return letters_in_headings > letters // 3
