"""`mailfilter demo`"""

import signal
import sys
from importlib.util import find_spec

import click

from mailfilter.errors import MailfilterError


@click.command("demo")
def command() -> None:
    """Watch it work on an embedded IMAP server.

    The real daemon sorts made-up mail and learns from two corrections. It needs no account, reaches no
    other machine, and leaves nothing behind.

    \b
    Examples:
      mailfilter demo
    """
    if not all(map(find_spec, ("pymap", "trustme"))):
        raise MailfilterError(
            "The demo needs the extra [demo], which holds its IMAP server. "
            "Install mailfilter again with it; in a checkout, that is: pipx install --force '.[demo]' "
            "(or pip install)"
        )
    from mailfilter.demo.story import tell

    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))  # so that we tidy up
    tell()
