"""The form of a message, which helps its wording to tell a letter, a notice and a mailing apart."""

import re

from mailfilter.clues.wording import about
from mailfilter.clues.world.source import MOST_LINKS
from mailfilter.mail.message import Message

POST = "form:posted to a discussion list"
_MANY = 16  # links or pictures; more tell nothing further
_MAILBOX_WORD = re.compile(r"[a-z]{3,14}(?![a-z\d])")


def form_tokens(message: Message) -> list[str]:
    envelope, links = message.envelope, message.links
    offers = [
        *(["a header"] if envelope.author.is_bulk else []),
        *(["a link"] if has_link_to_unsubscribe(message) else []),
    ]
    mailbox = _MAILBOX_WORD.match(re.sub("[-_]", "", envelope.sender.partition("@")[0]))
    pictures = sum(not image.is_tiny for image in message.images)
    return [
        POST if envelope.list_address else f"form:{' and '.join(offers) or 'no way'} to unsubscribe",
        f"form:{about(min(len(links), _MANY))} links",
        f"form:{about(min(pictures, _MANY))} pictures" if message.html_tags else "form:plain text",
        f"form:laid out {'with' if 'table' in message.html_tags else 'without'} tables",
        f"form:sent by {mailbox[0] if mailbox else 'a code'}@",
    ]


def has_link_to_unsubscribe(message: Message) -> bool:
    return any("unsub" in f"{link.text} {link.url}".lower() for link in message.links[-MOST_LINKS:])
