"""Read YAML so that every value stays the text that was typed, and remembers its line.

No message here quotes the file or passes on PyYAML's wording, as either may hold a password.
"""

import json
import re
from collections.abc import Mapping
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

# Signs that explain a syntax error on their line better than SYNTAX does.
SYNTAX_CAUSES = {"\t": "YAML does not allow a tab here. Use spaces.", "---": "remove this `---` line."}

Place = tuple[str | int, ...]  # the keys and list positions that lead to a value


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
    """The error to raise for these mistakes, with a line of text for each."""
    lines = [f"{path}, line {problem.line}: {problem}" for problem in problems]
    error = ConfigError("\n".join(lines))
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
        self._text = text
        self._path = path
        self._rows = text.splitlines()  # a row counts from 0, as in PyYAML, and a line from 1
        self._value_count = 0
        self.lines: dict[Place, int] = {(): 1}
        self._refuse_pasted_leftovers()
        root = self._compose()
        self.data = self._plain(root, place=(), depth=0) if root else None

    def line_of(self, place: Place) -> int:
        """The line of the deepest part of `place` that the file has."""
        return self.lines.get(place) or self.line_of(place[:-1])

    def _refusal(self, row: int, problem: str) -> ConfigError:
        return refusal(self._path, Problem(row + 1, problem))

    def _refuse_pasted_leftovers(self) -> None:
        for row, text in enumerate(self._rows):
            for pattern, problem in PASTED.items():
                if re.match(pattern, text):
                    raise self._refusal(row, problem)

    def _compose(self) -> yaml.Node | None:
        """PyYAML's tree of nodes, in which no text has been taken for a number or a boolean."""
        try:
            root: yaml.Node | None = yaml.compose(self._text, yaml.BaseLoader)
        except RecursionError:
            raise self._refusal(0, TOO_LARGE) from None
        except yaml.reader.ReaderError as error:
            row = self._text.count("\n", 0, error.position)
            raise self._refusal(row, "there is a control character here. Type the line again.") from None
        except yaml.MarkedYAMLError as error:
            raise self._syntax_refusal(error) from None
        return root

    def _syntax_refusal(self, error: yaml.MarkedYAMLError) -> ConfigError:
        # The context of a block or a document is where it began, which is far from the mistake.
        is_far = re.search("block (mapping|collection)|document", error.context or "")
        mark = error.problem_mark
        if error.context_mark and not is_far:
            mark = error.context_mark
        last_row = len(self._rows) - 1
        row = min(mark.line if mark else 0, last_row)
        for sign, cause in SYNTAX_CAUSES.items():
            if sign in self._rows[row]:
                return self._refusal(row, cause)
        return self._refusal(row, SYNTAX)

    def _plain(self, node: yaml.Node, place: Place, depth: int) -> object:
        """A node as dicts, lists and text."""
        self._value_count += 1
        if self._value_count > VALUE_LIMIT or depth > DEPTH_LIMIT:
            raise self._refusal(node.start_mark.line, TOO_LARGE)
        if node.tag.startswith("!"):
            raise self._refusal(node.start_mark.line, f"YAML reads a leading ! as a tag. {QUOTE_IT}")
        if isinstance(node, yaml.MappingNode):
            return self._block(node, place, depth + 1)
        if isinstance(node, yaml.SequenceNode):
            return self._list(node, place, depth + 1)
        # JSON writes one character as two \u escapes, which PyYAML leaves apart.
        return node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def _list(self, node: yaml.SequenceNode, place: Place, depth: int) -> list[object]:
        items = [item for item in node.value if not _is_empty(item)]
        for index, item in enumerate(items):
            self.lines[*place, index] = item.start_mark.line + 1
        return [self._plain(item, (*place, index), depth) for index, item in enumerate(items)]

    def _block(self, node: yaml.MappingNode, place: Place, depth: int) -> dict[str, object]:
        block: dict[str, object] = {}
        key_lines: dict[str, int] = {}
        for name, value in node.value:
            row = name.start_mark.line
            key = self._new_key(name, key_lines)
            key_lines[key] = row + 1
            self.lines[*place, key] = row + 1
            if key in SECRET_KEYS and not self._is_as_typed(value):
                raise self._refusal(row, f"the {key} is empty, or YAML would change it. {QUOTE_IT}")
            if key == "<<":
                block = self._merged(block, value, (*place, key), depth, row)
            elif key not in SECRET_KEYS and _is_empty(value):
                block[key] = None  # for now, so that it hides a value that `<<` brings in
            else:
                block[key] = self._plain(value, (*place, key), depth)
        return {key: value for key, value in block.items() if value is not None}

    def _new_key(self, name: yaml.Node, key_lines: Mapping[str, int]) -> str:
        """Refuses a name that is not meant as a key, or that its block already has."""
        row = name.start_mark.line
        # In braces, what follows a comma in a password would pass for a key.
        if not isinstance(name, yaml.ScalarNode) or not self._after(name).lstrip().startswith(":"):
            raise self._refusal(row, f"YAML reads a part of this value as a key. {QUOTE_IT}")
        key = key_of(name)
        if key in key_lines:
            advice = "Remove one of them or, if another account starts here, begin it with `- `."
            raise self._refusal(row, f"this key is already set on line {key_lines[key]}. {advice}")
        return key

    def _merged(
        self, block: dict[str, object], aliases: yaml.Node, place: Place, depth: int, row: int
    ) -> dict[str, object]:
        """The block with the keys that `<<` brings in. Its own keys win, and then the earlier alias."""
        bases = aliases.value if isinstance(aliases, yaml.SequenceNode) else [aliases]
        for base in bases:
            inherited = self._plain(base, place, depth)
            if not isinstance(inherited, dict):
                raise self._refusal(row, "`<<` takes an alias of a block of keys.")
            block = inherited | block
        return block

    def _after(self, node: yaml.Node) -> str:
        """The start of what follows the node on its line."""
        end = node.end_mark.index
        return self._text[end : end + 80].partition("\n")[0]

    def _is_as_typed(self, node: yaml.Node) -> bool:
        """Whether YAML reads a secret as the owner meant it, with nothing cut off, folded or unescaped."""
        if not isinstance(node, yaml.ScalarNode) or not node.value or "\n" in node.value:
            return False
        typed = self._text[node.start_mark.index : node.end_mark.index]
        after = self._after(node)
        if node.style:
            quoted = r"""'[^\r\n]*'|"(?:[^\\\r\n]|\\[\\"xuU])*"|[|>].*"""
            return bool(re.fullmatch(quoted, typed, re.DOTALL)) and not after.startswith("#")
        # A remark set off by two spaces is plainly a remark; `abc #def` could be either.
        is_cut = re.match(r"\s+#", after) and not re.match(r"\s{2,}# ", after)
        has_curly_quotes = re.fullmatch("[“„‘].*[”“’]", typed)
        return typed == node.value and not is_cut and not has_curly_quotes


def key_of(name: yaml.Node) -> str:
    """A key as we spell it: `Password-File` is `password_file`."""
    return re.sub(r"[ -]", "_", name.value.strip().lower())


def _is_empty(node: yaml.Node) -> bool:
    is_plain = isinstance(node, yaml.ScalarNode) and not node.style and not node.tag.startswith("!")
    return is_plain and node.value.lower() in ("", "~", "null")
