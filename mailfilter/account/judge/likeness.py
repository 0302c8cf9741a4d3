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
    words, junked_words = _words(message), list(map(_words, junked))
    common, used = set.intersection(*junked_words), set.union(*junked_words)
    kept = Counter(word for features in good for word in _words(features))
    if len(common) >= _ONE_TEXT * len(used):  # so only the good mail can tell its footer from the rest
        footer = {word for word in common if 2 * kept[word] > len(good)}
        if len(footer) >= _ONE_TEXT * len(common):  # the good mail says the same
            return not was_kept_since and len(words & common) >= _ONE_TEXT * len(words)
        return len((words & common) - footer) >= _ONE_TEXT * len((words | common) - footer)
    if not (own := words - common):
        return not was_kept_since
    in_junked, in_good = len(own & used) / len(own), len(own & kept.keys()) / len(own)
    # Between equals, the owner's later word decides.
    leads = in_junked > in_good + (_MARGIN if was_kept_since else -_MARGIN)
    return leads and in_junked >= (_ALIKE_IF_DOUBTFUL if is_doubtful else _ALIKE)


def _words(features: Features) -> set[int]:
    keys = unpack(features.tokens)
    return set(keys[keys < FIRST_KEYS[Group.PAIRS]].tolist())
