"""Ask each message the same few questions. One answer to each keeps a token's share of the score constant."""

import re
from operator import itemgetter

from mailfilter.clues.wording import Runs
from mailfilter.clues.world.answers import Answer, linked_to, naming, sent_from, signed_too_by
from mailfilter.clues.world.claims import borrowed_brand, brand_in
from mailfilter.clues.world.form import form_tokens, has_link_to_unsubscribe
from mailfilter.clues.world.looks import looks_of
from mailfilter.clues.world.repute import DISPOSABLE, OBSCURE, REPUTABLE, Repute, repute_of
from mailfilter.clues.world.source import MOST_LINKS, Acquaintance, Source, name_key, source_of
from mailfilter.mail.domains import name_in, registered_domain
from mailfilter.mail.links import host_of
from mailfilter.mail.message import Message

_SHORTEST_NAME = 6  # a shorter one is found inside other words by chance
_MOST_SOUGHT = 20  # recipients
_SEARCHED = 3000  # characters at each end of a text
_RANK = {repute: rank for rank, repute in enumerate(Repute)}
_OBSCURE_LINKS = frozenset({Answer.MASKED_LINK, *map(linked_to, OBSCURE)})
_DELIVERY_HEADERS = ("delivered-to", "x-original-to", "received")
_WRITTEN_ADDRESS = re.compile(r"@\S+")
_NOT_LETTERS = bytes(c for c in range(256) if not chr(c).isalnum())
_PHONE_NUMBER = re.compile(r"\d(?:[ ().-]{0,3}\d){9}")
_SUM = re.compile(r"[$€£] ?\d|\d[.,]\d\d\b")


def world_runs(message: Message, acquaintance: Acquaintance) -> Runs:
    if "from" not in map(itemgetter(0), message.headers):
        return
    source = source_of(message, acquaintance.own_addresses)
    yield _other_signer(source), _addressee(message, acquaintance.own_addresses), _manner(source)
    links = _links(source)
    yield [links] if links else []
    yield _sender(source, links)
    yield [_claim(source, acquaintance)]
    yield [_replies(source)]
    yield form_tokens(message)
    yield looks_of(source)


def _sender(source: Source, links: str) -> list[str]:
    """Its domain's repute, whether it names that domain, and whether it is forged."""
    envelope, repute = source.message.envelope, source.repute
    is_from_outside = bool(envelope.origin.relay) and not source.is_signed and not envelope.list_address
    if envelope.sender in source.owners and (source.has_failed or is_from_outside):
        # A contact form often sends under the owner's address, and then replies go to the visitor.
        forgery = Answer.NOT_FORGED if source.reply_host else Answer.CLAIMS_OWNER
        return [sent_from(Repute.UNKNOWN), naming(Repute.UNKNOWN, is_named=False), forgery]
    if source.is_at_home:
        return [Answer.FROM_HOME, naming(Repute.KNOWN, is_named=True), Answer.NOT_FORGED]
    forgery = Answer.NOT_FORGED
    if source.has_failed:
        forgery = Answer.FAILED_CHECK
    elif repute in REPUTABLE and not source.is_signed and links in _OBSCURE_LINKS:
        forgery = Answer.LIKE_A_FORGERY
    return [sent_from(repute), naming(repute, is_named=_names_itself(source)), forgery]


def _names_itself(source: Source) -> bool:
    """An honest small sender is called what its domain is, in its display name, its subject or its text."""
    if not source.has_own_domain or (source.has_failed and repute_of(source.host) is Repute.FAMOUS):
        return False
    label, message = source.domain.partition(".")[0], source.message
    names = [part for part in (name_in(source.domain), *label.split("-")) if len(part) >= _SHORTEST_NAME]
    if source.name_fits_domain or not names:
        return source.name_fits_domain
    text = f"{source.name} {message.envelope.subject} {message.text[:_SEARCHED]}"
    text += f" {message.text[-_SEARCHED:]}" if len(message.text) > _SEARCHED else ""
    shown = _WRITTEN_ADDRESS.sub(" ", text.lower().replace("://", "@")).replace(source.domain, " ")
    letters = shown.encode("ascii", "ignore").translate(None, _NOT_LETTERS).decode()
    return any(name in letters for name in names)


def _bears_its_name(account: str, source: Source) -> bool:
    """A small firm's hosted shop and its free mail address are called what its domain is."""
    label = name_in(source.domain)
    return source.has_own_domain and len(label) >= _SHORTEST_NAME and label in re.sub("[-._]", "", account)


def _other_signer(source: Source) -> str:
    reputes = list(map(repute_of, source.other_signers()))
    return signed_too_by(min(reputes, key=_RANK.__getitem__)) if reputes else Answer.NO_OTHER_SIGNER


def _links(source: Source) -> str:
    """The least reassuring one counts, since spam pads itself with links to famous sites."""
    links, hosts = source.message.links[:MOST_LINKS], source.linked_hosts
    reputes = {
        host: repute_of(host)
        for host in hosts
        if registered_domain(host) != source.domain and not _bears_its_name(host.partition(".")[0], source)
    }
    if not hosts and any(link.is_opaque for link in links):
        return ""  # it has links, and nothing is known of them
    if not hosts:
        return Answer.CALL_BACK if _asks_for_a_call(source) else Answer.NO_LINKS
    if not reputes:
        return Answer.OWN_LINKS
    worst = max(reputes.values(), key=_RANK.__getitem__)
    if worst not in OBSCURE:
        return linked_to(worst if worst is Repute.BULK_MAILER else Repute.KNOWN)
    shown = [host_of(link.text) for link in links if "." in link.text and reputes.get(link.host) in OBSCURE]
    return Answer.MASKED_LINK if any(repute_of(host) in REPUTABLE for host in shown) else linked_to(worst)


def _asks_for_a_call(source: Source) -> bool:
    """A fake invoice has no link to give it away: its victim is meant to phone."""
    text = source.message.text[:_SEARCHED]
    if source.repute in REPUTABLE or source.is_at_home or source.message.envelope.references:
        return False
    if not _SUM.search(text) or not _PHONE_NUMBER.search(text):
        return False
    return any(map(brand_in, re.split(r"[\n,.:;]", f"{source.message.envelope.subject}\n{text}")))


def _claim(source: Source, acquaintance: Acquaintance) -> str:
    """What the display name, or else the subject, says about the author."""
    host = "" if source.has_failed else source.host
    if borrowed_brand(source.name, host) and not source.is_at_home:
        return Answer.BRAND_IN_NAME
    usual = acquaintance.domains_by_name.get(name_key(source.name)) if acquaintance.domains_by_name else None
    if usual and source.domain not in usual and source.repute is not Repute.RELAY:
        return Answer.GOOD_SENDERS_NAME
    home = source.recipient_host
    if "." in home and home in source.name.lower() and registered_domain(home) != source.domain:
        return Answer.OWNERS_DOMAIN_IN_NAME
    if host and source.name_fits_domain:
        return Answer.FITTING_NAME
    if borrowed_brand(source.message.envelope.subject, host):
        return Answer.BRAND_IN_SUBJECT
    return Answer.NO_CLAIM


def _replies(source: Source) -> str:
    """A site writes for its visitors, and a club for its members. Both then say which domain they are."""
    said = f"{source.name} {source.message.text[-_SEARCHED:]}".lower()
    is_from_owner = source.message.envelope.sender in source.owners
    for_others = source.has_own_domain and (source.is_at_home or is_from_owner or source.domain in said)
    if not source.reply_host or registered_domain(source.reply_host) == source.domain:
        is_another = bool(source.reply_host) and source.repute is Repute.FREE_MAIL
        return Answer.REPLIES_TO_FREE_MAIL if is_another else Answer.REPLIES_HOME
    if for_others:
        return Answer.REPLIES_HOME
    is_own = _bears_its_name(source.message.envelope.author.behind.partition("@")[0], source)
    is_free = repute_of(source.reply_host) is Repute.FREE_MAIL and not is_own
    return Answer.REPLIES_TO_FREE_MAIL if is_free else Answer.REPLIES_ELSEWHERE


def _addressee(message: Message, own: frozenset[str]) -> str:
    """An alias that the server delivered to is the owner's too, and so is a list."""
    envelope, named = message.envelope, message.envelope.recipients
    if named and named[0] in envelope.subject.lower() and not _is_invitation(message):
        return Answer.ADDRESS_IN_SUBJECT
    if envelope.list_address or not own.isdisjoint(named):
        return Answer.ADDRESSED
    route = " ".join([value for name, value in message.headers if name in _DELIVERY_HEADERS]).lower()
    if any(f"<{address}>" in route for address in named[:1]):
        return Answer.ADDRESSED
    if named in ((), (envelope.sender,)):
        return Answer.TO_NOBODY
    is_named = not own or any(address in route for address in named[:_MOST_SOUGHT])
    return Answer.ADDRESSED if is_named else Answer.TO_OTHERS


def _is_invitation(message: Message) -> bool:
    """Calendars put the guest's address in the subject."""
    return any(part.content_type == "text/calendar" for part in message.parts)


def _manner(source: Source) -> str:
    envelope = source.message.envelope
    # The large providers have required the header of bulk mail since 2024. Old firms still go without.
    is_undeclared = not envelope.author.is_bulk and not envelope.list_address
    if source.repute in DISPOSABLE and is_undeclared and has_link_to_unsubscribe(source.message):
        return Answer.UNDECLARED_BULK
    return Answer.IN_THREAD if envelope.references else Answer.UNPROMPTED
