"""What is wrong with a config, as text for its owner and as values for `setup`."""

from dataclasses import dataclass
from pathlib import Path

from mailfilter.errors import MailfilterError


@dataclass(frozen=True, order=True)
class Problem:
    line: int
    text: str  # the fix, as a sentence that names neither the line nor `key`
    key: str = ""  # whose value is wrong


class ConfigError(MailfilterError):
    """The config file is missing or wrong. Only one that could be read has `problems`."""

    problems: tuple[Problem, ...] = ()


def refusal(path: Path, *problems: Problem) -> ConfigError:
    error = ConfigError(
        "\n".join(f"{path}, line {p.line}: {f'`{p.key}`: ' if p.key else ''}{p.text}" for p in problems)
    )
    error.problems = problems
    return error
