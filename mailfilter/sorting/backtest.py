"""Replay the owner's own folders: each message is judged by a model that knows only earlier ones."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mailfilter.domain.decision import Verdict
from mailfilter.domain.lesson import Lesson
from mailfilter.mail.envelope import Origin
from mailfilter.model.fit import fit
from mailfilter.model.scoring import Model
from mailfilter.sorting.judge import policy_of
from mailfilter.sorting.mailbox import Mailbox
from mailfilter.sorting.rules import Sender, find_rule
from mailfilter.store.journal import Entry

ROUNDS = 4  # the newer half is held out, in this many steps


class Trial(NamedTuple):
    entry: Entry
    verdict: Verdict
    score: float
    was_calibrated: bool


def splits(lessons: Mapping[bytes, Lesson]) -> Iterator[tuple[list[bytes], list[bytes]]]:
    """Yield (past, held out). Each class is cut by its own dates, since Junk seldom reaches back as far."""
    by_date = sorted(lessons, key=lambda identity: (lessons[identity].received, identity))
    classes = [[one for one in by_date if lessons[one].is_spam == is_spam] for is_spam in (False, True)]
    for step in range(ROUNDS, 2 * ROUNDS):
        cuts = [
            (ones, len(ones) * step // (2 * ROUNDS), len(ones) * (step + 1) // (2 * ROUNDS))
            for ones in classes
        ]
        held_out = [one for ones, start, end in cuts for one in ones[start:end]]
        if held_out:
            yield [one for ones, start, _ in cuts for one in ones[:start]], held_out


def replay(mailbox: Mailbox, starter: Model | None) -> Iterator[Trial]:
    """Of the rules only the config's lists apply: the others rest on what the owner did later."""
    store = mailbox.store
    lessons, policy = store.lessons.all(), policy_of(mailbox.settings, mailbox.account, store)
    for past, held_out in splits(lessons):
        model = fit([lessons[identity] for identity in past], starter, mailbox.settings.budget)
        for identity in held_out:
            entry = store.journal.find(identity)[0]
            origin = Origin(**store.messages.origin(identity))
            score = model.score(lessons[identity].features)
            verdict = model.verdict(score, authenticated=policy.authenticity(origin) == "pass")
            if rule := find_rule(Sender(entry.sender, origin), policy):
                verdict = rule.verdict
            yield Trial(entry, verdict, score, model.calibration.calibrated)
