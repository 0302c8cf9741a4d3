"""The `mailfilter` command: finds each subcommand and turns errors into messages."""

import atexit
import gc
import importlib
import os
import signal
from typing import Any

import click
from click.shell_completion import CompletionItem

from mailfilter.errors import MailfilterError
from mailfilter.text import printable

# Each name is a module of this package that holds a `command`. Only the one that is run is imported.
SECTIONS = {
    "Get started": {
        "demo": "Watch it work on an embedded IMAP server.",
        "setup": "Connect a mailbox, write the config and start the service.",
        "login": "Sign in with OAuth, or put a password in the system keyring.",
        "check": "Test the config, connection, login, folders and model.",
        "backtest": "Try the filter on your existing mail, changing nothing.",
    },
    "Run": {
        "run": "Sort new mail and learn from your moves.",
        "stop": "Stop the daemon, and wait until it has ended.",
        "service": "Install, reload or remove the background service.",
    },
    "See and correct": {
        "status": "Show what happened this week, and whether all is well.",
        "history": "List decisions and corrections, the latest last.",
        "explain": "Show why a message gets its verdict.",
        "block": "Junk all new mail from some senders.",
        "allow": "Keep all new mail from some senders.",
        "undo": "Put back mail that mailfilter moved.",
        "forget": "Drop lessons, as if they had never been learned.",
        "sweep": "Sort the backlog of unread mail, after a preview.",
    },
    "Offline": {
        "classify": "Give a verdict on saved messages.",
        "train": "Make a starter model from labelled data sets.",
        "evaluate": "Measure accuracy on a labelled data set.",
    },
    "Shell": {"completion": "Print the script that completes commands and options in a shell."},
}
COMMANDS = {name: summary for section in SECTIONS.values() for name, summary in section.items()}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        gc.disable()  # importing makes many objects, and all of them stay
        try:
            command: click.Command = importlib.import_module(f"mailfilter.cli.{cmd_name}").command
        finally:
            gc.enable()
        return command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] == "run" and "--dry-run" not in args:  # before its imports, which take a moment
            signal.signal(signal.SIGTERM, lambda *_: os._exit(0))  # nothing is lost at any instant
            signal.signal(signal.SIGHUP, signal.SIG_IGN)  # until the daemon is ready to reload
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{name:10}", summary) for name, summary in section.items()])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        names = [
            CompletionItem(name, help=COMMANDS[name]) for name in COMMANDS if name.startswith(incomplete)
        ]
        return names + click.Command.shell_complete(self, ctx, incomplete)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects
        except MailfilterError as error:
            click.echo("Error: " + "\n".join(map(printable, str(error).split("\n"))), err=True)
            ctx.exit(error.exit_code)
        except MemoryError:
            raise click.ClickException("Out of memory. Give it less at a time, or more memory.") from None
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(printable(f"{where}{error.strerror or error}")) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="imap-mailfilter", prog_name="mailfilter")
def mailfilter() -> None:
    """Keep spam out of an IMAP mailbox, and learn from the moves you make in any mail client.

    \b
    Examples:
      mailfilter demo      watch it work on an embedded server
      mailfilter setup     connect your mailbox and start the service
      mailfilter status    see that all is well
    """


def main() -> None:
    # Our arrays are small: BLAS threads would only cost memory and start-up time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    atexit.register(gc.freeze)  # a last collection would only delay the exit
    mailfilter(prog_name="mailfilter")
