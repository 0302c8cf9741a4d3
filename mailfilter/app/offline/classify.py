"""Choose the model for `classify`, gather its messages, and score them on all cores."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from mailfilter.account.judge.judge import Judge
from mailfilter.app.choosing import Choice, chosen_judge
from mailfilter.clues.keys import extract
from mailfilter.clues.tokens import study, tokenize
from mailfilter.clues.world.register import the_register
from mailfilter.clues.world.source import Acquaintance
from mailfilter.domain.decision import Decision
from mailfilter.mail.envelope import Envelope
from mailfilter.mail.limits import MAX_FIELD_LENGTH
from mailfilter.mail.message import text_message
from mailfilter.parallel import on_all_cores
from mailfilter.training.mailboxes import read_mail, read_messages

_opened = ExitStack()


class Saved(NamedTuple):
    name: str
    raw: bytes


class Judgement(NamedTuple):
    name: str
    verdict: str
    score: float
    sender: str
    subject: str
    category: str


class Failure(NamedTuple):
    name: str
    reason: str


def judge_all(choice: Choice, paths: Iterable[str], texts: Iterable[str]) -> Iterator[Judgement | Failure]:
    try:
        judge, _ = _judge_for(choice)  # a bad model is reported before any work, and forks inherit a good one
        the_register()
        messages = (message for path in paths for message in _messages(path))
        yield from on_all_cores(partial(_judge_batch, choice), messages)
        for text in texts:
            yield _judge_text(judge, text)
    finally:
        _opened.close()
        _judge_for.cache_clear()


def _judge_text(judge: Judge, text: str) -> Judgement:
    message = text_message(text)
    features = extract(tokenize(message))
    decision = judge.decide(message.envelope.author, features, clues=0)
    envelope = replace(message.envelope, subject=message.text[:MAX_FIELD_LENGTH])
    return _judgement("--text", envelope, decision)


@cache
def _judge_for(choice: Choice) -> tuple[Judge, Acquaintance]:
    """Workers are sent the choice, since the judge is too big to send with every batch."""
    return _opened.enter_context(chosen_judge(choice))


def _messages(path: str) -> Iterator[Saved | Failure]:
    errors: list[OSError] = []
    found = read_messages(path, sys.stdin.buffer) if path == "-" else read_mail(Path(path), errors.append)
    is_any_found = False
    for name, raw in found:
        is_any_found = True
        is_empty = not raw or raw.isspace()
        yield Failure(name, "It is empty.") if is_empty else Saved(name, raw)
    for error in errors:
        yield Failure(str(error.filename or path), f"{error.strerror or error}.")
    if not is_any_found and not errors:
        yield Failure(path, "No messages in it.")


def _judge_batch(choice: Choice, batch: list[Saved | Failure]) -> Iterator[Judgement | Failure]:
    judge, acquaintance = _judge_for(choice)
    mail = [item.raw for item in batch if isinstance(item, Saved)]
    outcomes = study(mail, acquaintance, with_local=judge.model.has_local_clues())
    # All are scored before any meets the rules, so that the model stays in the processor's caches.
    readable = [outcome for outcome in outcomes if not isinstance(outcome, str)]
    scores = iter([judge.score(features, clues=0) for _, features in readable])
    next_outcomes = iter(outcomes)
    for item in batch:
        if isinstance(item, Failure):
            yield item
            continue
        outcome = next(next_outcomes)
        if isinstance(outcome, str):
            yield Failure(item.name, f"Cannot be read as mail ({outcome}).")
            continue
        envelope, features = outcome
        yield _judgement(item.name, envelope, judge.apply_rules(envelope.author, features, next(scores)))


def _judgement(name: str, envelope: Envelope, decision: Decision) -> Judgement:
    score = round(decision.score, 4)
    return Judgement(name, decision.verdict, score, envelope.sender, envelope.subject, str(decision.category))
