"""Who reads a digest, and what they call the folders."""

import re
from typing import NamedTuple

from mailfilter.account.passes import Sorter
from mailfilter.app.notes.note import ward_name
from mailfilter.domain.places import Role
from mailfilter.language import Language
from mailfilter.store.state import Store
from mailfilter.text import printable

_HIDDEN_PARENT = re.compile(r"^(?:INBOX[./]|\[(?:Gmail|Google Mail)\]/)")


class Reader(NamedTuple):
    language: Language
    ward: str | None  # the account's name, if the reader is its carer
    junk: str
    unsure: str
    block: str  # "" if there is no such folder
    allow: str  # likewise


def reader_of(sorter: Sorter) -> Reader:
    settings = sorter.settings
    account = sorter.account
    return Reader(
        language=settings.language_of(settings.carer_of(account) or account),
        ward=ward_name(account),
        junk=_name_of(sorter, Role.JUNK) or "Junk",
        unsure=_name_of(sorter, Role.UNSURE),
        block=_name_of(sorter, Role.BLOCK),
        allow=_name_of(sorter, Role.ALLOW),
    )


def shown_name(folder: str) -> str:
    """As a phone lists it, without the parent that the server puts all folders in."""
    return printable(_HIDDEN_PARENT.sub("", folder), 60)


def stored_folder(store: Store, role: Role) -> str:
    """The name of the first folder with that role, or ""."""
    for folder in store.folders.all().values():
        if folder.role is role:
            return folder.name
    return ""


def _name_of(sorter: Sorter, role: Role) -> str:
    """Before a connection's first pass, only the state knows the folders."""
    return shown_name(sorter.folder_map.target(role) or stored_folder(sorter.store, role))
