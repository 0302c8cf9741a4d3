"""What providers and mail clients call their folders, from the table in folder_names.toml."""

import tomllib
import unicodedata
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

WHOLE_SET = 3  # kinds of folder
SHORT_NAME = 4  # letters. So short a name is another word without its accents: Koš and Kos.


def plain(name: str) -> str:
    """Without case or accents. Turkish has two kinds of i, and each has its own capital."""
    if name.isascii():
        return name.lower()
    letters = unicodedata.normalize("NFKD", name).casefold().replace("\N{LATIN SMALL LETTER DOTLESS I}", "i")
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _key(name: str) -> str:
    """The form in which names are compared."""
    composed = unicodedata.normalize("NFKC", name)
    return composed.casefold() if len(composed) <= SHORT_NAME else plain(composed)


@cache
def _tables() -> list[dict[str, Any]]:
    text = files(__package__).joinpath("folder_names.toml").read_text(encoding="utf-8")
    return list(tomllib.loads(text).values())


@cache
def _ranks(kind: str, recognised: tuple[int, ...], by_fit: tuple[int, ...]) -> dict[str, int]:
    """The names in the recognised tables come first, and only their everyday words count."""
    names: list[str] = []
    for number in recognised:
        table = _tables()[number]
        names += table.get(kind, [])
        names += table.get("everyday", {}).get(kind, [])
    for number in by_fit:
        names += _tables()[number].get(kind, [])
    ranks: dict[str, int] = {}
    for name in names:
        ranks.setdefault(_key(name), len(ranks))
    return ranks


def _keys(names: Iterable[str]) -> set[str]:
    return {_key(name) for name in names}


def _fit(table: dict[str, Any], present: set[str]) -> int:
    """For how many kinds of folder the table has the name that a mailbox uses, if that makes a whole set.

    Mail clients leave a folder or two in their own language. A whole set is the provider's.
    """
    kinds = ("junk", "trash", "sent", "archive", "ignored")
    named = [kind for kind in kinds if present & _keys(table.get(kind, []))]
    return len(named) if len(named) >= WHOLE_SET else 0


def _is_recognised(table: dict[str, Any], present: set[str]) -> bool:
    """Whether a mailbox has all the folders that are the signs of this table's provider."""
    return "signs" in table and _keys(table["signs"]) <= present


class UsualNames:
    """The usual names, for a mailbox whose top folders are called so."""

    def __init__(self, top_names: Iterable[str]) -> None:
        present = _keys(top_names)
        tables = _tables()
        # Tables go by their numbers, which the cache of `_ranks` can hash.
        numbers = range(len(tables))
        self._recognised = tuple(number for number in numbers if _is_recognised(tables[number], present))
        best_first = sorted(numbers, key=lambda number: -_fit(tables[number], present))
        self._by_fit = tuple(best_first)

    def rank(self, kind: str, name: str) -> int | None:
        """Lower is likelier. None if folders of that kind are not called so."""
        return _ranks(kind, self._recognised, self._by_fit).get(_key(name))
