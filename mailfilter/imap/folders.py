"""Tell what each folder is for: from the config, else its special-use flag (RFC 6154), else its name."""

import difflib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from mailfilter.config import Folders
from mailfilter.domain.places import OWN, Rename, Role
from mailfilter.errors import MailfilterError
from mailfilter.imap.listing import Layout, Listed
from mailfilter.text import printable

FOLDER_LIMIT = 10_000

_FOUND_BY_THEMSELVES = (Role.JUNK, Role.TRASH, Role.SENT, Role.ARCHIVE)
# Views of other folders, and places whose contents say nothing about spam.
_IGNORED_FLAGS = {"\\drafts", "\\flagged", "\\important", "\\all"}
_SHARED_NAMES = ("Other Users", "Shared Folders", "Public Folders")
# Good mail lies in these. Sorted, or learned as spam, it would end up in Junk.
_HOLDS_GOOD_MAIL = {"\\archive", "\\sent", "\\drafts", "\\trash", "\\all"}
_UNFIT_USES = dict.fromkeys(("junk", "unsure", "train_spam", "block", "watch"), _HOLDS_GOOD_MAIL)
_UNFIT_USES |= dict.fromkeys(("later", "filing", "allow"), _HOLDS_GOOD_MAIL | _IGNORED_FLAGS | {"\\junk"})
_CREATED = (Role.JUNK, Role.UNSURE, Role.TRAIN_SPAM, Role.TRAIN_HAM, Role.BLOCK, Role.ALLOW, Role.LATER)


@dataclass(frozen=True, slots=True)
class FolderMap:
    roles: dict[str, Role]  # the main folder of a role comes before the others
    missing: dict[Role, str]  # folders that we need, by the name to create
    problems: tuple[str, ...] = ()  # other folders that the config names and the server lacks
    missing_parents: tuple[str, ...] = ()  # to create, so that the owner can put filing folders below them

    @property
    def junk(self) -> str | None:
        return None if Role.JUNK in self.missing else self.first(Role.JUNK)

    def own_folders(self) -> frozenset[str]:
        """Those that the owner made for a purpose that no flag or name tells, also under the archive."""
        main = self.first(Role.ARCHIVE) or ""
        nested = {name for name, role in self.roles.items() if role is Role.ARCHIVE and name.startswith(main)}
        return frozenset(name for name, role in self.roles.items() if role in OWN or name in nested - {main})

    def first(self, role: Role) -> str | None:
        return next((name for name, its_role in self.roles.items() if its_role is role), None)

    def target(self, role: Role) -> str | None:
        """Where mail for that role goes, even if the folder has yet to be made."""
        return self.missing.get(role) or self.first(role)


def map_folders(listing: Sequence[Listed], configured: Folders, renames: Mapping[str, Rename]) -> FolderMap:
    """A renamed folder keeps its role in the config, and a renamed Junk stays Junk."""
    if len(listing) > FOLDER_LIMIT:
        raise MailfilterError(f"The mailbox has more than {FOLDER_LIMIT:,} folders, which is our limit.")
    layout = Layout(listing)
    usable = [folder for folder in listing if folder.is_selectable and not layout.is_label(folder.name)]
    trashed = _in_trash(layout, configured)
    new_names = {old: new.name for old, new in renames.items() if new.name not in trashed}
    folder_map = _map_configured(layout, usable, configured, new_names, trashed)
    usable = [folder for folder in usable if not _is_anothers(folder)]  # they are not the owner's word
    former_junk = {new.name for new in renames.values() if new.was_junk}
    roles, missing = folder_map.roles, folder_map.missing
    nested = {one.name for one in usable if one.name in trashed and any(map(one.lies_under, trashed))}
    usable = [one for one in usable if one.name not in nested]
    usable_names = {folder.name for folder in usable}
    for name, role in _special_folders(layout, usable):
        roles.setdefault(name, role)
    roles |= {one.name: Role.JUNK for one in usable if one.name in former_junk - roles.keys()}
    if Role.JUNK not in roles.values() and Role.JUNK not in missing:
        if made_before := layout.find("Junk", usable_names - roles.keys()):
            roles[made_before] = Role.JUNK
        else:
            missing[Role.JUNK] = layout.paths("Junk")[0]
    parents = {name: role for name, role in roles.items() if role in _FOUND_BY_THEMSELVES}
    ignored = _ignored_by_name(layout)
    for folder in usable:
        if folder.name not in roles and (lesser := _lesser_role(folder, parents, ignored)):
            roles[folder.name] = lesser
    roles |= dict.fromkeys(sorted(nested - roles.keys()), Role.TRASH)
    missing_parents = []
    for parent in _filing_parents(layout, configured, new_names, trashed):
        below = [one.name for one in listing if one.lies_under(parent)]
        for name in below:
            is_only_under_archive = roles.get(name) is Role.ARCHIVE and name not in parents
            if roles.get(name) is Role.OTHER or is_only_under_archive:
                roles[name] = Role.FILING
        if not below and not layout.find(parent) and parent not in missing.values():
            missing_parents.append(parent)
    return replace(folder_map, missing_parents=tuple(missing_parents))


def _special_folders(layout: Layout, usable: Sequence[Listed]) -> Iterator[tuple[str, Role]]:
    """Those with a flag come first. Clients often keep a Junk or Trash of their own, so every name counts."""
    for role in _FOUND_BY_THEMSELVES:
        yield from ((folder.name, role) for folder in usable if f"\\{role}" in folder.flags)
    usable_names = {folder.name for folder in usable}
    for role in _FOUND_BY_THEMSELVES:
        yield from ((name, role) for name in layout.named_as(role) if name in usable_names)


def _parent_in(pattern: str, layout: Layout) -> str | None:
    """Filed, for Filed/*. The server's own separator serves as well."""
    separators = {"/", layout.delimiter}
    is_pattern = len(pattern) > 2 and pattern[-2] in separators and pattern[-1] == "*"
    return pattern[:-2] if is_pattern else None


def _filing_parents(
    layout: Layout, configured: Folders, new_names: Mapping[str, str], trashed: set[str]
) -> Iterator[str]:
    """The server's name for the parent in each pattern, which need not exist."""
    # Some servers list a folder and not its parent.
    implied = {folder.name.rpartition(layout.delimiter)[0] for folder in layout.listing}
    for pattern in configured.filing:
        typed = _parent_in(pattern, layout)
        if typed and not layout.is_label(typed):
            renamed = new_names.get(layout.find(typed, new_names) or "")
            name = layout.find(typed) or renamed or layout.find(typed, implied) or layout.paths(typed)[0]
            _refuse_trash("filing", Listed(name, layout.delimiter, frozenset()), trashed)
            yield name


def _refuse_trash(key: str, folder: Listed, trashed: set[str]) -> None:
    if folder.name in trashed or any(map(folder.lies_under, trashed)):
        raise MailfilterError(
            f"folders.{key}: {printable(folder.name)} is in the Trash. Name another folder."
        )


def _in_trash(layout: Layout, configured: Folders) -> set[str]:
    """The Trash and all below it. Many clients delete a folder by moving it there."""
    listing = layout.listing
    bins = {folder.name for folder in listing if "\\trash" in folder.flags}
    # Where the server marks its Trash, a folder that the config names is not one by its name alone.
    chosen = {layout.find(name) for _, name in configured.named()} if bins else set()
    bins |= set(layout.named_as(Role.TRASH)) - chosen
    bins |= {layout.find(name) or name for key, name in configured.named() if key == "trash"}
    return bins | {folder.name for folder in listing if any(map(folder.lies_under, bins))}


def _map_configured(
    layout: Layout,
    usable: Sequence[Listed],
    configured: Folders,
    new_names: Mapping[str, str],
    trashed: set[str],
) -> FolderMap:
    by_name = {folder.name: folder for folder in usable}
    old_names = [old for old, new in new_names.items() if new in by_name]
    problems = []
    roles = {"INBOX": Role.INBOX}
    missing: dict[Role, str] = {}
    for key, name in configured.named():
        if layout.is_label(name):
            problems.append(f"folders.{key}: {printable(name)} is a label. Name a folder.")
            continue
        if key == "filing" and _parent_in(name, layout):
            continue  # it takes the folders that no other role has claimed
        role = Role.INBOX if key == "watch" else Role(key)
        found = layout.find(name, by_name) or new_names.get(layout.find(name, old_names) or "")
        wanted = Listed(found or layout.paths(name)[0], layout.delimiter, frozenset())
        if key not in ("trash", "train_ham"):
            _refuse_trash(key, wanted, trashed)
        if found:
            if uses := by_name[found].flags.intersection(_UNFIT_USES.get(key, ())):
                raise MailfilterError(
                    f"folders.{key}: {printable(found)} is the server's {min(uses)[1:].title()} folder. "
                    "Name another folder."
                )
            if roles.setdefault(found, role) is not role:
                raise MailfilterError(f"folders.{key}: {found} is already the {roles[found]} folder.")
        elif role in _CREATED:
            missing[role] = wanted.name
        else:
            close = difflib.get_close_matches(name, by_name.keys() - (() if key == "trash" else trashed), 1)
            fix = f"Did you mean {printable(close[0])}?" if close else "Create it, or correct the config."
            problems.append(f"folders.{key}: the server has no folder called {printable(name)}. {fix}")
    return FolderMap(roles, missing, tuple(problems))


def _ignored_by_name(layout: Layout) -> set[str]:
    not_mail = layout.named_as("not_mail")
    below = [folder.name for folder in layout.listing if any(map(folder.lies_under, not_mail))]
    return {*layout.named_as("ignored"), *not_mail, *below}


def _lesser_role(folder: Listed, parents: dict[str, Role], ignored: set[str]) -> Role | None:
    if folder.is_gmail and "\\all" in folder.flags:
        return Role.ALL
    if folder.flags & _IGNORED_FLAGS or folder.name in ignored:
        return None
    return next((role for parent, role in parents.items() if folder.lies_under(parent)), Role.OTHER)


def _is_anothers(folder: Listed) -> bool:
    """The usual names serve where the server does not tell its namespaces."""
    return folder.is_foreign or folder.name.startswith("#") or any(map(folder.lies_under, _SHARED_NAMES))
