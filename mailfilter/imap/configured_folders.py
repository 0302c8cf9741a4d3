"""Find the folders that the config names on the server, and refuse those that are unfit for their role."""

import difflib
from collections.abc import Mapping, Sequence

from mailfilter.config import Folders
from mailfilter.domain.places import Rename, Role
from mailfilter.errors import MailfilterError
from mailfilter.imap.listing import IGNORED_FLAGS, Layout, Listed
from mailfilter.imap.trash import Trash
from mailfilter.text import printable

# Good mail lies in these. Sorted, or learned as spam, it would end up in Junk.
_HOLDS_GOOD_MAIL = {"\\archive", "\\sent", "\\drafts", "\\trash", "\\all"}
_IS_NO_SHELF = _HOLDS_GOOD_MAIL | IGNORED_FLAGS | {"\\junk"}
_UNFIT_FLAGS = {
    "junk": _HOLDS_GOOD_MAIL,
    "unsure": _HOLDS_GOOD_MAIL,
    "train_spam": _HOLDS_GOOD_MAIL,
    "block": _HOLDS_GOOD_MAIL,
    "watch": _HOLDS_GOOD_MAIL,
    "later": _IS_NO_SHELF,
    "filing": _IS_NO_SHELF,
    "allow": _IS_NO_SHELF,
}
_CREATED = (Role.JUNK, Role.UNSURE, Role.TRAIN_SPAM, Role.TRAIN_HAM, Role.BLOCK, Role.ALLOW, Role.LATER)


class ConfiguredFolders:
    """What the config's names mean on one server. A renamed folder keeps its role, unless it was deleted."""

    def __init__(
        self,
        configured: Folders,
        layout: Layout,
        usable: Sequence[Listed],
        renames: Mapping[str, Rename],
        trash: Trash,
    ) -> None:
        self._layout = layout
        self._trash = trash
        self._usable = {folder.name: folder for folder in usable}
        self._new_names = {old: new.name for old, new in renames.items() if new.name not in trash.names}

        self.roles = {"INBOX": Role.INBOX}
        self.missing: dict[Role, str] = {}  # by the name to create
        self.problems: list[str] = []
        for key, name in configured.named():
            self._add(key, name)
        self.filing_parents = self._find_filing_parents(configured.filing)

    def _add(self, key: str, name: str) -> None:
        if self._layout.is_label(name):
            self.problems.append(f"folders.{key}: {printable(name)} is a label. Name a folder.")
            return
        if key == "filing" and self._parent_in(name):
            return  # a pattern takes the folders that no other role has claimed
        role = Role.INBOX if key == "watch" else Role(key)
        existing = self._find(name)
        path = existing or self._layout.paths(name)[0]
        self._trash.refuse_as(key, path)
        if existing:
            self._claim(key, existing, role)
        elif role in _CREATED:
            self.missing[role] = path
        else:
            remedy = self._remedy_for_unknown(key, name)
            self.problems.append(
                f"folders.{key}: the server has no folder called {printable(name)}. {remedy}"
            )

    def _find(self, name: str) -> str | None:
        """The usable folder that is called so, or was before the owner renamed it."""
        if existing := self._layout.find(name, self._usable):
            return existing
        old_names = [old for old, new in self._new_names.items() if new in self._usable]
        old_name = self._layout.find(name, old_names)
        return self._new_names.get(old_name or "")

    def _claim(self, key: str, name: str, role: Role) -> None:
        unfit_flags = self._usable[name].flags.intersection(_UNFIT_FLAGS.get(key, ()))
        if unfit_flags:
            use = min(unfit_flags).removeprefix("\\").title()
            raise MailfilterError(
                f"folders.{key}: {printable(name)} is the server's {use} folder. Name another folder."
            )
        first_role = self.roles.setdefault(name, role)
        if first_role is not role:
            raise MailfilterError(f"folders.{key}: {printable(name)} is already the {first_role} folder.")

    def _remedy_for_unknown(self, key: str, name: str) -> str:
        candidates = set(self._usable)
        if key != "trash":
            candidates -= self._trash.names
        closest = difflib.get_close_matches(name, candidates, n=1)
        return f"Did you mean {printable(closest[0])}?" if closest else "Create it, or correct the config."

    def _parent_in(self, pattern: str) -> str | None:
        """Filed, for Filed/*. The server's own separator serves as well."""
        separators = {"/", self._layout.delimiter}
        is_pattern = len(pattern) > 2 and pattern[-2] in separators and pattern[-1] == "*"
        return pattern[:-2] if is_pattern else None

    def _find_filing_parents(self, patterns: Sequence[str]) -> list[str]:
        parents = []
        for pattern in patterns:
            typed = self._parent_in(pattern)
            if typed and not self._layout.is_label(typed):
                parent = self._find_parent(typed)
                self._trash.refuse_as("filing", parent)
                parents.append(parent)
        return parents

    def _find_parent(self, typed: str) -> str:
        """The server's name for the parent in a pattern, which need not exist."""
        layout = self._layout
        if listed := layout.find(typed):
            return listed
        old_name = layout.find(typed, self._new_names)
        if renamed := self._new_names.get(old_name or ""):
            return renamed
        # Some servers list a folder and not its parent.
        implied = {folder.name.rpartition(layout.delimiter)[0] for folder in layout.listing}
        return layout.find(typed, implied) or layout.paths(typed)[0]
