"""Tell what a part holds for its reader, whatever type it claims, and read an invitation (RFC 5545)."""

import re
from typing import Literal

Form = Literal["plain", "page", "message", "calendar"]

_BY_TYPE: dict[str, Form] = {
    "text/html": "page",
    "application/xhtml+xml": "page",
    "message/rfc822": "message",
    "message/global": "message",
    "text/calendar": "calendar",
}
_BY_NAME: dict[Form, tuple[str, ...]] = {
    "page": (".html", ".htm", ".shtml", ".shtm", ".xhtml", ".xht", ".hta", ".svg"),
    "message": (".eml", ".mht", ".mhtml"),
}
_SNIFFED = 4096  # bytes
_BYTE_ORDER_MARKS = b"\xef\xbb\xbf\xfe\xff"
_CALENDAR = re.compile(rb"BEGIN:VCALENDAR", re.I)
_PAGE = re.compile(
    rb"(?=<).*?<(?:!doctype html|html|head|body|script|svg|form|meta|div|table|h1|p|a)[\s>]", re.I | re.S
)
_HEADER_BLOCK = re.compile(rb"(?:From .*\n)?(?:[!-9;-~]++:.*+\n(?:[ \t].*+\n)*+)++")
_MAIL_HEADER = re.compile(rb"^(?:from|subject|received|mime-version):", re.I | re.M)

# Invitations are rare, so these are compiled on first use.
_FOLD = r"\n[ \t]"
_SHOWN = (
    r"(?im)^(SUMMARY|DESCRIPTION|X-ALT-DESC|LOCATION|COMMENT|URL|ATTACH(?=[^:\n]*+:http))"
    r'(?:;(?:"[^"\n]*+"|[^":\n])*+)?:(.+)'
)
_ESCAPE = r"\\([\\;,nN])"
_TAG = r"(?i)<(?:a|b|br|div|html|p|span)[\s/>]"  # Google Calendar shows these in a description
_MOST_PROPERTIES = 50


def form_of(media_type: str, filename: str, content: bytes, *, is_file: bool) -> Form | None:
    """The body is shown as its type says. A file is opened by its name, or by what it begins with."""
    if media_type in _BY_TYPE:
        return _BY_TYPE[media_type]
    is_text = media_type.startswith(("text/", "multipart/")) or media_type == "message/delivery-status"
    if is_text and not is_file:
        return "plain"
    filename = filename.lower()
    if form := _form_of_file(filename, content):
        return form
    is_text_file = media_type == "application/octet-stream" and filename.endswith(".txt")
    return "plain" if is_text or is_text_file else None


def _form_of_file(filename: str, content: bytes) -> Form | None:
    start = content[:_SNIFFED].replace(b"\0", b"")  # so that UTF-16 reads as ASCII
    start = start.lstrip(_BYTE_ORDER_MARKS + b" \t\r\n")
    if _CALENDAR.match(start):
        return "calendar"
    for form, endings in _BY_NAME.items():
        if filename.endswith(endings):
            return form
    if _PAGE.match(start):
        return "page"
    headers = _HEADER_BLOCK.match(start)
    if headers and len(_MAIL_HEADER.findall(headers[0])) > 1:
        return "message"
    return None


def invitation_texts(calendar: str) -> list[tuple[str, bool]]:
    """What a calendar shows of its events, each with whether it is HTML."""
    if "BEGIN:" not in calendar[:_SNIFFED].upper():
        return [(calendar, False)]
    unfolded = re.sub(_FOLD, "", calendar.replace("\r\n", "\n"))
    values = [value for _name, value in re.findall(_SHOWN, unfolded)]
    distinct_values = list(dict.fromkeys(values))
    texts = []
    for value in distinct_values[:_MOST_PROPERTIES]:
        text = re.sub(_ESCAPE, _unescaped, value)
        is_html = bool(re.search(_TAG, text))
        texts.append((text, is_html))
    return texts


def _unescaped(escape: re.Match[str]) -> str:
    return "\n" if escape[1] in "nN" else escape[1]
