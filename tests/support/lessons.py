"""Lessons from made-up mail, for tests of the model."""

from itertools import chain

from mailfilter.clues.keys import extract
from mailfilter.clues.tokens import tokenize
from mailfilter.clues.wording import body_runs
from mailfilter.clues.world.questions import world_runs
from mailfilter.domain.lesson import Evidence, Lesson
from mailfilter.mail.message import read_message


def tokens_in(raw):
    return tokenize(read_message(raw))


def features_of(raw):
    return extract(tokens_in(raw))


def lesson(raw, is_spam, is_correction=False):
    kinds = (Evidence.LEFT_BY_HOST, Evidence.JUNKED) if is_spam else (Evidence.READ, Evidence.RESCUED)
    return Lesson(features_of(raw), kinds[is_correction], read_message(raw).envelope.sender, 0.0)


def history(letters, ham, spam):
    return [lesson(letters.ham(), False) for _ in range(ham)] + [
        lesson(letters.spam(), True) for _ in range(spam)
    ]


def content_of(model):
    columns = (model.keys, model.weights, model.learned, model.spam_counts, model.ham_counts)
    return [column.tobytes() for column in columns], model.bias, model.calibration


def body_tokens(text):
    return set().union(*body_runs(text))


def world_tokens(message, acquaintance):
    tokens = chain.from_iterable(world_runs(message, acquaintance))
    return [token for token in tokens if not token.startswith("look:")]
