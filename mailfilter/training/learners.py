"""The filter's own model and the textbook's. Each holds a data set, and knows its messages by position."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

from mailfilter.clues.keys import extract, names_of
from mailfilter.domain.decision import Category
from mailfilter.domain.lesson import Lesson
from mailfilter.errors import MailfilterError
from mailfilter.model.fit import fit
from mailfilter.model.holdout import learn_all
from mailfilter.model.scoring import EMPTY, Model
from mailfilter.model.starter import starter_from
from mailfilter.model.table import Floats, Mask, Table, tabulate
from mailfilter.model.weights import learn
from mailfilter.parallel import on_all_cores
from mailfilter.training.examples import Example, WordCounts, message_of, tokens_of

_words_in = CountVectorizer(stop_words="english").build_analyzer()


Rows = NDArray[np.intp]
# Like the daemon, it refits soon after a mistake and otherwise now and then. Waiting for the lessons
# to grow by a share keeps the whole run linear in time.
_GROWTH_AFTER_DOUBT = 0.004
_GROWTH = 0.05
_SURE = 0.5


class TellingWord(NamedTuple):
    token: str
    weight: float
    spam_count: int
    ham_count: int


class Product:
    """A data set as lessons. A model holds only hashes, so `clues` needs `keep_words`."""

    name = "mailfilter"

    def __init__(self, examples: Iterable[Example], *, keep_words: bool, model: Model = EMPTY) -> None:
        self._model = model
        self._learned: list[Lesson] = []
        self._lessons: list[Lesson] = []
        self._words: set[str] = set()
        lengths = []
        for lesson, length, words in on_all_cores(
            partial(map, partial(_study, keep_words=keep_words)), examples
        ):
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

    def verdicts(self, rows: Rows) -> tuple[dict[str, float], Mask]:
        """The daemon's thresholds, by the name of the mail that each is for, and which rows it would junk."""
        model = fit(self._learned, starter_from(None)) if self._learned else self._model
        is_junked = [model.decide(self._lessons[row].features).verdict == "spam" for row in rows]
        levels = model.calibration.thresholds
        names = map(str, Category) if len(set(levels)) > 1 else ["spam"]
        return dict(zip(names, levels, strict=False)), np.array(is_junked)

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


class Textbook:
    """Plain multinomial Naive Bayes with Laplace smoothing, on a matrix of word counts."""

    name = "textbook"

    def __init__(self, examples: Iterable[Example]) -> None:
        vocabulary: dict[str, int] = {}
        labels, lengths, columns, counts = [], [], [], []
        words: tuple[str, ...] = ()
        places = np.empty(0, np.int32)
        self._has_fixed_words = True
        for is_spam, length, row, is_from_text in on_all_cores(partial(map, _count_words), examples):
            if row.words is not words:  # the rows of a count table share their header
                words = row.words
                places = np.array([vocabulary.setdefault(word, len(vocabulary)) for word in words], np.int32)
            self._has_fixed_words &= not is_from_text
            labels.append(is_spam)
            lengths.append(length)
            columns.append(places[row.columns])
            counts.append(row.counts)
        self.labels, self.lengths, self._words = np.array(labels), np.array(lengths), list(vocabulary)
        starts = np.cumsum([0, *map(len, columns)])
        self._matrix = csr_matrix(
            (np.concatenate(counts, dtype=np.float64), np.concatenate(columns), starts),
            (len(labels), len(vocabulary)),
        )

    def learn(self, rows: Rows) -> None:
        matrix = self._matrix[rows]
        # As with CountVectorizer, a word that training never saw is no part of the vocabulary.
        self._columns = np.flatnonzero((matrix.getnnz(axis=0) > 0) | self._has_fixed_words)
        if not len(self._columns):
            raise MailfilterError("The messages to learn from hold no words but stop words.")
        self._rows = rows
        self._bayes = MultinomialNB(alpha=1).fit(matrix[:, self._columns], self.labels[rows])

    def scores(self, rows: Rows) -> NDArray[np.float64]:
        ham, spam = self._bayes.predict_joint_log_proba(self._matrix[rows][:, self._columns]).T
        return np.asarray(spam - ham)

    def clues(self) -> list[TellingWord]:
        ham, spam = self._bayes.feature_log_prob_
        is_spam = self.labels[self._rows]
        in_spam, in_ham = (self._matrix[self._rows[side]].getnnz(axis=0) for side in (is_spam, ~is_spam))
        return [
            TellingWord(self._words[column], float(weight), int(in_spam[column]), int(in_ham[column]))
            for column, weight in zip(self._columns, spam - ham, strict=True)
        ]

    def online_scores(self) -> Iterator[float]:
        """What a refit before each message would give, from running totals."""
        counts = np.zeros((2, len(self._words)))
        totals, messages = np.zeros(2), np.zeros(2)
        is_known = np.full(len(self._words), self._has_fixed_words)
        known_count = int(is_known.sum())
        for row, side in enumerate(self.labels.astype(int)):
            cells = slice(*self._matrix.indptr[row : row + 2])
            columns, times = self._matrix.indices[cells], self._matrix.data[cells]
            known = is_known[columns]
            chances = (counts[:, columns[known]] + 1) / (totals + known_count)[:, None]
            # A class that has not come yet counts as half a message, to keep the score finite.
            ham, spam = np.log(chances) @ times[known] + np.log(np.maximum(messages, 0.5))
            yield float(spam - ham)
            counts[side, columns] += times
            totals[side] += times.sum()
            messages[side] += 1
            known_count += int((~known).sum())
            is_known[columns] = True


def _count_words(example: Example) -> tuple[bool, int, WordCounts, bool]:
    content = example.content
    if isinstance(content, WordCounts):
        return example.is_spam, len(content.columns), content, False
    if isinstance(content, bytes):
        message = message_of(example)
        content = f"{message.envelope.subject}\n{message.text}"
    counted = Counter(_words_in(content))
    columns, counts = np.arange(len(counted), dtype=np.int32), np.fromiter(counted.values(), np.float32)
    return example.is_spam, len(content.split()), WordCounts(tuple(counted), columns, counts), True


def _scores_after(table: Table, seen: int) -> Floats:
    rows = np.arange(len(table.is_spam)) < seen
    if table.is_spam[rows].any() != table.is_spam[rows].all():
        return learn(table, rows.astype(np.float32)).scores(table.cells)
    # With one kind of mail there is nothing to fit. A message is like it as far as its tokens are familiar.
    familiar = table.presence @ np.sign(table.counts(rows)) / np.diff(table.presence.indptr).clip(1)
    return np.asarray(familiar if table.is_spam[0] else -familiar, np.float32)


def online_scores(lessons: Sequence[Lesson]) -> Iterator[float]:
    """One score a lesson, from the lessons before it only."""
    table = tabulate(lessons)
    scores, learned, was_in_doubt = np.zeros(len(lessons), np.float32), 0, False
    for seen, lesson in enumerate(lessons, 1):
        yield float(scores[seen - 1])
        was_in_doubt |= bool(scores[seen - 1] * (1 if lesson.is_spam else -1) < _SURE)
        is_due = seen > learned * (1 + (_GROWTH_AFTER_DOUBT if was_in_doubt else _GROWTH))
        if is_due:
            scores = _scores_after(table, seen)
            learned, was_in_doubt = seen, False
