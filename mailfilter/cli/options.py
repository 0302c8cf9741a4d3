"""Options that several commands share."""

import re
import time
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from functools import wraps
from pathlib import Path

import click

from mailfilter.config import Account, load_settings
from mailfilter.domain.durations import DAY

FILE = click.Path(dir_okay=False, path_type=Path)
UNITS = {"second": 1, "minute": 60, "hour": 3600, "day": DAY, "week": 7 * DAY}

config_option = click.option(
    "--config", "config_path", type=FILE, envvar="MAILFILTER_CONFIG", help="Use another config file."
)
account_option = click.option("--account", metavar="NAME", help="Only this account, by its name or user.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
Accounts = Sequence[Account]


def for_accounts(command: Callable[..., None]) -> Callable[..., None]:
    """Add --account and --config. The command gets the settings and the chosen accounts first."""

    @account_option
    @config_option
    @wraps(command)
    def loaded(account: str | None, config_path: Path | None, **rest: object) -> None:
        settings = load_settings(config_path)
        command(settings, settings.select(account), **rest)

    return loaded


class Moment(click.ParamType[float]):
    """A time in the past, as seconds since the epoch."""

    name = "time"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> float:
        text = value.strip().lower()
        seconds_ago = _seconds_in(text)
        if seconds_ago is not None:
            return max(0, time.time() - seconds_ago)
        midnight = datetime.now().replace(hour=0, minute=0, second=0, microsecond=0)
        if text == "today":
            return midnight.timestamp()
        if text == "yesterday":
            return (midnight - timedelta(days=1)).timestamp()
        try:
            return datetime.fromisoformat(text.upper()).timestamp()
        except (ValueError, OverflowError):
            self.fail(f"{value!r} is no time. Write it like 2h, 3d, yesterday or '2026-03-01 14:30'.")


def _seconds_in(text: str) -> float | None:
    """The length of a span such as "2h" or "3 days ago". None if the text is no span."""
    span = re.fullmatch(r"(?P<number>\d{1,9}(?:\.\d+)?) *(?P<unit>[a-z]+?)s?(?: ago)?", text)
    if not span:
        return None
    unit = "hour" if span["unit"] == "hr" else span["unit"]
    for name, seconds in UNITS.items():
        if name.startswith(unit):
            return float(span["number"]) * seconds
    return None
