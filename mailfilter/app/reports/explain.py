"""Gather the reasons for a verdict, past or present."""

from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from mailfilter.account.judge.judge import Judge
from mailfilter.account.learn.models import judge_of
from mailfilter.account.meaning.standing import Standing
from mailfilter.account.passes import Sorter, glance
from mailfilter.account.reading import acquaintance_of
from mailfilter.app.reports.acts import acts_behind
from mailfilter.app.reports.reasons import Reason, reasons_for
from mailfilter.clues.keys import extract, names_of, unpack
from mailfilter.clues.tokens import tokenize
from mailfilter.clues.world.source import Acquaintance
from mailfilter.config import Account, Settings
from mailfilter.domain.decision import FOR_OWNERS, Decision, Rule
from mailfilter.domain.places import Role
from mailfilter.domain.record import Cause
from mailfilter.errors import MailfilterError
from mailfilter.imap.server import fetch
from mailfilter.mail.message import Message, read_message
from mailfilter.model.scoring import EMPTY
from mailfilter.store.journal import Entry, short_id
from mailfilter.store.state import Store, open_store
from mailfilter.training.mailboxes import read_mail, read_messages

UNPROVEN = "You know this address, but nothing shows that the message came from it, so it earned no trust."
IMPOSTOR = "mailfilter warned in a note that this sender may be an impostor, posing as someone whom you know."
BY_ITSELF = "Good mail goes where you last put its like. Any other mailing goes to Later."
SHARED = "Someone in your household junked mail with some of the same clues, and that counts here."


class Grounds(NamedTuple):
    sender: str
    subject: str
    decision: Decision
    message: Message | None
    names: dict[int, str]  # of the clues, by their keys
    category: str | None  # None for a decision from before there were categories
    notes: list[str]
    past: Entry | None = None  # if the decision is one on record
    was_junked_by_us: bool = False

    @property
    def reasons(self) -> list[Reason]:
        return reasons_for(self.decision, self.message, self.names)


def load_message(name: str, piped: BinaryIO) -> Message:
    if name != "-" and not Path(name).exists():
        raise MailfilterError(f"{name} is neither a file nor an id from mailfilter history.")
    source = read_messages(name, piped) if name == "-" else read_mail(Path(name))
    found = [raw for _, raw in islice(source, 2) if raw.strip()]
    if len(found) != 1:
        problem = "several messages. Give one, or use mailfilter classify" if found else "no message"
        raise MailfilterError(f"{'The input' if name == '-' else name} holds {problem}.")
    return read_message(found[0])


def explain_now(message: Message, judge: Judge, acquaintance: Acquaintance) -> Grounds:
    envelope, tokens = message.envelope, tokenize(message, acquaintance)
    decision = judge.decide(envelope.author, extract(tokens), len(tokens))
    notes, category = _remarks(judge, message, decision), str(decision.category)
    if judge.store:
        notes += _owners_acts(judge.standings.of(envelope.author), judge.store, decision)
        notes += [IMPOSTOR] * judge.store.impostors.was_noted(envelope.sender)
    return Grounds(envelope.sender, envelope.subject, decision, message, names_of(tokens), category, notes)


def explain_past(settings: Settings, account: Account, entry: Entry) -> Grounds:
    notes = []
    try:
        with glance(settings, account, "read") as sorter:
            if not (message := fetch_again(sorter, entry.identity)):
                notes.append("The message is no longer where it was last seen, so its clues have no names.")
    except MailfilterError as error:
        message, notes = None, [f"The message could not be fetched to name its clues. {error}"]
    with open_store(settings.account_dir(account), "read") as store:
        acquaintance = acquaintance_of(store, account.user)
        if decision := store.journal.decision(entry.identity):
            names = names_of(tokenize(message, acquaintance)) if message else {}
            judge = judge_of(settings, account, store, EMPTY)
            notes += _remarks(judge, message, decision) if message else []
            who = judge.standings.of(store.messages.author(entry.identity))
            notes += _owners_acts(who, store, decision, entry)
            notes += [IMPOSTOR] * store.impostors.was_noted(entry.sender)
            said = entry.sender, entry.subject
            grounds = Grounds(
                *said, decision, message, names, entry.category, [], entry, _was_junked_by_us(store, entry)
            )
        elif message:
            grounds = explain_now(message, judge_of(settings, account, store), acquaintance)
            notes += ["No decision is on record. This is what the model says of it now.", *grounds.notes]
        else:
            raise MailfilterError(f"No decision is on record for {short_id(entry.identity)}. {notes[0]}")
    label = FOR_OWNERS.get(entry.label or "")
    lesson = f"It was learned as {label}, from {entry.teacher}."
    return grounds._replace(notes=notes + [lesson] * bool(entry.label))


def _was_junked_by_us(store: Store, entry: Entry) -> bool:
    """The decision cannot tell, once the Allow folder has overruled it. An undo comes after it."""
    stays = store.messages.records([entry.identity])[entry.identity].stays
    earlier = (stay for stay in stays if stay.since < (entry.decided_at or 0))
    return any(stay.role is Role.JUNK and stay.cause in (Cause.US, Cause.BLOCKED) for stay in earlier)


def fetch_again(sorter: Sorter, identity: bytes) -> Message | None:
    """The state keeps only hashes of a message's clues, so it takes the message itself to name them."""
    for place in sorter.store.folders.places(identity):
        sorter.server.open(place.folder, sorter.store.folders.uidvalidity(place.folder))
        for fetched in fetch(sorter.server, [place.uid], "body").found.values():
            return read_message(fetched.data or b"")
    return None


def _owners_acts(who: Standing, store: Store, decision: Decision, past: Entry | None = None) -> list[str]:
    """Those behind its rule and its place. For a past decision, not what the owner has done since."""
    rule, sentences = Rule.CORRESPONDENT if decision.rule == Rule.REPLY else decision.rule, []
    for act in acts_behind(who, store):
        is_behind_place = act.category is decision.category and decision.verdict != "spam"
        if past:
            is_behind_place &= act.folder == (past.moved_to or "INBOX")
        is_earlier = not past or act.at <= (past.decided_at or 0)
        if is_earlier and (is_behind_place or (act.rule and act.rule == rule)):
            why = act.why[0].upper() + act.why[1:]
            sentences.append(
                f"{why}{f', so {act.effect}' if act.folder else ''}. To take that back: {act.take_back}"
            )
    was_sorted = past and past.moved_to and past.verdict == "ham" and not past.in_junk
    return sentences + [BY_ITSELF] * bool(was_sorted)


def _remarks(judge: Judge, message: Message, decision: Decision) -> list[str]:
    is_unproven = not decision.rule and judge.standings.of(message.envelope.author).is_known_but_unproven
    return [UNPROVEN] * is_unproven + [SHARED] * _rests_on_household(judge, decision)


def _rests_on_household(judge: Judge, decision: Decision) -> bool:
    """Whether the model objected, by a clue that the household's spam has too."""
    against = {clue.key for clue in decision.clues if clue.weight > 0 and clue.spam_count}
    clues = (unpack(one.lesson.features.tokens).tolist() for one in judge.shared)
    return not decision.rule and decision.verdict != "ham" and not all(map(against.isdisjoint, clues))
