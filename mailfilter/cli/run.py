"""`mailfilter run`"""

import sys
from functools import partial
from pathlib import Path

import click

from mailfilter.app.reports.dry_run import forecast_pass
from mailfilter.cli.main import mailfilter
from mailfilter.cli.options import config_option
from mailfilter.cli.terminal import say
from mailfilter.config import ConfigError, load_settings
from mailfilter.config.load import config_path_of
from mailfilter.service.daemon import serve
from mailfilter.service.detach import detach as fork_away
from mailfilter.service.once import run_once

EXIT_CONFIG = 78  # EX_CONFIG: the units tell systemd not to restart on it


@click.command()
@click.option("--once", is_flag=True, help="Make one whole pass, learning included, and exit.")
@click.option("--dry-run", is_flag=True, help="Print what one pass would do. Changes nothing anywhere.")
@click.option("--detach", is_flag=True, help="Go into the background, where there is no systemd.")
@click.option("--account", metavar="NAME", help="With --dry-run: only this account.")
@config_option
def run(once: bool, dry_run: bool, detach: bool, account: str | None, config_path: Path | None) -> None:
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
    if account and not dry_run:
        raise click.UsageError("--account goes with --dry-run. A real run takes all accounts of the config.")
    if not config_path_of(config_path).exists() and sys.stdin.isatty() and sys.stdout.isatty():
        context = click.get_current_context()
        setup = mailfilter.get_command(context, "setup")
        if setup and click.confirm("There is no config yet. Set one up now?", default=True):
            context.invoke(setup, config_path=config_path)
            return
    try:
        settings = load_settings(config_path)
    except ConfigError as error:
        error.exit_code = EXIT_CONFIG
        raise
    if dry_run:
        for chosen in settings.select(account):
            say(*forecast_pass(settings, chosen))
    elif once:
        run_once(settings)
    elif detach:
        log_file = settings.state_dir / "mailfilter.log"
        pid = fork_away(log_file, partial(serve, settings, log_file))
        click.echo(f"mailfilter is running in the background (process {pid}). It logs to {log_file}.")
    else:
        serve(settings)
