"""Keep a gesture over many messages to what the owner can have meant by it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Literal, NamedTuple

from mailfilter.account.meaning.message import TRAINING, meaning_of
from mailfilter.account.meaning.standing import Standing
from mailfilter.account.meaning.standings import Standings
from mailfilter.domain.author import Author
from mailfilter.domain.decision import Category, Decision
from mailfilter.domain.places import ARCHIVES, FOLLOWED, JUNKED, SHELVES, Flags, Role
from mailfilter.domain.record import Cause, Record, Task
from mailfilter.model.scoring import Model
from mailfilter.store.state import Store

GESTURE_SECONDS = 600  # a client may take this long over one large move
# A gesture is a slip when what speaks against it adds up to 1.
_KNOWN_PERSON = 0.2  # for a message from someone whom the owner writes to or reads
_MODERATE = 0.1  # for spam that is rescued or allowed, mail that is often read, or an odd placing
_SLIGHT = 0.05  # for mail that an owner may well want to be rid of
# However much of their mail moves, one or two senders may be just what the owner meant.
_MOST_FOR_ONE_SENDER = 2 * _KNOWN_PERSON

Intention = Literal["condemn", "rescue", "place"]


class _Gesture(NamedTuple):
    """The recent moves that go to one kind of folder, and mean the same."""

    role: Role | None
    intention: Intention


class _Moved(NamedTuple):
    """One message of a gesture."""

    record: Record
    author: Author
    decision: Decision | None  # None: its text has not been read

    @property
    def score(self) -> float:
        return self.decision.score if self.decision else 0

    @property
    def is_spam(self) -> bool:
        return self.decision is not None and self.decision.verdict == "spam"

    @property
    def category(self) -> Category | None:
        return self.decision.category if self.decision else None


class _Objection(NamedTuple):
    """A message that speaks against a gesture."""

    sender: str
    weight: float
    moved_at: float


def find_slips(store: Store, standings: Standings, get_model: Callable[[], Model]) -> dict[bytes, Record]:
    """Mark the messages of a recent mass move, if it goes against much that we know of them."""
    slips = {}
    for gesture, moved in _recent_gestures(store).items():
        is_too_small = len(moved) * _KNOWN_PERSON < 1
        if gesture.role in TRAINING or is_too_small:
            continue
        objections = _objections(store, standings, get_model(), moved, gesture.intention)
        if _total_weight(objections) < 1:
            continue
        if gesture.role in FOLLOWED and gesture.intention == "place" and store.messages.are_letters(moved):
            continue  # no letter follows another, so there is nothing to hold back
        began = min(objection.moved_at for objection in objections)
        ended = max(objection.moved_at for objection in objections)
        for identity, record in moved.items():
            if began <= record.stay.since <= ended and not record.stay.is_mass:
                slips[identity] = _held_back(record)
    return slips


def _recent_gestures(store: Store) -> dict[_Gesture, dict[bytes, Record]]:
    gestures: dict[_Gesture, dict[bytes, Record]] = defaultdict(dict)
    for identity, record in store.messages.lately_moved(GESTURE_SECONDS).items():
        intention = _intention(record)
        if intention:
            gestures[_Gesture(record.stay.role, intention)][identity] = record
    return gestures


def _intention(record: Record) -> Intention | None:
    """What the owner meant by the latest stay, if it was no slip. None if there is nothing to hold back."""
    stay = record.stay
    if stay.is_from_sanebox or record.is_kept_at(len(record.stays)):
        return None  # the owner agreed to these when asked, so no finger slipped
    meaning = meaning_of(record.with_stay(is_mass=False))
    if meaning.is_blocking and stay.role is Role.BLOCK and stay.cause is not Cause.BLOCKED:
        return "condemn"
    if meaning.is_correction and meaning.learned_at == stay.since:
        return "condemn" if meaning.label == "spam" else "rescue"
    if stay.cause is not Cause.OWNER:
        return None
    if stay.role in ARCHIVES and meaning.taken_from in JUNKED:
        return "rescue"  # so that moving it all back corrects nothing
    return "place" if meaning.placed_at == stay.since else None


def _total_weight(objections: list[_Objection]) -> float:
    by_sender: dict[str, float] = defaultdict(float)
    for objection in objections:
        by_sender[objection.sender] += objection.weight
    total = sum(min(weight, _MOST_FOR_ONE_SENDER) for weight in by_sender.values())
    return round(total, 2)


def _held_back(record: Record) -> Record:
    """A not-junk keyword that is held back moves nothing either."""
    task = Task.NONE if record.task is Task.RETURN else record.task
    return replace(record.with_stay(is_mass=True), task=task)


def _objections(
    store: Store, standings: Standings, model: Model, moved: Mapping[bytes, Record], intention: Intention
) -> list[_Objection]:
    authors = {identity: store.messages.author(identity) for identity in moved}
    is_picked_out = store.messages.is_picked_out(moved)
    sent_counts: Counter[str] = Counter()
    read_counts: Counter[str] = Counter()
    for identity, author in authors.items():
        # A sender of much unread mail may be a spammer, so that counts only if nothing was left out.
        if not is_picked_out:
            sent_counts[author.address] += 1
        if Flags.SEEN in moved[identity].stay.flags:
            read_counts[author.address] += 1

    objections = []
    objectors = set()
    for identity, record in moved.items():
        author = authors[identity]
        sender = author.address + author.behind
        features = store.lessons.features(identity)
        message = _Moved(record, author, decision=model.decide(features) if features else None)
        if record.stay.role is Role.ALLOW:  # only spam speaks against allowing its author
            weight = _MODERATE if message.is_spam else 0
        elif intention == "place":  # it makes one rule for an author, however much of their mail moves
            weight = 0 if sender in objectors else _against_placing(record.stay.role, message.category)
        elif intention == "rescue":
            weight = _against_rescuing(message)
        else:
            weight = _against_condemning(
                message,
                standings.of(author),
                sent_count=sent_counts[author.address],
                read_count=read_counts[author.address],
            )
        if weight:
            objections.append(_Objection(sender, weight, moved_at=record.stay.since))
            objectors.add(sender)
    return objections


def _against_rescuing(message: _Moved) -> float:
    """Filing much from Junk is seldom meant as praise."""
    record = message.record
    was_in_junk = any(stay.role in JUNKED for stay in record.stays)
    is_filed_from_junk = record.stay.role in SHELVES and was_in_junk
    return _MODERATE if message.is_spam or is_filed_from_junk else 0


def _against_condemning(message: _Moved, who: Standing, *, sent_count: int, read_count: int) -> float:
    """The counts are of the messages from its address in this gesture."""
    stay = message.record.stay
    is_mailing = message.author.is_bulk or message.category is Category.MAILING
    is_close = Flags.VALUED in stay.flags or bool(who.dealings.written)
    is_regular = who.has_kept_mail or read_count > 1
    if (is_close and not message.is_spam) or (is_regular and message.score <= 0):  # spam gets opened too
        if is_mailing:
            return _SLIGHT
        return _KNOWN_PERSON if is_close or who.has_kept_mail else _MODERATE
    is_familiar = Flags.SEEN in stay.flags or sent_count > 1 or stay.role is Role.BLOCK
    return _SLIGHT if is_familiar and message.score < 0 and not is_mailing else 0


def _against_placing(role: Role | None, category: Category | None) -> float:
    """How odd a move is. Letters are seldom meant to skip the inbox, while mailings belong in Later."""
    if role in FOLLOWED and category is Category.LETTER:
        return _KNOWN_PERSON
    if role is Role.LATER and category is Category.MAILING:
        return 0
    return _SLIGHT if role is Role.FILING else _MODERATE
