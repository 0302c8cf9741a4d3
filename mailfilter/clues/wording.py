"""Tokens for what a message says, in any script."""

import re
import unicodedata
from itertools import filterfalse, pairwise

_MOST_WORDS = 600
_MOST_PAIRS = 40
_MOST_CHARACTERS = 2100
_SEARCHED = 16_000  # for those characters, since addresses and padding do not count
_LONGEST_WORD = 24

_URL = re.compile(r"://\S+")
_INVISIBLE = re.compile("[\xad\u034f\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufe00-\ufe0f\ufeff]+")
# Thai, Lao, Myanmar, Khmer, kana and Han are written without spaces, so two letters stand for a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\U00020000-\U0003ffff"
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]{{2,}}")
_SYMBOL = re.compile("([\x80-\xbf\u060c\u061f\u0964\u2010-\u2bff\u3000-\u303f\ufffd\U0001f000-\U0001faff])")
_MIXED_SCRIPTS = re.compile("[\u0370-\u052f](?:[a-zA-Z]|(?<=[a-zA-Z].))")
# Greek and Cyrillic letters that pass for Latin ones.
_AS_LATIN = str.maketrans(
    "АВЕКМНОРСТХУЅІЈаеорсухѕіјԁΑΒΕΖΗΙΚΜΝΟΡΤΥΧονιαρ", "ABEKMHOPCTXYSIJaeopcyxsijdABEZHIKMNOPTYXoviap"
)
# Byte tables split a text many times faster than a pattern does.
_SPACES = bytes(c if c > 127 or chr(c).isalnum() or c in b"$%!'" else 32 for c in range(256))
_MARKS = bytes(32 if c > 127 or c < 32 or chr(c).isalnum() else c for c in range(256))
_NINES = str.maketrans("012345678", "9" * 9)


def words_of(text: str) -> list[str]:
    """The words as a reader sees them, in their own case. A symbol is a word."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))[:_MOST_CHARACTERS].replace("’", "'")
        text = _UNSPACED_RUN.sub(_letter_pairs, " ".join(_SYMBOL.split(text)))
    spaced = text.encode(errors="replace").translate(_SPACES).decode()
    spaced = spaced.replace("!", " ! ").replace("$", " $ ").replace("%", " % ")
    words = spaced.split(maxsplit=_MOST_WORDS)[:_MOST_WORDS]
    if not text.isascii() and _MIXED_SCRIPTS.search(text):
        return [word.translate(_AS_LATIN) if _MIXED_SCRIPTS.search(word) else word for word in words]
    return words


def lower_words(text: str) -> list[str]:
    return [word.lower()[:_LONGEST_WORD] for word in words_of(text)]


def disguises(text: str) -> list[str]:
    """The tricks that `words_of` sees through."""
    if text.isascii():
        return []
    found = {
        "look-alike letters": _MIXED_SCRIPTS.search(text),
        "styled letters": re.search("[\U0001d400-\U0001d7ff\u24b6-\u24e9]", text),
        "split words": re.search("[\u200b-\u200d\u2060\ufeff](?<=[a-zA-Z].)[a-zA-Z]", text),
    }
    return [name for name, match in found.items() if match]


def body_tokens(text: str) -> set[str]:
    text = _URL.sub(" ", _both_ends(text, _SEARCHED))
    tricks = disguises(text[:_MOST_CHARACTERS])
    if "\u200c" in text or "\u034f" in text:  # newsletters pad their preview line with thousands of these
        text = " ".join(_INVISIBLE.sub("", text).split())
    text = _both_ends(text, _MOST_CHARACTERS)
    written = words_of(text)
    words = " ".join(written).lower().split()
    tokens = set(words)
    if max(map(len, tokens), default=0) > _LONGEST_WORD:
        tokens = {word[:_LONGEST_WORD] for word in tokens}
    shouted = [word for word in filter(str.isupper, written) if len(word) > 2]
    marks = set(
        text.encode(errors="replace").translate(_MARKS).decode().split(maxsplit=_MOST_WORDS)[:_MOST_WORDS]
    )
    numbers = " ".join(filterfalse(str.isalpha, tokens)).translate(_NINES).split()
    tokens.update(
        [f"number:{shape[:14]}" for shape in set(numbers) if "9" in shape],
        [f"capitals:{word[:_LONGEST_WORD]}" for word in set(shouted)],
        [f"mark:{mark[:3]}" for mark in marks],
        [f"pair:{one} {other}"[:50] for one, other in pairwise(words[:_MOST_PAIRS])],
        [f"style:{trick}" for trick in tricks],
    )
    if words:
        tokens.add(f"style:{about(len(words))} words")
        tokens.add(f"style:{about(16 * len(shouted) // len(words))} in 16 words in capitals")
        tokens.add(f"style:{about(words.count('!'))} exclamation marks")
    return tokens


def subject_tokens(subject: str) -> set[str]:
    if not subject:
        return set()
    subject = subject[:200]
    words = lower_words(subject)[:30]
    quarters = 4 * sum(map(str.isupper, subject)) // (sum(map(str.isalpha, subject)) or 1)
    return {
        *words,
        *[f"subject:{word}" for word in words],
        *[f"subject:{mark}" for mark in set(subject) if mark.isascii() and not mark.isalnum() and mark > " "],
        *[f"subject:with {trick}" for trick in disguises(subject)],
        f"subject:{about(len(subject))} characters",
        f"subject:{quarters} in 4 letters in capitals",
    }


def about(count: int) -> str:
    """A range that doubles: 0, 1, 2-3, 4-7 and so on."""
    low = 1 << count.bit_length() >> 1
    return f"{low}-{2 * low - 1}" if count > 1 else str(count)


def _both_ends(text: str, most: int) -> str:
    """A long message's footer says more about it than its middle does."""
    return text if len(text) <= most else f"{text[: most * 2 // 3]} {text[1 - most // 3 :]}"


def _letter_pairs(run: re.Match[str]) -> str:
    return f" {' '.join(map(''.join, pairwise(run[0])))} "
