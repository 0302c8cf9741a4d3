"""One line of what `check` found."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    outcome: Literal["ok", "note", "warn", "FAIL"]
    step: str
    detail: str
    # What a bug report says instead. It is built from our own words alone, so nothing has to be blanked out.
    public: str = ""

    @classmethod
    def impersonal(cls, outcome: Literal["ok", "note", "warn"], step: str, detail: str) -> "Finding":
        return cls(outcome, step, detail, detail)
