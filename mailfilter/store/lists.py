"""What the commands `allow` and `block` have said for one account."""

from typing import Literal

from mailfilter.store.database import Queries

ListName = Literal["allow", "block"]


class Lists(Queries):
    def entries(self) -> dict[str, str]:
        """Each entry with the name of its list, or "none" if it was removed."""
        return dict(self._db.rows("SELECT entry, list FROM listed"))

    def set_entry(self, entry: str, name: ListName | Literal["none"]) -> None:
        """An entry is on one list at a time, so this takes it off the other."""
        self._db.insert("listed", entry=entry, list=name)
