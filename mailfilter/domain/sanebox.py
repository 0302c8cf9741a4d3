"""SaneBox's folders. What lies in one shows where its owner is used to finding such mail."""

import re

from mailfilter.domain.places import Role

_ROLES = {"later": Role.LATER, "news": Role.FILING, "blackhole": Role.BLOCK}
_NAME = re.compile(rf"(?:^|\W)@Sane({'|'.join(_ROLES)})$", re.IGNORECASE)


def sanebox_role(folder: str) -> Role | None:
    """The role in which we carry on from this folder, whatever its prefix. None if it is none of them."""
    match = _NAME.search(folder)
    if match is None:
        return None
    return _ROLES.get(match[1].lower())
