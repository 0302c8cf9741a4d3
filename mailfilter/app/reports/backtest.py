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
from mailfilter.model.scoring import Model
from mailfilter.store.journal import Entry
from mailfilter.store.state import Store

ROUNDS = 4  # the newer half is held out, in this many steps
Decisions = dict[bytes, Decision]  # by identity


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


class Trial:
    """Judges an account's lessons by models that were fitted on others of them."""

    def __init__(self, settings: Settings, account: Account, store: Store, starter: Model) -> None:
        self.lessons = store.lessons.all()
        self._store = store
        self._policy = policy_of(settings, account, store)
        self._starter = starter
        self._budget = settings.budget

    def judge_after(self, past: Iterable[bytes]) -> Judge:
        training_set = [self.lessons[identity] for identity in past]
        return Judge(fit(training_set, self._starter, self._budget), self._policy)

    def decide(self, judge: Judge, held_out: Iterable[bytes]) -> Decisions:
        decisions = {}
        for identity in held_out:
            author = self._store.messages.author(identity)
            decisions[identity] = judge.decide(author, self.lessons[identity].features, 0)
        return decisions


def replay(
    settings: Settings, account: Account, on_progress: Callable[[], object], with_unread: bool
) -> Backtest:
    """Of the rules only the lists apply: the others rest on what the owner did later."""
    starter = load_starter(settings)  # a bad one is reported before the long work
    with glance(replace(settings, settle_hours=0), account, "empty", on_progress) as sorter:
        sorter.catch_up()
        trial = Trial(settings, account, sorter.store, starter)
        newer, is_calibrated = _judge_newer_half(trial)
        spam = {identity: newer[identity] for identity in newer if trial.lessons[identity].is_spam}
        ham = {identity: newer[identity] for identity in newer if identity not in spam}
        missed = {identity: spam[identity] for identity in spam if spam[identity].verdict != "spam"}
        doubted_ham = {identity: ham[identity] for identity in ham if ham[identity].verdict != "ham"}
        likely_spam = _likely_spam_among_kept(trial, newer)
        doubted = likely_spam | doubted_ham
        disputed = doubted | missed
        journal = sorter.store.journal
        doubtful = [(journal.find(identity)[0], decision) for identity, decision in disputed.items()]
        if with_unread:
            forget(sorter.store, likely_spam)  # in our scratch store, or opened spam would vouch for its like
            for entry, decision in find_movable(sorter, since=0, purpose=Purpose.SORT):
                if entry.identity not in doubted:
                    doubtful.append((entry, decision))
    return Backtest(
        name=account.name,
        lessons=len(trial.lessons),
        calibrated=is_calibrated,
        ham=len(ham),
        ham_junked=sum(decision.verdict == "spam" for decision in ham.values()),
        spam=len(spam),
        spam_missed=len(missed),
        doubtful=sorted(doubtful, key=_starkest_first),
    )


def _judge_newer_half(trial: Trial) -> tuple[Decisions, bool]:
    """The decisions, and whether the last model had enough lessons to be calibrated."""
    decisions: Decisions = {}
    is_calibrated = False
    for past, held_out in _splits(trial.lessons):
        judge = trial.judge_after(past)
        decisions |= trial.decide(judge, held_out)
        is_calibrated = judge.model.calibration.calibrated
    return decisions, is_calibrated


def _likely_spam_among_kept(trial: Trial, newer: Decisions) -> Decisions:
    """Mail that counts as good only because it was left, and that a model which never saw it would junk."""
    kept = []
    for identity, lesson in trial.lessons.items():
        if not lesson.is_spam and lesson.evidence.grade is Grade.LEFT:
            kept.append(identity)
    # The starter has a say too, since opened spam teaches a model that more of its kind is good.
    by_starter = trial.decide(trial.judge_after([]), kept)
    by_newer_mail = trial.decide(trial.judge_after(newer), set(kept) - set(newer))
    opinions = [*by_starter.items(), *by_newer_mail.items()]
    return {identity: decision for identity, decision in opinions if decision.verdict == "spam"}


def _starkest_first(dispute: tuple[Entry, Decision]) -> tuple[int, float]:
    """Kept mail from the highest score down, and then mail in Junk from the lowest up."""
    entry, decision = dispute
    if entry.label == "spam":
        return 1, decision.score
    return 0, -decision.score


def _splits(lessons: Mapping[bytes, Lesson]) -> Iterator[tuple[list[bytes], list[bytes]]]:
    """Yield (past, held out). Each class is cut by its own dates, since Junk seldom reaches back as far."""
    by_date = sorted(lessons, key=lambda identity: (lessons[identity].received, identity))
    ham = [identity for identity in by_date if not lessons[identity].is_spam]
    spam = [identity for identity in by_date if lessons[identity].is_spam]
    steps = 2 * ROUNDS
    growing_pasts = []
    for step in range(ROUNDS, steps + 1):
        oldest_ham = ham[: len(ham) * step // steps]
        oldest_spam = spam[: len(spam) * step // steps]
        growing_pasts.append(oldest_ham + oldest_spam)
    for past, longer_past in pairwise(growing_pasts):
        if longer_past != past:
            yield past, list(set(longer_past) - set(past))
