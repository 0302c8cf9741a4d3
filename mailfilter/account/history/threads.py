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
    sight: Sight
    record: Record  # up to the stay that the move began

    @property
    def was_suspected(self) -> bool:
        return meaning_of(self.record).taken_from is not None


def mark_bystanders(
    records: Mapping[bytes, Record], seen: Observation, get_standings: Callable[[], Standings]
) -> dict[bytes, Record]:
    """The records with a new stay that came about only because their thread was moved, with that marked."""
    gestures = defaultdict[str, dict[bytes, Move]](dict)
    for identity, sights in seen.sights.items():
        record = records[identity]
        for index in range(len(seen.messages[identity].record.stays), len(record.stays)):
            so_far = replace(record, stays=record.stays[: index + 1])
            if _speaks_of_author(so_far):
                gestures[so_far.stay.folder][identity] = Move(sights[0], so_far)
    if not gestures:
        return {}
    # The owner's own reply may be the only link between two messages, and need not be part of the gesture.
    roots = _roots({identity: sights[0].envelope for identity, sights in seen.sights.items()})
    standings = get_standings()
    marked: dict[bytes, Record] = {}
    for moves in gestures.values():
        for identity in _bystanders(standings, moves, roots):
            stays = list(marked.get(identity, records[identity]).stays)
            index = len(moves[identity].record.stays) - 1
            stays[index] = stays[index]._replace(cause=Cause.THREAD)
            marked[identity] = replace(records[identity], stays=tuple(stays))
    return marked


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
    threads = defaultdict[str, dict[bytes, Move]](dict)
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
    ancestors = {one.message_id: one.references[-1] for one in envelopes.values() if one.references}
    cited = set(ancestors.values())
    roots = {}
    for identity, envelope in envelopes.items():
        if envelope.references or envelope.message_id in cited:
            root = (envelope.message_id, *envelope.references)[-1]
            passed = set()
            while root in ancestors and root not in passed:
                passed.add(root)
                root = ancestors[root]
            roots[identity] = root
    return roots


def _meant_author(standings: Standings, thread: Mapping[bytes, Move]) -> tuple[str, str]:
    """The one for whom the move changes least. Of equals, whoever wrote first."""
    moves = sorted(thread.values(), key=lambda one: (one.sight.received, len(one.sight.envelope.references)))
    began = moves[0].sight.received

    def trust(move: Move) -> int:
        return standings.before(move.sight.envelope.author, thread, began).trust

    if moves[0].record.stay.role in _BANISHING:
        return _author(min(moves, key=trust))
    in_need = [move for move in moves if move.was_suspected]
    return _author(max(in_need or moves, key=trust))


def _author(move: Move) -> tuple[str, str]:
    return move.sight.envelope.sender, move.sight.envelope.author.behind
