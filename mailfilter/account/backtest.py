"""Replay the owner's own folders: each message is judged by a model that knows only earlier ones."""

from collections.abc import Iterator, Mapping, Set
from typing import NamedTuple

from mailfilter.account.judge.judge import Judge
from mailfilter.account.judge.policy import policy_of
from mailfilter.account.learn.models import load_starter
from mailfilter.config import Account, Settings
from mailfilter.domain.decision import Decision, Verdict
from mailfilter.domain.lesson import Grade, Lesson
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
            yield trial_of(store, identity, decision, judge.model.calibration.calibrated)


def kept_spam(settings: Settings, account: Account, store: Store, judged: Set[bytes]) -> Iterator[Trial]:
    """Good lessons that are likely spam: by the `judged` mail's model, or by the starter alone.

    The starter has a say since opened spam teaches a model that more of its kind is good.
    """
    lessons, policy = store.lessons.all(), policy_of(settings, account, store)
    starter, newer = load_starter(settings), [lessons[identity] for identity in judged]
    by_starter, by_newer = (Judge(fit(past, starter, settings.budget), policy) for past in ([], newer))
    for identity, lesson in lessons.items():
        if lesson.is_spam or lesson.evidence.grade is not Grade.LEFT:
            continue
        for judge in (by_starter,) if identity in judged else (by_newer, by_starter):
            decision = judge.decide(store.messages.author(identity), lesson.features, 0)
            if decision.verdict == "spam":
                yield trial_of(store, identity, decision)
                break


def trial_of(store: Store, identity: bytes, decision: Decision, was_calibrated: bool = False) -> Trial:
    [entry] = store.journal.find(identity)
    return Trial(entry, decision.verdict, decision.score, was_calibrated)
