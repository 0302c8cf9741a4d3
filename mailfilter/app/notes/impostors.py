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
    contact: Contact
    is_by_name: bool  # else by a look-alike of their domain


def _as_seen(word: str) -> str:
    """Reduce a word so that look-alikes, such as "rn" and "m", become equal."""
    bare = "".join(char for char in unicodedata.normalize("NFKD", word) if not unicodedata.combining(char))
    return bare.replace("rn", "m").replace("vv", "w").translate(str.maketrans("iı10", "lllo"))


def _words(name: str) -> frozenset[str]:
    return frozenset(_as_seen(word) for word in lower_words(_ADDRESS.sub("", name)) if len(word) > 1)


_ROLE_WORDS = _words(_ROLES)


def _label(address: str) -> str:
    """Its domain's name as a reader sees it, without hyphens and ending."""
    label = domain_of(address).partition(".")[0]
    if label.startswith("xn--"):
        with suppress(UnicodeError):  # beside a Latin letter, even a wholly foreign word is read as Latin
            label = plain_text("x" + label[4:].encode().decode("punycode"))[1:]
    return _as_seen(name_in(label))


class Contacts:
    """The owner and those whom they write to, the most frequent senders first."""

    def __init__(self, contacts: Sequence[Contact]) -> None:
        self._by_address = {one.address: one for one in reversed(contacts)}
        self._firms = set(map(firm_of, self._by_address)) - {""}
        people = [one for one in contacts if not _SERVICE.search(one.address)]
        self._names = [(_words(one.name or one.address.partition("@")[0]), one) for one in people]
        self._by_label: dict[str, list[Contact]] = {}
        for one in contacts:
            self._by_label.setdefault(_label(one.address), []).append(one)

    def guise_of(self, author: Author, category: str | None) -> Guise | None:
        address = author.address
        is_for_many = author.is_post or (author.is_bulk and category != "letter")
        if is_for_many or address in self._by_address or firm_of(address) in self._firms:
            return None
        may_borrow_names = author.is_bulk or self._writes_for_others(author, category)
        if not may_borrow_names and (contact := self._named_in(author.name)):
            return Guise(contact, is_by_name=True)
        return next((Guise(contact, is_by_name=False) for contact in self._resembled_by(address)), None)

    def _writes_for_others(self, author: Author, category: str | None) -> bool:
        repute = repute_of(sending_host(author.address))
        return repute is not Repute.FREE_MAIL and bool(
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
            if (known <= words or words <= known) and len(known & words) > 1 and known & words - _ROLE_WORDS:
                return contact
        return None

    def _resembled_by(self, address: str) -> list[Contact]:
        """Contacts with a like domain. Well-known domains, and those that differ by a number, are spared."""
        label, mailbox = _label(address), address.partition("@")[0]
        if not label or not firm_of(address) or repute_of(sending_host(address)) in REPUTABLE:
            return []
        return [
            contact
            for near in get_close_matches(label, self._by_label, cutoff=(len(label) - 1) / len(label))
            for contact in sorted(self._by_label[near], key=lambda one: not one.address.startswith(mailbox))
            if masked(domain_of(contact.address)) != masked(domain_of(address))
            if contact.address.startswith(f"{mailbox}@")
            or (firm_of(contact.address) and (near == label or len(near) >= _SHORTEST_LABEL))
        ]
