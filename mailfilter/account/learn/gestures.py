"""Keep a gesture over many messages to what the owner can have meant by it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Literal

from mailfilter.account.meaning.message import TRAINING, meaning_of
from mailfilter.account.meaning.standings import Standings
from mailfilter.domain.decision import Category
from mailfilter.domain.places import ARCHIVES, FOLLOWED, JUNKED, SHELVES, Flags, Role
from mailfilter.domain.record import Cause, Record, Task
from mailfilter.model.scoring import Model
from mailfilter.store.state import Store

GESTURE_SECONDS = 600  # a client may take this long over one large move
# A gesture is a slip when what speaks against it adds up to 1.
_KNOWN_PERSON = 0.2  # for a message from someone whom the owner writes to or reads
_SLIGHT = 0.05  # for mail that an owner may well want to be rid of

Intention = Literal["condemn", "rescue", "place"]


def find_slips(store: Store, standings: Standings, get_model: Callable[[], Model]) -> dict[bytes, Record]:
    """Mark the messages of a recent mass move, if it goes against much that we know of them."""
    gestures: dict[tuple[Role | None, Intention], dict[bytes, Record]] = defaultdict(dict)
    for identity, record in store.messages.lately_moved(GESTURE_SECONDS).items():
        if record.stay.is_from_sanebox or record.is_kept_at(len(record.stays)):
            continue  # the owner agreed to these when asked, so no finger slipped
        stay, said = record.stay, meaning_of(record.with_stay(is_mass=False))
        blocks = said.is_blocking and stay.role is Role.BLOCK and stay.cause is not Cause.BLOCKED
        if blocks or (said.is_correction and said.learned_at == stay.since):
            gestures[stay.role, "condemn" if blocks or said.label == "spam" else "rescue"][identity] = record
        elif stay.role in ARCHIVES and said.taken_from in JUNKED and stay.cause is Cause.OWNER:
            gestures[stay.role, "rescue"][identity] = record  # so that moving it all back corrects nothing
        elif said.placed_at == stay.since and stay.cause is Cause.OWNER:
            gestures[stay.role, "place"][identity] = record
    slips: dict[bytes, Record] = {}
    for (role, intention), moved in gestures.items():
        if role in TRAINING or len(moved) * _KNOWN_PERSON < 1:
            continue
        times, by_sender = [], defaultdict[str, float](float)
        for identity, sender, weight in _against_record(store, standings, get_model(), moved, intention):
            times.append(moved[identity].stay.since)
            by_sender[sender] += weight
        # However much of their mail moves, one or two senders may be just what the owner meant.
        is_odd = round(sum(min(weight, 2 * _KNOWN_PERSON) for weight in by_sender.values()), 2) >= 1
        is_idle = role in FOLLOWED and intention == "place" and store.messages.are_letters(moved)
        if is_odd and not is_idle:  # no letter follows another, so there is nothing to hold back
            began, ended = min(times), max(times)
            slips |= {one: record for one, record in moved.items() if began <= record.stay.since <= ended}
    return {one: _held_back(record) for one, record in slips.items() if not record.stay.is_mass}


def _held_back(record: Record) -> Record:
    """A not-junk keyword that is held back moves nothing either."""
    task = Task.NONE if record.task is Task.RETURN else record.task
    return replace(record.with_stay(is_mass=True), task=task)


def _against_record(
    store: Store, standings: Standings, model: Model, moved: Mapping[bytes, Record], intention: Intention
) -> Iterator[tuple[bytes, str, float]]:
    """Each message that speaks against the gesture, with its sender and how strongly it does."""
    authors = {identity: store.messages.author(identity) for identity in moved}
    # A sender of much unread mail may be a spammer, so that counts only if nothing was left out.
    sent = Counter(() if store.messages.is_picked_out(moved) else (one.address for one in authors.values()))
    read = Counter(authors[one].address for one, record in moved.items() if Flags.SEEN in record.stay.flags)
    placed: set[str] = set()
    for identity, record in moved.items():
        features, stay, author = store.lessons.features(identity), record.stay, authors[identity]
        decision, address = features and model.decide(features), author.address
        score, is_spam = (decision.score, decision.verdict == "spam") if decision else (0, False)
        category = decision.category if decision else None
        is_mailing = author.is_bulk or category is Category.MAILING
        who = standings.of(author)
        is_close = Flags.VALUED in stay.flags or bool(who.dealings.written)
        was_kept = who.has_kept_mail
        is_regular = was_kept or read[address] > 1
        is_familiar = Flags.SEEN in stay.flags or sent[address] > 1 or stay.role is Role.BLOCK
        weight: float
        if stay.role is Role.ALLOW:  # only spam speaks against allowing its author
            weight = 2 * _SLIGHT * is_spam
        elif intention == "place":  # it makes one rule for an author, however much of their mail moves
            writer = address + author.behind
            weight = 0 if writer in placed else _against_placing(stay.role, category)
            placed |= {writer} if weight else set()
        elif intention == "rescue":  # filing much from Junk is seldom meant as praise
            is_archived = stay.role in SHELVES and any(one.role in JUNKED for one in record.stays)
            weight = 2 * _SLIGHT * (is_spam or is_archived)
        elif (is_close and not is_spam) or (is_regular and score <= 0):  # spam gets opened too
            weight = _SLIGHT if is_mailing else _KNOWN_PERSON if is_close or was_kept else 2 * _SLIGHT
        else:
            weight = _SLIGHT if is_familiar and score < 0 and not is_mailing else 0
        if weight:
            yield identity, address + author.behind, weight


def _against_placing(role: Role | None, category: Category | None) -> float:
    """How odd a move is. Letters are seldom meant to skip the inbox, while mailings belong in Later."""
    if role in FOLLOWED and category is Category.LETTER:
        return _KNOWN_PERSON
    if role is Role.LATER and category is Category.MAILING:
        return 0
    return _SLIGHT if role is Role.FILING else 2 * _SLIGHT
