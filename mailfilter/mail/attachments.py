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
_CALENDAR = re.compile(rb"BEGIN:VCALENDAR", re.I)
_PAGE = re.compile(
    rb"(?=<).*?<(?:!doctype html|html|head|body|script|svg|form|meta|div|table|h1|p|a)[\s>]", re.I | re.S
)
_HEADER_BLOCK = re.compile(rb"(?:From .*\n)?(?:[!-9;-~]++:.*+\n(?:[ \t].*+\n)*+)++")
_MAIL_HEADER = re.compile(rb"^(?:from|subject|received|mime-version):", re.I | re.M)

_FOLD = re.compile(r"\n[ \t]")
_SHOWN = re.compile(
    r'^(SUMMARY|DESCRIPTION|X-ALT-DESC|LOCATION|COMMENT|URL|ATTACH(?=[^:\n]*+:http))(?:;(?:"[^"\n]*+"|[^":\n])*+)?:(.+)',
    re.I | re.M,
)
_ESCAPE = re.compile(r"\\([\\;,nN])")
_TAG = re.compile(r"<(?:a|b|br|div|html|p|span)[\s/>]", re.I)  # Google Calendar shows these in a description
_MOST_PROPERTIES = 50


def form_of(kind: str, filename: str, content: bytes, *, is_file: bool) -> Form | None:
    """The body is shown as its type says. A file is opened by its name, or by what it begins with."""
    is_text = kind.startswith(("text/", "multipart/")) or kind == "message/delivery-status"
    if kind in _BY_TYPE or (is_text and not is_file):
        return _BY_TYPE.get(kind, "plain")
    start = content[:_SNIFFED].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n")  # UTF-16 too
    if _CALENDAR.match(start):
        return "calendar"
    for form, endings in _BY_NAME.items():
        if filename.lower().endswith(endings):
            return form
    if _PAGE.match(start):
        return "page"
    if (headers := _HEADER_BLOCK.match(start)) and len(_MAIL_HEADER.findall(headers[0])) > 1:
        return "message"
    is_text |= kind == "application/octet-stream" and filename.lower().endswith(".txt")
    return "plain" if is_text else None


def invitation_texts(calendar: str) -> list[tuple[str, bool]]:
    """What a calendar shows of its events, each with whether it is HTML."""
    if "BEGIN:" not in calendar[:_SNIFFED].upper():
        return [(calendar, False)]
    found = _SHOWN.findall(_FOLD.sub("", calendar.replace("\r\n", "\n")))
    values = list(dict.fromkeys(value for _, value in found))[:_MOST_PROPERTIES]
    texts = [_ESCAPE.sub(lambda escape: "\n" if escape[1] in "nN" else escape[1], value) for value in values]
    return [(text, bool(_TAG.search(text))) for text in texts]
