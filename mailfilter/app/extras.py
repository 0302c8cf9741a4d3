"""Load a module of ours that needs one of the package's optional extras."""

import importlib
from types import ModuleType

from mailfilter.errors import MailfilterError


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MailfilterError(
            f"This needs {error.name}, which comes with the extra imap-mailfilter[{extra}]. "
            f"Install mailfilter again with it; in a checkout, that is: pipx install --force '.[{extra}]' "
            "(or pip install)"
        ) from None
