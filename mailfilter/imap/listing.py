"""The folders that a server lists, and where among them the owner's own may lie."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from mailfilter.imap.folder_names import UsualNames, plain

# Proton Bridge keeps the owner's folders below the one, and labels below the other.
FOLDERS_PARENT = "Folders"
LABELS_PARENT = "Labels"
# Views of other folders, and places whose contents say nothing about spam.
IGNORED_FLAGS = {"\\drafts", "\\flagged", "\\important", "\\all"}


@dataclass(frozen=True, slots=True)
class Listed:
    """One folder in the server's answer to LIST."""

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
        is_below_inbox = prefix.upper() == "INBOX" + self.delimiter
        is_below_provider = prefix.startswith("[")  # as in [Gmail]/Spam
        return self.depth == 1 and (is_below_inbox or is_below_provider)

    def lies_under(self, parent: str) -> bool:
        return bool(self.delimiter) and self.name.startswith(parent + self.delimiter)

    def lies_under_any(self, parents: Iterable[str]) -> bool:
        return any(self.lies_under(parent) for parent in parents)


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
        for prefix in self._prefixes:
            is_typed_out = name[: len(prefix)].upper() == prefix.upper()
            if prefix and is_typed_out:
                return [prefix + name[len(prefix) :]]
        return [prefix + name for prefix in self._prefixes]

    def find(self, name: str, among: Collection[str] | None = None) -> str | None:
        """The server's name for the folder that a person calls so."""
        names = [folder.name for folder in self.listing] if among is None else among
        spellings = [name, name.replace("/", self.delimiter), *self.paths(name)]
        for path in dict.fromkeys(spellings):
            if path in names:
                return path
            wanted = plain(path)
            matches = [candidate for candidate in names if plain(candidate) == wanted]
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
        if not self._has_labels:
            return False
        top_folder = plain(name).partition(self.delimiter)[0]
        return top_folder == plain(LABELS_PARENT)

    def _allowed_prefixes(self) -> list[str]:
        """What may stand before the name of a folder that the owner makes, the likeliest first."""
        below_folders = FOLDERS_PARENT + self.delimiter
        if self._has_labels:
            return [below_folders]
        below_inbox = "INBOX" + self.delimiter
        own = [folder for folder in self.listing if not folder.is_foreign]
        others = [folder for folder in own if folder.name != "INBOX" and folder.is_selectable]
        is_all_below_inbox = others and all(folder.lies_under("INBOX") for folder in others)
        if own and own[0].own_prefix:
            prefixes = [own[0].own_prefix]
        elif is_all_below_inbox:
            prefixes = [below_inbox]
        else:
            prefixes = [""]
        if any(folder.name == FOLDERS_PARENT for folder in own):
            prefixes.append(below_folders)
        prefixes.append(below_inbox)
        return list(dict.fromkeys(prefixes))


def folders_called(typed: str, among: Collection[str], known: Collection[str]) -> set[str]:
    """As `Layout.find`, where only the names of the `known` folders are at hand, and no listing."""
    prefixes = ["", "inbox/", _as_path(FOLDERS_PARENT) + "/"]
    tops = {_as_path(name).partition("/")[0] for name in known if name != "INBOX"}
    if len(tops) == 1:  # the owner's namespace
        prefixes.append(tops.pop() + "/")
    wanted = _as_path(typed.strip())
    paths = [prefix + wanted for prefix in prefixes]
    paths.append(wanted.removeprefix("inbox/"))
    for path in paths:
        matches = {name for name in among if _as_path(name) == path}
        if matches:
            return matches
    return set()


def _as_path(name: str) -> str:
    """A form in which names compare equal whatever their case, accents and separator."""
    return plain(name).replace(".", "/")


def _has_labels(listing: Sequence[Listed]) -> bool:
    """A mailbox copied from Proton has both parents too, but neither All Mail's flag nor a barren inbox."""
    parents = {folder.name for folder in listing if not folder.is_selectable}
    is_barren = any(folder.name == "INBOX" and "\\noinferiors" in folder.flags for folder in listing)
    has_all_mail = any("\\all" in folder.flags and not folder.is_gmail for folder in listing)
    return parents >= {FOLDERS_PARENT, LABELS_PARENT} and (is_barren or has_all_mail)
