"""The `mailfilter` command: finds each subcommand and turns errors into messages."""

import gc
import importlib
import os
import signal
import sys
from typing import Any, NamedTuple, cast

import click
from click.shell_completion import CompletionItem, get_completion_class

from mailfilter.errors import MailfilterError
from mailfilter.text import printable


class Listing(NamedTuple):
    """What is known of a command without importing it. Only the one that is run is imported."""

    module: str  # under mailfilter.cli; it has a function with the command's name
    summary: str


SECTIONS = {
    "Get started": {
        "demo": Listing("main", "Watch it work on an embedded IMAP server."),
        "setup": Listing("setup.wizard", "Connect a mailbox, write the config and start the service."),
        "login": Listing("setup.access", "Sign in with OAuth, or put a password in the system keyring."),
        "check": Listing("setup.check", "Test the config, the login, and what the provider can do."),
        "backtest": Listing("reports.backtest", "Try the filter on your existing mail, changing nothing."),
    },
    "Run": {
        "run": Listing("run", "Sort new mail and learn from your moves."),
        "stop": Listing("service", "Stop the daemon, and wait until it has ended."),
        "service": Listing("service", "Install, reload or remove the background service."),
    },
    "See and correct": {
        "status": Listing("reports.status", "Show what happened this week, and whether all is well."),
        "history": Listing("reports.history", "List decisions and corrections, the latest last."),
        "explain": Listing("reports.explain", "Show why a message gets its verdict."),
        "senders": Listing("reports.senders", "List whose mail goes where, and why."),
        "block": Listing("lists", "Junk all new mail from some senders."),
        "allow": Listing("lists", "Keep all new mail from some senders."),
        "undo": Listing("corrections", "Put back mail that mailfilter moved."),
        "forget": Listing("corrections", "Drop lessons, as if they had never been learned."),
        "sweep": Listing("sweep", "Sort the backlog of unread mail, after a preview."),
    },
    "Offline": {
        "classify": Listing("offline.classify", "Give a verdict on saved messages."),
        "train": Listing("offline.train", "Make a starter model from labelled data sets."),
        "evaluate": Listing("offline.evaluate", "Measure accuracy on a labelled data set."),
    },
    "Shell": {
        "completion": Listing("main", "Print the script that completes commands and options in a shell.")
    },
}
COMMANDS = {name: listing for section in SECTIONS.values() for name, listing in section.items()}


class Commands(click.Group):
    """A group that imports its commands late, and shows an error as a message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        gc.disable()  # importing makes many objects, and all of them stay
        module = importlib.import_module(f"mailfilter.cli.{COMMANDS[cmd_name].module}")
        gc.freeze()
        gc.enable()
        return cast(click.Command, getattr(module, cmd_name))

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] == "run" and "--dry-run" not in args:  # before its imports, which take a moment
            signal.signal(signal.SIGTERM, lambda *_: os._exit(0))  # nothing is lost at any instant
            signal.signal(signal.SIGHUP, signal.SIG_IGN)  # until the daemon is ready to reload
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{name:10}", listing.summary) for name, listing in section.items()])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        names = [name for name in COMMANDS if name.startswith(incomplete)]
        commands = [CompletionItem(name, help=COMMANDS[name].summary) for name in names]
        options = click.Command.shell_complete(self, ctx, incomplete)
        return commands + options

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects
        except MailfilterError as error:
            lines = [printable(line) for line in str(error).split("\n")]
            click.echo("Error: " + "\n".join(lines), err=True)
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


@click.command()
def demo() -> None:
    """Watch it work on an embedded IMAP server.

    The real daemon moves mailings to Later, junks an imitation of a brand, learns from two moves, and
    returns good mail from Junk. It needs no account, reaches no other machine, and leaves nothing behind.

    \b
    Examples:
      mailfilter demo
    """
    from mailfilter.demo.story import tell

    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))  # so that we tidy up
    tell()


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
def completion(shell: str) -> None:
    """Print the script that completes commands and options in a shell.

    \b
    Examples:
      mailfilter completion bash >> ~/.bashrc
      mailfilter completion zsh >> ~/.zshrc    (below compinit)
      mailfilter completion fish > ~/.config/fish/completions/mailfilter.fish
    """
    writer = get_completion_class(shell)
    assert writer
    click.echo(writer(mailfilter, {}, "mailfilter", "_MAILFILTER_COMPLETE").source())


def main() -> None:
    # Our arrays are small: BLAS threads would only cost memory and start-up time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    mailfilter(prog_name="mailfilter")
