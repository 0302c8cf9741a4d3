"""Write the text of a new config, or add an account or a key to one without touching what is there."""

import json
import re
import textwrap
from collections.abc import Mapping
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
    key_lines = {place[0]: line for place, line in Document(text, path).lines.items() if len(place) == 1}
    start = key_lines["accounts"]
    first = next((line for line in lines[start:] if line.partition("#")[0].strip()), "")
    if not (dash := re.match(r"( *)-( |$)", first)) or not re.match(r"[^:{]*:\s*(#|$)", lines[start - 1]):
        advice = "setup can add only to accounts that each begin with `- `. Write them so, or use an editor."
        raise refusal(path, Problem(start, advice))
    end = min((line - 1 for line in key_lines.values() if line > start), default=len(lines))
    while re.match(r"#|\s*$|\.\.\.\s*$", lines[end - 1]):  # these belong to what follows
        end -= 1
    changed = "\n".join([*lines[:end], _entry(account, dash[1]).removesuffix("\n"), *lines[end:], ""])
    parse_settings(changed, path)
    return changed.replace("\n", "\r\n") if "\r\n" in text else changed


def with_key(text: str, account_index: int | None, key: str, value: str, path: Path) -> str:
    """`text`, a valid config, with `key` set in one account, or else at the top level."""
    block: Any = yaml.compose(text, yaml.BaseLoader)
    wanted: Any = Document(text, path).data
    if account_index is not None:
        accounts = next(node for name, node in block.value if key_of(name) == "accounts")
        block = [node for node in accounts.value if isinstance(node, yaml.MappingNode)][account_index]
    (wanted if account_index is None else wanted["accounts"][account_index])[key] = value
    entry = f"{key}: {value if re.fullmatch(PLAIN, value) else json.dumps(value, ensure_ascii=False)}"
    first = block.value[0][0].start_mark
    if old := next((pair for pair in block.value if key_of(pair[0]) == key), None):
        start, end = old[0].start_mark.index, len(text[: old[1].end_mark.index].rstrip())
    else:
        start = end = first.index
        entry += ", " if block.flow_style else ("\r\n" if "\r\n" in text else "\n") + " " * first.column
    changed = text[:start] + entry + text[end:]
    if Document(changed, path).data != wanted:  # a YAML alias would hand the key to other accounts
        raise refusal(path, Problem(first.line + 1, f"setup cannot set {key} here alone. Use an editor."))
    return changed
