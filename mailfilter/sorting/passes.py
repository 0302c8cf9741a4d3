"""One pass over a mailbox: observe, learn, score, record the intent, move, and observe again."""

import time
from collections.abc import Iterable

from mailfilter.domain.decision import Decision
from mailfilter.domain.records import Role
from mailfilter.sorting import caution, moves
from mailfilter.sorting.digest import send_digest
from mailfilter.sorting.judge import Judge
from mailfilter.sorting.learning import learn
from mailfilter.sorting.mailbox import Mailbox
from mailfilter.sorting.models import Modeller
from mailfilter.sorting.reading import DAILY_BYTES, bytes_today, complete_lessons, read_bodies
from mailfilter.sorting.roster import update_roster
from mailfilter.store.journal import short_id
from mailfilter.store.pruning import prune

HEADER_BYTES = 25_000_000  # on top of a day's allowance, for indexing alone
MOVE_ROUNDS = 4  # a copy and its removal take two, and a batch may have to be sent again
PRUNE_SECONDS = 6 * 3600


def make_pass(mailbox: Mailbox, modeller: Modeller, seconds: float | None = None) -> bool:
    """Return whether old mail is left to read, as it can be when `seconds` limits the time spent on that."""
    store = mailbox.store
    has_backlog = catch_up(mailbox, seconds)
    if caution.check_rescues(store):
        mailbox.log.warning("you rescued several of the latest moves, so sorting is cautious for now")
    if mailbox.is_thorough:
        _tidy(mailbox)
        modeller.is_file_sound()
    modeller.refresh()
    _sort(mailbox, modeller)
    finish_moves(mailbox)
    if not mailbox.session.is_read_only:
        send_digest(mailbox)
    return has_backlog


def catch_up(mailbox: Mailbox, seconds: float | None = None, *, is_rationed: bool = True) -> bool:
    """Learn all that the mailbox has to teach, newest first. Return whether time ran out."""
    started = time.monotonic()
    update_roster(mailbox)
    tried: set[bytes] = set()
    is_first_round, backlog = True, 0
    while True:
        allowance = DAILY_BYTES - bytes_today(mailbox)
        may_index = allowance + HEADER_BYTES > 0 or not is_rationed
        if is_first_round or backlog:
            learn(mailbox, is_first_round=is_first_round, reads_backlog=may_index)
            left = mailbox.store.folders.backlog_count() if may_index else 0
            backlog = left if is_first_round or left < backlog else 0  # a folder may refuse to open
        has_read = complete_lessons(mailbox, tried, corrections_only=allowance <= 0)
        if not (backlog or has_read):
            return False
        if seconds is not None and time.monotonic() - started > seconds:
            return True
        is_first_round = False


def _tidy(mailbox: Mailbox) -> None:
    database, now = mailbox.store.db, time.time()
    if abs(now - database.note("pruned_at", 0)) > PRUNE_SECONDS:
        prune(database, now)
        database.set_note("pruned_at", now)
        database.commit()


def _sort(mailbox: Mailbox, modeller: Modeller) -> None:
    store = mailbox.store
    if not (waiting := store.messages.waiting(mailbox.tries)):
        return
    judge = Judge(mailbox.settings, mailbox.account, store, modeller.model())
    for batch in read_bodies(mailbox, waiting):
        for read in batch:
            store.messages.stop_waiting(read.identity)
            store.lessons.save_features(read.identity, read.features)
            if not read.flags:
                act_on(mailbox, read.identity, judge.decide(read.envelope, read.features))


def act_on(mailbox: Mailbox, identity: bytes, decision: Decision) -> None:
    """Record a decision, and the move that it calls for."""
    mailbox.store.journal.record(identity, decision, time.time())
    mailbox.log.debug(
        "%s is %s (%s)", short_id(identity), decision.verdict, decision.rule or f"{decision.score:.1f}"
    )
    targets = {"spam": mailbox.layout.junk, "unsure": mailbox.layout.first(Role.UNSURE)}
    if mailbox.moves_mail and (target := targets.get(decision.verdict)):
        places = mailbox.store.folders.places(identity)
        moves.intend(mailbox, identity, [place for place in places if place.role is Role.INBOX], target)


def finish_moves(mailbox: Mailbox) -> list[bytes]:
    """Return the messages that were moved. Refused moves wait for a thorough pass."""
    database = mailbox.store.db
    earlier = database.note("refused_moves", [])
    refused = {} if mailbox.is_thorough else _still_intended(mailbox, earlier)
    moved: list[bytes] = []
    for _ in range(0 if mailbox.session.is_read_only else MOVE_ROUNDS):
        if not moves.carry_out(mailbox, refused):
            break
        moved += learn(mailbox, is_first_round=False)
    refused = _still_intended(mailbox, [[*place, reason] for place, reason in refused.items()])
    if (notes := [[*place, reason] for place, reason in refused.items()]) != earlier:
        for reason in set(refused.values()):
            mailbox.log.warning("%s The mail stays where it is, and is tried again later.", reason)
        database.set_note("refused_moves", notes)
        database.commit()
    if mailbox.account.mark_read and mailbox.moves_mail:
        moves.mark_read(mailbox, moved)
    return moved


def _still_intended(mailbox: Mailbox, notes: Iterable[list[str | int]]) -> dict[tuple[str, int], str]:
    messages = mailbox.store.messages
    intended = {
        (one.folder, one.uid) for identity in messages.intended() for one in messages.intents(identity)
    }
    places = {(str(name), int(uid)): str(reason) for name, uid, reason in notes}
    return {place: reason for place, reason in places.items() if place in intended}
