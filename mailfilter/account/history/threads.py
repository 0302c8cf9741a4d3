"""A client moves a whole conversation, where the owner meant one of its writers."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from mailfilter.account.meaning.message import meaning_of
from mailfilter.account.meaning.standings import Standings
from mailfilter.account.observe.arrivals import Sight
from mailfilter.account.observe.observer import Observation
from mailfilter.domain.lesson import Evidence
from mailfilter.domain.places import FOLLOWED, JUNKED, Role
from mailfilter.domain.record import Cause, Record
from mailfilter.mail.envelope import Envelope

# After a move into one of these, an author's mail may miss the inbox.
_BANISHING = JUNKED | FOLLOWED | {Role.BLOCK}


class Move(NamedTuple):
    """One message's move to one folder."""

    sight: Sight
    record: Record  # up to the stay that the move began

    @property
    def was_suspected(self) -> bool:
        return meaning_of(self.record).taken_from is not None


def mark_bystanders(
    records: Mapping[bytes, Record], seen: Observation, get_standings: Callable[[], Standings]
) -> dict[bytes, Record]:
    """The records with a new stay that came about only because their thread was moved, with that marked."""
    moves_by_folder = _new_moves(records, seen)
    if not moves_by_folder:
        return {}
    # The owner's own reply may be the only link between two messages, and need not be part of the gesture.
    envelopes = {identity: sights[0].envelope for identity, sights in seen.sights.items()}
    roots = _roots(envelopes)
    standings = get_standings()
    marked: dict[bytes, Record] = {}
    for moves in moves_by_folder.values():
        for identity in _bystanders(standings, moves, roots):
            record = marked.get(identity, records[identity])
            stays = list(record.stays)
            index = len(moves[identity].record.stays) - 1
            stays[index] = stays[index]._replace(cause=Cause.THREAD)
            marked[identity] = replace(record, stays=tuple(stays))
    return marked


def _new_moves(records: Mapping[bytes, Record], seen: Observation) -> dict[str, dict[bytes, Move]]:
    """The moves of this look that speak of an author, by the folder that they lead to."""
    moves_by_folder: dict[str, dict[bytes, Move]] = defaultdict(dict)
    for identity, sights in seen.sights.items():
        record = records[identity]
        first_new = len(seen.messages[identity].record.stays)
        for index in range(first_new, len(record.stays)):
            so_far = replace(record, stays=record.stays[: index + 1])
            if _speaks_of_author(so_far):
                moves_by_folder[so_far.stay.folder][identity] = Move(sights[0], so_far)
    return moves_by_folder


def _speaks_of_author(record: Record) -> bool:
    """Whether the latest stay makes a rule. To take back a junking is meant for every message that had it."""
    stay = record.stay
    if stay.cause is Cause.PASSING:
        return False
    if stay.role in (Role.BLOCK, Role.TRAIN_SPAM):
        return True
    if stay.cause is not Cause.OWNER:
        return False
    earlier = meaning_of(replace(record, stays=record.stays[:-1]))
    if earlier.evidence is Evidence.JUNKED and stay.role not in (Role.JUNK, Role.ALLOW):
        return False
    if stay.role in _BANISHING or stay.role is Role.ALLOW:
        return True
    meaning = meaning_of(record)
    return meaning.evidence is Evidence.RESCUED and meaning.learned_at == stay.since


def _bystanders(
    standings: Standings, moves: Mapping[bytes, Move], roots: Mapping[bytes, str]
) -> Iterator[bytes]:
    """Of the mail moved to one folder, the owner's own, and in each thread that of all but one author."""
    threads: dict[str, dict[bytes, Move]] = defaultdict(dict)
    for identity, move in moves.items():
        if _is_by_owner(standings, move):
            yield identity
        elif identity in roots:
            threads[roots[identity]][identity] = move
    for thread in threads.values():
        if len(thread) > 1:
            meant = _meant_author(standings, thread)
            yield from (identity for identity, move in thread.items() if _author(move) != meant)


def _is_by_owner(standings: Standings, move: Move) -> bool:
    """Anyone can forge the owner's address, but not a copy in Sent or the lack of a delivery."""
    envelope = move.sight.envelope
    was_sent = envelope.delivered is None or any(stay.role is Role.SENT for stay in move.record.stays)
    return was_sent and envelope.sender in standings.policy.own_addresses


def _roots(envelopes: Mapping[bytes, Envelope]) -> dict[bytes, str]:
    """For each message in a thread, the id of the thread's first message."""
    ancestors = {}
    for envelope in envelopes.values():
        if envelope.references:
            ancestors[envelope.message_id] = envelope.references[-1]
    cited = set(ancestors.values())
    roots = {}
    for identity, envelope in envelopes.items():
        if envelope.references:
            roots[identity] = _earliest_ancestor(envelope.references[-1], ancestors)
        elif envelope.message_id in cited:
            roots[identity] = _earliest_ancestor(envelope.message_id, ancestors)
    return roots


def _earliest_ancestor(message_id: str, ancestors: Mapping[str, str]) -> str:
    passed = set()  # references can be forged to run in a circle
    while message_id in ancestors and message_id not in passed:
        passed.add(message_id)
        message_id = ancestors[message_id]
    return message_id


def _meant_author(standings: Standings, thread: Mapping[bytes, Move]) -> tuple[str, str]:
    """The one for whom the move changes least. Of equals, whoever wrote first."""
    moves = sorted(thread.values(), key=_order_in_thread)
    began = moves[0].sight.received

    def trust(move: Move) -> int:
        return standings.before(move.sight.envelope.author, thread, began).trust

    if moves[0].record.stay.role in _BANISHING:
        return _author(min(moves, key=trust))
    in_need = [move for move in moves if move.was_suspected]
    return _author(max(in_need or moves, key=trust))


def _order_in_thread(move: Move) -> tuple[float, int]:
    return move.sight.received, len(move.sight.envelope.references)


def _author(move: Move) -> tuple[str, str]:
    return move.sight.envelope.sender, move.sight.envelope.author.behind
