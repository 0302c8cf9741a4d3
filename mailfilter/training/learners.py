"""What `evaluate` asks of a model, and the filter's own model in that role."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from mailfilter.clues.keys import extract, names_of
from mailfilter.domain.decision import Category, Decision
from mailfilter.domain.lesson import Lesson
from mailfilter.model.fit import fit
from mailfilter.model.holdout import learn_all
from mailfilter.model.scoring import EMPTY, Model
from mailfilter.model.starter import starter_from
from mailfilter.model.table import Mask
from mailfilter.parallel import on_all_cores
from mailfilter.training.examples import Example, WordCounts, message_of, tokens_of
from mailfilter.training.online import online_scores

Rows = NDArray[np.intp]


class TellingWord(NamedTuple):
    token: str
    weight: float
    spam_count: int
    ham_count: int


class Learner(Protocol):
    """A model together with a data set, whose messages it knows by their rows."""

    name: str
    labels: Mask
    lengths: NDArray[np.int_]  # in words

    def learn(self, rows: Rows) -> None: ...

    def scores(self, rows: Rows) -> NDArray[np.float64]: ...

    def telling_words(self) -> list[TellingWord]:
        """The words that were learned, in any order."""

    def online_scores(self) -> Iterator[float]:
        """Each message's score, from the messages before it only."""


class _Studied(NamedTuple):
    lesson: Lesson
    length: int
    words: list[str]


class Product:
    """The filter's own learner. A model holds only hashes, so `telling_words` needs `keep_words`."""

    name = "mailfilter"

    def __init__(self, examples: Iterable[Example], *, keep_words: bool, model: Model = EMPTY) -> None:
        self._model = model
        self._learned: list[Lesson] = []
        self._lessons: list[Lesson] = []
        self._words: set[str] = set()
        lengths = []
        for studied in on_all_cores(partial(_study_batch, keep_words=keep_words), examples):
            self._lessons.append(studied.lesson)
            self._words.update(studied.words)
            lengths.append(studied.length)
        self.labels = np.array([lesson.is_spam for lesson in self._lessons])
        self.lengths = np.array(lengths)

    def learn(self, rows: Rows) -> None:
        self._learned = [self._lessons[row] for row in rows]
        self._model = learn_all(self._learned)

    def scores(self, rows: Rows) -> NDArray[np.float64]:
        return np.array([decision.score for decision in self._decisions(self._model, rows)])

    def telling_words(self) -> list[TellingWord]:
        names = names_of(self._words)
        # A message made of every word has all of them among its clues.
        clues = self._model.decide(extract(self._words), len(names)).clues
        return [TellingWord(names[key], weight, spam, ham) for key, weight, spam, ham in clues]

    def online_scores(self) -> Iterator[float]:
        return online_scores(self._lessons)

    def verdicts(self, rows: Rows) -> tuple[dict[str, float], Mask]:
        """The daemon's thresholds, by the name of the mail that each is for, and which rows it would junk."""
        model = fit(self._learned, starter_from(None)) if self._learned else self._model
        is_junked = np.array([decision.verdict == "spam" for decision in self._decisions(model, rows)])
        thresholds = model.calibration.thresholds
        if len(set(thresholds)) == 1:
            return {"spam": thresholds[0]}, is_junked
        return {str(category): thresholds[category] for category in Category}, is_junked

    def _decisions(self, model: Model, rows: Rows) -> Iterator[Decision]:
        for row in rows:
            yield model.decide(self._lessons[row].features)


def _study_batch(examples: list[Example], *, keep_words: bool) -> Iterator[_Studied]:
    for example in examples:
        message = message_of(example)
        tokens = tokens_of(example, message)
        lesson = Lesson(extract(tokens), example.evidence, message.envelope.sender, received=0.0)
        if isinstance(example.content, WordCounts):
            length = len(example.content.columns)
        else:
            length = len(message.envelope.subject.split()) + len(message.text.split())
        words = [token for token in tokens if ":" not in token] if keep_words else []
        yield _Studied(lesson, length, words)
