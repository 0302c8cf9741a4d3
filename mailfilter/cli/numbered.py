"""A list from which the owner picks by number. It is shown a page at a time."""

import re
from collections.abc import Sequence

import click

from mailfilter.cli.terminal import say
from mailfilter.errors import MailfilterError
from mailfilter.text import printable

PAGE = 20
_NUMBER_OR_RANGE = re.compile(r"#?([0-9]{1,9})(?:-([0-9]{1,9}))?[.)]?")


def parse_numbers(typed: str, highest: int) -> set[int]:
    """Such as "1 3", "1,3" or "2-5"."""
    numbers: set[int] = set()
    compact = re.sub(r"\s*[-\N{EN DASH}]\s*", "-", typed)
    for part in re.findall(r"[^\s,;]+", compact):
        match = _NUMBER_OR_RANGE.fullmatch(part)
        if not match:
            raise MailfilterError(f"{printable(part, 30)} is not a number. Type them like 1 3 or 2-5.")
        ends = [int(end) for end in match.groups() if end]
        if min(ends) < 1 or max(ends) > highest:
            raise MailfilterError(f"{part} is not in the list, which goes from 1 to {highest}.")
        numbers.update(range(min(ends), max(ends) + 1))
    return numbers


class NumberedList:
    def __init__(self, lines: Sequence[str]) -> None:
        """The lines must be printable."""
        self._lines = lines
        self._shown = 0

    def show_more(self, count: int = PAGE) -> None:
        for line in self._lines[self._shown : self._shown + count]:
            self._shown += 1
            click.echo(f"{self._shown:4}  {line}")
        if self._shown < len(self._lines):
            click.echo(f"      and {len(self._lines) - self._shown:,} more")

    @property
    def hint(self) -> str:
        """For the end of a question."""
        return ", or m to list more" if self._shown < len(self._lines) else ""

    def pick(self, typed: str) -> set[int] | None:
        """The indexes of the lines meant. None, after a bad answer or another page, means ask again."""
        if typed.lower() in ("m", "more"):
            self.show_more()
            return None
        try:
            return {number - 1 for number in parse_numbers(typed, len(self._lines))}
        except MailfilterError as error:
            say(error)
            return None
