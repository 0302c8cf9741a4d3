"""Keep our moves out of the Trash and the folders below it, where servers and clients delete mail.

Mail is only ever moved to a folder that has a role, so it is enough that none of these gets such a role.
"""

from collections.abc import Iterable

from mailfilter.config import Folders
from mailfilter.domain.places import Role
from mailfilter.errors import MailfilterError
from mailfilter.imap.listing import Layout, Listed
from mailfilter.text import printable

_KEYS_ONLY_READ = ("trash", "train_ham")  # we move nothing to these, so they may lie in the Trash


class Trash:
    """The Trash and all below it. Many clients delete a folder by moving it there."""

    def __init__(self, layout: Layout, configured: Folders) -> None:
        self._delimiter = layout.delimiter
        bins = _bins(layout, configured)
        below = {folder.name for folder in layout.listing if folder.lies_under_any(bins)}
        self.names = bins | below

    def deleted_among(self, folders: Iterable[Listed]) -> set[str]:
        """Those below the Trash. Whatever flag or name they still bear, they count as Trash."""
        trashed = [folder for folder in folders if folder.name in self.names]
        return {folder.name for folder in trashed if folder.lies_under_any(self.names)}

    def refuse_as(self, key: str, name: str) -> None:
        """Raise if `folders.<key>` would lead mail into the Trash. The folder need not exist yet."""
        if key in _KEYS_ONLY_READ:
            return
        folder = Listed(name, self._delimiter, flags=frozenset())
        if name in self.names or folder.lies_under_any(self.names):
            raise MailfilterError(f"folders.{key}: {printable(name)} is in the Trash. Name another folder.")


def _bins(layout: Layout, configured: Folders) -> set[str]:
    """The folders that are a Trash themselves: by their flag, their name or the config."""
    flagged = {folder.name for folder in layout.listing if "\\trash" in folder.flags}
    named = set(layout.named_as(Role.TRASH))
    if flagged:
        # Where the server marks its Trash, a folder that the config names is not one by its name alone.
        named -= {layout.find(name) for _, name in configured.named()}
    chosen = {layout.find(name) or name for key, name in configured.named() if key == "trash"}
    return flagged | named | chosen
