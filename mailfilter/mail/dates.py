"""Read the date of a Date or Received header (RFC 5322, 3.3).

A message's identity is hashed from what `timestamp` gives, so it must never change.
"""

import re
from email.utils import mktime_tz, parsedate_tz

from mailfilter.mail.memo import memoized

_LONGEST_DATE = 100
_LATEST = 2**33  # seconds, in the year 2242
_USUAL_FORM = re.compile(
    r" *+(?:[A-Za-z]{3}, ++)?(\d\d? [A-Za-z]{3} \d{4}) (\d\d):(\d\d):(\d\d) ([+-]\d{4})(?: |\Z)",
    re.ASCII,
)


def timestamp(date: str) -> float | None:
    """Seconds since 1970, or None if the date is unreadable or absurd."""
    date = date[:_LONGEST_DATE]
    usual = _USUAL_FORM.match(date)
    seconds = _from_usual_form(usual) if usual else _from_any_form(date)
    if seconds is None or not 0 < seconds < _LATEST:
        return None
    return float(seconds)


def _from_usual_form(date: re.Match[str]) -> int | None:
    """The email package is slow, so it reads each day only once."""
    day, hours, minutes, seconds, zone = date.groups()
    midnight = _midnight(f"{day} 00:00 {zone}")
    if midnight is None:
        return None
    return midnight + 3600 * int(hours) + 60 * int(minutes) + int(seconds)


@memoized(most_entries=256, longest_key=_LONGEST_DATE)
def _midnight(date: str) -> int | None:
    return _from_any_form(date)


def _from_any_form(date: str) -> int | None:
    try:
        parsed = parsedate_tz(date)
        return mktime_tz(parsed) if parsed else None
    except (ValueError, OverflowError, IndexError):
        return None
