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
    if '"' not in value and "\\" not in value:
        pieces = _PLAIN_COMMENT.split(value)  # text and comments by turns
        bare = " ".join(pieces[::2])
        if "(" not in bare:
            return bare, pieces[1::2]
    return _split_nested_comments(value)


def _split_nested_comments(value: str) -> tuple[str, list[str]]:
    """The slow way, which knows of nesting, quotes and escapes."""
    outside = []
    comments = []
    start = 0
    depth = 0
    is_quoted = False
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
    if depth:
        comments.append(value[start:])
    else:
        outside.append(value[start:])
    return " ".join(outside), comments


def unquote(value: str) -> str:
    """Take off the quotes and backslashes of any quoted strings in `value`."""
    if '"' in value and "\\" in value:
        return _QUOTING.sub(r"\1", value)
    return value.replace('"', "")


def read_mailboxes(value: str) -> list[NamedAddress]:
    """List everything in an address header that a mail client could take for an address."""
    mailboxes = []
    for item in value.split(", "):
        plain = _PLAIN_MAILBOX.fullmatch(item)
        if not plain:  # one header in ten
            return _read_any_mailboxes(value)
        quoted_name, bare_name, bracketed_address, bare_address = plain.groups()
        name = quoted_name or bare_name or ""
        address = bracketed_address or bare_address
        mailboxes.append(NamedAddress(name.strip(), address.lower()))
    return mailboxes


def _read_any_mailboxes(value: str) -> list[NamedAddress]:
    if value.count('"') % 2 and "\\" not in value:  # clients pass over a quote that is never closed
        before, _, after = value.rpartition('"')
        value = before + after
    bare, comments = split_comments(value)
    first_comment = comments[0] if comments else ""
    mailboxes = []
    name_pieces = []
    for item in _MAILBOX.findall(bare):
        words = _WORD.findall(item)
        addresses = _addresses_among(words)
        chosen = set(addresses)
        name_pieces.append(" ".join([word for word in words if word not in chosen]))
        if not addresses:  # the comma was inside a name that lacks its quotes
            continue
        name = _display_name(name_pieces) or first_comment
        name = name[:_LONGEST_ADDRESS]
        for address in addresses:
            mailboxes.append(NamedAddress(name, _normal_address(address)))
        name_pieces = []
    return mailboxes or [NamedAddress(_display_name(name_pieces), "")]


def _addresses_among(words: list[str]) -> list[str]:
    """Beside an address in angle brackets, a bare one is only part of the display name."""
    bracketed = [word for word in words if word.startswith("<")]
    if bracketed:
        return bracketed
    return [word for word in words if "@" in word and not _is_quoted(word)]


def _is_quoted(word: str) -> bool:
    return word.startswith('"') and word.endswith('"')


def _display_name(pieces: list[str]) -> str:
    return unquote(", ".join(pieces)).strip()


def _normal_address(word: str) -> str:
    if len(word) > _LONGEST_ADDRESS:
        return ""
    address = word.strip("<> ")
    if address.startswith("@"):
        address = address.partition(":")[2]  # an obsolete source route
    if " " in address:
        pieces = [piece for piece in address.split(" ") if piece]
        address = _SPACED_JOINT.sub(r"\1", " ".join(pieces))
    well_formed = _ADDRESS.fullmatch(address)
    if not well_formed:
        return ""
    local_part, domain = well_formed.groups()
    # str.lower would turn the Kelvin sign into a k, and so a look-alike into the real thing.
    return f"{local_part.encode().lower().decode()}@{ascii_host(domain)}"
