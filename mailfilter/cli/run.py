"""`mailfilter run`"""

import os
import signal
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mailfilter.cli.options import config_option
from mailfilter.text import counted, printable

if TYPE_CHECKING:
    from mailfilter.config import Account, Settings

LOG_NAME = "mailfilter.log"
EXIT_CONFIG = 78  # EX_CONFIG: the units tell systemd not to restart on it
EVERYTHING = 10**9


@click.command("run")
@click.option("--once", is_flag=True, help="Make one whole pass, learning included, and exit.")
@click.option("--dry-run", is_flag=True, help="Print what one pass would do. Changes nothing anywhere.")
@click.option("--detach", is_flag=True, help="Go into the background, where there is no systemd.")
@click.option("--account", "account_name", metavar="NAME", help="With --dry-run: only this account.")
@config_option
@click.pass_context
def command(
    context: click.Context,
    once: bool,
    dry_run: bool,
    detach: bool,
    account_name: str | None,
    config_path: Path | None,
) -> None:
    """Sort new mail and learn from your moves.

    It stays in the foreground until SIGTERM or Ctrl-C. SIGHUP reloads the config.

    \b
    Examples:
      mailfilter run --dry-run
      mailfilter run --once
      mailfilter run --detach
    """
    if detach and (once or dry_run):
        raise click.UsageError("--detach cannot go with --once or --dry-run.")
    if account_name and not dry_run:
        raise click.UsageError("--account goes with --dry-run. A real run takes all accounts of the config.")
    if not dry_run:
        signal.signal(signal.SIGTERM, lambda *_: os._exit(0))  # nothing is lost at any instant
        signal.signal(signal.SIGHUP, signal.SIG_IGN)  # until the daemon is ready to reload
    from mailfilter.config import ConfigError, load_settings
    from mailfilter.config.load import config_path_of

    if not config_path_of(config_path).exists() and sys.stdin.isatty() and sys.stdout.isatty():
        from mailfilter.cli import setup

        if click.confirm("There is no config yet. Set one up now?", default=True):
            context.invoke(setup.command, config_path=config_path)
            return
    try:
        settings = load_settings(config_path)
    except ConfigError as error:
        error.exit_code = EXIT_CONFIG
        raise
    if dry_run:
        for account in settings.select(account_name):
            _show_plan(settings, account)
    elif once:
        from mailfilter.service.once import run_once

        run_once(settings)
    elif detach:
        _start_detached(settings)
    else:
        from mailfilter.service.daemon import serve

        serve(settings)


def _start_detached(settings: "Settings") -> None:
    from mailfilter.service.daemon import serve
    from mailfilter.service.detach import detach

    log_file = settings.state_dir / LOG_NAME
    pid = detach(log_file, lambda on_ready: serve(settings, on_ready, log_file))
    click.echo(f"mailfilter is running in the background (process {pid}). It logs to {log_file}.")


def _show_plan(settings: "Settings", account: "Account") -> None:
    from mailfilter.account.visits import glance
    from mailfilter.domain.places import Role

    started = time.time()
    with glance(settings, account, "copy") as mailbox:
        store, journal = mailbox.store, mailbox.store.journal
        known = set(store.lessons.select())
        mailbox.make_whole_pass()
        layout = mailbox.observer.layout
        folders = {role: layout.missing.get(role) or layout.first(role) for role in (Role.JUNK, Role.UNSURE)}
        targets = {} if account.watch_only else {"spam": folders[Role.JUNK], "unsure": folders[Role.UNSURE]}
        decided = journal.decided(started, EVERYTHING)[::-1]
        intended = {one: store.intents.of(one)[0].target for one in store.intents.identities()}
        due = {e.identity: targets.get(e.verdict or "") for e in decided} | intended
        moves = [(target, journal.find(one)[0]) for one, target in due.items() if target]
        lines = [f"would create {name}" for name in layout.missing.values() if not account.watch_only]
        lines += [
            f"would learn as {e.label}: {e.sender}: {e.subject}"
            for e in journal.corrected(started, EVERYTHING)
        ]
        lines += [f"would move to {target}: {e.sender}: {e.subject}" for target, e in moves]
        lessons = len((set(store.lessons.select()) - known).union(store.lessons.select(since=started)))
    for line in lines:
        click.echo(printable(line))
    click.echo(
        printable(
            f"{account.name}: would take {counted(lessons, 'lesson')}, "
            f"score {counted(len(decided), 'new message')} and move {len(moves):,}. Nothing was changed."
        )
    )
