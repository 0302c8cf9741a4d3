"""The single messages that a digest points out, each with a reason."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from mailfilter.account.passes import Sorter
from mailfilter.app.notes.digest_mail import Mention, Section
from mailfilter.app.notes.digest_reader import Reader
from mailfilter.app.reports.explain import clue_names, fetch_again
from mailfilter.app.reports.reasons import main_reason
from mailfilter.domain.decision import Decision
from mailfilter.domain.places import Flags, Role
from mailfilter.imap.errors import RefusedError
from mailfilter.mail.warnings import host_warns
from mailfilter.store.folders import tries_in_pass
from mailfilter.store.journal import Entry
from mailfilter.store.state import Store

MENTIONED = 5  # messages in a section that needs the owner
MENTIONED_IN_PASSING = 3  # in any other section
MENTIONED_TO_CARER = 30  # who cannot look into the folder for the rest
JUDGED_AGAIN = 300  # of an inbox's newest messages, for its carer


class Findings(NamedTuple):
    """In each list, the messages most worth a look come first."""

    good_in_junk: Sequence[Entry]
    junked: Sequence[Entry]
    spam_in_inbox: Sequence[Entry]
    doubtful_in_inbox: Sequence[Entry]
    in_unsure: Sequence[Entry]
    returned: Sequence[Entry]


def find_messages(store: Store, since: float) -> Findings:
    """All that waits in Unsure, and the period's uncorrected mail that lies where it was put."""
    decided = sorted(store.journal.decided(since), key=lambda entry: entry.score or 0)
    spam = [entry for entry in decided if entry.verdict == "spam"]
    not_blocked = [entry for entry in spam if entry.rule != "blocked"]
    unsure = [entry for entry in reversed(decided) if entry.verdict == "unsure"]
    good = [entry for entry in store.journal.not_returned(since) if _is_clearly_good(entry)]
    # A message that was deleted outright keeps its place for a while, so the folder's own count is the limit.
    folders = store.folders.all().values()
    unsure_count = sum(folder.summary.count for folder in folders if folder.role is Role.UNSURE)
    return Findings(
        good_in_junk=_still_in(store, Role.JUNK, good),
        junked=_still_in(store, Role.JUNK, not_blocked),
        spam_in_inbox=_still_in(store, Role.INBOX, spam),
        doubtful_in_inbox=_still_in(store, Role.INBOX, unsure),
        in_unsure=store.journal.lying_in(Role.UNSURE)[:unsure_count],
        returned=[entry for entry in decided if _stays_returned(entry)],
    )


def _is_clearly_good(entry: Entry) -> bool:
    return entry.verdict == "ham" and (bool(entry.rule) or (entry.score or 0) < 0)


def _stays_returned(entry: Entry) -> bool:
    return bool(entry.in_junk) and not entry.undone_at and entry.label != "spam"


def _is_uncorrected(entry: Entry) -> bool:
    return not entry.is_correction and not entry.undone_at


def _still_in(store: Store, role: Role, entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry in entries if _is_uncorrected(entry) and _lies_unmarked_in(store, role, entry)]


def _lies_unmarked_in(store: Store, role: Role, entry: Entry) -> bool:
    for place in store.folders.places(entry.identity):
        is_marked = place.flags & (Flags.VALUED | Flags.PHISHING)
        if place.is_live and place.role is role and not is_marked:
            return True
    return False


def likely_scams(sorter: Sorter, since: float) -> dict[Entry, Decision | None]:
    """Inbox mail that is doubted now or was on arrival. Both count, since reading a scam can teach it.

    Mail that is doubted only for its sender comes first, and has no decision.
    """
    in_inbox = sorter.store.journal.lying_in(Role.INBOX)
    recent = [entry for entry in in_inbox if entry.received >= since and _is_uncorrected(entry)]
    doubted = _doubted_for_content(sorter, recent)
    with_suspect_sender = sorter.store.scams.with_suspect_sender(since)
    scams: dict[Entry, Decision | None] = {}
    for entry in recent:
        if entry.identity in with_suspect_sender and entry not in doubted:
            scams[entry] = None
    for entry in sorted(doubted, key=lambda entry: -doubted[entry].score):
        scams[entry] = doubted[entry]
    return scams


def _doubted_for_content(sorter: Sorter, recent: list[Entry]) -> dict[Entry, Decision]:
    """Each with today's decision, or with the one on record if it now passes for good."""
    judge = sorter.judge()
    doubted_on_arrival = [entry for entry in recent if entry.verdict in ("spam", "unsure")]
    candidates = doubted_on_arrival[:JUDGED_AGAIN] + recent[:JUDGED_AGAIN]
    entries = {entry.identity: entry for entry in candidates}
    doubted = {}
    for read in chain.from_iterable(sorter.reader.read(entries, tries_in_pass(True))):
        today = judge.decide(read.envelope.author, read.features)
        decision = sorter.store.journal.decision(read.identity) if today.verdict == "ham" else today
        if decision and decision.verdict != "ham":
            doubted[entries[read.identity]] = decision
    return doubted


class Mentions:
    """Makes the sections for one reader. Only the messages that are shown are fetched."""

    def __init__(self, sorter: Sorter, reader: Reader) -> None:
        self._sorter = sorter
        self._reader = reader

    def section(
        self, title: str, advice: str, entries: Sequence[Entry], *, is_spammy: bool, limit: int = MENTIONED
    ) -> Section:
        """`is_spammy` says whether each reason is to speak against the message, or for it."""
        if self._reader.ward:
            limit = MENTIONED_TO_CARER
        mentions = []
        for entry in entries[:limit]:
            decision = self._sorter.store.journal.decision(entry.identity)
            mentions.append(self._mention(entry, decision, is_spammy))
        shown = [mention for mention in mentions if mention]
        return self._section(title, advice, shown, left_out=len(entries) - len(mentions))

    def scams(self, title: str, advice: str, scams: dict[Entry, Decision | None]) -> Section:
        shown = []
        for entry, decision in list(scams.items())[:MENTIONED_TO_CARER]:
            if decision is None:
                reason = self._reader.language.gettext(
                    "The sender may be posing as someone whom the recipient knows."
                )
                shown.append(Mention(entry.sender, entry.subject, reason))
            elif mention := self._mention(entry, decision, is_spammy=True):
                shown.append(mention)
        return self._section(title, advice, shown, left_out=len(scams) - len(shown))

    def _section(self, title: str, advice: str, shown: Sequence[Mention], left_out: int) -> Section:
        more = self._reader.language.ngettext(
            "And {count} more message.", "And {count} more messages.", left_out
        )
        return Section(title, advice, len(shown) + left_out, shown, more if left_out else "")

    def _mention(self, entry: Entry, decision: Decision | None, is_spammy: bool) -> Mention | None:
        """None for mail that the host calls dangerous, which we must not recommend."""
        sorter = self._sorter
        reader = self._reader
        message = None
        with suppress(RefusedError):
            message = fetch_again(sorter, entry.identity)
        if message and not is_spammy and host_warns(list(message.headers)):
            return None
        if decision is None:
            return Mention(entry.sender, entry.subject, "")
        names = clue_names(message, sorter.store, sorter.account)
        reason = main_reason(
            decision, message, names, reader.language, is_spammy=is_spammy, is_for_carer=bool(reader.ward)
        )
        return Mention(entry.sender, entry.subject, reason)
