"""Keep our list of folders in step with the server's: created, renamed, deleted or given another role."""

from collections.abc import Sequence
from contextlib import suppress

from mailfilter.domain.records import Role
from mailfilter.errors import MailfilterError
from mailfilter.imap.errors import RefusedError
from mailfilter.imap.folders import Layout, Listed, find_layout
from mailfilter.sorting.mailbox import Mailbox


def update_roster(mailbox: Mailbox) -> None:
    session, store = mailbox.session, mailbox.store
    listing = session.list_folders()
    _follow_renames(mailbox, listing)
    layout = _layout(mailbox, listing)
    _report(mailbox, layout.problems)
    if layout.missing and mailbox.moves_mail:
        for name in layout.missing.values():
            _create(mailbox, name, listing[0].delimiter)
        layout = _layout(mailbox, session.list_folders())
        for role, name in layout.missing.items():
            raise RefusedError(f"{session.host} does not list the new folder {name}. Set folders.{role}.")
    for name, folder in store.folders.all().items():
        if layout.roles.get(name) is not folder.role:  # it is indexed afresh, which teaches nothing
            store.folders.drop(name)
    store.db.commit()
    mailbox.layout = layout


def _layout(mailbox: Mailbox, listing: Sequence[Listed]) -> Layout:
    note = mailbox.store.db.note
    return find_layout(listing, mailbox.account.folders, note("renamed_junk", []), note("new_names", {}))


def _report(mailbox: Mailbox, problems: Sequence[str]) -> None:
    """A mistake in a new config stops the run. A folder that goes later must not leave the inbox unsorted."""
    database = mailbox.store.db
    if problems and not database.note("has_baseline"):
        raise MailfilterError("\n".join(problems))
    if (problem := " ".join(problems) or None) != database.note("folder_problem"):
        if problem:
            mailbox.log.warning("%s", problem)
        database.set_note("folder_problem", problem)


def _create(mailbox: Mailbox, name: str, delimiter: str) -> None:
    try:
        mailbox.session.create(name)
    except RefusedError as refusal:
        try:  # some servers take folders only under the inbox
            mailbox.session.create(name := f"INBOX{delimiter}{name}")
        except RefusedError:
            raise refusal from None
    mailbox.log.info("created the folder %s", name)


def _follow_renames(mailbox: Mailbox, listing: Sequence[Listed]) -> None:
    """A folder keeps its UIDVALIDITY under a new name. Taken for a new one, Junk would read as rescued."""
    store = mailbox.store
    known = store.folders.all()
    names = {folder.name for folder in listing}
    if not (vanished := [folder for name, folder in known.items() if name not in names]):
        return
    summaries = {}
    for name in sorted(names - known.keys()):
        with suppress(RefusedError):
            summaries[name] = mailbox.session.summary(name)
    renamed_junk = [name for name in store.db.note("renamed_junk", []) if name in names]
    new_names = store.db.note("new_names", {})
    for folder in vanished:
        old = folder.summary
        heirs = [
            n
            for n, new in summaries.items()
            if new.uidvalidity == old.uidvalidity and new.uidnext >= old.uidnext
        ]
        if len(heirs) == 1:
            del summaries[heirs[0]]
            store.folders.rename(folder.name, heirs[0])
            renamed_junk += heirs if folder.role is Role.JUNK else []
            new_names = {old: heirs[0] if new == folder.name else new for old, new in new_names.items()}
            new_names[folder.name] = heirs[0]
            mailbox.log.info("%s is now called %s", folder.name, heirs[0])
    store.db.set_note("renamed_junk", renamed_junk)
    store.db.set_note("new_names", {old: new for old, new in new_names.items() if new in names})
    store.db.commit()
