"""The single messages that a digest points out, each with a reason."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from mailfilter.account.passes import Sorter
from mailfilter.account.reading import acquaintance_of
from mailfilter.app.notes.digest_mail import Mention, Section
from mailfilter.app.notes.digest_reader import Reader
from mailfilter.app.reports.explain import fetch_again
from mailfilter.app.reports.reasons import main_reason
from mailfilter.clues.keys import names_of
from mailfilter.clues.tokens import tokenize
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
    unsure = [entry for entry in reversed(decided) if entry.verdict == "unsure"]
    good = [entry for entry in store.journal.not_returned(since) if entry.verdict == "ham"]
    # A message that was deleted outright keeps its place for a while, so the folder's own count is the limit.
    held = sum(one.summary.count for one in store.folders.all().values() if one.role is Role.UNSURE)
    return Findings(
        good_in_junk=_still_in(store, Role.JUNK, (one for one in good if one.rule or (one.score or 0) < 0)),
        junked=_still_in(store, Role.JUNK, (one for one in spam if one.rule != "blocked")),
        spam_in_inbox=_still_in(store, Role.INBOX, spam),
        doubtful_in_inbox=_still_in(store, Role.INBOX, unsure),
        in_unsure=store.journal.lying_in(Role.UNSURE)[:held],
        returned=[one for one in decided if one.in_junk and not one.undone_at and one.label != "spam"],
    )


def _still_in(store: Store, role: Role, entries: Iterable[Entry]) -> list[Entry]:
    def is_there(entry: Entry) -> bool:
        places = [one for one in store.folders.places(entry.identity) if one.is_live and one.role is role]
        return any(not one.flags & (Flags.VALUED | Flags.PHISHING) for one in places)

    return [one for one in entries if not one.is_correction and not one.undone_at and is_there(one)]


def likely_scams(sorter: Sorter, since: float) -> dict[Entry, Decision | None]:
    """Inbox mail that is doubted now or was on arrival. Both count, since reading a scam can teach it.

    Mail that is doubted only for its sender comes first, and has no decision.
    """
    journal, judge = sorter.store.journal, sorter.judge()
    recent = [one for one in journal.lying_in(Role.INBOX) if one.received >= since]
    recent = [one for one in recent if not one.is_correction and not one.undone_at]
    doubted = [one for one in recent if one.verdict in ("spam", "unsure")]
    entries = {one.identity: one for one in doubted[:JUDGED_AGAIN] + recent[:JUDGED_AGAIN]}
    found = {}
    for read in chain.from_iterable(sorter.reader.read(entries, tries_in_pass(True))):
        today = judge.decide(read.envelope.author, read.features)
        decision = journal.decision(read.identity) if today.verdict == "ham" else today
        if decision and decision.verdict != "ham":
            found[entries[read.identity]] = decision
    impostors = sorter.store.scams.with_suspect_sender(since)
    scams: dict[Entry, Decision | None] = {
        one: None for one in recent if one.identity in impostors and one not in found
    }
    scams.update(sorted(found.items(), key=lambda pair: -pair[1].score))
    return scams


class Mentions:
    """Makes the sections for one reader. Only the messages that are shown are fetched."""

    def __init__(self, sorter: Sorter, reader: Reader) -> None:
        self._sorter = sorter
        self._reader = reader

    def section(
        self, title: str, advice: str, entries: Sequence[Entry], *, is_spammy: bool, limit: int = MENTIONED
    ) -> Section:
        mentions = []
        for entry in entries[: MENTIONED_TO_CARER if self._reader.ward else limit]:
            decision = self._sorter.store.journal.decision(entry.identity)
            mentions.append(self._mention(entry, decision, is_spammy))
        shown = [mention for mention in mentions if mention]
        return self._section(title, advice, shown, len(entries) - len(mentions))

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
        return self._section(title, advice, shown, len(scams) - len(shown))

    def _section(self, title: str, advice: str, shown: Sequence[Mention], left_out: int) -> Section:
        more = self._reader.language.ngettext(
            "And {count} more message.", "And {count} more messages.", left_out
        )
        return Section(title, advice, len(shown) + left_out, shown, more if left_out else "")

    def _mention(self, entry: Entry, decision: Decision | None, is_spammy: bool) -> Mention | None:
        """None for mail that the host calls dangerous, which we must not recommend."""
        sorter, reader = self._sorter, self._reader
        message = None
        with suppress(RefusedError):
            message = fetch_again(sorter, entry.identity)
        if message and not is_spammy and host_warns(list(message.headers)):
            return None
        if decision is None:
            return Mention(entry.sender, entry.subject, "")
        acquaintance = acquaintance_of(sorter.store, sorter.account.user)
        names = names_of(tokenize(message, acquaintance)) if message else {}
        reason = main_reason(
            decision, message, names, reader.language, is_spammy=is_spammy, is_for_carer=bool(reader.ward)
        )
        return Mention(entry.sender, entry.subject, reason)
