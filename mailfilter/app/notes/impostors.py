"""Tell whether a stranger passes for someone whom the owner knows. Pure."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches
from typing import NamedTuple

from mailfilter.clues.disguises import plain_text
from mailfilter.clues.words import lower_words, masked
from mailfilter.clues.world.repute import REPUTABLE, Repute, firm_of, repute_of, sending_host
from mailfilter.domain.author import Author
from mailfilter.mail.domains import domain_of, name_in
from mailfilter.store.impostors import Contact

_SHORTEST_LABEL = 6  # shorter domain names differ by one letter by chance
_ADDRESS = re.compile(r"[\w.+-]+@[\w.-]+")
_SERVICE = re.compile(r"(?:not?[-_.]?reply|notif|invit|mailer)[^@]*@")  # it writes under its users' names
# Words that name a job or a title, and nobody in particular. Model-written from general knowledge.
_ROLES = """
    account accounting accounts admin administrator al and atencion au billing buchhaltung care center centre
    client cliente clients contact customer customers de department dept desk do dr finance front help
    helpdesk hr human ihr info it kunden kundendienst kundenservice mail manager marketing mr mrs ms news no
    not office online order orders payable payroll prof receivable reception relations reply resources sales
    security service services servicio servizio clienti shop soporte success support system team tech
    technical technischer the und vertrieb your
"""


class Guise(NamedTuple):
    """Whom a stranger passes for, and how."""

    contact: Contact
    is_by_name: bool  # else by a look-alike of their domain


def _as_seen(word: str) -> str:
    """Reduce a word so that look-alikes, such as "rn" and "m", become equal."""
    bare = "".join(char for char in unicodedata.normalize("NFKD", word) if not unicodedata.combining(char))
    without_pairs = bare.replace("rn", "m").replace("vv", "w")
    return without_pairs.translate(str.maketrans("iı10", "lllo"))


def _words(name: str) -> frozenset[str]:
    """Those of a name as a reader sees them, without addresses and initials."""
    words = lower_words(_ADDRESS.sub("", name))
    return frozenset(_as_seen(word) for word in words if len(word) > 1)


_ROLE_WORDS = _words(_ROLES)


def _label(address: str) -> str:
    """Its domain's name as a reader sees it, without hyphens and ending."""
    label = domain_of(address).partition(".")[0]
    if label.startswith("xn--"):
        with suppress(UnicodeError):  # beside a Latin letter, even a wholly foreign word is read as Latin
            decoded = label.removeprefix("xn--").encode().decode("punycode")
            label = plain_text("x" + decoded)[1:]
    return _as_seen(name_in(label))


class Contacts:
    """The owner and those whom they write to, the most frequent senders first."""

    def __init__(self, contacts: Sequence[Contact]) -> None:
        self._by_address = {contact.address: contact for contact in reversed(contacts)}
        self._firms = {firm_of(address) for address in self._by_address} - {""}
        self._names: list[tuple[frozenset[str], Contact]] = []
        self._by_label: dict[str, list[Contact]] = {}
        for contact in contacts:
            self._by_label.setdefault(_label(contact.address), []).append(contact)
            if not _SERVICE.search(contact.address):
                name = contact.name or contact.address.partition("@")[0]
                self._names.append((_words(name), contact))

    def guise_of(self, author: Author, category: str | None) -> Guise | None:
        address = author.address
        is_for_many = author.is_post or (author.is_bulk and category != "letter")
        if is_for_many or address in self._by_address or firm_of(address) in self._firms:
            return None
        may_borrow_names = author.is_bulk or self._writes_for_others(author, category)
        namesake = None if may_borrow_names else self._named_in(author.name)
        if namesake:
            return Guise(namesake, is_by_name=True)
        resembled = self._resembled_by(address)
        return Guise(resembled, is_by_name=False) if resembled else None

    def _writes_for_others(self, author: Author, category: str | None) -> bool:
        """Whether it is a service, such as one for invitations, that rightly sends under its users' names."""
        repute = repute_of(sending_host(author.address))
        if repute is Repute.FREE_MAIL:
            return False
        return bool(
            repute in (Repute.RELAY, Repute.BULK_MAILER)
            or (repute in REPUTABLE and category in ("notice", "mailing"))
            or author.behind in self._by_address
            or {"via", "for", "behalf"}.intersection(lower_words(author.name))
            or _SERVICE.search(author.address)
        )

    def _named_in(self, name: str) -> Contact | None:
        """The contact with that name. A title or a firm may be added, but a first name is not enough."""
        for address in _ADDRESS.findall(name.lower()):
            if address in self._by_address:
                return self._by_address[address]
        words = _words(name)
        for known, contact in self._names:
            shared = known & words
            one_holds_the_other = known <= words or words <= known
            if one_holds_the_other and len(shared) > 1 and not shared <= _ROLE_WORDS:
                return contact
        return None

    def _resembled_by(self, address: str) -> Contact | None:
        """A contact with a like domain. Well-known domains, and those that differ by a number, are spared."""
        label = _label(address)
        if not label or not firm_of(address) or repute_of(sending_host(address)) in REPUTABLE:
            return None
        mailbox = address.partition("@")[0]
        all_but_one_letter = (len(label) - 1) / len(label)
        for near_label in get_close_matches(label, self._by_label, cutoff=all_but_one_letter):
            if abs(len(near_label) - len(label)) > 1:  # a very short name shares all but one letter with any
                continue
            is_no_accident = near_label == label or len(near_label) >= _SHORTEST_LABEL
            contacts = self._by_label[near_label]
            for contact in sorted(contacts, key=lambda contact: not contact.address.startswith(mailbox)):
                if masked(domain_of(contact.address)) == masked(domain_of(address)):
                    continue
                has_same_mailbox = contact.address.startswith(f"{mailbox}@")
                if has_same_mailbox or (firm_of(contact.address) and is_no_accident):
                    return contact
        return None
