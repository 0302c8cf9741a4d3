"""Tokens for what a message says, in any script.

A short secret can be guessed back from its hash, so no token holds a digit of the text: only shapes.
"""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import compress, count, pairwise
from operator import not_

from mailfilter.clues.disguises import plain_text, reveal

Runs = Iterator[Collection[str]]  # tokens, in one run for each step of the work
DISGUISED = "world:disguised text"  # whichever the trick, and wherever

_MOST_WORDS = 600
_MOST_PAIRS = 40
_MOST_CHARACTERS = 2100
_SEARCHED = 16_000  # for those characters, since addresses and padding do not count
_LONGEST_WORD = 24

_BLANKS = re.compile(" " * 20 + "+")  # spelled out, it is found many times faster
_URL = re.compile(r"://\S+")
# Thai, Lao, Myanmar, Khmer, kana and Han are written without spaces, so two letters stand for a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\U00020000-\U0003ffff"
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]{{2,}}")
_SYMBOL = re.compile("([\x80-\xbf\u060c\u061f\u0964\u2010-\u2bff\u3000-\u303f\ufffd\U0001f000-\U0001faff])")
_DASH = re.compile("[\u2010-\u2013\u2212]")
_DIGITS = re.compile(r"[\d\u24eb-\u24ff\u2776-\u2793]|[〇零一二三四五六七八九]{3,}")
_DIGIT = re.compile(r"\d")
_WITH_NINE = re.compile(r"(?<![^\W_])[^\W_9]*+9[^\W_]*")
_LETTER = re.compile(r"[^\s9-]")
_NO_SMALL_LETTER = re.compile(r"[A-Z'](?<![^ ].)[^ a-z]{2,}+(?![^ ])")
_DASHED_CAPITALS = re.compile(r"[A-Z]{3,5}(?:-[A-Z]{3,5})+")
_LONGEST_GROUP = 5  # of a code that is written in even groups
# Byte tables split a text many times faster than a pattern does.
_SPACES = bytes(
    57 if 48 <= c <= 57 else c if c > 127 or chr(c).isalpha() or c in b"$%!'-" else 32 for c in range(256)
)
_MARKS = bytes(32 if c > 127 or c < 32 or chr(c).isalnum() else c for c in range(256))


def lower_words(text: str) -> list[str]:
    """The words as a reader sees them. A symbol is a word, and a code is its shape."""
    return [word[:_LONGEST_WORD] for word in _words(plain_text(text)).lower().split()]


def masked(text: str) -> str:
    """`list-999@a9a.example` for `list-207@x7k.example`."""
    if not _DIGIT.search(text):
        return text
    return _WITH_NINE.sub(lambda run: _LETTER.sub("a", run[0]), _DIGIT.sub("9", text))


def body_runs(text: str) -> Runs:
    whole, tricks = _revealed_ends(text)
    yield [DISGUISED, *(f"style:{trick}" for trick in tricks)] if tricks else ()
    text = both_ends(whole, _MOST_CHARACTERS)
    marks = text.encode(errors="replace").translate(_MARKS).decode().split(maxsplit=_MOST_WORDS)
    yield [f"mark:{mark[:3]}" for mark in set(marks[:_MOST_WORDS])]
    written = _words(text)
    if len(whole) > len(text) and len(written) - written.count(" ") < _MOST_CHARACTERS // 4:
        # Both ends are mostly blank, or ruled lines.
        written = both_ends(" ".join(_words(whole, _SEARCHED).split()), _MOST_CHARACTERS)
    maybe_shouted = _NO_SMALL_LETTER.findall(written) if written.isascii() else written.split()
    shouted = [word for word in filter(str.isupper, maybe_shouted) if len(word) > 2]
    yield [f"capitals:{word[:_LONGEST_WORD]}" for word in set(shouted)]
    words = written.lower().split()
    yield [f"number:{word[:14]}" if "9" in word else word[:_LONGEST_WORD] for word in set(words)]
    yield [f"pair:{one} {other}"[:50] for one, other in pairwise(words[:_MOST_PAIRS])]
    if words:
        yield (
            f"style:{about(len(words))} words",
            f"style:{about(16 * len(shouted) // len(words))} in 16 words in capitals",
            f"style:{about(words.count('!'))} exclamation marks",
        )


def subject_tokens(subject: str) -> set[str]:
    if not subject:
        return set()
    subject, tricks = reveal(subject)
    subject = subject[:200]
    words = [word[:_LONGEST_WORD] for word in _words(subject).lower().split()[:30]]
    quarters = 4 * sum(map(str.isupper, subject)) // (sum(map(str.isalpha, subject)) or 1)
    return {
        *[f"number:{word[:14]}" if "9" in word else word for word in words],
        *[f"subject:{word}" for word in words],
        *[f"subject:{mark}" for mark in set(subject) if mark.isascii() and not mark.isalnum() and mark > " "],
        *[f"subject:with {trick}" for trick in tricks],
        *([DISGUISED] if tricks else []),
        f"subject:{about(len(subject))} characters",
        f"subject:{quarters} in 4 letters in capitals",
    }


@lru_cache(maxsize=1024)
def about(number: int) -> str:
    """A range that doubles: 0, 1, 2-3, 4-7 and so on."""
    low = 1 << number.bit_length() >> 1
    return f"{low}-{2 * low - 1}" if number > 1 else str(number)


def _revealed_ends(text: str) -> tuple[str, list[str]]:
    """Enough of both ends to fill the characters that give clues."""
    text = _URL.sub(" ", both_ends(text, _SEARCHED))
    ends = both_ends(text, _MOST_CHARACTERS + 300)
    revealed, tricks = reveal(ends)
    if len(text) > len(ends) and len(revealed.split(maxsplit=_MOST_WORDS)) < _MOST_WORDS // 3:
        revealed, tricks = reveal(text)  # newsletters pad their preview line with thousands of blanks
    return _BLANKS.sub(" ", revealed), tricks


def _words(text: str, most: int = _MOST_WORDS) -> str:
    """The words in their own case, with spaces between them."""
    if not text.isascii():
        text = _DIGITS.sub(lambda run: "9" * len(run[0]), _DASH.sub("-", text.replace("’", "'")))
        text = _UNSPACED_RUN.sub(_letter_pairs, " ".join(_SYMBOL.split(text)))
    spaced = text.encode(errors="replace").translate(_SPACES).decode()
    spaced = spaced.replace("!", " ! ").replace("$", " $ ").replace("%", " % ").replace("--", " ")
    words = spaced.split(maxsplit=most)[:most]
    _mask_codes(words)
    return " ".join(words).replace("-", " ")


def _mask_codes(words: list[str]) -> None:
    """Every digit is 9 by now. Letters beside one may be part of its code, even past a dash or a space."""
    for at in compress(count(), map(not_, map(str.isalpha, words))):
        word = words[at]
        if "9" not in word:
            if "-" in word and _DASHED_CAPITALS.fullmatch(word):
                words[at] = _LETTER.sub("a", word)
            continue
        if not word.isdigit():
            words[at] = _LETTER.sub("a", word)
        if len(word) <= _LONGEST_GROUP:
            for step in (-1, 1):
                near = at + step
                while 0 <= near < len(words) and len(words[near]) == len(word) and words[near].isupper():
                    words[near] = _LETTER.sub("a", words[near])
                    near += step


def both_ends(text: str, most: int) -> str:
    """A long message's footer says more about it than its middle does."""
    return text if len(text) <= most else f"{text[: most * 2 // 3]} {text[1 - most // 3 :]}"


def _letter_pairs(run: re.Match[str]) -> str:
    return f" {' '.join(map(''.join, pairwise(run[0])))} "
