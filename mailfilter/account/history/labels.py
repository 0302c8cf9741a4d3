"""Tell a message's copies that speak from those that were left behind. Pure.

Where folders are labels, or a client copies, a message stays in the folder that it was taken from.
The latest arrival is the owner's word, and a copy that was left behind says nothing.
"""

from mailfilter.account.observe.whereabouts import Whereabouts
from mailfilter.domain.places import FOLLOWED, LISTING, Place, Role
from mailfilter.domain.record import Cause, Record

# A stay in one of these says something of the message or its author.
_TELLING = LISTING | FOLLOWED | {Role.UNSURE, Role.TRAIN_HAM, Role.TRAIN_SPAM}
# A message shows in these whatever the owner does with it.
_VIEWS = frozenset({Role.ALL, Role.SENT})


def without_left_behind(message: Whereabouts, record: Record) -> Whereabouts:
    """The message as if each of its moves had taken the old copy along."""
    left_behind = {place.spot for place in message.places if _is_left_behind(place, message, record)}
    places = tuple(place for place in message.places if place.spot not in left_behind)
    before = tuple(place for place in message.before if place.spot not in left_behind)
    arrived = message.arrived.intersection(place.role for place in places if place.is_live)
    return message._replace(places=places, before=before, arrived=arrived)


def passed_through(message: Whereabouts, record: Record) -> list[Place]:
    """The copies that it got on its way to the inbox, since the last look.

    Of several new copies, the one in the inbox is the latest: a move to any other folder would have taken it.
    """
    telling = [place for place in message.places if place.is_live and place.role in _TELLING]
    if not record.stays:
        return [place for place in telling if _is_outranked_at_first_sight(place, message)]
    if not _has_come_to_inbox(message):
        return []
    is_our_move = len(record.stays) > len(message.record.stays) and record.stay.role is Role.INBOX
    if is_our_move:
        return []
    new = [place for place in telling if message.has_arrived_at(place)]
    if record.stay.role in (Role.JUNK, Role.TRASH):  # leaving these gives a message its old labels back
        return [place for place in new if not _has_stayed_in(record, place)]
    return [place for place in new if place.folder != record.stay.folder]


def _is_left_behind(place: Place, message: Whereabouts, record: Record) -> bool:
    if not place.is_live or place.role in _VIEWS or place.role is Role.INBOX:
        return False
    # A message in Junk and among good mail is half moved, unless Junk is one more label on it.
    if place.role is Role.JUNK and Role.ALL not in message.live:
        return False
    if not record.stays:
        return _is_outranked_at_first_sight(place, message)
    if _has_come_to_inbox(message):
        return True
    if message.has_arrived_at(place):
        return False
    has_moved_on = bool(message.departed - _VIEWS) and bool(message.arrived - _VIEWS)
    if has_moved_on:
        return True
    if place.folder == record.stay.folder:
        was_only_found = place.role is Role.BLOCK and record.stay.cause is Cause.FOUND
        return was_only_found and Role.INBOX in message.fresh and not message.is_twin
    # In a renumbered folder every copy is new to us. It was moved there if it is the only one left.
    has_moved_unseen = message.departed and message.live == message.fresh == {place.role}
    return _has_stayed_in(record, place) and not has_moved_unseen


def _is_outranked_at_first_sight(place: Place, message: Whereabouts) -> bool:
    """Beside a copy in the inbox, it may be a server rule's label, or one whose meaning was taken back."""
    if Role.INBOX not in message.live:
        return False
    if place.role is Role.BLOCK:
        return Role.BLOCK not in message.arrived
    return place.role in FOLLOWED or place.role is Role.UNSURE


def _has_come_to_inbox(message: Whereabouts) -> bool:
    """A second delivery is no move, and a new message may show in All Mail before it shows in the inbox."""
    was_known = any(stay.role is not Role.ALL for stay in message.record.stays)
    return was_known and Role.INBOX in message.arrived and not message.is_twin


def _has_stayed_in(record: Record, place: Place) -> bool:
    return any(stay.folder == place.folder for stay in record.stays)
