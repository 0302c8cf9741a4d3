"""What providers and mail clients call their folders, from the table in folder_names.toml."""

import tomllib
import unicodedata
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

SHORT_NAME = 4  # letters. So short a name is another word without its accents: Koš and Kos.


def plain(name: str) -> str:
    """Without case or accents. Turkish has two kinds of i, and each has its own capital."""
    if name.isascii():
        return name.lower()
    letters = unicodedata.normalize("NFKD", name).casefold().replace("\N{LATIN SMALL LETTER DOTLESS I}", "i")
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _key(name: str) -> str:
    composed = unicodedata.normalize("NFKC", name)
    return composed.casefold() if len(composed) <= SHORT_NAME else plain(composed)


@cache
def _tables() -> list[dict[str, Any]]:
    text = files(__package__).joinpath("folder_names.toml").read_text(encoding="utf-8")
    return list(tomllib.loads(text).values())


@cache
def _ranks(kind: str, recognised: tuple[int, ...]) -> dict[str, int]:
    """The names in the recognised tables come first, and only their everyday words count."""
    names: list[str] = []
    for number in recognised:
        table = _tables()[number]
        names += table.get(kind, [])
        names += table.get("everyday", {}).get(kind, [])
    for table in _tables():
        names += table.get(kind, [])
    return {key: rank for rank, key in enumerate(dict.fromkeys(map(_key, names)))}


class UsualNames:
    """The usual names, for a mailbox whose top folders are called so."""

    def __init__(self, top_names: Iterable[str]) -> None:
        present = set(map(_key, top_names))
        self._recognised = tuple(
            number
            for number, table in enumerate(_tables())
            if "signs" in table and present.issuperset(map(_key, table["signs"]))
        )

    def rank(self, kind: str, name: str) -> int | None:
        """Lower is likelier. None if folders of that kind are not called so."""
        return _ranks(kind, self._recognised).get(_key(name))
