"""Clues from a message's links, images and parts."""

from mailfilter.clues.wording import about, masked
from mailfilter.mail.domains import domain_of, registered_domain
from mailfilter.mail.links import host_of
from mailfilter.mail.message import Message

_MOST_LINKS = 40
_MOST_PARTS = 12
_LONGEST_ENDING = 5  # of a file name: more could be a code or an account number
_SEARCHED = 8000
# Common tags all say the same thing, that this is HTML, and counting each would damn every newsletter.
_ACTIVE_TAGS = frozenset({"base", "embed", "form", "iframe", "input", "object", "script", "svg"})


def link_tokens(message: Message) -> list[str]:
    links = [link for link in message.links[:_MOST_LINKS] if link.host]
    domains = {registered_domain(host) for host in {link.host for link in links}}
    tokens = [f"link:{about(len(message.links))} links", f"link:{about(len(domains))} domains"]
    own = domain_of(message.envelope.sender)
    for domain in domains:
        ending = domain.rpartition(".")[2]
        tokens.append("link:to a number" if ending.isdigit() or ":" in domain else f"link:ends in .{ending}")
        tokens.append(f"link:{domain}")
    if domains:
        share = "all" if domains == {own} else "some" if own in domains else "no"
        tokens.append(f"agreement:{share} links in sender's domain")
    is_named = own.partition(".")[0] in message.text[:_SEARCHED].lower()
    tokens.append(f"agreement:sender's domain {'in' if is_named else 'not in'} text")
    shown = {(host_of(link.text), link.host) for link in links if "." in link.text}
    if any(claim and registered_domain(claim) != registered_domain(host) for claim, host in shown):
        tokens.append("agreement:a link shows another address")
    return tokens


def part_tokens(message: Message) -> list[str]:
    parts, images = message.parts[:_MOST_PARTS], message.images[:_MOST_LINKS]
    tokens = [
        f"layout:{' '.join([part.content_type[:40] for part in parts[:4]])}",
        f"layout:{about(message.size)} bytes",
        *[f"layout:{defect}" for defect in message.defects],
        *[f"html:{tag}" for tag in message.html_tags & _ACTIVE_TAGS],
        *[f"image:{registered_domain(host)}" for host in {image.host for image in images}],
    ]
    if images:
        tokens.append(f"image:{about(len(message.images))} images")
    if any(image.is_tiny for image in images):
        tokens.append("image:a tiny one")
    if message.hidden_text:
        tokens.append(f"layout:{about(len(message.hidden_text.split()) // 16)} lines of hidden text")
    for part in parts:
        tokens += [f"part:{part.content_type[:80]} {part.encoding[:20]}", f"part:charset {part.charset[:20]}"]
        if part.filename:
            _, dot, ending = part.filename.lower().rpartition(".")
            tokens.append(f"part:file .{masked(ending) if dot and len(ending) <= _LONGEST_ENDING else ''}")
    return tokens
