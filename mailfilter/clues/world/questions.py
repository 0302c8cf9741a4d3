"""Ask each message the same few questions. One answer to each keeps a token's share of the score constant."""

import re

from mailfilter.clues.runs import Runs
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
_RANK = {repute: rank for rank, repute in enumerate(Repute)}  # the lower, the more reassuring
_OBSCURE_LINKS = frozenset(linked_to(repute) for repute in OBSCURE) | {Answer.MASKED_LINK}
_DELIVERY_HEADERS = ("delivered-to", "x-original-to", "received")
_WRITTEN_ADDRESS = re.compile(r"@\S+")
_NOT_LETTERS = bytes(byte for byte in range(256) if not chr(byte).isalnum())
_PHONE_NUMBER = re.compile(r"\d(?:[ ().-]{0,3}\d){9}")
# As in $5 or 4,99. Starting with the sign or the separator is several times faster than with any digit.
_SUM = re.compile(r"[$€£.,](?:(?<=[$€£]) ?\d|(?<=\d[.,])\d\d\b)")
_END_OF_PHRASE = re.compile(r"[\n,.:;]")


def world_runs(message: Message, acquaintance: Acquaintance) -> Runs:
    """A new question is a function that returns an `Answer`, and one more line here."""
    if not any(name == "from" for name, _ in message.headers):
        return
    source = source_of(message, acquaintance.own_addresses)
    yield [_other_signer(source), _addressee(message, acquaintance.own_addresses), _manner(source)]
    about_links = _links(source)
    yield [about_links] if about_links else []
    yield _sender(source, about_links)
    yield [_claim(source, acquaintance), _replies(source)]
    yield form_tokens(message)
    yield looks_of(source)


def _sender(source: Source, about_links: str) -> list[str]:
    """Its domain's repute, whether it names that domain, and whether it is forged."""
    if _poses_as_owner(source):
        # A contact form often sends under the owner's address, and then replies go to the visitor.
        forgery = Answer.NOT_FORGED if source.reply_host else Answer.CLAIMS_OWNER
        return [sent_from(Repute.UNKNOWN), naming(Repute.UNKNOWN, is_named=False), forgery]
    if source.is_at_home:
        return [Answer.FROM_HOME, naming(Repute.KNOWN, is_named=True), Answer.NOT_FORGED]
    return [
        sent_from(source.repute),
        naming(source.repute, is_named=_names_itself(source)),
        _forgery(source, about_links),
    ]


def _poses_as_owner(source: Source) -> bool:
    envelope = source.message.envelope
    if envelope.sender not in source.owners:
        return False
    is_from_outside = bool(envelope.origin.relay) and not source.is_signed and not envelope.list_address
    return source.has_failed or is_from_outside


def _forgery(source: Source, about_links: str) -> Answer:
    if source.has_failed:
        return Answer.FAILED_CHECK
    if source.repute in REPUTABLE and not source.is_signed and about_links in _OBSCURE_LINKS:
        return Answer.LIKE_A_FORGERY
    return Answer.NOT_FORGED


def _names_itself(source: Source) -> bool:
    """An honest small sender is called what its domain is, in its display name, its subject or its text."""
    if not source.has_own_domain:
        return False
    if source.has_failed and repute_of(source.host) is Repute.FAMOUS:
        return False
    if source.name_fits_domain:
        return True
    label = source.domain.partition(".")[0]
    candidates = [name_in(source.domain), *label.split("-")]
    names = [name for name in candidates if len(name) >= _SHORTEST_NAME]
    if not names:
        return False
    letters = _letters_outside_addresses(source)
    return any(name in letters for name in names)


def _letters_outside_addresses(source: Source) -> str:
    """The ASCII letters and digits of the name, the subject and both ends of the text, run together."""
    message = source.message
    text = f"{source.name} {message.envelope.subject} {message.text[:_SEARCHED]}"
    if len(message.text) > _SEARCHED:
        text += f" {message.text[-_SEARCHED:]}"
    text = text.lower().replace("://", "@")  # so that one pattern finds links too
    text = _WRITTEN_ADDRESS.sub(" ", text)
    text = text.replace(source.domain, " ")
    return text.encode("ascii", "ignore").translate(None, delete=_NOT_LETTERS).decode()


def _bears_its_name(account: str, source: Source) -> bool:
    """A small firm's hosted shop and its free mail address are called what its domain is."""
    if not source.has_own_domain:
        return False
    label = name_in(source.domain)
    run_together = account.replace("-", "").replace(".", "").replace("_", "")
    return len(label) >= _SHORTEST_NAME and label in run_together


def _other_signer(source: Source) -> str:
    """Who else signed it? The most reassuring one counts."""
    signers = source.other_signers()
    if not signers:
        return Answer.NO_OTHER_SIGNER
    reputes = [repute_of(signer) for signer in signers]
    return signed_too_by(min(reputes, key=_rank))


def _rank(repute: Repute) -> int:
    return _RANK[repute]


def _links(source: Source) -> str:
    """Where do its links lead? The least reassuring counts, since spam pads itself with famous sites."""
    if not source.linked_hosts:
        if any(link.is_opaque for link in source.message.links[:MOST_LINKS]):
            return ""  # it has links, and nothing is known of them
        return Answer.CALL_BACK if _asks_for_a_call(source) else Answer.NO_LINKS
    reputes = {}
    for host in source.foreign_hosts:
        if not _bears_its_name(host.partition(".")[0], source):
            reputes[host] = repute_of(host)
    if not reputes:
        return Answer.OWN_LINKS
    worst = max(reputes.values(), key=_rank)
    if worst not in OBSCURE:
        return linked_to(worst if worst is Repute.BULK_MAILER else Repute.KNOWN)
    if _has_masked_link(source.message, reputes):
        return Answer.MASKED_LINK
    return linked_to(worst)


def _has_masked_link(message: Message, reputes: dict[str, Repute]) -> bool:
    """Whether a link shows a reputable host, and leads to an obscure one."""
    for link in message.links[:MOST_LINKS]:
        may_be_masked = "." in link.text and reputes.get(link.host) in OBSCURE
        if may_be_masked and repute_of(host_of(link.text)) in REPUTABLE:
            return True
    return False


def _asks_for_a_call(source: Source) -> bool:
    """A fake invoice has no link to give it away: its victim is meant to phone."""
    envelope = source.message.envelope
    if source.repute in REPUTABLE or source.is_at_home or envelope.references:
        return False
    text = source.message.text[:_SEARCHED]
    if not _SUM.search(text) or not _PHONE_NUMBER.search(text):
        return False
    phrases = _END_OF_PHRASE.split(f"{envelope.subject}\n{text}")
    return any(brand_in(phrase) for phrase in phrases)


def _claim(source: Source, acquaintance: Acquaintance) -> Answer:
    """What does the display name, or else the subject, say about the author?"""
    host = "" if source.has_failed else source.host
    if borrowed_brand(source.name, host) and not source.is_at_home:
        return Answer.BRAND_IN_NAME
    if _borrows_good_senders_name(source, acquaintance):
        return Answer.GOOD_SENDERS_NAME
    home = source.recipient_host
    if "." in home and home in source.name.lower() and registered_domain(home) != source.domain:
        return Answer.OWNERS_DOMAIN_IN_NAME
    if host and source.name_fits_domain:
        return Answer.FITTING_NAME
    if borrowed_brand(source.message.envelope.subject, host):
        return Answer.BRAND_IN_SUBJECT
    return Answer.NO_CLAIM


def _borrows_good_senders_name(source: Source, acquaintance: Acquaintance) -> bool:
    if not acquaintance.domains_by_name:
        return False
    usual_domains = acquaintance.domains_by_name.get(name_key(source.name))
    if not usual_domains:
        return False
    return source.domain not in usual_domains and source.repute is not Repute.RELAY


def _replies(source: Source) -> Answer:
    """Where would a reply go?"""
    if not source.reply_host:
        return Answer.REPLIES_HOME
    if registered_domain(source.reply_host) == source.domain:
        return Answer.REPLIES_TO_FREE_MAIL if source.repute is Repute.FREE_MAIL else Answer.REPLIES_HOME
    if _writes_for_others(source):
        return Answer.REPLIES_HOME
    reply_mailbox = source.message.envelope.author.behind.partition("@")[0]
    if repute_of(source.reply_host) is Repute.FREE_MAIL and not _bears_its_name(reply_mailbox, source):
        return Answer.REPLIES_TO_FREE_MAIL
    return Answer.REPLIES_ELSEWHERE


def _writes_for_others(source: Source) -> bool:
    """A site writes for its visitors, and a club for its members. Both then say which domain they are."""
    if not source.has_own_domain:
        return False
    if source.is_at_home or source.message.envelope.sender in source.owners:
        return True
    name_and_ending = f"{source.name} {source.message.text[-_SEARCHED:]}"
    return source.domain in name_and_ending.lower()


def _addressee(message: Message, own_addresses: frozenset[str]) -> Answer:
    """Is it addressed to the owner? An alias that the server delivered to counts, and so does a list."""
    envelope = message.envelope
    named = envelope.recipients
    if named and named[0] in envelope.subject.lower() and not _is_invitation(message):
        return Answer.ADDRESS_IN_SUBJECT
    if envelope.list_address or not own_addresses.isdisjoint(named):
        return Answer.ADDRESSED
    if not named:
        return Answer.TO_NOBODY
    if named == (envelope.sender,):
        return Answer.ADDRESSED if f"<{named[0]}>" in _delivery_route(message) else Answer.TO_NOBODY
    if not own_addresses:  # nobody is known to be somebody else
        return Answer.ADDRESSED
    route = _delivery_route(message)
    if any(address in route for address in named[:_MOST_SOUGHT]):
        return Answer.ADDRESSED
    return Answer.TO_OTHERS


def _delivery_route(message: Message) -> str:
    values = [value for name, value in message.headers if name in _DELIVERY_HEADERS]
    return " ".join(values).lower()


def _is_invitation(message: Message) -> bool:
    """Calendars put the guest's address in the subject."""
    return any(part.content_type == "text/calendar" for part in message.parts)


def _manner(source: Source) -> Answer:
    """Does it start a thread, answer a message, or hide that it is bulk mail?"""
    envelope = source.message.envelope
    # The large providers have required the header of bulk mail since 2024. Old firms still go without.
    is_undeclared = not envelope.author.is_bulk and not envelope.list_address
    if source.repute in DISPOSABLE and is_undeclared and has_link_to_unsubscribe(source.message):
        return Answer.UNDECLARED_BULK
    return Answer.IN_THREAD if envelope.references else Answer.UNPROMPTED
