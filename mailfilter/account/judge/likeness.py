"""Tell an author's promotions from the same author's statements, by the words of past mail. Pure."""

from collections import Counter
from collections.abc import Sequence

from mailfilter.clues.groups import Group
from mailfilter.clues.keys import FIRST_KEYS, unpack
from mailfilter.domain.lesson import Features

COMPARED = 5  # of the author's latest junked messages, and as many good ones
# The share of a message's own words that the junked mail must have had.
_ALIKE = 0.6
_ALIKE_IF_DOUBTFUL = 0.4
_MARGIN = 0.15
_ONE_TEXT = 0.8


def is_like_junked(
    message: Features,
    junked: Sequence[Features],
    good: Sequence[Features],
    *,
    is_doubtful: bool,
    was_kept_since: bool,
) -> bool:
    """What all of an author's mail says, such as its footer, tells nothing and is left out."""
    if not junked:
        return False
    junked_words, good_words = list(map(_words, junked)), list(map(_words, good))
    words, common, used = _words(message), set.intersection(*junked_words), set.union(*junked_words)
    if not good and len(common) >= _ONE_TEXT * len(used):  # so its footer cannot be told from the rest
        return len(words & common) >= _ONE_TEXT * len(common)
    kept = Counter(word for each in good_words for word in each)
    if not (own := words - {word for word in common if not good or 2 * kept[word] > len(good)}):
        return not was_kept_since
    in_junked, in_good = len(own & used) / len(own), len(own & kept.keys()) / len(own)
    # Between equals, the owner's later word decides.
    leads = in_junked > in_good + (_MARGIN if was_kept_since else -_MARGIN)
    return leads and in_junked >= (_ALIKE_IF_DOUBTFUL if is_doubtful else _ALIKE)


def _words(features: Features) -> set[int]:
    keys = unpack(features.tokens)
    return set(keys[keys < FIRST_KEYS[Group.PAIRS]].tolist())
