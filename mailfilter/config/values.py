"""The kinds of value in a config, each accepting the ways people write it. Errors never quote a value."""

import ipaddress
import re
from collections.abc import Callable
from contextlib import suppress
from os.path import expanduser, expandvars
from pathlib import Path
from unicodedata import normalize
from urllib.parse import urlsplit

from voluptuous import All, Boolean, Coerce, Invalid, Range

from mailfilter.language import Language, find_language, known_languages
from mailfilter.mail.domains import ascii_host
from mailfilter.mail.syntax import read_mailboxes

DOMAIN = re.compile(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*")
_ADDRESS_LITERAL = re.compile(r"\[(\d{1,3}(\.\d{1,3}){3}|ipv6:[0-9a-f:.]{2,45})\]", re.IGNORECASE)
SENDER_FORMS = "give an address (news@example.org) or a domain (example.org), with no wildcards"


def text(value: object) -> str:
    if not isinstance(value, str):
        raise Invalid("give one value, not a list or a block. Put brackets or a colon in quotes")
    return value


def line(value: object) -> str:
    stripped = text(value).strip()
    if not stripped or re.search(r"[\x00-\x1f\x7f]", stripped):
        raise Invalid("give one line of text. If it holds a \\, put it in single quotes")
    return stripped


boolean = All(line, Boolean(), msg="give true or false")


def number(kind: type, least: float, most: float) -> All:
    form = "a whole number" if kind is int else "a number with no unit,"
    return All(line, Coerce(kind), Range(least, most), msg=f"give {form} from {least:g} to {most:g}")


def choice(*words: str, **synonyms: str) -> Callable[[object], str]:
    """A rule that takes one of the words, or a synonym for one, in any case."""

    def chosen(value: object) -> str:
        word = str(value).strip().lower()
        if word not in (*words, *synonyms):
            raise Invalid(f"give one of: {', '.join(words)}")
        return synonyms.get(word, word)

    return chosen


def language(value: object) -> Language:
    if chosen := find_language(line(value)):
        return chosen
    known = ", ".join(f"{offered.code} ({offered.english_name})" for offered in known_languages())
    raise Invalid(f"there are no notes in this language. Give one of: {known}")


def many(rule: object) -> All:
    """A list, or its only entry."""
    return All(_as_list, [rule], Coerce(tuple))


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


def is_loopback(name: str) -> bool:
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"


def _ascii_domain(name: str) -> str | None:
    """Not by the idna codec, which makes strasse.example, another owner's name, of straße.example."""
    encoded = ascii_host(name)
    is_whole = ascii_host(f"a.{name}") == f"a.{encoded}"  # of a very long name it keeps only the end
    is_typeable = name.isprintable() and normalize("NFKC", name) == normalize("NFC", name)
    return encoded if is_whole and is_typeable and DOMAIN.fullmatch(encoded) else None


def host(value: object) -> str:
    typed = normalize("NFKC", text(value)).strip()
    try:
        return str(ipaddress.ip_address(typed.strip("[]")))
    except ValueError:
        if name := _ascii_domain(typed):
            return name
    raise Invalid("give the server's name alone, such as imap.example.org. A port goes in `port`")


def sender_entry(typed: str) -> str | None:
    """An address or a domain to allow or block, in the form that a message's sender has. None if neither."""
    without_name = re.sub(r"^[^<>]*<([^<>]*)>$", r"\1", typed.strip())
    without_prefix = re.sub(r"^(mailto:|\*?[@.])", "", without_name)
    local_part, _, typed_domain = without_prefix.rpartition("@")
    is_literal = bool(local_part and _ADDRESS_LITERAL.fullmatch(typed_domain))
    domain = typed_domain if is_literal else _ascii_domain(typed_domain)
    if not domain or not (is_literal or "." in domain):
        return None
    if not local_part:
        return domain
    if re.search(r"[\s*@]", local_part) or not local_part.isprintable():
        return None
    mailbox = read_mailboxes(f"<{local_part}@{domain}>")[0]
    return mailbox.address or None


def _sender(value: object) -> str:
    entry = sender_entry(text(value))
    if not entry:
        raise Invalid(SENDER_FORMS)
    return entry


def _split(value: object) -> object:
    """Several senders may stand on one line."""
    if not isinstance(value, str):
        return value
    return [entry for entry in re.split("[,;]", value) if entry.strip()]


senders = All(_split, many(_sender))


def locate(value: object, folder: Path) -> Path:
    """Expand ~ and $NAME, and start a relative path at `folder`."""
    path = expanduser(expandvars(line(value)))
    if path.startswith(("~", "$")):
        raise Invalid("the user or variable that starts this path is unknown. Give the whole path")
    return folder / path


def existing(path: Path) -> Path:
    try:
        with path.open("rb"):
            return path
    except OSError as error:
        raise Invalid(f"cannot read {path} ({error.strerror}). Correct the path") from None


def share(value: object) -> float:
    """The budget, as a fraction."""
    with suppress(ValueError, ArithmeticError):
        fraction = _as_fraction(str(value).lower().strip())
        if 0 < fraction <= 0.05:
            return fraction
    raise Invalid("give a share above 0 and up to 5%, such as `1 in 1000`, `0.1%` or `0.001`")


def _as_fraction(typed: str) -> float:
    """Read odds (1 in 1,000), a percentage or a decimal, which may have a comma for its point."""
    odds = re.fullmatch(r"(\d+) *(?:in|/|:) *(\d{1,3}(?:[,. _']\d{3})+|\d+)", typed)
    if odds:
        denominator = re.sub(r"\D", "", odds[2])
        return int(odds[1]) / int(denominator)
    decimal = typed.replace("0,", "0.", 1)
    if decimal.endswith("%"):
        return float(decimal.removesuffix("%")) / 100
    return float(decimal)


def endpoint(value: object) -> str:
    """A URL to which secrets may be sent: HTTPS, or HTTP on this machine."""
    url = line(value)
    with suppress(ValueError):
        parts = urlsplit(url)
        is_local_http = parts.scheme == "http" and is_loopback(parts.hostname or "")
        if parts.hostname and (parts.scheme == "https" or is_local_http):
            return url
    raise Invalid("give an address that starts with https://")
