"""Hold back evidence that its surroundings contradict: a slip, a folder's contents, or better evidence."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace

from mailfilter.account.judge.judge import Judge
from mailfilter.account.reading import Reader
from mailfilter.domain.lesson import Evidence, Features
from mailfilter.domain.places import JUNK_KEYWORDS, Flags, Role
from mailfilter.domain.standing import Hold, Standing
from mailfilter.imap.errors import RefusedError
from mailfilter.store.state import Store

GESTURE_SECONDS = 600  # a client may take this long over one large move
MASS_MESSAGES = 20
MASS_ARCHIVED = 10  # straight from Junk, which is seldom meant as praise
MASS_AUTHORS = 3  # junking every issue of a newsletter is no slip
# The share of the opposite lessons that one gesture may overturn. A rescue is given more credit.
MASS_SHARES = {Evidence.JUNKED: 0.25, Evidence.RESCUED: 0.5}
REGULARS_AUTHORS = 5
FOLDER_SAMPLE = 40  # a folder is judged by its newest messages
MOST_RESCUES = 4  # among those; more, and it is where the owner keeps spam
MOST_UNREAD_RESCUES = 1  # of those that still score as spam


def hold_mass_gesture(store: Store, evidence: Evidence, now: float) -> int:
    """Return how many corrections of the last minutes are newly held back."""
    recent = store.messages.corrected_since(now - GESTURE_SECONDS, evidence)
    recent = {one: s for one, s in recent.items() if s.home not in (Role.TRAIN_HAM, Role.TRAIN_SPAM)}
    # Our own moves are no record: the owner may have to undo a great many of them.
    contrary = {
        identity: standing
        for identity, standing in recent.items()
        if standing.former not in (None, Evidence.LEFT_BY_US, Evidence.ARCHIVED_UNREAD)
        and standing.former
        and standing.former.is_spam != evidence.is_spam
    }
    archived = {
        one: s for one, s in recent.items() if s.home in (Role.ARCHIVE, Role.ALL) and not evidence.is_spam
    }
    if len(archived) >= MASS_ARCHIVED:
        contrary = archived
    elif len(contrary) < MASS_MESSAGES or not _is_mass(store, evidence, contrary):
        return 0
    began = min(standing.learned_at or 0 for standing in contrary.values())
    ended = max(standing.learned_at or 0 for standing in contrary.values())
    slips = {i: s for i, s in recent.items() if s.hold is None and began <= (s.learned_at or 0) <= ended}
    for identity, standing in slips.items():
        store.messages.save_standing(identity, replace(standing, hold=Hold.MASS))
    return len(slips)


def _is_mass(store: Store, evidence: Evidence, contrary: Mapping[bytes, Standing]) -> bool:
    by_author: dict[tuple[str, str], int] = defaultdict(int)
    for author in map(store.messages.author, contrary):
        by_author[author.address, author.behind] += 1
    overturned = sum(standing.hold is None for standing in contrary.values())
    record = store.lessons.count_labelled("ham" if evidence.is_spam else "spam") + overturned
    if len(by_author) >= MASS_AUTHORS and len(contrary) >= MASS_SHARES[evidence] * record:
        return True
    # A page of the inbox is little of a large record. Unlike spam that was left there, it is from regulars.
    regulars = [
        count
        for (address, _), count in by_author.items()
        if evidence.is_spam and (count > 1 or store.senders.has_good_mail(address))
    ]
    return len(regulars) >= REGULARS_AUTHORS and sum(regulars) >= MASS_MESSAGES


def review_folders(store: Store, reader: Reader, get_judge: Callable[[], Judge]) -> list[bytes]:
    """What went to an owner's own folder counts only if that holds good mail. Return what now counts."""
    waiting, accepted = store.messages.held(Hold.UNREVIEWED), []
    by_folder = defaultdict(list)
    for identity, standing in waiting.items():
        places = store.folders.places(identity)
        by_folder[next((p.folder for p in places if p.is_live and p.role is standing.home), "")].append(
            identity
        )
    for name, identities in by_folder.items():
        newest = {
            one: store.messages.standing(one) for one, _ in store.folders.newest(name, FOLDER_SAMPLE).values()
        }
        sample = {one: standing for one, standing in newest.items() if standing}
        rescues = {one for one, standing in sample.items() if standing.left_junk}
        is_good = bool(name) and _holds_good_mail(store, reader, get_judge(), name, rescues)
        with store.transaction():
            for identity, standing in (
                {one: waiting[one] for one in identities} | ({} if is_good else sample)
            ).items():
                if is_good:
                    store.messages.save_standing(identity, replace(standing, hold=None))
                elif identity in waiting or (standing.label == "ham" and _rests_on_folder(standing)):
                    former = standing.former if standing.former and standing.former.is_spam else None
                    store.messages.save_standing(identity, replace(standing, hold=Hold.FOLDER, former=former))
        accepted += identities if is_good else []
    return accepted


def _rests_on_folder(standing: Standing) -> bool:
    return standing.left_junk or standing.evidence not in (Evidence.RESCUED, Evidence.VALUED)


def _holds_good_mail(
    store: Store, reader: Reader, judge: Judge, name: str, rescues: Collection[bytes]
) -> bool:
    known = store.folders.newest(name, FOLDER_SAMPLE)
    stored = {uid: store.lessons.features(identity) for uid, (identity, _) in known.items()}
    from_junk = {uid for uid, (identity, _) in known.items() if identity in rescues}

    def is_suspect(features: Features | None, flags: Flags) -> bool:
        return bool(flags & JUNK_KEYWORDS or (features and judge.is_suspect(features)))

    unread = [uid for uid in from_junk if Flags.SEEN not in known[uid][1]]
    if (
        len(rescues) > MOST_RESCUES
        or sum(is_suspect(stored[u], Flags.NONE) for u in unread) > MOST_UNREAD_RESCUES
    ):
        return False
    at_hand = {uid: features for uid, features in stored.items() if features and uid not in from_junk}
    others = [(features, known[uid][1]) for uid, features in at_hand.items()]
    if len(at_hand) < len(known):  # this also shows what the folder held before we knew it
        with suppress(RefusedError):
            others += reader.sample(name, FOLDER_SAMPLE, {*at_hand, *from_junk})
    suspects = sum(is_suspect(*other) for other in others)
    return len(rescues) + suspects <= len(others) - suspects


def hold_trusted(store: Store, judge: Judge) -> None:
    """Mail that merely lies in Junk is no spam lesson if better evidence speaks for its author."""
    trusted = [
        identity
        for identity, address, is_known in store.senders.left_in_junk()
        if (is_known or judge.policy.listing(address) > 0)
        and judge.vouches_for(store.messages.author(identity))
    ]
    with store.transaction():
        for identity in trusted:
            if standing := store.messages.standing(identity):
                store.messages.save_standing(identity, replace(standing, hold=Hold.TRUSTED, former=None))
