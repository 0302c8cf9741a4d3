"""The comments, quoted strings and addresses of a structured header (RFC 5322, 3.2 and 3.4).

Trust rests on these, and senders hide one address or result inside another. email.utils reads such headers
differently from one patch release to the next, and recurses on nested comments.
"""

import re
from typing import NamedTuple

from mailfilter.mail.domains import ascii_host

QUOTED = r'"(?:[^"\\]|\\.?)*+"?'  # an unclosed string runs to the end

_PLAIN_COMMENT = re.compile(r"\(([^()]*+)\)")
_SPECIAL = re.compile(r'\\.|["()]')
_PLAIN = r"[\w.+=-]{1,64}+@[\w.-]{1,200}+(?<!\.)"
_PLAIN_MAILBOX = re.compile(
    rf'(?:"([\w .,\'-]{{0,99}}+)" ?|([\w .\'-]{{0,99}}+))<({_PLAIN})>|({_PLAIN})', re.ASCII
)
_MAILBOX = re.compile(rf"(?:{QUOTED}|<[^<>]*>|[^,;])++")
_WORD = re.compile(rf'<[^<>]*>?|(?:{QUOTED}|[^ "<>:])++')
_ADDRESS = re.compile(rf'((?:{QUOTED}|[^\x00-\x20"<>@])++)@([^\x00-\x20"<>@]++)')
_SPACED_JOINT = re.compile(r" ?([.@]) ?")
_QUOTING = re.compile(r'\\(.)|"')
_LONGEST_ADDRESS = 320


class NamedAddress(NamedTuple):
    name: str
    address: str  # lower case, with the domain in its ASCII form; "" if it is malformed


def split_comments(value: str) -> tuple[str, list[str]]:
    """Return `value` with a space for each comment, and the comments. An unclosed one runs to the end."""
    if "(" not in value:
        return value, []
    pieces = _PLAIN_COMMENT.split(value)
    if "(" not in (bare := " ".join(pieces[::2])) and '"' not in value and "\\" not in value:
        return bare, pieces[1::2]
    outside, comments = [], []
    start, depth, is_quoted = 0, 0, False
    for special in _SPECIAL.finditer(value):
        char = special[0]
        if char == '"' and not depth:
            is_quoted = not is_quoted
        elif char == "(" and not is_quoted:
            depth += 1
            if depth == 1:
                outside.append(value[start : special.start()])
                start = special.end()
        elif char == ")" and depth:
            depth -= 1
            if not depth:
                comments.append(value[start : special.start()])
                start = special.end()
    (comments if depth else outside).append(value[start:])
    return " ".join(outside), comments


def unquote(value: str) -> str:
    return _QUOTING.sub(r"\1", value) if '"' in value else value


def read_mailboxes(value: str) -> list[NamedAddress]:
    """List everything in an address header that a mail client could take for an address."""
    items = value.split(", ")
    plain = [found for found in map(_PLAIN_MAILBOX.fullmatch, items) if found]
    if len(plain) == len(items):  # nine headers in ten
        return [NamedAddress((it[1] or it[2] or "").strip(), (it[3] or it[4]).lower()) for it in plain]
    if value.count('"') % 2 and "\\" not in value:
        value = "".join(value.rpartition('"')[::2])  # clients pass over a quote that is never closed
    bare, comments = split_comments(value)
    mailboxes, name = [], []
    for item in _MAILBOX.findall(bare):
        words = _WORD.findall(item)
        # Beside an address in angle brackets, a bare one is only part of the display name.
        addresses = [word for word in words if word[0] == "<"] or [
            word for word in words if "@" in word and not (word[0] == word[-1] == '"')
        ]
        chosen = set(addresses)
        name.append(" ".join(word for word in words if word not in chosen))
        if addresses:  # else the comma was inside a name that lacks its quotes
            shown = (unquote(", ".join(name)).strip() or " ".join(comments[:1]))[:_LONGEST_ADDRESS]
            mailboxes += [NamedAddress(shown, _address(address)) for address in addresses]
            name = []
    return mailboxes or [NamedAddress(unquote(", ".join(name)).strip(), "")]


def _address(word: str) -> str:
    if len(word) > _LONGEST_ADDRESS:
        return ""
    address = word.strip("<> ")
    if address.startswith("@"):
        address = address.partition(":")[2]  # an obsolete source route
    if " " in address:
        address = _SPACED_JOINT.sub(r"\1", " ".join(filter(None, address.split(" "))))
    if not (found := _ADDRESS.fullmatch(address)):
        return ""
    # str.lower would turn the Kelvin sign into a k, and so a look-alike into the real thing.
    return f"{found[1].encode().lower().decode()}@{ascii_host(found[2])}"
