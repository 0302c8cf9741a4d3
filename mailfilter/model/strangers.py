"""Let the reference arrive in this mailbox, so that a fit feels all that it learns against strangers."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from mailfilter.clues.keys import FIRST_KEYS, LOCAL_GROUPS, Keys, local_part, unpack
from mailfilter.domain.decision import Category
from mailfilter.domain.lesson import Evidence, Features, Lesson
from mailfilter.model.scoring import Reference

_NO_KEYS = np.empty(0, np.uint32)


def strangers_like(reference: Reference, lenders: Sequence[tuple[Lesson, Category]]) -> list[Lesson]:
    """Each message of the reference, with the local clues of one of the `lenders` of its category.

    The reference has none of its own. Without these, a fit would blame the route and the mail program of
    junked letters, which the next honest letter shares. What only one sender has is not lent.
    """
    if not reference.mail:
        return []
    local_clues = _latest_local_clues(lenders)
    common_keys = _in_more_than_one(list(local_clues.values()))
    by_category: dict[int, list[Keys]] = defaultdict(list)
    for sender, category in sorted(local_clues):
        by_category[category].append(local_clues[sender, category])

    random = np.random.default_rng(0)
    strangers = []
    for message, number in zip(reference.mail, reference.categories.tolist(), strict=True):
        choices = by_category[number] or [_NO_KEYS]
        chosen = choices[random.integers(len(choices))]
        lent_keys = np.intersect1d(chosen, common_keys, assume_unique=True)
        strangers.append(_good_lesson(message, lent_keys))
    return strangers


def _latest_local_clues(lenders: Sequence[tuple[Lesson, Category]]) -> dict[tuple[str, Category], Keys]:
    """Of each sender's last message in each category, so that a busy sender lends no more than another."""
    latest = {(lesson.sender, category): lesson for lesson, category in lenders}
    return {lender: local_part(unpack(lesson.features.tokens)) for lender, lesson in latest.items()}


def _in_more_than_one(key_sets: Sequence[Keys]) -> Keys:
    keys, counts = np.unique(np.concatenate([_NO_KEYS, *key_sets]), return_counts=True)
    return keys[counts > 1]


def _good_lesson(message: Keys, local_keys: Keys) -> Lesson:
    position = message.searchsorted(FIRST_KEYS[LOCAL_GROUPS[0]])
    keys = np.insert(message, position, local_keys)
    features = Features(tokens=keys.tobytes(), sketch=b"", version=0)
    return Lesson(features, Evidence.FILED, sender="", received=0)
