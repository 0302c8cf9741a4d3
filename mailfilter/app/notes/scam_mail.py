"""Write the notes about likely scams: to an owner, to someone looked after, and to their carer. Pure."""

from collections.abc import Sequence
from typing import NamedTuple

from mailfilter.app.notes.impostors import Guise
from mailfilter.app.notes.note import Note, unlinked
from mailfilter.language import Language
from mailfilter.mail.domains import ascii_host
from mailfilter.store.journal import Entry


class Suspect(NamedTuple):
    entry: Entry
    reason: str  # in the reader's language
    guise: Guise | None = None


def impostor_note(entry: Entry, guise: Guise, language: Language) -> Note:
    if guise.contact.is_owner:
        subject = language.gettext("mailfilter: is this message really from you?")
    else:
        subject = language.gettext("mailfilter: is this message really from {name}?", name=_name(guise))
    advice = language.gettext(
        "People do change address. But before you pay, open or answer anything, ask at the usual address "
        "or at a phone number that you already have. If the message is false, move it to Junk."
    )
    paragraphs = [impostor_reason(guise, None, language), _particulars(entry, guise, language), advice]
    return Note.of(subject, paragraphs, _time(entry), language)


def ward_warning(entry: Entry, guise: Guise, language: Language) -> Note:
    """For someone who is looked after: three plain sentences, and nothing to weigh up."""
    values = {"name": _name(guise), "subject": _subject(entry, language)}
    if guise.contact.is_owner:
        subject = language.gettext("mailfilter: take care, a message only seems to come from you")
        claim = language.gettext("The message “{subject}” looks like your own, but is not.", **values)
        advice = language.gettext("Ask someone whom you trust about it.")
    else:
        subject = language.gettext("mailfilter: take care, this may not be {name}", **values)
        claim = language.gettext("The message “{subject}” may not really come from {name}.", **values)
        advice = language.gettext("First ask {name}, at a phone number that you already have.", **values)
    warning = language.gettext("Do not pay, open or answer anything in it.")
    return Note.of(subject, [claim, warning, advice], _time(entry), language)


def impostor_reason(guise: Guise, ward: str | None, language: Language) -> str:
    if guise.contact.is_owner and not ward:
        return language.gettext("A message seems to come from you, but its address is new.")
    name = ward if guise.contact.is_owner else _name(guise)
    if guise.is_by_name:
        return language.gettext(
            "A message seems to come from {name}, but its address is new. It uses their name.", name=name
        )
    return language.gettext(
        "A message seems to come from {name}, but its address is new. Its domain looks like their domain.",
        name=name,
    )


def carer_note(suspect: Suspect, ward: str, language: Language, *, can_act: bool) -> Note:
    """With `can_act`, it offers that junking the note junks the message."""
    entry = suspect.entry
    guise = suspect.guise
    if guise:
        name = ward if guise.contact.is_owner else _name(guise)
        subject = language.gettext(
            "mailfilter: is this message to {ward} really from {name}?", ward=ward, name=name
        )
        subject += f" ({_subject(entry, language)})"  # so that several can be told apart in a list
    else:
        subject = language.gettext(
            "mailfilter: {ward} got a likely scam: {subject}", ward=ward, subject=_subject(entry, language)
        )
    paragraphs = [
        language.gettext("{ward} has a message that may be a scam.", ward=ward),
        _case(suspect, language),
        language.gettext(
            "If in doubt, warn {ward} not to pay, open or answer anything. "
            "If the message is good, there is nothing to do.",
            ward=ward,
        ),
    ]
    if can_act:
        offer = language.gettext(
            "If it is a scam, move this note to Junk. The message then goes to Junk in {ward}'s mailbox. "
            "To undo that, move this note back to your inbox.",
            ward=ward,
        )
        paragraphs.insert(2, offer)
    return Note.of(subject, paragraphs, _time(entry), language)._replace(about=(entry.identity,))


def gathered_note(
    suspects: Sequence[Suspect], unlisted: int, ward: str, language: Language, *, can_act: bool
) -> Note:
    """One note to a carer for the scams that got none of their own."""
    subject = language.ngettext(
        "mailfilter: {ward} got {count} more likely scam",
        "mailfilter: {ward} got {count} more likely scams",
        len(suspects) + unlisted,
        ward=ward,
    )
    paragraphs = [
        language.gettext(
            "There were too many for a note each. Any more that come today follow tomorrow, in one note."
        )
    ]
    if can_act:
        offer = language.gettext(
            "If all that are listed here are scams, move this note to Junk. They then go to Junk in "
            "{ward}'s mailbox. To undo that, move this note back to your inbox.",
            ward=ward,
        )
        paragraphs.append(offer)
    paragraphs += [_case(suspect, language) for suspect in suspects]
    if unlisted:
        paragraphs.append(language.gettext("The others follow tomorrow."))
    time = max(_time(suspect.entry) for suspect in suspects)
    about = tuple(suspect.entry.identity for suspect in suspects)
    return Note.of(subject, paragraphs, time, language)._replace(about=about)


def _case(suspect: Suspect, language: Language) -> str:
    """Which message it is, and why it is doubted."""
    reason = language.gettext("Why: {reason}", reason=unlinked(suspect.reason, 300))
    return f"{_particulars(suspect.entry, suspect.guise, language)}\n{reason}"


def _particulars(entry: Entry, guise: Guise | None, language: Language) -> str:
    mailbox, _, host = entry.sender.rpartition("@")
    address = f"{mailbox}@{ascii_host(host)}" if entry.sender else ""  # so that foreign letters show
    sender = unlinked(address) or language.gettext("(no sender)")
    if entry.sender_name and not guise:
        sender = f"{sender} ({unlinked(entry.sender_name)})"
    lines = [
        language.gettext("Subject: {subject}", subject=_subject(entry, language)),
        language.gettext("It came from: {sender}", sender=sender),
    ]
    if guise:
        lines.append(
            language.gettext("The usual address is: {address}", address=unlinked(guise.contact.address))
        )
    return "\n".join(lines)


def _subject(entry: Entry, language: Language) -> str:
    return unlinked(entry.subject) or language.gettext("(no subject)")


def _name(guise: Guise) -> str:
    return unlinked(guise.contact.name) or unlinked(guise.contact.address)


def _time(entry: Entry) -> float:
    return entry.decided_at or entry.received
