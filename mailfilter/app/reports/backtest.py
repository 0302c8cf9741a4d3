"""Replay the owner's own folders: each message is judged by a model that knows only earlier ones."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from mailfilter.account.history.records import forget
from mailfilter.account.judge.judge import Judge
from mailfilter.account.learn.models import load_starter
from mailfilter.account.meaning.policy import policy_of
from mailfilter.account.passes import glance
from mailfilter.app.corrections.sweep import find_movable
from mailfilter.config import Account, Settings
from mailfilter.domain.decision import Decision
from mailfilter.domain.intent import Purpose
from mailfilter.domain.lesson import Grade, Lesson
from mailfilter.model.fit import fit
from mailfilter.store.journal import Entry

ROUNDS = 4  # the newer half is held out, in this many steps
Trials = dict[bytes, Decision]


class Backtest(NamedTuple):
    """The field names are keys of `backtest --json`."""

    name: str
    lessons: int
    calibrated: bool
    ham: int
    ham_junked: int
    spam: int
    spam_missed: int
    doubtful: list[tuple[Entry, Decision]]  # judged otherwise than the owner filed them, the starkest first


def replay(
    settings: Settings, account: Account, on_progress: Callable[[], object], with_unread: bool
) -> Backtest:
    """Of the rules only the lists apply: the others rest on what the owner did later."""
    starter = load_starter(settings)  # a bad one is reported before the long work
    with glance(replace(settings, settle_hours=0), account, "empty", on_progress) as sorter:
        sorter.catch_up()
        store, calibrated = sorter.store, False
        lessons, policy = store.lessons.all(), policy_of(settings, account, store)

        def trial(past: Iterable[bytes], held_out: Iterable[bytes]) -> tuple[Trials, bool]:
            judge = Judge(fit([lessons[one] for one in past], starter, settings.budget), policy)
            cases = {one: (store.messages.author(one), lessons[one].features) for one in held_out}
            decisions = {one: judge.decide(*case, 0) for one, case in cases.items()}
            return decisions, judge.model.calibration.calibrated

        newer: Trials = {}
        for past, held_out in _splits(lessons):
            decisions, calibrated = trial(past, held_out)
            newer |= decisions
        # The starter has a say too, since opened spam teaches a model that more of its kind is good.
        kept = [one for one, it in lessons.items() if not it.is_spam and it.evidence.grade is Grade.LEFT]
        tried = [*trial((), kept)[0].items(), *trial(newer, set(kept) - set(newer))[0].items()]
        likely = {one: decision for one, decision in tried if decision.verdict == "spam"}
        spam = {one: it for one, it in newer.items() if lessons[one].is_spam}
        ham = {one: it for one, it in newer.items() if one not in spam}
        missed = {one: it for one, it in spam.items() if it.verdict != "spam"}
        doubted = likely | {one: it for one, it in ham.items() if it.verdict != "ham"}
        doubtful = [(store.journal.find(one)[0], it) for one, it in (doubted | missed).items()]
        if with_unread:
            forget(store, likely)  # in our scratch store, or opened spam would vouch for its like
            doubtful += [it for it in find_movable(sorter, 0, Purpose.SORT) if it[0].identity not in doubted]
    doubtful.sort(key=lambda it: (1, it[1].score) if it[0].label == "spam" else (0, -it[1].score))
    junked = sum(it.verdict == "spam" for it in ham.values())
    counts = len(ham), junked, len(spam), len(missed)
    return Backtest(account.name, len(lessons), calibrated, *counts, doubtful)


def _splits(lessons: Mapping[bytes, Lesson]) -> Iterator[tuple[list[bytes], list[bytes]]]:
    """Yield (past, held out). Each class is cut by its own dates, since Junk seldom reaches back as far."""
    by_date = sorted(lessons, key=lambda identity: (lessons[identity].received, identity))
    classes = [[one for one in by_date if lessons[one].is_spam == is_spam] for is_spam in (False, True)]
    oldest = [
        [one for ones in classes for one in ones[: len(ones) * step // (2 * ROUNDS)]]
        for step in range(ROUNDS, 2 * ROUNDS + 1)
    ]
    return ((past, list({*more} - {*past})) for past, more in pairwise(oldest) if more != past)
