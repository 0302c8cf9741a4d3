"""Tell from a carer's moves whether they have junked a note about a likely scam. Pure."""

from collections.abc import Sequence

from mailfilter.domain.places import JUNK_KEYWORDS, JUNKED, Flags, Place, Role
from mailfilter.store.care import ScamNote

_CONDEMNING = JUNKED | {Role.BLOCK}


def follow_note(note: ScamNote, places: Sequence[Place], now: float) -> ScamNote:
    """`places` are the copies just seen. Deleting or archiving the note changes nothing, wherever it lay."""
    live = [place for place in places if place.is_live]
    inbox_copies = [place for place in live if place.role is Role.INBOX]
    in_inbox = inbox_copies[-1] if inbox_copies else None
    if _is_junked(note, live, in_inbox):
        return ScamNote(in_inbox, junked_at=note.junked_at or now)
    return ScamNote(in_inbox, junked_at=None)


def _is_junked(note: ScamNote, live: Sequence[Place], in_inbox: Place | None) -> bool:
    has_come_back = in_inbox is not None and not _is_same_copy(in_inbox, note.place)
    # A note that comes back may keep its Block label, or be given it again on leaving Junk.
    condemning = {Role.JUNK} if has_come_back else _CONDEMNING
    lies_in_junk = any(place.role in condemning for place in live)
    is_first_sight = note.place is None and note.junked_at is None
    if in_inbox and is_first_sight and not lies_in_junk:
        return _is_tagged(in_inbox)
    if lies_in_junk != has_come_back:  # with a new copy on each side, the earlier word stands
        return lies_in_junk
    if in_inbox and note.place and _is_tagged(in_inbox) != _is_tagged(note.place):
        return _is_tagged(in_inbox)
    return note.junked_at is not None


def _is_same_copy(place: Place, other: Place | None) -> bool:
    return other is not None and place.spot == other.spot


def _is_tagged(place: Place) -> bool:
    """Some clients' Junk button only tags a message and marks it read."""
    return bool(place.flags & JUNK_KEYWORDS) and Flags.SEEN in place.flags
