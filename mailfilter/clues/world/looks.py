"""What a reader sees first: a decorated or machine-made name, address or subject, and where a button leads.

Honest mail has none of these as a rule, so a message gives a token only for those that it has.
"""

import re
import unicodedata
from collections.abc import Iterator
from enum import StrEnum
from functools import lru_cache

from mailfilter.clues.posts import subject_as_written
from mailfilter.clues.world.claims import brand_in, has_respelled_brand, latin_words
from mailfilter.clues.world.repute import OBSCURE, REPUTABLE, Repute, repute_of
from mailfilter.clues.world.source import MOST_LINKS, Source
from mailfilter.mail.domains import name_in, registered_domain
from mailfilter.mail.links import Link


class Look(StrEnum):
    """The values are tokens, and so a stored format."""

    DECORATED_NAME = "look:a decorated name"
    OTHER_DOMAIN_AS_NAME = "look:another domain as its name"
    RANDOM_TAG = "look:a random tag in the name or the subject"
    RESPELLED = "look:a word respelled to fool a filter"

    ADDRESS_FROM_NAME = "look:an address that a program made from the name"
    RANDOM_ADDRESS = "look:a machine-made address"
    RANDOM_DOMAIN = "look:a machine-made domain"
    FORGED_DOMAIN = "look:forges a well-known domain"

    DECORATED_SUBJECT = "look:a decorated subject"
    SHOUTED_SUBJECT = "look:a subject in capitals"
    NO_SUBJECT = "look:no subject"

    PICTURE_ONLY = "look:pictures with hardly any text"
    HIDDEN_TEXT = "look:much hidden text"

    INSECURE_LINK = "look:an unencrypted link to an obscure site"
    RANDOM_LINK = "look:a link to a domain of random letters"
    LINK_WITH_OWNER = "look:a link that hands your address to an obscure site"
    DISPOSABLE_BUTTON = "look:a button that leads to a throw-away site"
    FOREIGN_BUTTONS = "look:every button leads to an obscure site that is not the sender's"
    BRAND_AS_BAIT = "look:opens with a brand, and links only to obscure sites"


_LONGEST_HEADING = 120
_OPENING = 200  # characters
_HARDLY_ANY_TEXT = 300
_SEARCHED = 3000
_PHRASE_WORDS = 3
_LONGEST_MAILBOX = 22
_LONGEST_ABBREVIATION = 5
_FEWEST_HIDDEN_WORDS = 50  # different ones; a preview line has fewer

_ORDINARY_SYMBOLS = "®™©+|°"
_SYMBOL_CATEGORIES = ("So", "Sm")  # Unicode's other and mathematical symbols
_DECORATED = re.compile(r"^[^\w\"'(\[@“„«【（「]|^_|[!?*_-]$|\.\.$|[*~^=<>$%#]")
_REPEATED_SYMBOL = re.compile(r"([^\w\s.=-])\1\1")
# Capitals amid small letters, or letters amid digits, as in #nfcYv or #7g5ni.
_TAG = re.compile(r"#\w*(?:[a-z][A-Z]|\d[a-z]+\d|[A-Z]\d[a-z])")
_LONG_NUMBER = re.compile(r"\d{3}")
_DIGIT = re.compile(r"\d")
_LOOK_ALIKE = re.compile(r"[$€£]\d+O|\b[A-Za-z][a-z]+0[a-z]+\b|\b[A-Z]{2,}0[A-Z]+\b")  # $1OO, Rew0rd
_ZERO_OR_O_OUT_OF_PLACE = re.compile(r"0[a-zA-Z]|\dO")  # rules most texts out, and is faster
_DOMAIN = re.compile(r"[a-z\d-]{3,}\.(?:com|net|org|co\.[a-z]{2})\b")
_ONE_SOUND = re.compile("sch|tch|cht|[cgpst]h|ck|ng|[crs]z")
_UNPRONOUNCEABLE = re.compile(
    r"[b-df-hj-np-tv-xz]{5}|[b-df-hj-npqv-xz]{4}|q[b-df-hj-np-tv-z]|\d[a-z]+\d+[a-z]"
)
_NOT_ALPHANUMERIC = re.compile(r"[^a-z\d]")


def looks_of(source: Source) -> list[Look]:
    """A new look is a member of `Look`, a `yield` in one of these functions, and a line in sentences.py."""
    name = source.name[:_LONGEST_HEADING]
    subject = subject_as_written(source.message.envelope)[:_LONGEST_HEADING]
    looks: list[Look] = []
    looks += _of_name(name, source)
    looks += _of_subject(subject)
    looks += _of_heading(name, subject)
    if source.is_at_home:
        return looks
    if source.repute in OBSCURE:
        looks += _of_mailbox(name, source)
        looks += _of_domain(source)
    if source.repute not in REPUTABLE:
        looks += _of_text(source)
    looks += _of_links(subject, source)
    return looks


def _of_name(name: str, source: Source) -> Iterator[Look]:
    if "@" in name:  # some people's name is their address
        return
    if _DECORATED.search(name) or _has_ornament(name):
        yield Look.DECORATED_NAME
    if source.repute not in OBSCURE or source.is_at_home:
        return
    for named in _DOMAIN.findall(name.lower()):
        if registered_domain(named) != source.domain:
            yield Look.OTHER_DOMAIN_AS_NAME
            return


def _has_ornament(name: str) -> bool:
    if name.isascii():
        return False
    characters = set(name).difference(_ORDINARY_SYMBOLS)
    return any(unicodedata.category(character) in _SYMBOL_CATEGORIES for character in characters)


def _of_subject(subject: str) -> Iterator[Look]:
    if not subject:
        yield Look.NO_SUBJECT
    if _REPEATED_SYMBOL.search(subject):
        yield Look.DECORATED_SUBJECT
    if subject.isupper() and subject.isascii() and " " in subject:
        yield Look.SHOUTED_SUBJECT


def _of_heading(name: str, subject: str) -> Iterator[Look]:
    heading = f"{name} {subject}"
    if _TAG.search(heading):
        yield Look.RANDOM_TAG
    if _mixes_zero_and_o(heading) or has_respelled_brand(name) or has_respelled_brand(subject):
        yield Look.RESPELLED


def _mixes_zero_and_o(text: str) -> bool:
    return bool(_ZERO_OR_O_OUT_OF_PLACE.search(text) and _LOOK_ALIKE.search(text))


def _of_mailbox(name: str, source: Source) -> Iterator[Look]:
    """The looks of what stands before the @."""
    mailbox = source.mailbox
    words = latin_words(name)
    spells_name = _NOT_ALPHANUMERIC.sub("", mailbox) == "".join(words).lower()
    # People are first.last, while a campaign's program joins any phrase.
    is_joined = len(words) > 1 and ("_" in mailbox or "-" in mailbox)
    is_phrase = is_joined or len(words) >= _PHRASE_WORDS
    if spells_name and is_phrase and not source.name_fits_domain:
        yield Look.ADDRESS_FROM_NAME
    if len(mailbox) > _LONGEST_MAILBOX or _LONG_NUMBER.search(mailbox) or _is_random(mailbox):
        yield Look.RANDOM_ADDRESS


def _of_domain(source: Source) -> Iterator[Look]:
    is_forged = source.has_failed and source.message.envelope.author.fails_dmarc  # ARC may have excused it
    if is_forged and repute_of(source.host) in REPUTABLE:
        yield Look.FORGED_DOMAIN
    elif source.repute is Repute.UNKNOWN:  # else it is suspect already
        is_numbered = not source.name_fits_domain and _DIGIT.search(name_in(source.domain))
        if is_numbered or _is_random_domain(source.domain):
            yield Look.RANDOM_DOMAIN


@lru_cache(maxsize=256)
def _is_random_domain(domain: str) -> bool:
    """Nobody can pronounce an abbreviation either, and many banks and offices go by one."""
    label = name_in(domain)
    is_abbreviation = label.isalpha() and len(label) <= _LONGEST_ABBREVIATION
    return not is_abbreviation and _is_random(label)


def _is_random(word: str) -> bool:
    sounds = _ONE_SOUND.sub("s", word)
    return bool(_UNPRONOUNCEABLE.search(sounds))


def _of_text(source: Source) -> Iterator[Look]:
    message = source.message
    if len(message.text) < _HARDLY_ANY_TEXT and any(not image.is_tiny for image in message.images):
        yield Look.PICTURE_ONLY
    hidden_words = set(message.hidden_text[:_SEARCHED].split())
    if len(hidden_words) > _FEWEST_HIDDEN_WORDS:
        yield Look.HIDDEN_TEXT


def _of_links(subject: str, source: Source) -> Iterator[Look]:
    obscure = {host for host in source.linked_hosts if repute_of(host) in OBSCURE}
    if not obscure:
        return
    links = [link for link in source.message.links[:MOST_LINKS] if link.host in obscure]
    if any(link.url.startswith("http:") for link in links):
        yield Look.INSECURE_LINK
    # The sender's own domain has been judged already, and a link to it is no second fact.
    foreign = obscure & source.foreign_hosts
    if any(_is_random_domain(registered_domain(host)) for host in foreign):
        yield Look.RANDOM_LINK
    button_hosts = {link.host for link in links if _is_button(link)}
    if any(repute_of(host) is not Repute.UNKNOWN for host in button_hosts & foreign):
        yield Look.DISPOSABLE_BUTTON
    if button_hosts == source.linked_hosts and foreign == source.linked_hosts:
        yield Look.FOREIGN_BUTTONS
    if _hands_over_recipient(links, source):
        yield Look.LINK_WITH_OWNER
    if obscure == source.linked_hosts and _opens_with_bait(subject, source):
        yield Look.BRAND_AS_BAIT


def _is_button(link: Link) -> bool:
    """Whether it shows a text that does not say where it leads."""
    return bool(link.text) and link.host not in link.text.lower()


def _hands_over_recipient(links: list[Link], source: Source) -> bool:
    recipients = source.message.envelope.recipients
    if not recipients:
        return False
    return any(recipients[0] in link.url and "unsub" not in link.url for link in links)


def _opens_with_bait(subject: str, source: Source) -> bool:
    """Whether a stranger's message starts by naming a brand."""
    message = source.message
    if source.repute in REPUTABLE or message.envelope.references:
        return False
    if brand_in(source.name) and not source.foreign_hosts:  # a brand in the name has its own sign
        return False
    return bool(brand_in(subject) or brand_in(message.text[:_OPENING]))
