"""Read YAML so that every value stays the text that was typed, and remembers its line.

No message here quotes the file or passes on PyYAML's wording, as either may hold a password.
"""

import json
import re
from pathlib import Path
from typing import NamedTuple

import yaml

from mailfilter.errors import MailfilterError

SIZE_LIMIT = 1024 * 1024
VALUE_LIMIT = 100_000
DEPTH_LIMIT = 16
SECRET_KEYS = {"password", "client_secret"}
QUOTE_IT = "Put it in single quotes, and double any single quote inside: 'it''s'."
TOO_LARGE = f"this is nested over {DEPTH_LIMIT} deep, or expands to over {VALUE_LIMIT:,} values."
# What copying from a web page leaves behind, and YAML would blame on some other line.
PASTED = {
    r"```": "remove the ``` lines: they are not part of the config.",
    r"[ -]*(\w+: *)?\xa0": "there is a no-break space here, as web pages have. Use ordinary spaces.",
}
SYNTAX = (
    "YAML cannot read this line, or the one above. Write `key: value`, with a colon and a space. "
    f"Indent the keys of one block alike. If a value has brackets or other signs: {QUOTE_IT}"
)

Place = tuple[str | int, ...]


class Problem(NamedTuple):
    line: int
    text: str  # the fix, as a sentence that names neither the line nor `key`
    key: str = ""  # whose value is wrong

    def __str__(self) -> str:
        return f"`{self.key}`: {self.text}" if self.key else self.text


class ConfigError(MailfilterError):
    """The config file is missing or wrong. Only one that could be read has `problems`."""

    problems: tuple[Problem, ...] = ()


def refusal(path: Path, *problems: Problem) -> ConfigError:
    error = ConfigError("\n".join(f"{path}, line {one.line}: {one}" for one in problems))
    error.problems = problems
    return error


def decode(data: bytes) -> str:
    """UTF-8, or what the byte order mark says (Notepad's "Unicode" is UTF-16)."""
    return data.decode(json.detect_encoding(data))


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(SIZE_LIMIT + 1)
        if len(data) > SIZE_LIMIT:
            raise ConfigError(f"{path} is over 1 MiB, the limit for a config file. Is it the right file?")
        return decode(data)
    except FileNotFoundError:
        raise ConfigError(f"There is no config file at {path}. `mailfilter setup` writes one.") from None
    except OSError as error:
        raise ConfigError(f"Cannot read the config file {path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise refusal(path, Problem(line, "this is not UTF-8 text. Save the file as UTF-8.")) from None


class Document:
    """`data` is dicts, lists and text, without the values that are empty. `lines` says where each stands."""

    def __init__(self, text: str, path: Path) -> None:
        self._text, self._path, self._rows = text, path, text.splitlines()
        self._values = 0
        self.lines: dict[Place, int] = {(): 1}
        root = self._compose()
        self.data = self._plain(root, (), 0) if root else None

    def line_of(self, place: Place) -> int:
        """The line of the deepest part of `place` that the file has."""
        return self.lines.get(place) or self.line_of(place[:-1])

    def _refusal(self, row: int, problem: str) -> ConfigError:
        return refusal(self._path, Problem(row + 1, problem))

    def _compose(self) -> yaml.Node | None:
        for number, row in enumerate(self._rows):
            for pattern, problem in PASTED.items():
                if re.match(pattern, row):
                    raise self._refusal(number, problem)
        try:
            root: yaml.Node | None = yaml.compose(self._text, yaml.BaseLoader)
        except RecursionError:
            raise self._refusal(0, TOO_LARGE) from None
        except yaml.reader.ReaderError as error:
            number = self._text.count("\n", 0, error.position)
            raise self._refusal(number, "there is a control character here. Type the line again.") from None
        except yaml.MarkedYAMLError as error:
            # The context of a block or a document is where it began, which is far from the mistake.
            is_far = re.search("block (mapping|collection)|document", error.context or "")
            mark = (None if is_far else error.context_mark) or error.problem_mark
            number = min(mark.line if mark else 0, len(self._rows) - 1)
            causes = {"\t": "YAML does not allow a tab here. Use spaces.", "---": "remove this `---` line."}
            problem = next((cause for sign, cause in causes.items() if sign in self._rows[number]), SYNTAX)
            raise self._refusal(number, problem) from None
        return root

    def _plain(self, node: yaml.Node, place: Place, depth: int) -> object:
        self._values += 1
        if self._values > VALUE_LIMIT or depth > DEPTH_LIMIT:
            raise self._refusal(node.start_mark.line, TOO_LARGE)
        if node.tag.startswith("!"):
            raise self._refusal(node.start_mark.line, f"YAML reads a leading ! as a tag. {QUOTE_IT}")
        if isinstance(node, yaml.MappingNode):
            return self._block(node, place, depth + 1)
        if isinstance(node, yaml.SequenceNode):
            items = [item for item in node.value if not _is_empty(item)]
            self.lines |= {(*place, index): item.start_mark.line + 1 for index, item in enumerate(items)}
            return [self._plain(item, (*place, index), depth + 1) for index, item in enumerate(items)]
        # JSON writes one character as two \u escapes, which PyYAML leaves apart.
        return node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def _block(self, node: yaml.MappingNode, place: Place, depth: int) -> dict[str, object]:
        block: dict[str, object] = {}
        seen: dict[str, int] = {}
        for name, value in node.value:
            row = name.start_mark.line
            # In braces, what follows a comma in a password would pass for a key.
            if not isinstance(name, yaml.ScalarNode) or not self._after(name).lstrip().startswith(":"):
                raise self._refusal(row, f"YAML reads a part of this value as a key. {QUOTE_IT}")
            key = key_of(name)
            if key in seen:
                advice = "Remove one of them or, if another account starts here, begin it with `- `."
                raise self._refusal(row, f"this key is already set on line {seen[key]}. {advice}")
            seen[key] = self.lines[*place, key] = row + 1
            if key in SECRET_KEYS and not self._is_as_typed(value):
                raise self._refusal(row, f"the {key} is empty, or YAML would change it. {QUOTE_IT}")
            if key == "<<":
                for base in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if not isinstance(inherited := self._plain(base, (*place, key), depth), dict):
                        raise self._refusal(row, "`<<` takes an alias of a block of keys.")
                    block = inherited | block
            else:
                is_unset = key not in SECRET_KEYS and _is_empty(value)
                block[key] = None if is_unset else self._plain(value, (*place, key), depth)
        return {key: value for key, value in block.items() if value is not None}

    def _after(self, node: yaml.Node) -> str:
        return self._text[node.end_mark.index : node.end_mark.index + 80].partition("\n")[0]

    def _is_as_typed(self, node: yaml.Node) -> bool:
        if not isinstance(node, yaml.ScalarNode) or not node.value or "\n" in node.value:
            return False
        typed, after = self._text[node.start_mark.index : node.end_mark.index], self._after(node)
        if node.style:
            quoted = r"""'[^\r\n]*'|"(?:[^\\\r\n]|\\[\\"xuU])*"|[|>].*"""
            return bool(re.fullmatch(quoted, typed, re.DOTALL)) and not after.startswith("#")
        # A remark set off by two spaces is plainly a remark; `abc #def` could be either.
        is_cut = re.match(r"\s+#", after) and not re.match(r"\s{2,}# ", after)
        return typed == node.value and not is_cut and not re.fullmatch("[“„‘].*[”“’]", typed)


def key_of(name: yaml.Node) -> str:
    return re.sub(r"[ -]", "_", name.value.strip().lower())


def _is_empty(node: yaml.Node) -> bool:
    is_plain = isinstance(node, yaml.ScalarNode) and not node.style and not node.tag.startswith("!")
    return is_plain and node.value.lower() in ("", "~", "null")
