"""What setup can make of the folders that a mailbox already has. Pure."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from mailfilter.account.meaning.message import is_snooze_folder
from mailfilter.domain.places import Role
from mailfilter.domain.sanebox import sanebox_role
from mailfilter.imap.folders import FolderMap
from mailfilter.imap.listing import Layout, Listed
from mailfilter.language import Language


def usual_name(role: Role, language: Language) -> str:
    """For filing, that of the parent."""
    names = {
        # Translators: a folder's name. Newsletters and promotions go there.
        Role.LATER: language.gettext("Later"),
        # Translators: a folder's name. Mail that may be spam waits there.
        Role.UNSURE: language.gettext("Unsure"),
        # Translators: a folder's name. Putting a message there blocks its sender.
        Role.BLOCK: language.gettext("Block"),
        # Translators: a folder's name. Putting a message there keeps its sender out of Junk.
        Role.ALLOW: language.gettext("Allow"),
        # Translators: a folder's name. It holds folders such as Receipts. Do not use the word for Archive.
        Role.FILING: language.gettext("Filed"),
    }
    return names[role]


class Mailbox(NamedTuple):
    listing: Sequence[Listed]
    folder_map: FolderMap

    def find(self, name: str) -> str | None:
        return Layout(self.listing).find(name)

    def is_free(self, name: str) -> bool:
        """Whether the folder has no role yet."""
        return self.folder_map.roles.get(name, Role.OTHER) is Role.OTHER

    def own_folders(self) -> list[Listed]:
        return [folder for folder in self.listing if self.folder_map.roles.get(folder.name) is Role.OTHER]

    def fit_for_sent(self) -> list[str]:
        """Those nearest the top come first, since a provider's own folders lie there."""
        folders = sorted(self.own_folders(), key=lambda folder: (folder.depth, folder.name.casefold()))
        return [folder.name for folder in folders]

    def sanebox_folders(self) -> dict[Role, str]:
        """By the role that each would get. Of two with one name, the one nearer the top."""
        names: dict[Role, str] = {}
        for folder in sorted(self.own_folders(), key=lambda folder: folder.depth):
            if role := sanebox_role(folder.name):
                names.setdefault(role, folder.name)
        return names

    def fit_for_filing(self, taken: Collection[str], parent: str | None) -> list[str]:
        """Without the folders in which other programs park mail, and those that `parent` covers already."""
        names = []
        for folder in self.own_folders():
            is_parking = folder.leaf.startswith("@sane") or is_snooze_folder(folder.name)
            is_covered = parent and (folder.name == parent or folder.lies_under(parent))
            if not (is_parking or is_covered or folder.name in taken):
                names.append(folder.name)
        return sorted(names, key=str.casefold)
