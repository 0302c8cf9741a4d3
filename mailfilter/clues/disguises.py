"""Undo the tricks that hide a word from a filter and leave it legible, and tell them from honest uses.

The tables are Unicode's data. They are kept here so that no library's update changes a stored clue.
"""

import re
import unicodedata

# From the confusables of UTS #39: each Latin letter, then the letters of other alphabets that pass for it.
_CONFUSABLES = (
    "aαаꭺ bЬвᏏᏼᑲᖯ cсⲥꮯ dԁᏧᑯꓒꭰ eεеҽꭼ fғք gԍցᏻꮐ hнһհᏂꮋ iιіᎥꙇꭵ jϳјꭻ kκкⲕꮶ lӏⳑꮮ mмꮇ nηпոռ oοσоօⲟ "
    "pρрᴩⲣꮲ qԛգզ rгᴦⲅꭱꮁꮢ sѕꮪ tτтꭲ uυս vνѵꮩ wωѡԝաꮃ xχхᕁᕽ yγуү zꮓ AΑАᎪᗅꓮ BΒВᏴᗷꓐ CСᏟⲤꓚ DᎠᗞᗪꓓ EΕЕᎬꓰ "
    "FϜᖴꓝ GԌᏀᏳꓖ HΗНᎻᕼⲎꓧ IΙІӀⲒꓲ JͿЈᎫᒍꓙ KΚКᏦⲔꓗ LᏞᒪⳐꓡ MΜϺМᎷᗰⲘꓟ NΝⲚꓠ OΟОՕⲞꓳ PΡРᏢᑭⲢꓑ RᎡᏒᖇꓣ SЅՏᏕᏚꓢ "
    "TΤТᎢⲦꓔ UՍᑌꓴ VѴᏙᐯꓦ WԜᎳᏔꓪ XΧХⲬꓫ YΥУҮᎩᎽⲨꓬ ZΖᏃꓜ "
)
_AS_LATIN = {ord(letter): row[0] for row in _CONFUSABLES.split() for letter in row[1:]}
_FOREIGN = "\u0370-\u058f\u13a0-\u167f\u2c80-\u2cff\ua4d0-\ua4ff\ua640-\ua69f\uab70-\uabbf"  # those alphabets
_FOREIGN_LETTER = re.compile(f"[{_FOREIGN}]")
_MIXED = re.compile(f"[{_FOREIGN}](?:[a-zA-Z]|(?<=[a-zA-Z].))")
_WORD = re.compile(r"[^\W\d_]+")
_FORMULA = re.compile("[a-zA-Z]*[α-ξπ-ω][A-Z]*|[μΩΔ][a-zA-Z]+")  # such as a protein's name, or a unit

# Latin letters in a style that NFKC leaves alone: small capitals, and letters in brackets, discs and squares.
_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_UNSTYLED = {
    **dict(zip("ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡxʏᴢɑɡɩ", _LETTERS + "agi", strict=True)),
    **{chr(a + at): to for a in (0x249C, 0x1F110, 0x1F150, 0x1F170) for at, to in enumerate(_LETTERS)},
}
_SMALL = "\u0251\u0261\u0262\u0269\u026a\u0274\u0280\u028f\u0299\u029c\u029f\u1d00-\u1d22\ua730\ua731\ua7af"
_STYLED = f"{_SMALL}\u1d2c-\u1d5b\u249c-\u24e9\U0001d400-\U0001d6a3\U0001f110-\U0001f189"
_STYLED_LETTER = re.compile(f"[{_STYLED}]|ǫ(?=ᴜ)")  # generators of small capitals have no q
_STYLED_WORD = re.compile(f"[{_STYLED}]{{3}}")
_WIDE_WORD = re.compile("[Ａ-Ｚａ-ｚ]{3}")
_EAST_ASIAN = re.compile("[\u3040-\u9fff\uac00-\ud7af]")  # whose writers use wide letters in earnest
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
_OUTLINE = bytes(
    ord("a") if chr(c).isalpha() or c == ord("?") else 32 if chr(c) in f"\n{_GAPS}" else ord("#")
    for c in range(256)
)
_LONGEST_HEADING = 40  # letters
_MOST_HEADING_WORDS = 4

_UNUSUAL = re.compile("[^\t-\r -~¡-§©«¬®°±¶·»¿-ÿ‘-”•–—€]")  # other characters need no work
_FEWEST_TRICKS = 3  # in a long text, where one or two come from pasting
_CHARACTERS_A_TRICK = 80


def plain_text(text: str) -> str:
    return reveal(text)[0]


def reveal(text: str) -> tuple[str, list[str]]:
    """The text as a reader takes it, in its own case, and the tricks that were needed to hide it."""
    tricks: list[str] = []
    if not text.isascii() and _UNUSUAL.search(text):
        text = _in_latin(_unstyled(_visible(text, tricks), tricks), tricks)
    return _unspaced(text, tricks).replace(_KEPT_APART, " "), tricks


def _is_deliberate(count: int, text: str) -> bool:
    return count >= min(_FEWEST_TRICKS, 1 + len(text) // _CHARACTERS_A_TRICK)


def _visible(text: str, tricks: list[str]) -> str:
    if not _INVISIBLE.search(text):
        return text
    if "\u202e" in text and any(re.search("[a-zA-Z]{3}", run) for run in _REVERSED.findall(text)):
        tricks.append("reversed letters")
        text = _REVERSED.sub(lambda run: run[1][::-1], text)
    visible = _INVISIBLE.sub("", text)
    if _SPLIT.search(text):
        words = [word for word in text.split() if _WORD.search(word) or _LINKABLE.search(word)]
        split = [at for at, word in enumerate(words) if _SPLIT.search(word)]
        # Shops split dates, streets and host names, so that a phone does not make links of them.
        idle = [at for at in split if not _LINKABLE.search(" ".join(words[max(0, at - 3) : at + 4]))]
        if 2 * len(split) > len(words) or _is_deliberate(len(idle), visible):
            tricks.append("split words")
    return visible


def _unstyled(text: str, tricks: list[str]) -> str:
    if _STYLED_WORD.search(text) or (_WIDE_WORD.search(text) and not _EAST_ASIAN.search(text)):
        tricks.append("styled letters")
    text = _STYLED_LETTER.sub(lambda found: _UNSTYLED.get(found[0], found[0]).replace("ǫ", "q"), text)
    return _OVERLAY.sub("", unicodedata.normalize("NFKC", _ODD_SPACE.sub(_KEPT_APART, text)))


def _in_latin(text: str, tricks: list[str]) -> str:
    """A word is Latin in disguise if it can be read as Latin throughout, and has no reason to be foreign."""
    if not (foreign := _FOREIGN_LETTER.findall(text)):
        return text
    # Real Greek or Russian soon needs a letter that looks like no Latin one.
    has_no_language = all(ord(letter) in _AS_LATIN for letter in set(foreign))
    is_long = has_no_language and len(foreign) >= _LONGEST_HEADING
    if not is_long and not _MIXED.search(text):
        return text
    disguised = {
        word
        for word in set(_WORD.findall(text))
        if (has_no_language or _MIXED.search(word))
        and _FOREIGN_LETTER.search(word)
        and not _FOREIGN_LETTER.search(word.translate(_AS_LATIN))
    }
    telling = [word for word in disguised if len(word) > 2 and not _FORMULA.fullmatch(word)]
    # In a Russian text, a stray Latin letter is a slip of the keyboard.
    if _is_deliberate(len(telling), text) and (has_no_language or 4 * len(foreign) < len(text)):
        tricks.append("look-alike letters")
    return _WORD.sub(lambda word: word[0].translate(_AS_LATIN) if word[0] in disguised else word[0], text)


def _unspaced(text: str, tricks: list[str]) -> str:
    """Join letters that stand one gap apart. A wider gap, or another kind, ends the word."""
    if b" a a a " not in f" {text} ".encode("ascii", "replace").translate(_OUTLINE):
        return text
    lines, in_prose, in_headings = text.split("\n"), 0, 0
    for at, line in enumerate(lines):
        runs = [found[0][::2] for found in _SPACED.finditer(line)]
        words = [word for run in runs for word in _WORD.findall(run)]
        if max(map(len, words), default=0) < 3:
            continue
        lines[at] = _SPACED.sub(lambda found: found[0][::2], line)
        letters = "".join(word for word in words if len(word) > 2 and word.isascii())
        is_alone = len(lines) > 1 and len(_WORD.findall(lines[at])) == len(words)
        is_set_off = letters.isupper() or (is_alone and in_headings < _LONGEST_HEADING // 2)
        if is_set_off and len(words) <= _MOST_HEADING_WORDS and len(letters) <= _LONGEST_HEADING:
            in_headings += len(letters)
        elif any(len(set(word)) > 3 for word in words):  # not initials, nor a row of a table
            in_prose += len(letters)
    text = "\n".join(lines)
    is_all_headings = in_headings > max(_LONGEST_HEADING, sum(map(str.isalpha, text)) // 3)
    if is_all_headings or in_prose >= 4 + len(text) // 60:
        tricks.append("spaced letters")
    return text
