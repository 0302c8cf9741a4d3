"""One round of learning: survey the folders, check on each message concerned, plan, and record it all."""

import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from mailfilter.domain.records import Flags, Place, Role
from mailfilter.imap.errors import RefusedError
from mailfilter.imap.fetching import fetch
from mailfilter.sorting import arrivals
from mailfilter.sorting.arrivals import DAY, Sight
from mailfilter.sorting.case import Case, Hint, Outcome, Situation
from mailfilter.sorting.digest import is_digest
from mailfilter.sorting.mailbox import Mailbox
from mailfilter.sorting.plan import plan
from mailfilter.sorting.survey import Survey, survey
from mailfilter.store.journal import short_id
from mailfilter.store.state import Store
from mailfilter.text import counted

Checked = Mapping[tuple[str, int], Flags | None]  # None: gone


def learn(mailbox: Mailbox, *, is_first_round: bool, reads_backlog: bool = False) -> list[bytes]:
    """Return the messages whose move by us this round confirmed. It is recorded whole or not at all."""
    store = mailbox.store
    found = survey(mailbox, reads_backlog=reads_backlog, retries=is_first_round)
    now, settle_seconds = time.time(), mailbox.settings.settle_hours * 3600
    sights = _by_identity(store, found.sights)
    concerned = [*sights, *store.messages.unfinished(), *store.messages.ripe(now - settle_seconds)]
    is_thorough = mailbox.is_thorough and is_first_round
    if is_thorough:
        concerned += store.messages.unsettled(now - settle_seconds)
    before = {identity: tuple(store.folders.places(identity)) for identity in concerned}
    checked = _check(mailbox, [(place.folder, place.uid) for places in before.values() for place in places])

    folders = store.folders.all() | {name: change.after for name, change in found.changes.items()}
    situation = Situation(now, settle_seconds, folders, mailbox.session.can("UIDPLUS"))
    cases = _cases(mailbox, found, sights, before, checked, now)
    outcomes = {identity: plan(case, situation) for identity, case in cases.items()}

    _record_survey(store, found, sights, now)
    for identity, outcome in outcomes.items():
        _record(store, identity, cases[identity], outcome, now)
    store.db.commit()
    for identity, outcome in outcomes.items():
        _log(mailbox, identity, cases[identity], outcome)
    if is_thorough:
        _drop_unreadable_that_left(mailbox)
    return [identity for identity, outcome in outcomes.items() if outcome.completed]


def _by_identity(store: Store, sights: Iterable[Sight]) -> dict[bytes, list[Sight]]:
    grouped: dict[bytes, list[Sight]] = defaultdict(list)
    for sight in sights:
        envelope, role = sight.envelope, sight.place.role
        identity = envelope.identity
        was_delivered = identity != envelope.likeness
        if not was_delivered and (is_digest(envelope) or role is Role.ALL):  # ours, or the owner's own
            identity = b""
        elif not was_delivered and role is not Role.SENT:
            # A client that moves by uploading may drop the Received headers.
            alike = store.messages.alike(envelope.likeness)
            identity = alike[0] if len(alike) == 1 else identity
        grouped[identity].append(sight)
    return grouped


def _check(mailbox: Mailbox, places: Iterable[tuple[str, int]]) -> Checked:
    """Leaves out what the server will not say: that is no sign of a departure."""
    uids_in = defaultdict(list)
    for name, uid in places:
        uids_in[name].append(uid)
    checked: dict[tuple[str, int], Flags | None] = {}
    for name, uids in uids_in.items():
        try:
            mailbox.open(name)
        except RefusedError:
            if name in ("INBOX", mailbox.layout.junk):
                raise
            continue
        haul = fetch(mailbox.session, sorted(uids), "flags")
        for uid in set(uids) - haul.failed:
            checked[name, uid] = haul.found[uid].flags if uid in haul.found else None
    return checked


def _cases(
    mailbox: Mailbox,
    found: Survey,
    sights: Mapping[bytes, list[Sight]],
    before: Mapping[bytes, tuple[Place, ...]],
    checked: Checked,
    now: float,
) -> dict[bytes, Case]:
    store = mailbox.store
    standings = {identity: store.messages.standing(identity) for identity in before if identity}
    strangers = [
        (identity, sight)
        for identity, standing in standings.items()
        if standing is None or standing.home is Role.ALL
        for sight in sights.get(identity, ())
    ]
    new = [sight for _, sight in strangers]
    is_importing = _is_importing(store, new, now)
    if is_importing and (count := sum(map(_is_imported_unread, new))):
        what = counted(count, "unread message")
        mailbox.log.info("%s left unsorted, as an import. To sort them: mailfilter sweep", what)
    guesses = arrivals.hints(new, found.changes, now, is_importing=is_importing)
    hints = {
        identity: hint
        for (identity, _), hint in zip(strangers, guesses, strict=True)
        if hint is not Hint.NONE
    }

    cases = {}
    for identity, standing in standings.items():
        seen = sights.get(identity, [])
        flags = [(place, checked.get((place.folder, place.uid), place.flags)) for place in before[identity]]
        still = [replace(place, flags=now_set) for place, now_set in flags if now_set is not None]
        cases[identity] = Case(
            standing,
            before[identity],
            (*still, *(sight.place for sight in seen)),
            store.messages.intents(identity) if standing else (),
            frozenset(sight.place.role for sight in seen if sight.place.is_live and not sight.is_backlog),
            seen[0].received if seen else now,
            hints.get(identity, Hint.NONE),
        )
    return cases


def _is_importing(store: Store, sights: list[Sight], now: float) -> bool:
    if not (late := sum(map(arrivals.is_late, sights))):
        return False
    slack, proof = arrivals.RECENT_SECONDS, arrivals.PUNCTUAL_PROOF
    is_bulk = late + store.messages.count_late(slack, now - DAY) >= arrivals.BULK_LATE
    return is_bulk and store.messages.count_punctual(slack, proof) >= proof


def _is_imported_unread(sight: Sight) -> bool:
    is_unread = sight.place.role is Role.INBOX and not sight.place.flags
    return is_unread and not sight.is_backlog and arrivals.is_late(sight)


def _record_survey(store: Store, found: Survey, sights: Mapping[bytes, list[Sight]], now: float) -> None:
    for name, change in found.changes.items():
        store.folders.save(change.after)
        store.folders.drop_places(name, found.gone[name])
        store.folders.add_unknown(name, found.failed[name], is_backlog=False)
        store.folders.count_failures(name, found.failed[name])
    for identity, seen in sights.items():
        if not identity:
            for sight in seen:
                store.folders.drop_places(sight.place.folder, [sight.place.uid])
            continue
        is_new = store.messages.add(identity, seen[0].envelope, seen[0].received, now)
        # Mail that we knew elsewhere was only filed in Sent, not written by the owner.
        if is_new and any(sight.place.role is Role.SENT for sight in seen):
            store.senders.record_sent(seen[0].envelope, seen[0].received)


def _record(store: Store, identity: bytes, case: Case, outcome: Outcome, now: float) -> None:
    remaining = {(place.folder, place.uid) for place in case.places}
    for place in case.before:
        if (place.folder, place.uid) not in remaining:
            store.folders.drop_places(place.folder, [place.uid])
    for place in case.places:
        if place not in case.before:
            store.folders.save_place(identity, place)
    if outcome.standing != case.standing:
        store.messages.save_standing(identity, outcome.standing)
    if outcome.intents != case.intents:
        store.messages.save_intents(identity, outcome.intents)
    if move := outcome.completed:
        if move.is_undo:
            store.journal.record_undo(identity, now)
        else:
            store.journal.record_move(identity, move.folder, move.target, now)


def _log(mailbox: Mailbox, identity: bytes, case: Case, outcome: Outcome) -> None:
    events = [f"moved to {outcome.completed.target}"] if outcome.completed else []
    learned_before = case.standing.learned_at if case.standing else None
    if outcome.standing.is_correction and outcome.standing.learned_at != learned_before:
        events.append(f"learned as {outcome.standing.label} from your move")
    for event in events:
        entry = mailbox.store.journal.find(identity)[0]
        mailbox.log.info("%s %s: %s: %s", short_id(identity), event, entry.sender, entry.subject)


def _drop_unreadable_that_left(mailbox: Mailbox) -> None:
    folders = mailbox.store.folders
    checked = _check(mailbox, [(name, uid) for name, uids in folders.unreadable().items() for uid in uids])
    for (name, uid), flags in checked.items():
        if flags is None:
            folders.drop_places(name, [uid])
    mailbox.store.db.commit()
