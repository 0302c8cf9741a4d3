"""Choose the model for `classify`, gather its messages, and score them on all cores."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from mailfilter.account.judge.judge import Judge
from mailfilter.app.bare_model import bare_model
from mailfilter.clues.acquaintance import NO_ACQUAINTANCE, Acquaintance
from mailfilter.clues.keys import extract_many
from mailfilter.clues.tokens import tokenize_many
from mailfilter.clues.world.register import the_register
from mailfilter.mail.batches import each_apart
from mailfilter.mail.limits import MAX_FIELD_LENGTH
from mailfilter.mail.message import read_many, text_message
from mailfilter.paths import default_config_path
from mailfilter.store.state import open_store
from mailfilter.training.mailboxes import read_mail, read_messages
from mailfilter.training.parallel import in_batches_on_all_cores


class Choice(NamedTuple):
    """Names a model. Workers get this, since the model itself is too big to send with every batch."""

    model_path: Path | None
    config_path: Path | None
    account_name: str | None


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


class _Input(NamedTuple):
    name: str
    content: bytes | str


def classify(choice: Choice, paths: Iterable[str], texts: Iterable[str]) -> Iterator[Judgement | Failure]:
    try:
        _bench(choice)  # a bad model is reported before any work, and forked workers inherit a good one
        the_register()
        yield from in_batches_on_all_cores(partial(_judge, choice), _inputs(paths, texts))
    finally:
        _opened.close()
        _judge_with_store.cache_clear()
        _bench.cache_clear()


class _Bench(NamedTuple):
    judge: Judge  # with no store: a forked worker must open its own
    acquaintance: Acquaintance = NO_ACQUAINTANCE
    account_dir: Path | None = None


_opened = ExitStack()


@lru_cache(maxsize=1)
def _judge_with_store(choice: Choice) -> Judge:
    """One for all of a worker's batches, so that it looks up each sender once."""
    judge, _, account_dir = _bench(choice)
    store = _opened.enter_context(open_store(account_dir, "read")) if account_dir else None
    return Judge(judge.model, judge.policy, store, judge.is_cautious, judge.shared)


@lru_cache(maxsize=1)
def _bench(choice: Choice) -> _Bench:
    if not choice.model_path and (
        choice.config_path or choice.account_name or default_config_path().exists()
    ):
        # Imported late: they would add a tenth to a bulk run that has no config.
        from mailfilter.account.acquaintance import acquaintance_of
        from mailfilter.account.learn.models import judge_of
        from mailfilter.app.choosing import account_if_any

        if chosen := account_if_any(choice.config_path, choice.account_name):
            settings, account = chosen
            with open_store(folder := settings.account_dir(account), "read") as store:
                return _Bench(
                    judge_of(settings, account, store), acquaintance_of(store, account.user), folder
                )
    return _Bench(Judge(bare_model(choice.model_path)))


def _inputs(paths: Iterable[str], texts: Iterable[str]) -> Iterator[_Input | Failure]:
    for path in paths:
        yield from _messages(path)
    for text in texts:
        yield _Input("--text", text)


def _messages(path: str) -> Iterator[_Input | Failure]:
    errors: list[OSError] = []
    is_empty = True
    found = read_messages(path, sys.stdin.buffer) if path == "-" else read_mail(Path(path), errors.append)
    for name, raw in found:
        is_empty = False
        yield _Input(name, raw) if raw and not raw.isspace() else Failure(name, "It is empty.")
    for error in errors:
        yield Failure(str(error.filename or path), f"{error.strerror or error}.")
    if is_empty and not errors:
        yield Failure(path, "No messages in it.")


def _judge(choice: Choice, batch: list[_Input | Failure]) -> list[Judgement | Failure]:
    inputs = [item for item in batch if isinstance(item, _Input)]
    work = partial(_judge_together, _judge_with_store(choice), _bench(choice).acquaintance)
    outcomes = iter(each_apart(work, inputs))
    return [item if isinstance(item, Failure) else _judged(item, next(outcomes)) for item in batch]


def _judged(item: _Input, outcome: Judgement | Exception) -> Judgement | Failure:
    if isinstance(outcome, Exception):  # its text could quote the message
        return Failure(item.name, f"Cannot be read as mail ({type(outcome).__name__}).")
    return outcome


def _judge_together(judge: Judge, acquaintance: Acquaintance, inputs: list[_Input]) -> list[Judgement]:
    mail = iter(read_many(raw for _, raw in inputs if isinstance(raw, bytes)))
    messages = [text_message(text) if isinstance(text, str) else next(mail) for _, text in inputs]
    features = extract_many(tokenize_many(messages, acquaintance))
    decisions = [
        judge.decide(one.envelope.author, its, 0) for one, its in zip(messages, features, strict=True)
    ]
    return [
        Judgement(
            name,
            decision.verdict,
            round(decision.score, 4),
            message.envelope.sender,
            message.envelope.subject if isinstance(content, bytes) else message.text[:MAX_FIELD_LENGTH],
            str(decision.category),
        )
        for (name, content), message, decision in zip(inputs, messages, decisions, strict=True)
    ]
