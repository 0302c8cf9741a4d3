"""The filter's own model, in the shape that an evaluation needs."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from mailfilter.clues.keys import extract, names_of
from mailfilter.domain.category import Category
from mailfilter.domain.lesson import Lesson
from mailfilter.model.fit import fit
from mailfilter.model.holdout import learn_all
from mailfilter.model.online import online_scores
from mailfilter.model.scoring import EMPTY, Model
from mailfilter.model.starter import starter_from
from mailfilter.training.evaluation import Rows, Sorting, TellingWord, confusion_of
from mailfilter.training.examples import Example, WordCounts
from mailfilter.training.lessons import message_of, tokens_of
from mailfilter.training.parallel import on_all_cores


class Product:
    """A data set as lessons. A model holds only hashes, so `clues` needs `keep_words`."""

    name = "mailfilter"

    def __init__(self, examples: Iterable[Example], *, keep_words: bool, model: Model = EMPTY) -> None:
        self._model = model
        self._learned: list[Lesson] = []
        self._lessons: list[Lesson] = []
        self._words: set[str] = set()
        lengths = []
        for lesson, length, words in on_all_cores(partial(_study, keep_words=keep_words), examples):
            self._lessons.append(lesson)
            self._words.update(words)
            lengths.append(length)
        self.labels = np.array([lesson.is_spam for lesson in self._lessons])
        self.lengths = np.array(lengths)

    def learn(self, rows: Rows) -> None:
        self._learned = [self._lessons[row] for row in rows]
        self._model = learn_all(self._learned)

    def scores(self, rows: Rows) -> NDArray[np.float64]:
        return np.array([self._model.decide(self._lessons[row].features).score for row in rows])

    def clues(self) -> list[TellingWord]:
        names = names_of(self._words)
        clues = self._model.decide(extract(self._words), len(names)).clues
        return [TellingWord(names[key], weight, spam, ham) for key, weight, spam, ham in clues]

    def sorting(self, rows: Rows) -> Sorting:
        model = fit(self._learned, starter_from(None)) if self._learned else self._model
        is_junked = [model.decide(self._lessons[row].features).verdict == "spam" for row in rows]
        levels = model.calibration.thresholds
        names = map(str, Category) if len(set(levels)) > 1 else ["spam"]
        thresholds = dict(zip(names, levels, strict=False))
        return Sorting(thresholds, confusion_of(self.labels[rows], np.array(is_junked)))

    def online_scores(self) -> Iterator[float]:
        return online_scores(self._lessons)


def _study(example: Example, *, keep_words: bool) -> tuple[Lesson, int, list[str]]:
    message = message_of(example)
    tokens = tokens_of(example, message)
    if isinstance(example.content, WordCounts):
        length = len(example.content.columns)
    else:
        length = len(message.envelope.subject.split()) + len(message.text.split())
    lesson = Lesson(extract(tokens), example.evidence, message.envelope.sender, 0.0)
    return lesson, length, [token for token in tokens if keep_words and ":" not in token]
