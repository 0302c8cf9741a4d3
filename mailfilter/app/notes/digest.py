"""Choose what the digest tells, and find a reason for each message that it mentions."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from mailfilter.account.health import lasting_problem
from mailfilter.account.meaning.policy import policy_of
from mailfilter.account.passes import Sorter
from mailfilter.account.reading import acquaintance_of
from mailfilter.app.notes.digest_mail import Digest, Figure, Mention, Section
from mailfilter.app.notes.note import ward_name
from mailfilter.app.reports.explain import fetch_again
from mailfilter.app.reports.reasons import reasons_for
from mailfilter.app.reports.status import held_back_advice
from mailfilter.clues.keys import names_of
from mailfilter.clues.tokens import tokenize
from mailfilter.domain.decision import Decision
from mailfilter.domain.durations import DAY
from mailfilter.domain.places import Flags, Role
from mailfilter.imap.errors import RefusedError
from mailfilter.mail.warnings import host_warns
from mailfilter.model.parameters import REGULAR_MESSAGES
from mailfilter.store.folders import tries_in_pass
from mailfilter.store.journal import Entry, short_id
from mailfilter.text import counted

MONTH = 30 * DAY
PERIODS = {"daily": DAY, "weekly": 7 * DAY}
MENTIONED = 5  # messages in a section
MENTIONED_TO_CARER = 30  # who cannot look into the folder for the rest
JUDGED_AGAIN = 300  # of an inbox's newest messages, for its carer
NAMED = 10  # senders in a section
# In the order of Tally.
_FIGURES = ("Spam caught", "Spam missed", "Rescued by you", "Returned from Junk", "Blocked", "Moved to Later")


class Topic(NamedTuple):
    title: str
    advice: str
    is_spammy: bool  # which of their reasons to give
    entries: Sequence[Entry]  # those most worth a look first


def has_news(sorter: Sorter, since: float, now: float) -> bool:
    times = [entry.decided_at or 0 for topic in _topics(sorter, since) for entry in topic.entries]
    return any(sorter.store.journal.tally(since, now)) or max(times, default=0) >= since


def _topics(sorter: Sorter, since: float, scams: Sequence[Entry] | None = None) -> list[Topic]:
    """All that waits in Unsure, and the period's uncorrected mail that lies where it was put."""
    store, ward = sorter.store, ward_name(sorter.account)

    def lying_in(role: Role, entries: Iterable[Entry]) -> list[Entry]:
        def is_there(entry: Entry) -> bool:
            places = [one for one in store.folders.places(entry.identity) if one.is_live and one.role is role]
            return any(not one.flags & (Flags.VALUED | Flags.PHISHING) for one in places)

        return [one for one in entries if not one.is_correction and not one.undone_at and is_there(one)]

    decided = sorted(store.journal.decided(since), key=lambda entry: entry.score or 0)
    spam = [entry for entry in decided if entry.verdict == "spam"]
    unsure = [entry for entry in reversed(decided) if entry.verdict == "unsure"]
    returned = [entry for entry in decided if entry.in_junk and not entry.undone_at and entry.label != "spam"]
    good = [entry for entry in store.journal.not_returned(since) if entry.verdict == "ham"]
    good = lying_in(Role.JUNK, (one for one in good if one.rule or (one.score or 0) < 0))
    junked = [entry for entry in spam if entry.rule != "blocked"]
    # A message that was deleted outright keeps its place for a while, so the folder's own count is the limit.
    held = sum(one.summary.count for one in store.folders.all().values() if one.role is Role.UNSURE)
    waiting = store.journal.lying_in(Role.UNSURE)[:held]
    move, your = (f"ask {ward} to move", "their") if ward else ("move", "your")
    rescue, junk = f"If one is good, {move} it to the inbox.", f"If one is spam, {move} it to Junk."
    by_host = f"{your.title()} provider junked these"
    in_inbox = [
        Topic("Spam left in the inbox", "These would have been junked.", True, lying_in(Role.INBOX, spam)),
        Topic("Doubtful, and left in the inbox", junk, True, lying_in(Role.INBOX, unsure)),
    ]
    if scams is not None:
        advice = f"Warn {ward} not to pay, open or answer anything in these. {junk}"
        in_inbox = [Topic("Likely scams still in the inbox", advice, True, scams)]
    return [
        Topic("Worth a look in Junk", f"{by_host}, but they look good. {rescue}", False, good),
        Topic("Junked, the least sure first", rescue, True, lying_in(Role.JUNK, junked)),
        *in_inbox,
        Topic(f"Waiting in {your} Unsure folder", f"{rescue} {junk}", True, waiting),
        Topic("Returned from Junk", f"{by_host}. They are back in the inbox.", False, returned),
    ]


def _likely_scams(sorter: Sorter, since: float) -> dict[Entry, Decision]:
    """Inbox mail that is doubted now or was on arrival. Both count, since reading a scam can teach it."""
    journal, judge = sorter.store.journal, sorter.judge()
    recent = [one for one in journal.lying_in(Role.INBOX) if one.received >= since]
    doubted = [one for one in recent if one.verdict in ("spam", "unsure")]
    entries = {one.identity: one for one in doubted[:JUDGED_AGAIN] + recent[:JUDGED_AGAIN]}
    found = {}
    for read in chain.from_iterable(sorter.reader.read(entries, tries_in_pass(True))):
        entry, today = entries[read.identity], judge.decide(read.envelope.author, read.features)
        decision = journal.decision(read.identity) if today.verdict == "ham" else today
        if decision and decision.verdict != "ham" and not entry.is_correction and not entry.undone_at:
            found[entry] = decision
    return dict(sorted(found.items(), key=lambda pair: -pair[1].score))


def gather_digest(sorter: Sorter, since: float, now: float, *, is_first: bool) -> Digest:
    store, account, ward = sorter.store, sorter.account, ward_name(sorter.account)
    tally = store.journal.tally(since, now)
    before = store.journal.tally(since - PERIODS[account.digest], since)
    is_compared = any(before) or not is_first
    figures = [
        Figure(title.replace("you", "them") if ward else title, number, earlier if is_compared else None)
        for title, number, earlier in zip(_FIGURES, tally, before, strict=True)
        if number
    ]
    sections, scams = [], _likely_scams(sorter, now - MONTH) if ward else {}
    for title, advice, is_spammy, entries in _topics(sorter, since, list(scams) if ward else None):
        chosen = entries[: MENTIONED_TO_CARER if ward else MENTIONED]
        mentions = [_mention(sorter, entry, is_spammy, scams.get(entry)) for entry in chosen]
        shown = list(filter(None, mentions))
        sections.append(Section(title, advice, shown, len(entries) - mentions.count(None)))
    sections += _sender_sections(sorter, since, now)
    held = store.messages.count_held_back(now - MONTH)
    remarks = [
        lasting_problem(store),
        held_back_advice(held, ward or "You") if held else None,
        "It only watches, and moves nothing." if account.watch_only else None,
    ]
    health = " ".join(filter(None, remarks)) or "The filter is running."
    if not tally.missed and not tally.rescued:
        health += " Nothing was corrected, so it is not known how much spam was missed."
    sections = [one for one in sections if one.mentions]
    return Digest(since, now, account.digest == "weekly", health, figures, sections, ward)


def _sender_sections(sorter: Sorter, since: float, now: float) -> list[Section]:
    journal, policy = sorter.store.journal, policy_of(sorter.settings, sorter.account, sorter.store)
    block = sorter.account.folders.block

    def how_to_lift(sender: str) -> str:
        if policy.listing(sender) < 0:
            return "They are on your block list. To lift that, run mailfilter allow with their address."
        return (
            f"To lift the block, move their message out of the folder {block or 'Block'}. "
            "If you deleted it, move this one to the inbox."
        )

    blocked = [entry for entry in journal.moved(since) if entry.rule == "blocked" and not entry.undone_at]
    # What someone leaves unread is no business of their carer's.
    unopened = [] if sorter.account.looked_after_by else journal.never_opened(REGULAR_MESSAGES, now - MONTH)
    stop = "To stop one, unsubscribe" + (", or move it to your Block folder." if block else ".")
    return [
        _by_sender("Blocked senders", "Their mail went to Junk.", blocked, how_to_lift),
        _by_sender("Mailings that you never open", stop, unopened, lambda _: "None was opened."),
    ]


def _by_sender(title: str, advice: str, entries: Sequence[Entry], remark: Callable[[str], str]) -> Section:
    """`entries` are the newest first. Each sender is shown by their newest."""
    counts, newest = Counter(entry.sender for entry in entries), {e.sender: e for e in reversed(entries)}
    shown = [(newest[one], f"{counted(n, 'message')}. {remark(one)}") for one, n in counts.most_common(NAMED)]
    mentions = [Mention(short_id(entry.identity), entry.sender, entry.subject, text) for entry, text in shown]
    return Section(title, advice, mentions, len(counts))


def _mention(sorter: Sorter, entry: Entry, is_spammy: bool, decision: Decision | None) -> Mention | None:
    """None for mail that the host calls dangerous, which we must not recommend."""
    store, message = sorter.store, None
    with suppress(RefusedError):
        message = fetch_again(sorter, entry.identity)
    decision = decision or store.journal.decision(entry.identity)
    if message and not is_spammy and host_warns(list(message.headers)):
        return None
    names = names_of(tokenize(message, acquaintance_of(store, sorter.account.user))) if message else {}
    reasons = reasons_for(decision, message, names) if decision else []
    fitting = (sentence for sentence, weight in reasons if weight is None or (weight > 0) == is_spammy)
    return Mention(short_id(entry.identity), entry.sender, entry.subject, next(fitting, ""))
