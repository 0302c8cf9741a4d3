"""Write the digest as one message, in HTML for a phone and in plain text. Pure."""

import time
from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

from mailfilter.app.notes.note import Note, unlinked

# Only see-through greys and no background, so that it suits whatever colours the mail client has.
_LINE = "border-top:1px solid rgba(128,128,128,.3)"
_FAINT = "opacity:.7;font-size:14px"


class Figure(NamedTuple):
    title: str
    number: int
    before: int | None  # in the period before, if the filter ran then


class Mention(NamedTuple):
    id: str
    sender: str
    subject: str
    reason: str


class Section(NamedTuple):
    title: str
    advice: str
    mentions: Sequence[Mention]
    total: int  # with those that were left out

    @property
    def more(self) -> int:
        return self.total - len(self.mentions)


class Digest(NamedTuple):
    since: float
    until: float
    is_weekly: bool
    health: str
    figures: Sequence[Figure]
    sections: Sequence[Section]
    ward: str | None = None  # the account's name, if this is for its carer


def compose_digest(digest: Digest) -> Note:
    figures = ", ".join(f"{title[0].lower()}{title[1:]} {number:,}" for title, number, _ in digest.figures)
    no_figures = "some mail is worth a look" if digest.sections else "nothing was caught or corrected"
    text, page = "\n".join(_plain(digest)) + "\n", "\n".join(_page(digest))
    about = f" for {digest.ward}" if digest.ward else ""
    return Note(f"mailfilter digest{about}: {figures or no_figures}", text, digest.until, page)


def _heading(digest: Digest) -> tuple[str, str, str]:
    """The title, the dates, and what the period before is called."""
    since, until = (time.strftime("%-d %B", time.localtime(end)) for end in (digest.since, digest.until))
    period, before = ("week", "last week") if digest.is_weekly else ("day", "day before")
    whose = f"{digest.ward}'s" if digest.ward else "Your"
    return f"{whose} {period} in mail", f"{since} to {until}", before


def _safe(mention: Mention) -> tuple[str, str, str]:
    subject, sender = mention.subject or "(no subject)", mention.sender or "(no sender)"
    return unlinked(subject, 100), unlinked(sender, 80), unlinked(mention.reason, 300)


def _plain(digest: Digest) -> Iterator[str]:
    title, dates, earlier = _heading(digest)
    yield f"{title}, {dates}\n"
    for name, count, before in digest.figures:
        yield f"{name}: {count:,}" + ("" if before is None else f" ({earlier}: {before:,})")
    for section in digest.sections:
        yield f"\n{section.title.upper()}: {section.total:,}\n{section.advice}"
        for mention in section.mentions:
            subject, sender, reason = _safe(mention)
            yield f"\n- {subject}\n  From {sender} ({mention.id})\n  {reason}".rstrip()
        if section.more:
            yield f"\nAnd {section.more:,} more."
    yield f"\n{digest.health}"
    if digest.sections:
        yield "For more, run mailfilter explain with a message's id."


def _page(digest: Digest) -> Iterator[str]:
    title, dates, earlier = _heading(digest)
    yield f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>{escape(title)}</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="format-detection" content="telephone=no, date=no, address=no, email=no">
</head><body style="margin:0">
<div style="max-width:560px;margin:0 auto;padding:18px;font:16px/1.4 system-ui,sans-serif;\
overflow-wrap:anywhere">
<h1 style="font-size:24px;margin:0">{escape(title)}</h1>
<p style="margin:2px 0 14px;{_FAINT}">{dates}</p>
<table style="width:100%;border-collapse:collapse;font-size:16px;text-align:right;white-space:nowrap">"""
    if any(figure.before is not None for figure in digest.figures):
        this = "this week" if digest.is_weekly else "this day"
        yield f'<tr style="{_FAINT}"><td></td><td>{this}</td><td style="width:88px">{earlier}</td></tr>'
    for name, count, before in digest.figures:
        yield (
            f'<tr style="{_LINE}"><td style="text-align:left;padding:6px 0;white-space:normal">{name}</td>'
            f'<td style="font-size:20px;font-weight:700">{count:,}</td>'
            + ("" if before is None else f'<td style="opacity:.7">{before:,}</td>')
            + "</tr>"
        )
    yield "</table>"
    for section in digest.sections:
        yield f'<h2 style="font-size:18px;margin:24px 0 0">{section.title}: {section.total:,}</h2>'
        yield f'<p style="margin:2px 0 8px;{_FAINT}">{escape(section.advice)}</p>'
        for mention in section.mentions:
            subject, sender, reason = map(escape, _safe(mention))
            yield f"""<div style="margin:8px 0;padding:10px 12px;border-radius:10px;\
background:rgba(128,128,128,.13)">
<div dir="auto" style="font-weight:600">{subject}</div>
<div style="{_FAINT}"><span dir="auto">{sender}</span></div>
<div style="font-size:14px;margin-top:4px">{reason}</div></div>"""
        if section.more:
            yield f'<p style="margin:0;{_FAINT}">And {section.more:,} more.</p>'
    yield f'<p style="margin:20px 0 0;{_FAINT}">{escape(digest.health)}</p></div></body></html>'
