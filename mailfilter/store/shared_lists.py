"""What `allow` and `block` have said for every account, also for one that is added later. A stored format."""

import json
from collections.abc import Mapping
from pathlib import Path

from mailfilter.errors import MailfilterError
from mailfilter.files import write_whole

SHARED_LISTS_NAME = "lists.json"


def read_shared_lists(state_dir: Path) -> dict[str, str]:
    """Each entry with the name of its list."""
    path = state_dir / SHARED_LISTS_NAME
    try:
        return dict(json.loads(path.read_bytes()))
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError):
        raise MailfilterError(f"{path} is damaged. Restore it from a backup, or move it away.") from None


def write_shared_lists(state_dir: Path, entries: Mapping[str, str]) -> None:
    text = json.dumps(entries, indent=0, sort_keys=True)
    write_whole(state_dir / SHARED_LISTS_NAME, text.encode())
