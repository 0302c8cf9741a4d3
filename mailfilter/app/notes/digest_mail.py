"""Write the digest as one message, in HTML for a phone and in plain text. Pure."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

from mailfilter.app.notes.note import Note, unlinked
from mailfilter.language import ENGLISH, Language

NEEDS_IN_SUBJECT = 2
# Only see-through greys and no background, so that it suits whatever colours the mail client has.
_LINE = "border-top:1px solid rgba(128,128,128,.3)"
_BOX = "margin:8px 0;padding:10px 12px;border-radius:10px;background:rgba(128,128,128,.13)"
_FAINT = "opacity:.7;font-size:14px"
_ONE_LINE = "overflow:hidden;text-overflow:ellipsis;white-space:nowrap"


class Figure(NamedTuple):
    title: str
    number: int
    before: int | None  # in the period before, if the filter ran then


class Mention(NamedTuple):
    """One message."""

    sender: str
    subject: str
    reason: str


class Sender(NamedTuple):
    """Several messages from one address."""

    name: str
    address: str
    messages: int
    subjects: Sequence[str]  # the latest first
    remark: str = ""  # our own words, which quote no mail


class Section(NamedTuple):
    title: str
    advice: str
    total: int
    items: Sequence[Mention | Sender]
    more: str = ""  # a sentence on those that were left out


class Digest(NamedTuple):
    """Its texts are in its language already."""

    since: float
    until: float
    is_weekly: bool
    needs: Sequence[str]  # a short sentence for each thing that needs the reader, the most urgent first
    warnings: Sequence[str]  # about the filter itself
    sections: Sequence[Section]
    figures: Sequence[Figure]
    footnote: str
    language: Language = ENGLISH
    ward: str | None = None  # the account's name, if this is for its carer


def compose_digest(digest: Digest) -> Note:
    subject = " ".join(_opening(digest)[:NEEDS_IN_SUBJECT])
    if digest.ward:
        subject = _labelled(digest.ward, subject, digest.language)
    text = "\n".join(_plain(digest)) + "\n"
    page = "\n".join(_page(digest))
    return Note(subject, text, digest.until, page, digest.language)


def _opening(digest: Digest) -> Sequence[str]:
    """The sentences at the top, the first of which are the subject too."""
    return digest.needs or [digest.language.gettext("Nothing needs your attention.")]


def _labelled(label: str, value: str, language: Language) -> str:
    # Translators: Only the punctuation, as in "Spam caught: 15".
    return language.gettext("{label}: {value}", label=label, value=value)


def _title(digest: Digest) -> str:
    language = digest.language
    if digest.ward and digest.is_weekly:
        # Translators: {name} is the person whose mailbox the reader looks after.
        return language.gettext("The week in mail for {name}", name=digest.ward)
    if digest.ward:
        return language.gettext("The day in mail for {name}", name=digest.ward)
    return language.gettext("Your week in mail") if digest.is_weekly else language.gettext("Your day in mail")


def _dates(digest: Digest) -> str:
    language = digest.language
    # Translators: Two dates, each a day and a month.
    return language.gettext(
        "{start} to {end}", start=language.date(digest.since), end=language.date(digest.until)
    )


def _heading(section: Section, language: Language) -> str:
    return _labelled(section.title, language.number(section.total), language)


def _figure(figure: Figure, digest: Digest) -> tuple[str, str]:
    """The number, and the comparison with the period before if there is one."""
    language = digest.language
    number = language.number(figure.number)
    if figure.before is None:
        return number, ""
    before = language.number(figure.before)
    if digest.is_weekly:
        # Translators: It stands beside this week's number.
        return number, language.gettext("last week: {number}", number=before)
    return number, language.gettext("day before: {number}", number=before)


def _subject(subject: str, language: Language) -> str:
    return unlinked(subject, 100) or language.gettext("(no subject)")


def _address(address: str, language: Language) -> str:
    return unlinked(address, 80) or language.gettext("(no sender)")


def _plain(digest: Digest) -> Iterator[str]:
    """The lines of the plain text."""
    language = digest.language
    yield from _opening(digest)
    for warning in digest.warnings:
        yield f"\n{warning}"
    yield f"\n{_title(digest)}\n{_dates(digest)}"
    for section in digest.sections:
        yield from _plain_section(section, language)
    if digest.figures:
        yield from _plain_figures(digest)
    yield f"\n{digest.footnote}"


def _plain_section(section: Section, language: Language) -> Iterator[str]:
    yield f"\n== {_heading(section, language)} =="
    if section.advice:
        yield section.advice
    for item in section.items:
        lines = [line for line in _plain_lines(item, language) if line]
        yield "\n- " + "\n  ".join(lines)
    if section.more:
        yield f"\n{section.more}"


def _plain_figures(digest: Digest) -> Iterator[str]:
    heading = digest.language.gettext("In figures")
    yield f"\n== {heading} =="
    for figure in digest.figures:
        number, comparison = _figure(figure, digest)
        value = f"{number} ({comparison})" if comparison else number
        yield _labelled(figure.title, value, digest.language)


def _plain_lines(item: Mention | Sender, language: Language) -> list[str]:
    if isinstance(item, Mention):
        return [_subject(item.subject, language), _address(item.sender, language), unlinked(item.reason, 300)]
    address = _address(item.address, language)
    who = f"{unlinked(item.name, 40)} ({address})" if item.name else address
    subjects = [_subject(subject, language) for subject in item.subjects]
    return [_labelled(who, language.number(item.messages), language), *subjects, item.remark]


def _page(digest: Digest) -> Iterator[str]:
    """The lines of the HTML."""
    language = digest.language
    title = escape(_title(digest))
    tag = escape(language.code.replace("_", "-"))
    # The opening comes before the title, since a client shows the first words in its list of messages.
    # The language is given twice, since webmail drops the outer element.
    yield f"""<!doctype html>
<html lang="{tag}"><head><meta charset="utf-8"><title>{title}</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="format-detection" content="telephone=no, date=no, address=no, email=no">
</head><body style="margin:0">
<div lang="{tag}" style="max-width:560px;margin:0 auto;padding:16px;font:16px/1.35 system-ui,sans-serif;\
overflow-wrap:anywhere">"""
    for sentence in _opening(digest):
        yield f'<p style="margin:0 0 6px;font-size:19px;font-weight:700;hyphens:auto">{escape(sentence)}</p>'
    for warning in digest.warnings:
        yield f'<p style="{_BOX}">{escape(warning)}</p>'
    yield f'<h1 style="margin:0;font-weight:400;{_FAINT}">{title}<br>{escape(_dates(digest))}</h1>'
    for section in digest.sections:
        yield from _page_section(section, language)
    if digest.figures:
        yield from _page_figures(digest)
    yield f'<p style="margin:16px 0 0;{_FAINT}">{escape(digest.footnote)}</p></div></body></html>'


def _page_heading(text: str) -> str:
    return f'<h2 style="font-size:17px;margin:20px 0 4px;hyphens:auto">{escape(text)}</h2>'


def _page_section(section: Section, language: Language) -> Iterator[str]:
    yield _page_heading(_heading(section, language))
    if section.advice:
        yield f'<p style="margin:0 0 8px;{_FAINT}">{escape(section.advice)}</p>'
    for item in section.items:
        if isinstance(item, Mention):
            yield from _page_mention(item, language)
        else:
            yield from _page_sender(item, language)
    if section.more:
        yield f'<p style="margin:0;{_FAINT}">{escape(section.more)}</p>'


def _page_mention(mention: Mention, language: Language) -> Iterator[str]:
    subject, sender, reason = [escape(line) for line in _plain_lines(mention, language)]
    yield f"""<div style="{_BOX}">
<div dir="auto" style="font-weight:600">{subject}</div>
<div style="{_FAINT}"><span dir="auto">{sender}</span></div>
<div style="font-size:14px;margin-top:4px">{reason}</div></div>"""


def _page_sender(sender: Sender, language: Language) -> Iterator[str]:
    name = escape(unlinked(sender.name, 40))
    address = escape(_address(sender.address, language))
    who = f'<b dir="auto">{name or address}</b>'
    if name:
        who += f' <span dir="auto" style="opacity:.7">{address}</span>'
    yield f'<div style="padding:6px 0;font-size:14px;{_LINE}">'
    yield f'<b style="float:right;margin-left:10px">{escape(language.number(sender.messages))}</b>'
    yield f'<div style="{_ONE_LINE}">{who}</div>'
    for subject in sender.subjects:
        yield f'<div dir="auto" style="{_ONE_LINE}">{escape(_subject(subject, language))}</div>'
    if sender.remark:
        yield f'<div style="{_FAINT}">{escape(sender.remark)}</div>'
    yield "</div>"


def _page_figures(digest: Digest) -> Iterator[str]:
    yield _page_heading(digest.language.gettext("In figures"))
    yield '<table style="width:100%;border-collapse:collapse;font-size:15px">'
    for figure in digest.figures:
        number, comparison = _figure(figure, digest)
        below = f'<div style="{_FAINT}">{escape(comparison)}</div>' if comparison else ""
        yield f"""<tr style="{_LINE}"><td style="padding:5px 0">{escape(figure.title)}{below}</td>
<td style="padding-left:10px;text-align:right;white-space:nowrap;font-weight:700">{escape(number)}</td>
</tr>"""
    yield "</table>"
