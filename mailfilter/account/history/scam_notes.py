"""Tell from a carer's moves whether they have junked a note about a likely scam. Pure."""

from collections.abc import Sequence

from mailfilter.domain.places import JUNK_KEYWORDS, JUNKED, Flags, Place, Role
from mailfilter.store.care import ScamNote

_CONDEMNING = JUNKED | {Role.BLOCK}


def follow_note(note: ScamNote, places: Sequence[Place], now: float) -> ScamNote:
    """`places` are the copies just seen. Deleting or archiving the note changes nothing, wherever it lay."""
    live = [place for place in places if place.is_live]
    in_inbox = next((place for place in reversed(live) if place.role is Role.INBOX), None)
    is_junked = note.junked_at is not None
    has_come_back = in_inbox is not None and not _is_same_copy(in_inbox, note.place)
    # A note that comes back may keep its Block label, or be given it again on leaving Junk.
    condemning = {Role.JUNK} if has_come_back else _CONDEMNING
    lies_in_junk = any(place.role in condemning for place in live)
    if in_inbox and note == ScamNote(None, None) and not lies_in_junk:  # it has never been seen
        is_junked = _is_tagged(in_inbox)
    elif lies_in_junk != has_come_back:  # with a new copy on each side, the earlier word stands
        is_junked = lies_in_junk
    elif in_inbox and note.place and _is_tagged(in_inbox) != _is_tagged(note.place):
        is_junked = _is_tagged(in_inbox)
    junked_at = (note.junked_at or now) if is_junked else None
    return ScamNote(in_inbox, junked_at)


def _is_same_copy(place: Place, other: Place | None) -> bool:
    return other is not None and (place.folder, place.uid) == (other.folder, other.uid)


def _is_tagged(place: Place) -> bool:
    """Some clients' Junk button only tags a message and marks it read."""
    return bool(place.flags & JUNK_KEYWORDS) and Flags.SEEN in place.flags
