"""Choose what the digest tells, and find a reason for each message that it mentions."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from mailfilter.account.acquaintance import acquaintance_of
from mailfilter.account.health import lasting_problem
from mailfilter.account.passes import Sorter
from mailfilter.app.digest_mail import Digest, Figure, Mention, Section
from mailfilter.app.dry_run import EVERYTHING
from mailfilter.app.explain import fetch_again
from mailfilter.app.reasons import reasons_for
from mailfilter.app.status import held_back_advice, in_a_line
from mailfilter.clues.keys import names_of
from mailfilter.clues.tokens import tokenize
from mailfilter.domain.places import Flags, Role
from mailfilter.imap.errors import RefusedError
from mailfilter.mail.warnings import host_warns
from mailfilter.store.journal import Entry, short_id
from mailfilter.store.state import Store

PERIODS = {"daily": 86400, "weekly": 7 * 86400}
MENTIONED = 5  # in each section
_FIGURES = ("Spam caught", "Spam missed", "Rescued by you", "Returned from Junk", "Blocked")  # as in Tally


class Topic(NamedTuple):
    title: str
    advice: str
    is_spammy: bool  # which of their reasons to give
    entries: Sequence[Entry]  # those most worth a look first


def find_topics(store: Store, since: float) -> list[Topic]:
    """Only mail that still lies where it was put, and of which the owner has said nothing."""

    def lying_in(role: Role, entries: Iterable[Entry]) -> list[Entry]:
        def is_there(entry: Entry) -> bool:
            places = [one for one in store.folders.places(entry.identity) if one.is_live and one.role is role]
            return any(not one.flags & (Flags.VALUED | Flags.PHISHING) for one in places)

        return [
            entry for entry in entries if not entry.is_correction and not entry.undone_at and is_there(entry)
        ]

    decided = sorted(store.journal.decided(since, EVERYTHING), key=lambda e: (e.rule == "blocked", e.score))
    spam = [entry for entry in decided if entry.verdict == "spam"]
    unsure = [entry for entry in reversed(decided) if entry.verdict == "unsure"]
    returned = [entry for entry in decided if entry.in_junk and not entry.undone_at and entry.label != "spam"]
    good = [
        e for e in store.journal.left_in_junk(since) if e.verdict == "ham" and (e.rule or (e.score or 0) < 0)
    ]
    rescue, junk = "If one is good, move it to the inbox.", "If one is spam, move it to Junk."
    topics = [
        Topic(
            "Worth a look in Junk",
            f"Your provider junked these, but they look good. {rescue}",
            False,
            lying_in(Role.JUNK, good),
        ),
        Topic("Junked, the least sure first", rescue, True, lying_in(Role.JUNK, spam)),
        Topic("Spam left in the inbox", "These would have been junked.", True, lying_in(Role.INBOX, spam)),
        Topic("Doubtful, and left in the inbox", junk, True, lying_in(Role.INBOX, unsure)),
        Topic(
            "Waiting in your Unsure folder",
            "Move each to the inbox or to Junk.",
            True,
            lying_in(Role.UNSURE, unsure),
        ),
        Topic(
            "Returned from Junk", "Your provider junked these. They are back in the inbox.", False, returned
        ),
    ]
    return [topic for topic in topics if topic.entries]


def gather_digest(
    sorter: Sorter, topics: Sequence[Topic], since: float, now: float, *, is_first: bool
) -> Digest:
    store, account = sorter.store, sorter.account
    tally, before = (
        store.journal.tally(since, now),
        store.journal.tally(since - PERIODS[account.digest], since),
    )
    is_compared = any(before) or not is_first
    figures = [
        Figure(*row) for row in zip(_FIGURES, tally, before if is_compared else [None] * 5, strict=True)
    ]
    held = store.messages.count_held_back(since)
    remarks = [
        lasting_problem(store),
        held_back_advice(held) if held else None,
        "It only watches, and moves nothing." if account.watch_only else None,
    ]
    health = " ".join(filter(None, remarks)) or "The filter is running, and all is well."
    sections = []
    for topic in topics:
        mentions = [_mention(sorter, entry, topic.is_spammy) for entry in topic.entries[:MENTIONED]]
        if shown := list(filter(None, mentions)):
            sections.append(Section(topic.title, topic.advice, shown, len(topic.entries) - len(mentions)))
    return Digest(since, now, account.digest == "weekly", in_a_line(tally), health, figures, sections)


def _mention(sorter: Sorter, entry: Entry, is_spammy: bool) -> Mention | None:
    """None for mail that the host calls dangerous, which we must not recommend."""
    store, message = sorter.store, None
    with suppress(RefusedError):
        message = fetch_again(sorter, entry.identity)
    decision = store.journal.decision(entry.identity)
    if not decision or (message and not is_spammy and host_warns(list(message.headers))):
        return None
    names = names_of(tokenize(message, acquaintance_of(store, sorter.account.user))) if message else {}
    reasons = reasons_for(decision, message, names)
    fitting = (sentence for sentence, weight in reasons if weight is None or (weight > 0) == is_spammy)
    return Mention(short_id(entry.identity), entry.sender, entry.subject, next(fitting, ""))
