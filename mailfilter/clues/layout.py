"""Clues from a message's links, images and parts."""

from mailfilter.clues.runs import Runs, about
from mailfilter.clues.words import masked
from mailfilter.mail.domains import domain_of, registered_domain
from mailfilter.mail.links import Link, host_of
from mailfilter.mail.message import Message

_MOST_LINKS = 40
_MOST_IMAGES = 40
_MOST_PARTS = 12
_LONGEST_ENDING = 5  # of a file name: more could be a code or an account number
_SEARCHED = 8000  # characters of the text
_WORDS_A_LINE = 16
# Common tags all say the same thing, that this is HTML, and counting each would damn every newsletter.
_ACTIVE_TAGS = frozenset({"base", "embed", "form", "iframe", "input", "object", "script", "svg"})


def layout_runs(message: Message) -> Runs:
    links = [link for link in message.links[:_MOST_LINKS] if link.host]
    hosts = {link.host for link in links}
    domains = {registered_domain(host) for host in hosts}
    yield _link_tokens(message, domains)
    yield _agreement_tokens(message, links, domains)
    yield _structure_tokens(message)
    yield _image_tokens(message)
    yield _part_tokens(message)


def _link_tokens(message: Message, domains: set[str]) -> list[str]:
    tokens = [f"link:{about(len(message.links))} links", f"link:{about(len(domains))} domains"]
    for domain in domains:
        ending = domain.rpartition(".")[2]
        is_ip_address = ending.isdigit() or ":" in domain
        tokens.append("link:to a number" if is_ip_address else f"link:ends in .{ending}")
        tokens.append(f"link:{domain}")
    return tokens


def _agreement_tokens(message: Message, links: list[Link], domains: set[str]) -> list[str]:
    """Whether the links and the text agree with the sender, and the links with what they show."""
    senders_domain = domain_of(message.envelope.sender)
    is_named = senders_domain.partition(".")[0] in message.text[:_SEARCHED].lower()
    tokens = [f"agreement:sender's domain {'in' if is_named else 'not in'} text"]
    if domains == {senders_domain}:
        tokens.append("agreement:all links in sender's domain")
    elif senders_domain in domains:
        tokens.append("agreement:some links in sender's domain")
    elif domains:
        tokens.append("agreement:no links in sender's domain")
    if any(_shows_another_address(link) for link in links if "." in link.text):
        tokens.append("agreement:a link shows another address")
    return tokens


def _shows_another_address(link: Link) -> bool:
    shown_host = host_of(link.text)
    return bool(shown_host) and registered_domain(shown_host) != registered_domain(link.host)


def _structure_tokens(message: Message) -> list[str]:
    first_types = [part.content_type[:40] for part in message.parts[:4]]
    tokens = [f"layout:{' '.join(first_types)}", f"layout:{about(message.size)} bytes"]
    for defect in message.defects:
        tokens.append(f"layout:{defect}")
    for tag in message.html_tags & _ACTIVE_TAGS:
        tokens.append(f"html:{tag}")
    if message.hidden_text:
        lines = len(message.hidden_text.split()) // _WORDS_A_LINE
        tokens.append(f"layout:{about(lines)} lines of hidden text")
    return tokens


def _image_tokens(message: Message) -> list[str]:
    images = message.images[:_MOST_IMAGES]
    if not images:
        return []
    hosts = {image.host for image in images}
    tokens = [f"image:{registered_domain(host)}" for host in hosts]
    tokens.append(f"image:{about(len(message.images))} images")
    if any(image.is_tiny for image in images):
        tokens.append("image:a tiny one")
    return tokens


def _part_tokens(message: Message) -> list[str]:
    tokens = []
    for part in message.parts[:_MOST_PARTS]:
        tokens.append(f"part:{part.content_type[:80]} {part.encoding[:20]}")
        tokens.append(f"part:charset {part.charset[:20]}")
        if part.filename:
            tokens.append(f"part:file .{_ending_of(part.filename)}")
    return tokens


def _ending_of(filename: str) -> str:
    _, dot, ending = filename.lower().rpartition(".")
    if not dot or len(ending) > _LONGEST_ENDING:
        return ""
    return masked(ending)
