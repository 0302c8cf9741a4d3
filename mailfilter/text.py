"""Keep text from mail, servers and users from acting on a terminal or a log, or giving a secret away."""

import re
import unicodedata

# Every command imports this module and few need its patterns, so they are compiled on first use.
_JOINERS = "\u200c\u200d"  # Persian and emoji are spelt with them
# These show nothing either, although Unicode does not class them as format characters (Cf).
_BLANKS = "[\u034f\u115f\u1160\u2065\u3164\uffa0\ufff0-\ufff8\U000e0000-\U000e0fff]"
_IDLE_JOINERS = rf"(?<![^\x00-\x7f])[{_JOINERS}]+"  # after ASCII they join nothing
# Digits in groups, or a word of capitals and digits. A year is spared.
_CODE = (
    r"(?<![A-Za-z\d])(?!(?:19|20)\d\d(?![ .-]?\d))"
    r"(?:\d(?:[ .-]?\d){3,40}|(?=[A-Z-]{0,20}\d)(?=[\d-]{0,20}[A-Z])[A-Z\d](?:-?[A-Z\d]){4,40})(?![A-Za-z\d])"
)
_DATE = r"(?:19|20)\d\d-[01]\d-[0-3]\d|[0-3]?\d\.[01]?\d\.(?:19|20)\d\d"


def printable(text: str, limit: int = 1000) -> str:
    """Return one line of at most `limit` characters. Invisible ones are left out, and controls become "?"."""
    line = " ".join(_visible(text).split())
    if len(line) > limit:
        line = line[: limit - 1] + "…"
    if line.isprintable():
        return line
    return "".join(char if char.isprintable() or char in _JOINERS else "?" for char in line)


def _visible(text: str) -> str:
    """Leave out the characters that show nothing."""
    if text.isascii():
        return text
    text = "".join(char for char in text if unicodedata.category(char) != "Cf" or char in _JOINERS)
    text = re.sub(_BLANKS, "", text)
    return re.sub(_IDLE_JOINERS, "", text)


def without_codes(text: str) -> str:
    """Blank out what could be a sign-in code, or a card or account number."""
    return re.sub(_CODE, _blanked_unless_date, text)


def _blanked_unless_date(code: re.Match[str]) -> str:
    if re.fullmatch(_DATE, code[0]):
        return code[0]
    return re.sub(r"\w", "#", code[0])


def stored_text(text: str) -> str:
    """What the state keeps of a subject or a name."""
    return printable(without_codes(_visible(text)), 100)


def counted(number: int, noun: str) -> str:
    """Such as "1 message" or "2,000 messages"."""
    plural_ending = "" if number == 1 else "s"
    return f"{number:,} {noun}{plural_ending}"
