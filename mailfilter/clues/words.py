"""Split a text into words, in any script, and mask what could be a secret.

A short secret can be guessed back from its hash, so no word keeps a digit of the text: only shapes.
"""

import re
from operator import add
from typing import NamedTuple

from mailfilter.clues.characters import byte_table, special_characters, translated
from mailfilter.clues.disguises import plain_text

MOST_WORDS = 600
LONGEST_WORD = 24
_LONGEST_GROUP = 5  # of a code that is written in even groups

# Thai, Lao, Myanmar, Khmer, kana and Han are written without spaces, so two letters stand for a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\U00020000-\U0003ffff"
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]{{2,}}")
_SYMBOL = re.compile("([\x80-\xbf\u060c\u061f\u0964\u2010-\u2bff\u3000-\u303f\ufffd\U0001f000-\U0001faff])")
_ASCII_SYMBOLS = "!$%"
_DASHES = "\u2010\u2011\u2012\u2013\u2212"
_DIGITS = re.compile(r"[\d\u24eb-\u24ff\u2776-\u2793]|[〇零一二三四五六七八九]{3,}")
_DIGIT = re.compile(r"\d")
_WITH_NINE = re.compile(r"(?<![^\W_])[^\W_9]*+9[^\W_]*")
_DASHED_CAPITALS = re.compile(r"[A-Z]{3,5}(?:-[A-Z]{3,5})+")


def _in_a_word(character: str) -> str:
    if "0" <= character <= "9":
        return "9"
    if not character.isascii() or character.isalpha() or character in f"{_ASCII_SYMBOLS}'-":
        return character
    return " "


def _in_a_code(character: str) -> str:
    return character if character in "9-" else "a"


_WORD_TABLE = byte_table(_in_a_word)
_CODE_TABLE = byte_table(_in_a_code)


class Words(NamedTuple):
    """A text's words in their own case, and the same words again in two heaps."""

    in_order: list[str]
    plain: str  # one a line; they are all letters, and can be treated in bulk
    others: list[str]


def lower_words(text: str) -> list[str]:
    """The words as a reader sees them, after any disguise is undone."""
    words = split_words(plain_text(text)).in_order
    return [word.lower()[:LONGEST_WORD] for word in words]


def split_words(text: str, most: int = MOST_WORDS) -> Words:
    """A symbol is a word, and a code is its shape."""
    words = _with_spaces(text).split(maxsplit=most)
    del words[most:]
    irregular = [position for position, word in enumerate(words) if not word.isalpha()]
    for position in irregular:
        if "9" in words[position]:
            _mask_code(words, position)
        elif "-" in words[position] and _DASHED_CAPITALS.fullmatch(words[position]):
            words[position] = _code_shape(words[position])
    plain = words.copy()
    others = []
    for position in reversed(irregular):  # from the end, since a split shifts the words that follow
        word = plain.pop(position)
        if "-" in word:
            parts = word.replace("-", " ").split()
            words[position : position + 1] = parts
            others += parts
        else:
            others.append(word)
    return Words(words, "\n".join(plain), others)


def masked(text: str) -> str:
    """`list-999@a9a.example` for `list-207@x7k.example`."""
    if not _DIGIT.search(text):
        return text
    with_nines = _DIGIT.sub("9", text)
    return _WITH_NINE.sub(lambda code: _code_shape(code[0]), with_nines)


def _with_spaces(text: str) -> str:
    """The text with spaces in place of its punctuation and around its symbols, and 9 for each digit."""
    if not text.isascii():
        text = _with_other_scripts_spaced(text)
    text = translated(text, _WORD_TABLE)
    for symbol in _ASCII_SYMBOLS:
        text = text.replace(symbol, f" {symbol} ")
    return text.replace("--", " ")


def _with_other_scripts_spaced(text: str) -> str:
    text = text.replace("’", "'")
    for dash in _DASHES:
        text = text.replace(dash, "-")
    special = special_characters(text)
    if _DIGITS.search(special):
        text = _DIGITS.sub(lambda digits: "9" * len(digits[0]), text)
    if _SYMBOL.search(special):
        text = " ".join(_SYMBOL.split(text))
    if _UNSPACED_RUN.search(special):
        text = _UNSPACED_RUN.sub(_letter_pairs, text)
    return text


def _letter_pairs(letters: re.Match[str]) -> str:
    """Each letter with the next, as a word."""
    pairs = map(add, letters[0], letters[0][1:])  # a whole text can be such letters, and a loop is slow
    return f" {' '.join(pairs)} "


def _mask_code(words: list[str], position: int) -> None:
    """Every digit is 9 by now. Letters beside one may be part of its code, even past a dash or a space."""
    word = words[position]
    if not word.isdigit():
        words[position] = _code_shape(word)
    if len(word) > _LONGEST_GROUP:
        return
    for step in (-1, 1):
        near = position + step
        while 0 <= near < len(words) and words[near].isupper() and len(words[near]) == len(word):
            words[near] = _code_shape(words[near])
            near += step


def _code_shape(code: str) -> str:
    """`a9a-aaa` for `X9K-QPM`."""
    return code.encode("ascii", "replace").translate(_CODE_TABLE).decode()
