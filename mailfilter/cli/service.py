"""`mailfilter service` and `mailfilter stop`"""

from pathlib import Path

import click

from mailfilter.app.background.control import install_service, service_definition, signal_daemon, stop_daemon
from mailfilter.app.background.managers import user_manager
from mailfilter.cli.options import config_option
from mailfilter.cli.terminal import say
from mailfilter.config import load_settings
from mailfilter.config.load import find_state_dir
from mailfilter.errors import MailfilterError


@click.group()
def service() -> None:
    """Install, reload or remove the background service.

    \b
    Examples:
      mailfilter service install
      mailfilter service reload
      mailfilter service uninstall
    """


@service.command()
@click.option("--start/--no-start", default=True, help="Enable and start it (the default), or only write it.")
@click.option("--print", "print_only", is_flag=True, help="Print the unit, and change nothing.")
@config_option
def install(start: bool, print_only: bool, config_path: Path | None) -> None:
    """Set up the systemd or launchd service, and start it."""
    settings = load_settings(config_path)
    if print_only:
        click.echo(service_definition(settings), nl=False)
        return
    can_start = start and user_manager().is_reachable()
    say(*install_service(settings, start=can_start))
    if start and not can_start:
        raise MailfilterError(
            f"It is not started: no {user_manager().name} user session can be reached from here.\n"
            "Start it from a login that has one, or do without: mailfilter run --detach"
        )


@service.command()
@config_option
def reload(config_path: Path | None) -> None:
    """Have the daemon read its config again."""
    pid = signal_daemon(load_settings(config_path).state_dir)
    if not pid:
        raise MailfilterError("mailfilter is not running. It reads the config when it starts.")
    click.echo(f"Told mailfilter (pid {pid}) to read its config again.")


@service.command()
def uninstall() -> None:
    """Stop the service and remove its unit. The config and the lessons stay."""
    manager = user_manager()
    if not manager.path.exists():
        say("The service is not installed.")
        return
    manager.remove()
    say(f"Removed {manager.path}")


@click.command()
@config_option
def stop(config_path: Path | None) -> None:
    """Stop the daemon, and wait until it has ended.

    An installed service starts again at the next login or boot; `mailfilter service uninstall` prevents that.

    \b
    Examples:
      mailfilter stop
    """
    pid = stop_daemon(find_state_dir(config_path))
    click.echo(f"Stopped mailfilter (pid {pid})." if pid else "mailfilter is not running.")
