"""One labelled message, in whichever form its data set holds it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mailfilter.domain.category import Category
from mailfilter.domain.lesson import Evidence
from mailfilter.errors import MailfilterError


@dataclass(frozen=True, slots=True)
class WordCounts:
    """A row of a count table. `words` is the table's header, and only counts above zero are kept."""

    words: tuple[str, ...]
    columns: NDArray[np.int32]
    counts: NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Example:
    is_spam: bool
    content: bytes | str | WordCounts  # raw mail, bare text, or counts
    category: Category | None = None  # of good mail, where the data set gives it

    @property
    def evidence(self) -> Evidence:
        """A data set may hold a few wrong labels, as a mailbox does."""
        return Evidence.LEFT_BY_US if self.is_spam else Evidence.READ


def require_both_labels(labels: Iterable[bool]) -> None:
    found = set(labels)
    if len(found) < 2:
        present, absent = ("spam", "ham") if True in found else ("ham", "spam")
        raise MailfilterError(
            f"Every message is {present}, and a model needs both kinds. Add a data set, or --{absent} PATH."
        )
