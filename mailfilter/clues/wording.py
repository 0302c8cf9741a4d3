"""Tokens for what a message says, and in what style."""

import re
import string
from itertools import pairwise

from mailfilter.clues.characters import byte_table, translated
from mailfilter.clues.disguises import reveal
from mailfilter.clues.runs import LineRun, Run, Runs, about
from mailfilter.clues.words import LONGEST_WORD, MOST_WORDS, Words, split_words

DISGUISED = "world:disguised text"  # whichever the trick, and wherever

_MOST_CHARACTERS = 2100
_SEARCHED = 16_000  # for those characters, since addresses and padding do not count
_SPARE_CHARACTERS = 300  # undoing a disguise shortens a text
_PAIRED_WORDS = 40
_LONGEST_PAIR = 45
_LONGEST_NUMBER = 14
_LONGEST_MARK = 3
_LONGEST_SUBJECT = 200
_MOST_SUBJECT_WORDS = 30

_MANY_SPACES = " " * 20
_LONG_BLANK = re.compile(f"{_MANY_SPACES}+")
_URL = re.compile(r"://\S+")
_MARKS = frozenset(string.punctuation + "\x7f")
_MARK_TABLE = byte_table(lambda character: character if character in _MARKS else " ")


def body_runs(text: str) -> Runs:
    """The tokens of a message's text. Only its start and its end are read."""
    revealed, tricks = _revealed_ends(text)
    yield _trick_tokens("style:", tricks)
    ends = _both_ends(revealed, _MOST_CHARACTERS)
    yield _mark_tokens(ends)
    yield from _word_runs(_words_at_ends(revealed, ends))


def subject_tokens(subject: str) -> set[str]:
    """Each word counts both as a word of the message and as a word of its subject."""
    if not subject:
        return set()
    subject, tricks = reveal(subject)
    subject = subject[:_LONGEST_SUBJECT]
    tokens = set(_trick_tokens("subject:with ", tricks))
    for written in split_words(subject).in_order[:_MOST_SUBJECT_WORDS]:
        word = written.lower()[:LONGEST_WORD]
        tokens.add(_word_token(word))
        tokens.add(f"subject:{word}")
    for mark in _MARKS.intersection(subject):
        tokens.add(f"subject:{mark}")
    capitals = sum(map(str.isupper, subject))
    letters = sum(map(str.isalpha, subject))
    tokens.add(f"subject:{4 * capitals // max(letters, 1)} in 4 letters in capitals")
    tokens.add(f"subject:{about(len(subject))} characters")
    return tokens


def _words_at_ends(text: str, ends: str) -> Words:
    """It reaches further into the text if both ends are mostly blank, or ruled lines."""
    words = split_words(ends)
    if len(text) == len(ends) or len("".join(words.in_order)) >= _MOST_CHARACTERS // 4:
        return words
    all_words = split_words(text, most=_SEARCHED).in_order
    kept = _both_ends(" ".join(all_words), _MOST_CHARACTERS).split()
    return Words(in_order=kept, plain="", others=kept)


def _word_runs(words: Words) -> list[Run]:
    """All in one step, while the words are in the processor's cache."""
    shouted = [word for word in filter(str.isupper, words.in_order) if len(word) > 2]
    return [
        LineRun("", words.plain.lower(), longest=LONGEST_WORD),
        [_word_token(word.lower()) for word in set(words.others)],
        [f"capitals:{word[:LONGEST_WORD]}" for word in set(shouted)],
        _pair_run(words.in_order),
        _style_tokens(words, shouted),
    ]


def _style_tokens(words: Words, shouted: list[str]) -> list[str]:
    count = len(words.in_order)
    if not count:
        return []
    return [
        f"style:{about(count)} words",
        f"style:{about(16 * len(shouted) // count)} in 16 words in capitals",
        f"style:{about(words.others.count('!'))} exclamation marks",
    ]


def _word_token(word: str) -> str:
    if "9" in word:
        return f"number:{word[:_LONGEST_NUMBER]}"
    return word[:LONGEST_WORD]


def _pair_run(words: list[str]) -> LineRun:
    pairs = map(" ".join, pairwise(words[:_PAIRED_WORDS]))
    return LineRun("pair:", "\n".join(pairs).lower(), longest=_LONGEST_PAIR)


def _mark_tokens(text: str) -> list[str]:
    """A mark is a stretch of ASCII punctuation, such as `?!`."""
    marks = translated(text, _MARK_TABLE).split(maxsplit=MOST_WORDS)
    return [f"mark:{mark[:_LONGEST_MARK]}" for mark in set(marks[:MOST_WORDS])]


def _trick_tokens(prefix: str, tricks: list[str]) -> list[str]:
    if not tricks:
        return []
    named = [prefix + trick for trick in tricks]
    return [DISGUISED, *named]


def _revealed_ends(text: str) -> tuple[str, list[str]]:
    """Enough of both ends to fill the characters that give clues, and the tricks that disguised them."""
    text = _URL.sub(" ", _both_ends(text, _SEARCHED))
    ends = _both_ends(text, _MOST_CHARACTERS + _SPARE_CHARACTERS)
    revealed, tricks = reveal(ends)
    if len(text) > len(ends) and _has_few_words(revealed):
        revealed, tricks = reveal(text)  # newsletters pad their preview line with thousands of blanks
    if _MANY_SPACES in revealed:
        revealed = _LONG_BLANK.sub(" ", revealed)
    return revealed, tricks


def _has_few_words(text: str) -> bool:
    enough = MOST_WORDS // 3
    return len(text.split(maxsplit=enough)) < enough


def _both_ends(text: str, most: int) -> str:
    """A long message's footer says more about it than its middle does."""
    if len(text) <= most:
        return text
    start = text[: most * 2 // 3]
    end = text[1 - most // 3 :]
    return f"{start} {end}"
