"""Gather the reasons for a verdict, past or present."""

from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from mailfilter.account.judge.judge import Judge
from mailfilter.account.learn.models import judge_of
from mailfilter.account.meaning.standing import Standing
from mailfilter.account.passes import Sorter, glance
from mailfilter.account.reading import acquaintance_of
from mailfilter.app.reports.acts import Act, acts_behind
from mailfilter.app.reports.reasons import Reason, reasons_for
from mailfilter.app.reports.stamp import Stamp, stamp_of
from mailfilter.clues.keys import extract, names_of, unpack
from mailfilter.clues.tokens import tokenize
from mailfilter.clues.world.source import Acquaintance
from mailfilter.config import Account, Settings
from mailfilter.domain.decision import FOR_OWNERS, Decision, Rule
from mailfilter.domain.places import Role
from mailfilter.domain.record import Cause
from mailfilter.errors import MailfilterError
from mailfilter.imap.server import fetch
from mailfilter.mail.literals import whole_address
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
    """All that `explain` shows of one verdict."""

    sender: str
    subject: str
    decision: Decision
    message: Message | None
    names: dict[int, str]  # of the clues, by their keys
    category: str | None  # None for a decision from before there were categories
    notes: list[str]
    stamp: Stamp | None  # None for a bare text, which no provider has seen
    past: Entry | None = None  # if the decision is one on record
    was_junked_by_us: bool = False

    @property
    def reasons(self) -> list[Reason]:
        return reasons_for(self.decision, self.message, self.names)


def load_message(name: str, piped: BinaryIO) -> Message:
    """The one message in a file, or in `piped` if the name is "-"."""
    if name == "-":
        title = "The input"
        source = read_messages(name, piped)
    elif Path(name).exists():
        title = name
        source = read_mail(Path(name))
    else:
        raise MailfilterError(f"{name} is neither a file nor an id from mailfilter history.")
    first_two = [raw for _, raw in islice(source, 2) if raw.strip()]
    if not first_two:
        raise MailfilterError(f"{title} holds no message.")
    if len(first_two) > 1:
        raise MailfilterError(f"{title} holds several messages. Give one, or use mailfilter classify.")
    return read_message(first_two[0])


def explain_now(message: Message, judge: Judge, acquaintance: Acquaintance) -> Grounds:
    envelope = message.envelope
    tokens = tokenize(message, acquaintance)
    decision = judge.decide(envelope.author, extract(tokens), len(tokens))
    standing = judge.standings.of(envelope.author)
    notes = _remarks(judge, message, decision)
    if judge.store:
        notes += _owners_acts(standing, judge.store, decision)
        if judge.store.impostors.was_noted(envelope.sender):
            notes.append(IMPOSTOR)
    return Grounds(
        sender=whole_address(envelope.sender, message),
        subject=envelope.subject,
        decision=decision,
        message=message,
        names=names_of(tokens),
        category=str(decision.category),
        notes=notes,
        stamp=stamp_of(envelope.author.way, standing.policy) if message.headers else None,
    )


def explain_past(settings: Settings, account: Account, entry: Entry) -> Grounds:
    """The decision on record, or else what the model says of the message now."""
    message, notes = _try_to_fetch(settings, account, entry)
    with open_store(settings.account_dir(account), "read") as store:
        if decision := store.journal.decision(entry.identity):
            grounds = _recorded_grounds(settings, account, store, entry, decision, message)
        elif message:
            judge = judge_of(settings, account, store)
            grounds = explain_now(message, judge, acquaintance_of(store, account.user))
            notes.append("No decision is on record. This is what the model says of it now.")
        else:
            raise MailfilterError(f"No decision is on record for {short_id(entry.identity)}. {notes[0]}")
    notes += grounds.notes
    if entry.label:
        notes.append(f"It was learned as {FOR_OWNERS.get(entry.label)}, from {entry.teacher}.")
    return grounds._replace(notes=notes)


def _try_to_fetch(settings: Settings, account: Account, entry: Entry) -> tuple[Message | None, list[str]]:
    """The message, or else a note that says why there is none."""
    try:
        with glance(settings, account, "read") as sorter:
            message = fetch_again(sorter, entry.identity)
    except MailfilterError as error:
        return None, [f"The message could not be fetched to name its clues. {error}"]
    if not message:
        return None, ["The message is no longer where it was last seen, so its clues have no names."]
    return message, []


def _recorded_grounds(
    settings: Settings,
    account: Account,
    store: Store,
    entry: Entry,
    decision: Decision,
    message: Message | None,
) -> Grounds:
    judge = judge_of(settings, account, store, EMPTY)
    author = store.messages.author(entry.identity)
    standing = judge.standings.of(author)
    notes = _remarks(judge, message, decision) if message else []
    notes += _owners_acts(standing, store, decision, past=entry)
    if store.impostors.was_noted(entry.sender):
        notes.append(IMPOSTOR)
    return Grounds(
        sender=whole_address(entry.sender, message) if message else entry.sender,
        subject=entry.subject,
        decision=decision,
        message=message,
        names=clue_names(message, store, account),
        category=entry.category,
        notes=notes,
        stamp=stamp_of(author.way, standing.policy),
        past=entry,
        was_junked_by_us=_was_junked_by_us(store, entry),
    )


def clue_names(message: Message | None, store: Store, account: Account) -> dict[int, str]:
    """The token of each of the message's clues, by its key."""
    if not message:
        return {}
    return names_of(tokenize(message, acquaintance_of(store, account.user)))


def _was_junked_by_us(store: Store, entry: Entry) -> bool:
    """The decision cannot tell, once the Allow folder has overruled it. An undo comes after it."""
    stays = store.messages.record(entry.identity).stays
    earlier = (stay for stay in stays if stay.since < (entry.decided_at or 0))
    return any(stay.role is Role.JUNK and stay.cause in (Cause.US, Cause.BLOCKED) for stay in earlier)


def fetch_again(sorter: Sorter, identity: bytes) -> Message | None:
    """The state keeps only hashes of a message's clues, so it takes the message itself to name them."""
    for place in sorter.store.folders.places(identity):
        sorter.server.open(place.folder, sorter.store.folders.uidvalidity(place.folder))
        for fetched in fetch(sorter.server, [place.uid], "body").found.values():
            return read_message(fetched.data or b"")
    return None


def _owners_acts(
    standing: Standing, store: Store, decision: Decision, past: Entry | None = None
) -> list[str]:
    """Those behind its rule and its place. For a past decision, not what the owner has done since."""
    acts = acts_behind(standing, store)
    sentences = [_act_in_words(act) for act in acts if _is_behind(act, decision, past)]
    was_sorted = past and past.moved_to and past.verdict == "ham" and not past.in_junk
    if was_sorted:
        sentences.append(BY_ITSELF)
    return sentences


def _is_behind(act: Act, decision: Decision, past: Entry | None) -> bool:
    """Whether the act gave the message its rule or its place."""
    if past and act.at > (past.decided_at or 0):
        return False
    rule = Rule.CORRESPONDENT if decision.rule == Rule.REPLY else decision.rule
    if act.rule and act.rule == rule:
        return True
    if past and act.folder != (past.moved_to or "INBOX"):
        return False
    return act.category is decision.category and decision.verdict != "spam"


def _act_in_words(act: Act) -> str:
    sentence = act.why[0].upper() + act.why[1:]
    if act.folder:
        sentence += f", so {act.effect}"
    return f"{sentence}. To take that back: {act.take_back}"


def _remarks(judge: Judge, message: Message, decision: Decision) -> list[str]:
    """What bears on a verdict that no rule gave."""
    if decision.rule:
        return []
    remarks = []
    if judge.standings.of(message.envelope.author).is_known_but_unproven:
        remarks.append(UNPROVEN)
    if _rests_on_household(judge, decision):
        remarks.append(SHARED)
    return remarks


def _rests_on_household(judge: Judge, decision: Decision) -> bool:
    """Whether the model objected, by a clue that the household's spam has too."""
    if decision.verdict == "ham":
        return False
    spammy_keys = {clue.key for clue in decision.clues if clue.weight > 0 and clue.spam_count}
    for shared in judge.shared:
        keys = unpack(shared.lesson.features.tokens).tolist()
        if spammy_keys.intersection(keys):
            return True
    return False
