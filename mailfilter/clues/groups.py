"""The groups of clues, and the version of their meaning."""

from enum import IntEnum

# Stored with each lesson. Raise it whenever a message would give other clues than before.
CLUE_VERSION = 2


class Group(IntEnum):
    """Each group has its own share of a score, so that no amount of text drowns the headers."""

    WORDS = 0
    PAIRS = 1
    SUBJECT = 2
    SENDER = 3
    HEADERS = 4
    LAYOUT = 5
    WORLD = 6


GROUP_OF_KIND = {
    kind: group
    for group, kinds in {
        Group.PAIRS: "pair",
        Group.SUBJECT: "subject",
        Group.SENDER: "from relay signer auth name address agreement",
        Group.HEADERS: "header domain to id mailer list date route",
        Group.LAYOUT: "link image part html layout",
        Group.WORLD: "world",
    }.items()
    for kind in kinds.split()
}
