"""`mailfilter run`"""

import sys
from pathlib import Path

import click

from mailfilter.app.dry_run import forecast_pass
from mailfilter.cli.main import mailfilter
from mailfilter.cli.options import config_option
from mailfilter.config import Account, ConfigError, Settings, load_settings
from mailfilter.config.load import config_path_of
from mailfilter.service.daemon import serve
from mailfilter.service.detach import detach as fork_away
from mailfilter.service.once import run_once
from mailfilter.text import counted, printable

LOG_NAME = "mailfilter.log"
EXIT_CONFIG = 78  # EX_CONFIG: the units tell systemd not to restart on it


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
    if not config_path_of(config_path).exists() and sys.stdin.isatty() and sys.stdout.isatty():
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
        for account in settings.select(account_name):
            _show_forecast(settings, account)
    elif once:
        run_once(settings)
    elif detach:
        log_file = settings.state_dir / LOG_NAME
        pid = fork_away(log_file, lambda on_ready: serve(settings, on_ready, log_file))
        click.echo(f"mailfilter is running in the background (process {pid}). It logs to {log_file}.")
    else:
        serve(settings)


def _show_forecast(settings: Settings, account: Account) -> None:
    forecast = forecast_pass(settings, account)
    lines = [
        *(f"would create {name}" for name in forecast.new_folders),
        *(f"would learn as {entry.label}: {entry.sender}: {entry.subject}" for entry in forecast.corrections),
        *(
            f"would move to {target}{' (return from Junk)' if e.in_junk else ''}: {e.sender}: {e.subject}"
            for e, target in forecast.moves
        ),
        f"{account.name}: would take {counted(forecast.lessons, 'lesson')}, "
        f"score {counted(forecast.scored, 'new message')} and move {len(forecast.moves):,}. "
        "Nothing was changed.",
    ]
    click.echo("\n".join(map(printable, lines)))
