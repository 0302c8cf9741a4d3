"""Replay the owner's own folders: each message is judged by a model that knows only earlier ones."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mailfilter.account.judge.judge import Judge
from mailfilter.account.judge.policy import policy_of
from mailfilter.account.learn.models import load_starter
from mailfilter.config import Account, Settings
from mailfilter.domain.decision import Verdict
from mailfilter.domain.lesson import Lesson
from mailfilter.model.fit import fit
from mailfilter.store.journal import Entry
from mailfilter.store.state import Store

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


def replay(settings: Settings, account: Account, store: Store) -> Iterator[Trial]:
    """Of the rules only the lists apply: the others rest on what the owner did later."""
    lessons, policy, starter = (
        store.lessons.all(),
        policy_of(settings, account, store),
        load_starter(settings),
    )
    for past, held_out in splits(lessons):
        judge = Judge(fit([lessons[identity] for identity in past], starter, settings.budget), policy)
        for identity in held_out:
            decision = judge.decide(store.messages.author(identity), lessons[identity].features, 0)
            [entry] = store.journal.find(identity)
            yield Trial(entry, decision.verdict, decision.score, judge.model.calibration.calibrated)
