"""The groups of clues, and the version of their meaning."""

from enum import IntEnum

# Stored with each lesson. Raise it when the code gives other clues than before, but not for newer lists.
CLUE_VERSION = 3


class Group(IntEnum):
    """Each group has its own share of a score, so that no amount of text drowns the headers."""

    WORDS = 0
    PAIRS = 1
    SUBJECT = 2
    SENDER = 3
    HEADERS = 4
    LAYOUT = 5
    WORLD = 6
    CROSSED = 7  # the world's clues again, for one category. They are derived, and never stored.


# These describe one mailbox's senders and routes. The other groups mean the same in every mailbox.
LOCAL_GROUPS = (Group.SENDER, Group.HEADERS, Group.LAYOUT)


GROUP_OF_KIND = {
    kind: group
    for group, kinds in {
        Group.PAIRS: "pair",
        Group.SUBJECT: "subject",
        Group.SENDER: "from relay signer auth name address agreement",
        Group.HEADERS: "header domain to id mailer list date route",
        Group.LAYOUT: "link image part html layout",
        Group.WORLD: "world form",
    }.items()
    for kind in kinds.split()
}
