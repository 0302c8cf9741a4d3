"""Write the text of a new config, or add an account or a key to one without touching what is there."""

import json
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from mailfilter.config.document import Document, Problem, key_of, refusal
from mailfilter.config.load import parse_settings

PLAIN = r"\w[\w.@-]*"  # a value that needs no quotes
HEAD = """\
# mailfilter's config. After a change, run `mailfilter check` and `mailfilter service reload`.

# budget: 1 in 1000            # how much good mail may be junked
# allow: [friend@example.org]  # addresses and domains to keep in the inbox
# block: [example.com]         # and ones to junk
# alert_command: notify-send mailfilter "$(cat)"  # told when sorting stops, and when it works again

accounts:
"""
TAIL = """\
    # rescue: false            # leave trusted mail that your provider put in Junk
    # watch_only: true         # learn and record, but move nothing
"""


def _entry(account: Mapping[str, object], indent: str) -> str:
    # Quoted where YAML needs it. With every string on one line, a secret is read back as it was given.
    text = yaml.safe_dump([dict(account)], sort_keys=False, allow_unicode=True, width=float("inf"))
    return textwrap.indent(text, indent)


def new_config(account: Mapping[str, object]) -> str:
    return HEAD + _entry(account, "  ") + TAIL


def with_account(text: str, account: Mapping[str, object], path: Path) -> str:
    """`text`, a valid config, with `account` as its last account."""
    lines = re.sub(r"\r\n?", "\n", text).removesuffix("\n").split("\n")
    top_key_lines = {place[0]: line for place, line in Document(text, path).lines.items() if len(place) == 1}
    accounts_line = top_key_lines["accounts"]
    indent = _indent_of_list(lines, accounts_line)
    if indent is None:
        advice = "setup can add only to accounts that each begin with `- `. Write them so, or use an editor."
        raise refusal(path, Problem(accounts_line, advice))
    last_line = _last_line_of_value(lines, accounts_line, top_key_lines.values())
    lines.insert(last_line, _entry(account, indent).removesuffix("\n"))
    changed = "\n".join(lines) + "\n"
    parse_settings(changed, path)
    return changed.replace("\n", _line_end(text))


def _indent_of_list(lines: Sequence[str], key_line: int) -> str | None:
    """What stands before each dash below the key on that line. None if its value is not written so."""
    stands_alone = re.match(r"[^:{]*:\s*(#|$)", lines[key_line - 1])
    below = [line for line in lines[key_line:] if line.partition("#")[0].strip()]
    if not stands_alone or not below:
        return None
    dash = re.match(r"( *)-( |$)", below[0])
    return dash[1] if dash else None


def _last_line_of_value(lines: Sequence[str], key_line: int, all_key_lines: Iterable[int]) -> int:
    """Comments and blank lines at the end of a value belong to what follows it."""
    later_keys = [line for line in all_key_lines if line > key_line]
    last_line = min(later_keys) - 1 if later_keys else len(lines)
    while re.match(r"#|\s*$|\.\.\.\s*$", lines[last_line - 1]):
        last_line -= 1
    return last_line


def _line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def with_key(text: str, account_index: int | None, key: str, value: str, path: Path) -> str:
    """`text`, a valid config, with `key` set in one account, or else at the top level."""
    block: Any = yaml.compose(text, yaml.BaseLoader)
    expected: Any = Document(text, path).data
    if account_index is None:
        expected[key] = value
    else:
        block = _account_blocks(block)[account_index]
        expected["accounts"][account_index][key] = value
    changed = _set_in_block(text, block, key, value)
    if Document(changed, path).data != expected:  # a YAML alias would hand the key to other accounts
        line = _first_key(block).start_mark.line + 1
        raise refusal(path, Problem(line, f"setup cannot set {key} here alone. Use an editor."))
    return changed


def _account_blocks(root: yaml.MappingNode) -> list[yaml.MappingNode]:
    accounts = next(node for name, node in root.value if key_of(name) == "accounts")
    return [node for node in accounts.value if isinstance(node, yaml.MappingNode)]


def _set_in_block(text: str, block: yaml.MappingNode, key: str, value: str) -> str:
    """Replace the key where it stands, or else make it the first of its block."""
    written = value if re.fullmatch(PLAIN, value) else json.dumps(value, ensure_ascii=False)
    entry = f"{key}: {written}"
    for name, old_value in block.value:
        if key_of(name) == key:
            start = name.start_mark.index
            end = len(text[: old_value.end_mark.index].rstrip())  # a block's end takes in its line end
            return text[:start] + entry + text[end:]
    first = _first_key(block).start_mark
    separator = ", " if block.flow_style else _line_end(text) + " " * first.column
    return text[: first.index] + entry + separator + text[first.index :]


def _first_key(block: yaml.MappingNode) -> yaml.Node:
    name: yaml.Node = block.value[0][0]
    return name
