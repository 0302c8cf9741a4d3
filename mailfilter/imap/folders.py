"""Tell what each folder is for: from the config, else its special-use flag (RFC 6154), else its name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mailfilter.config import Folders
from mailfilter.domain.places import OWN, Rename, Role
from mailfilter.errors import MailfilterError
from mailfilter.imap.configured_folders import ConfiguredFolders
from mailfilter.imap.listing import IGNORED_FLAGS, Layout, Listed
from mailfilter.imap.trash import Trash

FOLDER_LIMIT = 10_000

_SPECIAL_ROLES = (Role.JUNK, Role.TRASH, Role.SENT, Role.ARCHIVE)  # found without the config
_SHARED_NAMES = ("Other Users", "Shared Folders", "Public Folders")


@dataclass(frozen=True, slots=True)
class FolderMap:
    """What each folder of a mailbox is for, and which folders it lacks."""

    roles: dict[str, Role]  # the main folder of a role comes before the others
    missing: dict[Role, str]  # folders that we need, by the name to create
    problems: tuple[str, ...] = ()  # other folders that the config names and the server lacks
    missing_parents: tuple[str, ...] = ()  # to create, so that the owner can put filing folders below them

    @property
    def junk(self) -> str | None:
        return None if Role.JUNK in self.missing else self.first(Role.JUNK)

    def own_folders(self) -> frozenset[str]:
        """Those that the owner made for a purpose that no flag or name tells, also under the archive."""
        archive = self.first(Role.ARCHIVE) or ""
        own = set()
        for name, role in self.roles.items():
            is_under_archive = role is Role.ARCHIVE and _is_below(name, archive)
            if role in OWN or is_under_archive:
                own.add(name)
        return frozenset(own)

    def first(self, role: Role) -> str | None:
        """The main folder of that role."""
        return next((name for name, its_role in self.roles.items() if its_role is role), None)

    def target(self, role: Role) -> str | None:
        """Where mail for that role goes, even if the folder has yet to be made."""
        return self.missing.get(role) or self.first(role)


def map_folders(listing: Sequence[Listed], configured: Folders, renames: Mapping[str, Rename]) -> FolderMap:
    """Hand out the roles in steps, the surest evidence first. A renamed folder keeps its role."""
    if len(listing) > FOLDER_LIMIT:
        raise MailfilterError(f"The mailbox has more than {FOLDER_LIMIT:,} folders, which is our limit.")
    layout = Layout(listing)
    trash = Trash(layout, configured)
    usable = [folder for folder in listing if folder.is_selectable and not layout.is_label(folder.name)]

    # What the config says. It may name any usable folder, but none that leads mail into the Trash.
    named = ConfiguredFolders(configured, layout, usable, renames, trash)
    roles = dict(named.roles)
    missing = dict(named.missing)

    # What flags and names say, of the owner's own folders that have not been deleted.
    own = [folder for folder in usable if not _is_anothers(folder)]
    deleted = trash.deleted_among(own)
    live = [folder for folder in own if folder.name not in deleted]
    _add_special_folders(roles, layout, live)
    _add_renamed_junk(roles, live, renames)
    _ensure_junk(roles, missing, layout, live)

    # The rest, by where they lie.
    special = {name: role for name, role in roles.items() if role in _SPECIAL_ROLES}
    _add_ordinary_folders(roles, layout, live, special)
    for name in sorted(deleted):
        roles.setdefault(name, Role.TRASH)
    for parent in named.filing_parents:
        _add_filing_folders(roles, layout, parent, special)

    missing_parents = tuple(
        parent
        for parent in named.filing_parents
        if _is_absent(parent, layout) and parent not in missing.values()
    )
    return FolderMap(roles, missing, tuple(named.problems), missing_parents)


def _is_anothers(folder: Listed) -> bool:
    """Whether it is shared or another user's. The usual names serve where the server tells no namespaces."""
    return folder.is_foreign or folder.name.startswith("#") or folder.lies_under_any(_SHARED_NAMES)


def _add_special_folders(roles: dict[str, Role], layout: Layout, folders: Sequence[Listed]) -> None:
    """Those with a flag come first. Clients often keep a Junk or Trash of their own, so every name counts."""
    for role in _SPECIAL_ROLES:
        for folder in folders:
            if f"\\{role}" in folder.flags:
                roles.setdefault(folder.name, role)
    names = {folder.name for folder in folders}
    for role in _SPECIAL_ROLES:
        for name in layout.named_as(role):
            if name in names:
                roles.setdefault(name, role)


def _add_renamed_junk(
    roles: dict[str, Role], folders: Sequence[Listed], renames: Mapping[str, Rename]
) -> None:
    former_junk = {rename.name for rename in renames.values() if rename.was_junk}
    for folder in folders:
        if folder.name in former_junk:
            roles.setdefault(folder.name, Role.JUNK)


def _ensure_junk(
    roles: dict[str, Role], missing: dict[Role, str], layout: Layout, folders: Sequence[Listed]
) -> None:
    """If no folder is Junk so far, take the one that we made earlier, or ask for a new one."""
    if Role.JUNK in roles.values() or Role.JUNK in missing:
        return
    unclaimed = {folder.name for folder in folders if folder.name not in roles}
    if made_before := layout.find("Junk", unclaimed):
        roles[made_before] = Role.JUNK
    else:
        missing[Role.JUNK] = layout.paths("Junk")[0]


def _add_ordinary_folders(
    roles: dict[str, Role], layout: Layout, folders: Sequence[Listed], special: Mapping[str, Role]
) -> None:
    """A folder below a special one shares its role. Drafts, calendars and the like get none."""
    ignored = _ignored_by_name(layout)
    for folder in folders:
        if folder.name in roles:
            continue
        if folder.is_gmail and "\\all" in folder.flags:
            roles[folder.name] = Role.ALL
        elif folder.flags.isdisjoint(IGNORED_FLAGS) and folder.name not in ignored:
            roles[folder.name] = _inherited_role(folder, special)


def _ignored_by_name(layout: Layout) -> set[str]:
    not_mail = layout.named_as("not_mail")
    below = [folder.name for folder in layout.listing if folder.lies_under_any(not_mail)]
    return {*layout.named_as("ignored"), *not_mail, *below}


def _inherited_role(folder: Listed, special: Mapping[str, Role]) -> Role:
    for parent, role in special.items():
        if folder.lies_under(parent):
            return role
    return Role.OTHER


def _add_filing_folders(
    roles: dict[str, Role], layout: Layout, parent: str, special: Mapping[str, Role]
) -> None:
    """A pattern such as Filed/* takes the folders below its parent that have no purpose of their own."""
    for folder in layout.listing:
        if not folder.lies_under(parent):
            continue
        role = roles.get(folder.name)
        is_only_under_archive = role is Role.ARCHIVE and folder.name not in special
        if role is Role.OTHER or is_only_under_archive:
            roles[folder.name] = Role.FILING


def _is_absent(parent: str, layout: Layout) -> bool:
    has_children = any(folder.lies_under(parent) for folder in layout.listing)
    return not has_children and not layout.find(parent)


def _is_below(name: str, parent: str) -> bool:
    """A separator is never a letter or a digit."""
    rest = name.removeprefix(parent)
    return name.startswith(parent) and bool(rest) and not rest[0].isalnum()
