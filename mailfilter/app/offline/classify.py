"""Choose the model for `classify`, gather its messages, and score them on all cores."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from itertools import chain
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
        yield from on_all_cores(partial(_judge_batch, choice), chain.from_iterable(map(_messages, paths)))
        for message in map(text_message, texts):
            decision = judge.decide(message.envelope.author, extract(tokenize(message)), 0)
            envelope = replace(message.envelope, subject=message.text[:MAX_FIELD_LENGTH])
            yield _judgement("--text", envelope, decision)
    finally:
        _opened.close()
        _judge_for.cache_clear()


@cache
def _judge_for(choice: Choice) -> tuple[Judge, Acquaintance]:
    """Workers are sent the choice, since the judge is too big to send with every batch."""
    return _opened.enter_context(chosen_judge(choice))


def _messages(path: str) -> Iterator[tuple[str, bytes] | Failure]:
    errors: list[OSError] = []
    name = None
    for name, raw in (
        read_messages(path, sys.stdin.buffer) if path == "-" else read_mail(Path(path), errors.append)
    ):
        yield (name, raw) if raw and not raw.isspace() else Failure(name, "It is empty.")
    for error in errors:
        yield Failure(str(error.filename or path), f"{error.strerror or error}.")
    if not name and not errors:
        yield Failure(path, "No messages in it.")


def _judge_batch(choice: Choice, batch: list[tuple[str, bytes] | Failure]) -> Iterator[Judgement | Failure]:
    judge, acquaintance = _judge_for(choice)
    mail = [item[1] for item in batch if not isinstance(item, Failure)]
    studied = study(mail, acquaintance, with_local=judge.model.has_local_clues())
    outcomes = iter([one if isinstance(one, str) else (*one, judge.score(one[1], 0)) for one in studied])
    for item in batch:
        if isinstance(item, Failure):
            yield item
        elif isinstance(outcome := next(outcomes), str):
            yield Failure(item[0], f"Cannot be read as mail ({outcome}).")
        else:
            envelope, features, decision = outcome
            yield _judgement(item[0], envelope, judge.apply_rules(envelope.author, features, decision))


def _judgement(name: str, envelope: Envelope, decision: Decision) -> Judgement:
    score = round(decision.score, 4)
    return Judgement(name, decision.verdict, score, envelope.sender, envelope.subject, str(decision.category))
