"""Find the stay by which the owner said where mail like this message belongs. Pure."""

from mailfilter.domain.places import FOLLOWED, JUNKED, LISTING, Role
from mailfilter.domain.record import Cause, Record, Stay

_ASIDE = FOLLOWED | {Role.JUNK, Role.UNSURE}  # a move from these to the inbox says that it belongs there


def latest_placing(record: Record) -> Stay | None:
    """Archiving or deleting says nothing, so an earlier placing outlasts it."""
    placing = None
    source = None
    was_set_aside = False
    was_moved_by_us = False
    for number, stay in enumerate(record.stays, 1):
        if stay.is_mass or stay.is_unmeant:
            continue
        if stay.cause is Cause.US:
            was_moved_by_us = True

        if stay.cause is Cause.FOUND and not was_moved_by_us and not placing:
            is_placed = _is_found_placed(stay, source)
        else:
            is_back = stay.role is Role.INBOX and (was_set_aside or record.is_kept_at(number))
            is_placed = stay.cause is Cause.OWNER and (stay.role in FOLLOWED or is_back)
        if is_placed and number > record.forgotten_stays:
            placing = stay
        elif _ends_placing(stay, source):
            placing = None

        if stay.role in _ASIDE:
            was_set_aside = True
        elif stay.role in LISTING:
            was_set_aside = False
        source = stay.role
    return placing


def _is_found_placed(stay: Stay, source: Role | None) -> bool:
    """Nobody was seen to move it. What already lay in a folder called Later may only be put off."""
    if stay.role is Role.LATER:
        return source is Role.INBOX or stay.is_from_sanebox
    return stay.role is Role.FILING


def _ends_placing(stay: Stay, source: Role | None) -> bool:
    is_unfiled = stay.role is Role.OTHER and source is Role.FILING
    return is_unfiled or stay.role in JUNKED or stay.role in LISTING
