"""The baseline of `evaluate --textbook`: multinomial Naive Bayes with Laplace smoothing, on word counts."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from mailfilter.errors import MailfilterError
from mailfilter.parallel import on_all_cores
from mailfilter.training.examples import Example, WordCounts, message_of
from mailfilter.training.learners import Rows, TellingWord
from mailfilter.training.stop_words import STOP_WORDS

_WORD = re.compile(r"\b\w\w+\b")
_EMPTY_CLASS_SIZE = 0.5  # messages, for a class that has not come yet. It keeps the log prior finite.


class _Counted(NamedTuple):
    is_spam: bool
    length: int
    word_counts: WordCounts
    is_from_text: bool


class Textbook:
    """A learner that holds its data set as a matrix, with a row a message and a column a word."""

    name = "textbook"

    def __init__(self, examples: Iterable[Example]) -> None:
        self._has_fixed_vocabulary = True  # as a count table has, whatever is learned
        vocabulary: dict[str, int] = {}
        labels = []
        lengths = []
        columns_by_row = []
        counts_by_row = []
        header: tuple[str, ...] = ()
        header_columns = np.empty(0, np.int32)
        for message in on_all_cores(_count_batch, examples):
            if message.word_counts.words is not header:  # the rows of a count table share their header
                header = message.word_counts.words
                header_columns = _enter(header, vocabulary)
            if message.is_from_text:
                self._has_fixed_vocabulary = False
            labels.append(message.is_spam)
            lengths.append(message.length)
            columns_by_row.append(header_columns[message.word_counts.columns])
            counts_by_row.append(message.word_counts.counts)
        self.labels = np.array(labels)
        self.lengths = np.array(lengths)
        self._words = list(vocabulary)
        self._matrix = _matrix_of(columns_by_row, counts_by_row, width=len(vocabulary))

    def learn(self, rows: Rows) -> None:
        matrix = self._matrix[rows]
        # As with CountVectorizer, a word that training never saw is no part of the vocabulary.
        is_seen = matrix.getnnz(axis=0) > 0
        self._columns = np.flatnonzero(is_seen | self._has_fixed_vocabulary)
        if not len(self._columns):
            raise MailfilterError("The messages to learn from hold no words but stop words.")
        self._learned_rows = rows
        is_spam = self.labels[rows]
        known = matrix[:, self._columns]
        spam_counts = known.T @ is_spam + 1  # Laplace smoothing
        ham_counts = known.T @ ~is_spam + 1
        self._weights = np.log(spam_counts / spam_counts.sum()) - np.log(ham_counts / ham_counts.sum())
        self._log_prior = np.log(np.count_nonzero(is_spam) / np.count_nonzero(~is_spam))

    def scores(self, rows: Rows) -> NDArray[np.float64]:
        matrix = self._matrix[rows][:, self._columns]
        return np.asarray(matrix @ self._weights + self._log_prior)

    def telling_words(self) -> list[TellingWord]:
        is_spam = self.labels[self._learned_rows]
        spam_counts = self._matrix[self._learned_rows[is_spam]].getnnz(axis=0)
        ham_counts = self._matrix[self._learned_rows[~is_spam]].getnnz(axis=0)
        return [
            TellingWord(self._words[column], float(weight), int(spam_counts[column]), int(ham_counts[column]))
            for column, weight in zip(self._columns, self._weights, strict=True)
        ]

    def online_scores(self) -> Iterator[float]:
        """What a refit before each message would give, from running totals."""
        totals = _RunningTotals(len(self._words), has_fixed_vocabulary=self._has_fixed_vocabulary)
        row_starts = self._matrix.indptr
        for row, is_spam in enumerate(self.labels):
            cells = slice(row_starts[row], row_starts[row + 1])
            columns = self._matrix.indices[cells]
            counts = self._matrix.data[cells]
            yield totals.score(columns, counts)
            totals.add(columns, counts, label=int(is_spam))


class _RunningTotals:
    """All that Naive Bayes needs of the messages so far. Index 0 is ham, and 1 is spam."""

    def __init__(self, word_count: int, *, has_fixed_vocabulary: bool) -> None:
        self._word_counts = np.zeros((2, word_count))
        self._word_totals = np.zeros(2)
        self._class_sizes = np.zeros(2)
        self._is_known = np.full(word_count, has_fixed_vocabulary)
        self._vocabulary_size = int(self._is_known.sum())

    def score(self, columns: NDArray[np.int32], counts: NDArray[np.float64]) -> float:
        is_known = self._is_known[columns]
        smoothed_counts = self._word_counts[:, columns[is_known]] + 1
        smoothed_totals = self._word_totals + self._vocabulary_size
        likelihoods = smoothed_counts / smoothed_totals[:, np.newaxis]
        log_priors = np.log(np.maximum(self._class_sizes, _EMPTY_CLASS_SIZE))
        log_ham, log_spam = np.log(likelihoods) @ counts[is_known] + log_priors
        return float(log_spam - log_ham)

    def add(self, columns: NDArray[np.int32], counts: NDArray[np.float64], label: int) -> None:
        self._word_counts[label, columns] += counts
        self._word_totals[label] += counts.sum()
        self._class_sizes[label] += 1
        is_new = ~self._is_known[columns]
        self._vocabulary_size += int(is_new.sum())
        self._is_known[columns] = True


def _count_batch(examples: list[Example]) -> list[_Counted]:
    return [_count_words(example) for example in examples]


def _count_words(example: Example) -> _Counted:
    content = example.content
    if isinstance(content, WordCounts):
        return _Counted(example.is_spam, len(content.columns), content, is_from_text=False)
    if isinstance(content, bytes):
        message = message_of(example)
        content = f"{message.envelope.subject}\n{message.text}"
    counter = Counter(_words_in(content))
    word_counts = WordCounts(
        words=tuple(counter),
        columns=np.arange(len(counter), dtype=np.int32),
        counts=np.fromiter(counter.values(), np.float32),
    )
    return _Counted(example.is_spam, len(content.split()), word_counts, is_from_text=True)


def _words_in(text: str) -> list[str]:
    return [word for word in _WORD.findall(text.lower()) if word not in STOP_WORDS]


def _enter(words: Iterable[str], vocabulary: dict[str, int]) -> NDArray[np.int32]:
    """Add the words that are new to the vocabulary, and return each word's column."""
    columns = [vocabulary.setdefault(word, len(vocabulary)) for word in words]
    return np.array(columns, np.int32)


def _matrix_of(
    columns_by_row: list[NDArray[np.int32]], counts_by_row: list[NDArray[np.float32]], width: int
) -> csr_matrix:
    row_sizes = [len(columns) for columns in columns_by_row]
    row_starts = np.cumsum([0, *row_sizes])
    counts = np.concatenate(counts_by_row, dtype=np.float64)
    columns = np.concatenate(columns_by_row)
    return csr_matrix((counts, columns, row_starts), shape=(len(row_sizes), width))
