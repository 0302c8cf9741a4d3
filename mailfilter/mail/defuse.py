"""Make HTML safe to parse: no page may cost the parser much time or memory."""

import re
from functools import cache

from mailfilter.mail.limits import MAX_HTML_WORDS, MAX_TAGS

RENAMED_PREFIX = "inline-"

_ATTRIBUTE_GAPS = " \t\n\r\f/\"'"
# a, b, big, code, em, font, i, nobr, s, small, strike, strong, tt and u. Each branch starts with both cases
# of its letter, since that lets the search pass over other tags much faster than ignoring case does.
_FORMATTING = (
    r"(?=(?:[aAiIuU]|[bB](?i:ig)?+|[fF](?i:ont)|[sS](?i:mall|trike|trong)?+"
    r"|[tT][tT]|[eE][mM]|[cC](?i:ode)|[nN](?i:obr))[\s/>])"
)
_OPENS_FORMATTING = re.compile(f"<{_FORMATTING}", re.ASCII)
_CLOSES_FORMATTING = re.compile(f"</{_FORMATTING}", re.ASCII)


def within_limits(html: str, share: float) -> str:
    """The start of `html` that fits in `share` of a message's tags and words."""
    most_tags = int(MAX_TAGS * share)
    if html.count("<") > most_tags:
        html = _cut(html, "<", most_tags)
    return _cut(html, _ATTRIBUTE_GAPS, int(MAX_HTML_WORDS * share))


def rename_formatting(html: str) -> str:
    """Turn formatting elements into ordinary ones.

    The HTML Standard copies every unclosed one into each later paragraph, so a few kilobytes can grow
    to gigabytes.
    """
    html = _OPENS_FORMATTING.sub(f"<{RENAMED_PREFIX}", html)
    return _CLOSES_FORMATTING.sub(f"</{RENAMED_PREFIX}", html)


def _cut(html: str, separators: str, most_runs: int) -> str:
    """Keep `most_runs` runs of the characters in `separators`, and what lies between them."""
    if len(html) <= 2 * most_runs or _count_runs(html, separators) <= most_runs:
        return html
    rest = re.split(f"[{separators}]+", html, maxsplit=most_runs + 1)[-1]
    return html[: len(html) - len(rest) - 1]


def _count_runs(html: str, separators: str) -> int:
    """Faster than splitting, which few pages turn out to need."""
    outline = html.encode(errors="replace").translate(_outline_table(separators))
    return (b"x" + outline).count(b"x ")


@cache
def _outline_table(separators: str) -> bytes:
    """For `bytes.translate`: a separator becomes a space, and anything else an x."""
    table = bytearray(b"x" * 256)
    for separator in separators:
        table[ord(separator)] = ord(" ")
    return bytes(table)
