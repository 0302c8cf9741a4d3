"""The folders that a server lists, and where among them the owner's own may lie."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from mailfilter.imap.folder_names import UsualNames, plain

# Proton Bridge keeps the owner's folders below the one, and labels below the other.
FOLDERS_PARENT, LABELS_PARENT = "Folders", "Labels"


@dataclass(frozen=True, slots=True)
class Listed:
    name: str
    delimiter: str
    flags: frozenset[str]  # lower case
    is_gmail: bool = False
    is_foreign: bool = False  # shared, or another user's
    own_prefix: str = ""  # of the owner's namespace (RFC 2342)

    @property
    def last_part(self) -> str:
        return self.name.rpartition(self.delimiter)[2] if self.delimiter else self.name

    @property
    def leaf(self) -> str:
        return plain(self.last_part)

    @property
    def depth(self) -> int:
        return self.name.count(self.delimiter) if self.delimiter else 0

    @property
    def is_selectable(self) -> bool:
        return not self.flags & {"\\noselect", "\\nonexistent"}

    @property
    def is_near_the_top(self) -> bool:
        """Projects/Spam is a folder about spam."""
        prefix = self.name.removesuffix(self.last_part)
        if prefix in ("", self.own_prefix):
            return True
        return self.depth == 1 and (prefix.upper() == "INBOX" + self.delimiter or prefix.startswith("["))

    def lies_under(self, parent: str) -> bool:
        return bool(self.delimiter) and self.name.startswith(parent + self.delimiter)


class Layout:
    """People write Lists/Work, whatever the server's separator, and wherever it allows their folders.

    A folder is looked for in the same places, and in the same order, as it is made in. So it is found again
    from the listing alone.
    """

    def __init__(self, listing: Sequence[Listed]) -> None:
        self.listing = listing
        self.delimiter = next((folder.delimiter for folder in listing if folder.delimiter), "/")
        self._has_labels = _has_labels(listing)
        self._prefixes = self._allowed_prefixes()
        self._top = [folder for folder in listing if folder.is_near_the_top and not folder.is_foreign]
        self._usual_names = UsualNames(folder.last_part for folder in self._top)

    def paths(self, name: str) -> list[str]:
        """What the server may call that folder, the likeliest first."""
        name = name.replace("/", self.delimiter)
        for prefix in filter(None, self._prefixes):
            if name[: len(prefix)].upper() == prefix.upper():
                return [prefix + name[len(prefix) :]]
        return [prefix + name for prefix in self._prefixes]

    def find(self, name: str, among: Collection[str] | None = None) -> str | None:
        """The server's name for the folder that a person calls so."""
        names = [folder.name for folder in self.listing] if among is None else among
        for path in dict.fromkeys([name, name.replace("/", self.delimiter), *self.paths(name)]):
            wanted = plain(path)
            matches = [path] if path in names else [one for one in names if plain(one) == wanted]
            if len(matches) == 1:
                return matches[0]
        return None

    def named_as(self, kind: str) -> list[str]:
        """The folders that have a usual name for that kind, the likeliest first."""
        ranked = []
        for folder in self._top:
            rank = self._usual_names.rank(kind, folder.last_part)
            if rank is not None:
                ranked.append((folder.depth, rank, folder.name))
        return [name for _, _, name in sorted(ranked)]

    def is_label(self, name: str) -> bool:
        """A message that is moved to a label stays where it was."""
        return self._has_labels and plain(name).partition(self.delimiter)[0] == plain(LABELS_PARENT)

    def _allowed_prefixes(self) -> list[str]:
        below_folders = FOLDERS_PARENT + self.delimiter
        if self._has_labels:
            return [below_folders]
        below_inbox = "INBOX" + self.delimiter
        own = [folder for folder in self.listing if not folder.is_foreign]
        others = [folder for folder in own if folder.name != "INBOX" and folder.is_selectable]
        is_all_below_inbox = others and all(folder.lies_under("INBOX") for folder in others)
        told = own[0].own_prefix if own else ""
        prefixes = [told or (below_inbox if is_all_below_inbox else "")]
        if any(folder.name == FOLDERS_PARENT for folder in own):
            prefixes.append(below_folders)
        return list(dict.fromkeys([*prefixes, below_inbox]))


def folders_called(typed: str, among: Collection[str], known: Collection[str]) -> set[str]:
    """As `Layout.find`, where only the names of the `known` folders are at hand, and no listing."""
    prefixes = ["", "inbox/", _as_path(FOLDERS_PARENT) + "/"]
    tops = {_as_path(name).partition("/")[0] for name in known if name != "INBOX"}
    if len(tops) == 1:  # the owner's namespace
        prefixes.append(tops.pop() + "/")
    wanted = _as_path(typed.strip())
    for path in [prefix + wanted for prefix in prefixes] + [wanted.removeprefix("inbox/")]:
        if found := {name for name in among if _as_path(name) == path}:
            return found
    return set()


def _as_path(name: str) -> str:
    return plain(name).replace(".", "/")


def _has_labels(listing: Sequence[Listed]) -> bool:
    """A mailbox copied from Proton has both parents too, but neither All Mail's flag nor a barren inbox."""
    parents = {folder.name for folder in listing if not folder.is_selectable}
    is_barren = any(folder.name == "INBOX" and "\\noinferiors" in folder.flags for folder in listing)
    has_all_mail = any("\\all" in folder.flags and not folder.is_gmail for folder in listing)
    return parents >= {FOLDERS_PARENT, LABELS_PARENT} and (is_barren or has_all_mail)
