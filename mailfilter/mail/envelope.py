"""What the headers alone say: which message this is, who sent it, and how it came."""

import re
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from hashlib import blake2b

from mailfilter.domain.author import Author, Way
from mailfilter.mail.authorship import is_automatic, list_address, who_is_behind
from mailfilter.mail.charsets import decode_raw, decode_subject, decode_words
from mailfilter.mail.headers import Fields, split_message
from mailfilter.mail.limits import MAX_FIELD_LENGTH, MAX_HEADER_LENGTH, MAX_RECIPIENTS, MAX_REFERENCES
from mailfilter.mail.origin import Origin, read_origin
from mailfilter.mail.syntax import read_mailboxes

_ID = re.compile(rf"<[^<>]{{1,{MAX_FIELD_LENGTH - 2}}}>")
_LONGEST_TEXT = 4 * MAX_FIELD_LENGTH  # encoding swells a subject
_NOBODY = Author("")

OWN_ADDRESS = "digest@mailfilter.invalid"  # of the notes that we put in the inbox


@dataclass(frozen=True, slots=True)
class Envelope:
    identity: bytes  # this delivery of the message
    fingerprint: bytes  # any delivery of it; equal to `identity` if there is no Received
    message_id: str  # in angle brackets, as are the references
    references: tuple[str, ...]
    sender: str  # "" if From holds no address, or several
    sender_name: str
    recipients: tuple[str, ...]
    subject: str
    delivered: float | None  # by the top Received
    origin: Origin
    written: float | None = None  # by Date
    author: Author = _NOBODY
    list_address: str = ""  # of the discussion list that it came through
    is_automatic: bool = False  # a program wrote it, such as an out-of-office reply or an unsubscription


def read_envelope(raw: bytes) -> Envelope:
    """Read a whole message, a prefix of it, or its header block: all give the same. Never raises."""
    return envelope_of(split_message(raw).fields)


def envelope_of(fields: Fields) -> Envelope:
    first = dict(reversed(fields))
    senders = ", ".join([value for name, value in fields if name == "from"])
    mailboxes = read_mailboxes(decode_raw(senders[:_LONGEST_TEXT]))
    addresses = {mailbox.address for mailbox in mailboxes}
    sender = mailboxes[0].address if len(addresses) == 1 and len(senders) <= _LONGEST_TEXT else ""
    message_id = _message_id(first.get("message-id", ""))
    subject, date = first.get("subject", "")[:_LONGEST_TEXT], first.get("date", "")
    received, written = first.get("received"), timestamp(date)
    # A stored format: what is hashed must never change. It is what survives a client that rewrites the
    # headers, and it leaves 8-bit bytes alone, since the guess at their charset may change.
    key = [message_id, sender or senders, str(written or date), decode_words(subject)]
    references = _references(first.get("in-reply-to", ""), first.get("references", ""))
    recipients = _recipients(", ".join([value for name, value in fields if name in ("to", "cc", "bcc")]))
    name, origin = _one_line(mailboxes[0].name), read_origin(fields, sender)
    posted_to = list_address(first, sender, recipients)
    author = Author(
        sender,
        name,
        who_is_behind(first, sender, name, posted_to, recipients),
        Way(origin.stamped_by, origin.stamp_is_certain, origin.authenticity, origin.relay),
        references,
        is_bulk="list-unsubscribe" in first and not posted_to,
        is_post=bool(posted_to),
        addresses=() if sender else tuple(sorted(filter(None, addresses))),
    )
    return Envelope(
        identity=_digest(key if received is None else [*key, received]),
        fingerprint=_digest(key),
        message_id=message_id,
        references=references,
        sender=sender,
        sender_name=name,
        recipients=recipients,
        subject=_one_line(decode_subject(subject)),
        delivered=timestamp(received.rpartition(";")[2]) if received else None,
        origin=origin,
        written=written,
        author=author,
        list_address=posted_to,
        is_automatic=is_automatic(first),
    )


def _digest(values: list[str]) -> bytes:
    # Folding adds and changes spaces.
    return blake2b("\n".join(values).replace(" ", "").encode(), digest_size=16).digest()


def _one_line(value: str) -> str:
    return " ".join(decode_words(value).split())[:MAX_FIELD_LENGTH]


def _message_id(value: str) -> str:
    value = value[: MAX_FIELD_LENGTH - 2].replace(" ", "")
    if found := _ID.search(value):
        return found[0]
    return f"<{bare}>" if (bare := value.strip("<>")) else ""


def _references(parent: str, thread: str) -> tuple[str, ...]:
    """The nearest ancestors come first."""
    parents = _ID.findall(parent[:MAX_HEADER_LENGTH].replace(" ", ""))
    ancestors = _ID.findall(thread[-MAX_HEADER_LENGTH:].replace(" ", ""))
    return tuple(dict.fromkeys(parents + ancestors[::-1]))[:MAX_REFERENCES]


def _recipients(value: str) -> tuple[str, ...]:
    mailboxes = read_mailboxes(decode_raw(value[:MAX_HEADER_LENGTH]))
    if len(value) > MAX_HEADER_LENGTH:
        mailboxes.pop()  # it may be cut short
    return tuple(dict.fromkeys(mailbox.address for mailbox in mailboxes if mailbox.address))[:MAX_RECIPIENTS]


def timestamp(date: str) -> float | None:
    try:
        parsed = parsedate_tz(date[:100])
        seconds = mktime_tz(parsed) if parsed else 0
    except (ValueError, OverflowError, IndexError):
        return None
    return float(seconds) if 0 < seconds < 2**33 else None
