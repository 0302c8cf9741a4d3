"""Keep a gesture over many messages to what the owner can have meant by it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Literal

from mailfilter.account.judge.policy import Policy
from mailfilter.account.learn.meaning import TRAINING, meaning_of
from mailfilter.account.observe.arrivals import Sight
from mailfilter.domain.decision import Category
from mailfilter.domain.lesson import Evidence, Grade
from mailfilter.domain.places import FOLLOWED, JUNKED, SHELVES, Flags, Role
from mailfilter.domain.record import Cause, Record
from mailfilter.model.parameters import REGULAR_MESSAGES
from mailfilter.model.scoring import Model
from mailfilter.store.state import Store

GESTURE_SECONDS = 600  # a client may take this long over one large move
# A gesture is a slip when what speaks against it adds up to 1.
_KNOWN_PERSON = 0.2  # for a message from someone whom the owner writes to or reads
_SLIGHT = 0.05  # for mail that an owner may well want to be rid of

Intention = Literal["condemn", "rescue", "place"]


def find_slips(store: Store, get_model: Callable[[], Model]) -> dict[bytes, Record]:
    """Mark the messages of a recent mass move, if it goes against much that we know of them."""
    gestures: dict[tuple[Role | None, Intention], dict[bytes, Record]] = defaultdict(dict)
    for identity, record in store.messages.lately_moved(GESTURE_SECONDS).items():
        stay, said = record.stay, meaning_of(record.with_stay(is_mass=False))
        blocks = said.is_blocking and stay.role is Role.BLOCK and stay.cause is not Cause.BLOCKED
        if blocks or (said.is_correction and said.learned_at == stay.since):
            gestures[stay.role, "condemn" if blocks or said.label == "spam" else "rescue"][identity] = record
        elif said.placed_at == stay.since and stay.cause is Cause.OWNER:
            gestures[stay.role, "place"][identity] = record
    slips: dict[bytes, Record] = {}
    for (role, intention), moved in gestures.items():
        if role in TRAINING or len(moved) * _KNOWN_PERSON < 1:
            continue
        times, by_sender = [], defaultdict[str, float](float)
        for identity, sender, weight in _against_record(store, get_model(), moved, intention):
            times.append(moved[identity].stay.since)
            by_sender[sender] += weight
        # However much of their mail moves, one or two senders may be just what the owner meant.
        if round(sum(min(weight, 2 * _KNOWN_PERSON) for weight in by_sender.values()), 2) >= 1:
            began, ended = min(times), max(times)
            slips |= {one: record for one, record in moved.items() if began <= record.stay.since <= ended}
    return {one: record.with_stay(is_mass=True) for one, record in slips.items() if not record.stay.is_mass}


def _against_record(
    store: Store, model: Model, moved: Mapping[bytes, Record], intention: Intention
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
        is_close = Flags.VALUED in stay.flags or store.senders.written_at(address)
        was_kept = store.senders.has_good_mail(address)
        is_regular = was_kept or read[address] > 1
        is_familiar = Flags.SEEN in stay.flags or sent[address] > 1 or stay.role is Role.BLOCK
        weight: float
        if intention == "place":  # it makes one rule for an author, however much of their mail moves
            writer = address + author.behind
            weight = 0 if writer in placed else _against_placing(stay.role, category)
            placed |= {writer} if weight else set()
        elif intention == "rescue":  # archiving from Junk is seldom meant as praise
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


def bystanders(store: Store, policy: Policy, moved: Mapping[bytes, Sight]) -> Iterator[bytes]:
    """When a whole thread is junked or blocked, yield its messages by all but the least trusted author."""
    envelopes = {identity: sight.envelope for identity, sight in moved.items()}
    ancestors = {one.message_id: one.references[-1] for one in envelopes.values() if one.references}
    cited, threads = set(ancestors.values()), defaultdict[str, dict[bytes, Sight]](dict)
    for identity, envelope in envelopes.items():
        if envelope.sender in policy.own_addresses and envelope.delivered is None:  # the owner wrote it
            yield identity
        elif envelope.references or envelope.message_id in cited:
            root, passed = (envelope.message_id, *envelope.references)[-1], set()
            while root in ancestors and root not in passed:
                passed.add(root)
                root = ancestors[root]
            threads[root][identity] = moved[identity]
    for thread in threads.values():
        first_to_last = sorted(thread, key=lambda one: (thread[one].received, len(envelopes[one].references)))
        authors = {one: (envelopes[one].sender, envelopes[one].author.behind) for one in first_to_last}
        pest = min(dict.fromkeys(authors.values()), key=lambda one: _trust(store, policy, one[0], thread))
        yield from (identity for identity, author in authors.items() if author != pest)


def _trust(store: Store, policy: Policy, address: str, thread: Mapping[bytes, Sight]) -> tuple[bool, ...]:
    """A sort key. The thread's own mail is ignored, since the owner may have answered the pest there."""
    past = [mail.evidence for mail in store.senders.past_mail(address) if mail.identity not in thread]
    good = [evidence for evidence in past if evidence and not evidence.is_spam]
    was_written_to = 0 < store.senders.written_at(address) < min(one.received for one in thread.values())
    is_close = policy.listing(address) > 0 or was_written_to or any(one.grade > Grade.LEFT for one in good)
    is_owner, is_regular = address in policy.own_addresses, len(good) >= REGULAR_MESSAGES
    return is_owner, Evidence.JUNKED not in past, is_close, is_regular
