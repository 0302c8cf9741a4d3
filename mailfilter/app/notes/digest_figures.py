"""The numbers at the end of a digest, each beside that of the period before."""

from mailfilter.app.notes.digest_mail import Figure
from mailfilter.app.notes.digest_reader import Reader, shown_name, stored_folder
from mailfilter.domain.places import Role
from mailfilter.store.state import Store


def figures_of(
    store: Store, reader: Reader, since: float, now: float, *, period: float, is_first: bool
) -> list[Figure]:
    """The counting is done in store/tallies.py. A figure of 0 is left out. A carer gets the same figures."""
    language = reader.language
    tally = store.tallies.tally(since, now)
    before = store.tallies.tally(since - period, since)
    later = shown_name(stored_folder(store, Role.LATER))
    figures = [
        Figure(language.gettext("Spam caught"), tally.caught, before.caught),
        Figure(language.gettext("Spam missed"), tally.missed, before.missed),
        # Translators: Good mail that the mailbox's owner took out of the spam folder.
        Figure(language.gettext("Rescued by hand"), tally.rescued, before.rescued),
        Figure(language.gettext("Returned from “{junk}”", junk=reader.junk), tally.returned, before.returned),
        Figure(language.gettext("From blocked senders"), tally.blocked, before.blocked),
        Figure(language.gettext("Moved to “{folder}”", folder=later), tally.later, before.later),
    ]
    has_run_before = any(before) or not is_first
    if not has_run_before:
        figures = [figure._replace(before=None) for figure in figures]
    return [figure for figure in figures if figure.number]
