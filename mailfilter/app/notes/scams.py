"""Check new mail for impostors, and a ward's for any likely scam, and tell whoever should know."""

import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from mailfilter.account.judge.judge import Judge
from mailfilter.account.learn.models import standings_of
from mailfilter.account.meaning.standings import Standings
from mailfilter.account.passes import Sorter
from mailfilter.app.notes.impostors import Contacts, Guise
from mailfilter.app.notes.note import Note
from mailfilter.app.notes.outbox import Outbox, deliver
from mailfilter.app.notes.scam_mail import (
    Suspect,
    carer_note,
    gathered_note,
    impostor_note,
    impostor_reason,
    ward_warning,
)
from mailfilter.app.reports.explain import clue_names, fetch_again
from mailfilter.app.reports.reasons import main_reason
from mailfilter.domain.decision import Category, Decision
from mailfilter.domain.durations import DAY
from mailfilter.domain.places import Role
from mailfilter.imap.errors import RefusedError
from mailfilter.logs import account_log
from mailfilter.mail.envelope import read_envelope
from mailfilter.store.care import Doubt, Scam
from mailfilter.store.folders import TRIES
from mailfilter.store.journal import Entry
from mailfilter.store.memos import Health

NOTES_A_DAY = 10
MOST_GATHERED = 100  # in one note
GATHERING_SECONDS = 20  # the daemon waits so long for the rest of a burst


class Lookout:
    """Serves one pass. What is costly is looked up only when there is new mail."""

    def __init__(self, sorter: Sorter, outbox: Outbox) -> None:
        self._sorter = sorter
        self._store = sorter.store
        self._outbox = outbox

    @cached_property
    def _standings(self) -> Standings:
        return standings_of(self._sorter.settings, self._sorter.account, self._store)

    @cached_property
    def _contacts(self) -> Contacts:
        return Contacts(self._store.impostors.contacts(self._sorter.account.user.lower()))

    @cached_property
    def _judge(self) -> Judge:
        return self._sorter.judge()

    def point_out_scams(self, last_pass: float) -> None:
        store = self._store
        cleared = []
        for entry in store.impostors.unchecked(last_pass - DAY, last_pass):
            guise = self._guise_of(entry)
            if self._outbox.ward:
                self._keep_for_carer(entry, guise)
            if guise and self._may_warn_of(entry):
                self._warn_owner(entry, guise)
                store.impostors.record([entry.identity], is_impostor=True)
            else:
                cleared.append(entry.identity)
        if cleared and not store.folders.backlog_count():  # until then, some correspondents are unknown
            store.impostors.record(cleared, is_impostor=False)
        if self._outbox.ward:
            self._tell_carer(self._outbox.ward)

    def _keep_for_carer(self, entry: Entry, guise: Guise | None) -> None:
        """Record the message as a likely scam, if there is any doubt about it."""
        doubt = Doubt.IMPOSTOR if guise else self._doubt_about(entry)
        if doubt:
            self._store.scams.add(entry.identity, doubt, time.time())

    def _guise_of(self, entry: Entry) -> Guise | None:
        author = self._store.messages.author(entry.identity)
        if not author.address or self._standings.of(author).has_kept_mail:
            return None
        guise = self._contacts.guise_of(author, entry.category)
        if guise and guise.is_by_name and not guise.contact.name:  # the owner wrote to them, and got no mail
            named_contact = guise.contact._replace(name=entry.sender_name)
            return guise._replace(contact=named_contact)
        return guise

    def _may_warn_of(self, entry: Entry) -> bool:
        impostors = self._store.impostors
        return not impostors.was_noted(entry.sender) and impostors.count(time.time() - DAY) < NOTES_A_DAY

    def _warn_owner(self, entry: Entry, guise: Guise) -> None:
        sorter = self._sorter
        if not self._outbox.ward:
            self._outbox.send(impostor_note(entry, guise, self._outbox.language))
            return
        warning = ward_warning(entry, guise, sorter.settings.language_of(sorter.account))
        try:
            deliver(sorter.server, warning.as_message())
        except RefusedError as error:  # the carer must hear of it all the same
            account_log(sorter.account.name).warning("a note to the inbox was left out: %s", error)

    def _doubt_about(self, entry: Entry) -> Doubt | None:
        places = self._store.folders.places(entry.identity)
        if entry.is_correction or not any(place.is_live and place.role is Role.INBOX for place in places):
            return None
        author = self._store.messages.author(entry.identity)
        standing = self._standings.of(author)
        # Lists and forwarders break signatures, and many small newsletters have never set theirs up.
        is_mailing = author.is_bulk or entry.category == str(Category.MAILING)
        is_for_many = author.is_post or (is_mailing and not standing.is_known)
        if standing.looks_forged and not is_for_many and not standing.dealings.is_forwarder(author.way.relay):
            return Doubt.FORGERY
        if self._store.scams.has_carer_junked(author.address):  # a victim may well have rescued that one
            return Doubt.KNOWN_SCAMMER
        decision = self._decision_on(entry.identity)
        return Doubt.CONTENT if decision and decision.verdict != "ham" else None

    def _decision_on(self, identity: bytes) -> Decision | None:
        """Mail that was opened before we could sort it has none on record, and is the most urgent."""
        if decision := self._store.journal.decision(identity):
            return decision
        for batch in self._sorter.reader.read([identity], TRIES):
            for read in batch:
                return self._judge.decide(read.envelope.author, read.features)
        return None

    def _tell_carer(self, ward: str) -> None:
        """A note for each scam while the day has room, and one for all the rest."""
        scams = self._store.scams
        language = self._outbox.language
        now = time.time()
        untold = scams.untold()
        if not untold:
            return
        can_act = not self._sorter.account.watch_only
        room = max(0, NOTES_A_DAY - scams.count_notes(now - DAY, are_gathered=False))
        # Of more than there is room for, impostors and forgeries get the notes of their own.
        fresh = [scam for scam in untold if not scam.is_gathered]
        fresh.sort(key=lambda scam: scam.doubt is Doubt.CONTENT)
        for scam in fresh[:room]:
            self._send(carer_note(self._as_suspect(scam), ward, language, can_act=can_act))
        scams.mark_gathered(scam.identity for scam in fresh[room:])
        rest = scams.untold()
        if rest and self._is_time_to_gather(rest, now):
            listed = [self._as_suspect(scam) for scam in rest[:MOST_GATHERED]]
            unlisted = len(rest) - len(listed)
            self._send(gathered_note(listed, unlisted, ward, language, can_act=can_act))

    def _is_time_to_gather(self, rest: Sequence[Scam], now: float) -> bool:
        may_be_more = self._store.memos.get(Health).by_daemon and now - rest[0].found_at < GATHERING_SECONDS
        return not may_be_more and not self._store.scams.count_notes(now - DAY, are_gathered=True)

    def _send(self, note: Note) -> None:
        self._outbox.send(note)
        notes_identity = read_envelope(note.as_message()).identity
        self._store.scams.record_note(note.about, notes_identity, time.time())

    def _as_suspect(self, scam: Scam) -> Suspect:
        language = self._outbox.language
        [entry] = self._store.journal.find(scam.identity)
        if scam.doubt is Doubt.FORGERY:
            reason = language.gettext("The sender's address seems to be forged.")
            return Suspect(entry, reason)
        if scam.doubt is Doubt.KNOWN_SCAMMER:
            return Suspect(entry, language.gettext("You junked an earlier message from this sender."))
        guise = self._guise_of(entry) if scam.doubt is Doubt.IMPOSTOR else None
        if guise:
            return Suspect(entry, impostor_reason(guise, self._outbox.ward, language), guise)
        return Suspect(entry, self._reason_in_content(scam.identity))

    def _reason_in_content(self, identity: bytes) -> str:
        language = self._outbox.language
        decision = self._decision_on(identity)
        if decision is None:
            return language.gettext("It could not be read again.")
        message = None
        with suppress(RefusedError):
            message = fetch_again(self._sorter, identity)
        names = clue_names(message, self._store, self._sorter.account)
        return main_reason(decision, message, names, language, is_spammy=True, is_for_carer=True)
