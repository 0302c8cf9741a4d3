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
    local_by_sender = {
        (lesson.sender, category): local_part(unpack(lesson.features.tokens)) for lesson, category in lenders
    }
    keys, senders = np.unique(np.concatenate([_NO_KEYS, *local_by_sender.values()]), return_counts=True)
    shared = keys[senders > 1]
    by_category: dict[int, list[Keys]] = defaultdict(list)
    for (_, category), local in sorted(local_by_sender.items(), key=lambda item: item[0]):
        by_category[category].append(local)

    chance = np.random.default_rng(0)
    strangers = []
    for mail, category in zip(reference.mail, reference.categories.tolist(), strict=True):
        choices = by_category[category] or [_NO_KEYS]
        lent = np.intersect1d(choices[chance.integers(len(choices))], shared, assume_unique=True)
        keys = np.insert(mail, mail.searchsorted(FIRST_KEYS[LOCAL_GROUPS[0]]), lent)
        strangers.append(Lesson(Features(keys.tobytes(), b"", 0), Evidence.FILED, "", 0))
    return strangers
