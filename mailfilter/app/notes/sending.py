"""With the digest on, send the notes that are due after a pass."""

import time

from mailfilter.account.learn.slips import GESTURE_SECONDS
from mailfilter.account.observe.arrivals import CLOCK_SLACK_SECONDS
from mailfilter.account.passes import Sorter
from mailfilter.app.notes.digest import PERIODS, gather_digest, has_news
from mailfilter.app.notes.digest_mail import compose_digest
from mailfilter.app.notes.note import Note
from mailfilter.app.notes.outbox import Outbox, outbox_of
from mailfilter.app.notes.problems import point_out_problems
from mailfilter.app.notes.scams import Lookout
from mailfilter.app.notes.slips import slip_note
from mailfilter.domain.durations import DAY
from mailfilter.imap.errors import RefusedError
from mailfilter.logs import account_log
from mailfilter.store.memos import DigestClock, Health, Upkeep


def send_notes(sorter: Sorter, before: Health) -> None:
    """A crash may lose a note, but none about an impostor or a likely scam."""
    if sorter.account.digest == "off":
        return
    outbox = outbox_of(sorter.settings, sorter.account, sorter.server)
    now = time.time()
    try:
        point_out_problems(sorter.store, outbox, before)
        _point_out_slips(sorter, outbox)
        # Mail that came during the last pass is new too, and the server's clock may lag.
        last_pass = before.at - CLOCK_SLACK_SECONDS if before.at else now
        Lookout(sorter, outbox).point_out_scams(last_pass)
        if digest := _due_digest(sorter, now):
            outbox.send(digest)
    except RefusedError as error:
        account_log(sorter.account.name).warning("a note to the inbox was left out: %s", error)


def _due_digest(sorter: Sorter, now: float) -> Note | None:
    """The first digest comes as soon as there is news. A daily one comes only when there is."""
    store = sorter.store
    period = PERIODS[sorter.account.digest]
    clock = store.memos.get(DigestClock)
    is_first = clock.sent_at is None
    began = clock.sent_at or clock.turned_on_at
    if began is None or began > now:  # it was just turned on, or the clock was set back
        began = now
        store.memos.put(DigestClock(sent_at=None if is_first else now, turned_on_at=now))
    is_due = now - began >= period
    if not is_due and not is_first:
        return None
    since = min(began, now - period)
    if has_news(sorter, since, now) or (is_due and sorter.account.digest == "weekly"):
        store.memos.put(DigestClock(now))
        return compose_digest(gather_digest(sorter, since, now, is_first=is_first))
    if not is_first:
        store.memos.put(DigestClock(now))
    return None


def _point_out_slips(sorter: Sorter, outbox: Outbox) -> None:
    """One note for a gesture, also if it goes on through several passes."""
    store = sorter.store
    noted_at = store.memos.get(Upkeep).slip_noted_at
    slips = store.messages.held_back(max(noted_at, time.time() - DAY))
    for slip in slips:
        lately = store.messages.held_back(slip.began - GESTURE_SECONDS)
        was_noted = any(other.folder == slip.folder and other.began <= noted_at for other in lately)
        if not was_noted:
            outbox.send(slip_note(slip, outbox.ward, outbox.language))
    if slips:
        store.memos.update(Upkeep, slip_noted_at=max(slip.ended for slip in slips))
