"""`mailfilter demo`"""

import signal
import sys

import click

from mailfilter.demo.story import tell


@click.command("demo")
def command() -> None:
    """Watch it work on an embedded IMAP server.

    The real daemon moves mailings to Later, junks an imitation of a brand, learns from two moves, and
    returns good mail from Junk. It needs no account, reaches no other machine, and leaves nothing behind.

    \b
    Examples:
      mailfilter demo
    """
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))  # so that we tidy up
    tell()
