"""What is known about a mailbox's owner at the moment a message is read."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from mailfilter.clues.wording import lower_words

_LONGEST_NAME = 100


@dataclass(frozen=True, slots=True)
class Acquaintance:
    """It must hold nothing that was learned from the message being read, or a clue gives its label away."""

    own_addresses: frozenset[str] = frozenset()  # in lower case
    # For each good sender's `name_key`, the registered domains that have sent good mail under that name.
    domains_by_name: Mapping[str, frozenset[str]] = field(default_factory=dict)


NO_ACQUAINTANCE = Acquaintance()


def name_key(display_name: str) -> str:
    """The same for `Ann Lee`, `LEE, Ann` and a disguise of either. Empty if there is no word."""
    return " ".join(sorted(filter(str.isalnum, lower_words(display_name[:_LONGEST_NAME]))))
