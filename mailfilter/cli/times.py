"""Times as people type and read them."""

import re
import time
from datetime import datetime, timedelta

import click

from mailfilter.domain.durations import DAY
from mailfilter.text import counted

_UNITS = {"second": 1, "minute": 60, "hour": 3600, "day": DAY, "week": 7 * DAY}


class Moment(click.ParamType[float]):
    name = "time"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> float:
        text = value.strip().lower()
        if span := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) *([a-z]+?)s?(?: ago)?", text):
            unit = {"hr": "hour"}.get(span[2], span[2])
            for name, seconds in _UNITS.items():
                if name.startswith(unit):
                    return max(0, time.time() - float(span[1]) * seconds)
        if text in ("today", "yesterday"):
            midnight = datetime.now().replace(hour=0, minute=0, second=0, microsecond=0)
            return (midnight - timedelta(days=text == "yesterday")).timestamp()
        try:
            return datetime.fromisoformat(text.upper()).timestamp()
        except (ValueError, OverflowError):
            self.fail(
                f"{value!r} is no time. Write it like 2h, 3d, yesterday, 2026-03-01 or '2026-03-01 14:30'."
            )


def ago(moment: float) -> str:
    seconds = max(0, time.time() - moment)
    name = next((name for name in ("day", "hour", "minute") if seconds >= 2 * _UNITS[name]), "second")
    return f"{counted(int(seconds // _UNITS[name]), name)} ago"


def local(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))


def iso(moment: float | None) -> str | None:
    return (
        None if moment is None else datetime.fromtimestamp(moment).astimezone().isoformat(timespec="seconds")
    )
