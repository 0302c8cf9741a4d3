"""`mailfilter service`"""

from pathlib import Path

import click

from mailfilter.app import service
from mailfilter.app.control import reload_daemon
from mailfilter.app.managers import user_manager
from mailfilter.cli.options import config_option
from mailfilter.config import load_settings
from mailfilter.errors import MailfilterError
from mailfilter.text import printable


@click.group("service")
def command() -> None:
    """Install, reload or remove the background service.

    \b
    Examples:
      mailfilter service install
      mailfilter service reload
      mailfilter service uninstall
    """


@command.command("install")
@click.option("--start/--no-start", default=True, help="Enable and start it (the default), or only write it.")
@click.option("--print", "print_only", is_flag=True, help="Print the unit, and change nothing.")
@config_option
def install_command(start: bool, print_only: bool, config_path: Path | None) -> None:
    """Write a systemd user unit, or on macOS a launchd agent, and start it.

    \b
    Examples:
      mailfilter service install
      mailfilter service install --print
    """
    settings = load_settings(config_path)
    if print_only:
        click.echo(service.definition(settings), nl=False)
        return
    installation = service.install(settings, start=start)
    show_installation(installation)
    if start and not installation.is_started:
        raise MailfilterError(
            f"It is not started: no {user_manager().name} user session can be reached from here.\n"
            "Start it from a login that has one, or do without: mailfilter run --detach"
        )


def show_installation(installation: service.Installation) -> None:
    manager, earlier, pid = user_manager(), installation.earlier, installation.stopped_pid
    lines = [
        earlier and f"Kept the earlier one as {earlier}",
        f"Wrote {installation.path}",
        pid and f"Stopped the copy that was running (pid {pid}).",
        f"The service is started. Its log: {manager.log_command}"
        if installation.is_started
        else f"To start it: {manager.start_command}",
    ]
    for line in filter(None, [*lines, *installation.advice]):
        click.echo(printable(str(line)))


@command.command()
@config_option
def reload(config_path: Path | None) -> None:
    """Have the running daemon read its config again, however it was started.

    \b
    Examples:
      mailfilter service reload
    """
    if not (pid := reload_daemon(load_settings(config_path).state_dir)):
        raise MailfilterError("mailfilter is not running. It reads the config when it starts.")
    click.echo(f"Told mailfilter (pid {pid}) to read its config again.")


@command.command()
def uninstall() -> None:
    """Stop the service and remove its unit. The config and the lessons stay.

    \b
    Examples:
      mailfilter service uninstall
    """
    path = service.uninstall()
    click.echo(printable(f"Removed {path}") if path else "The service is not installed.")
