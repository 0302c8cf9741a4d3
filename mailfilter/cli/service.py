"""`mailfilter service`: install, reload and remove the systemd user service."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from mailfilter.cli.options import config_option
from mailfilter.errors import MailfilterError
from mailfilter.text import printable

if TYPE_CHECKING:
    from mailfilter.config import Settings

LINGERING = """\
systemd stops your services when you log out. To keep filtering then, and from boot, turn on lingering:
  loginctl enable-linger"""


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
    """Write a systemd user unit for this installation, and start it.

    \b
    Examples:
      mailfilter service install
      mailfilter service install --print
    """
    from mailfilter.app.units import unit_for
    from mailfilter.config import load_settings

    settings = load_settings(config_path)
    if print_only:
        click.echo(unit_for(settings), nl=False)
    else:
        install(settings, start=start)


def install(settings: "Settings", *, start: bool) -> None:
    from mailfilter.app import units
    from mailfilter.app.control import stop_daemon
    from mailfilter.files import replacing

    path, unit = units.unit_path(), units.unit_for(settings).encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.is_file() and path.read_bytes() != unit:
        click.echo(printable(f"Kept the earlier unit as {path.replace(path.with_suffix('.service.old'))}"))
    with replacing(path) as file:
        file.write(unit)
    click.echo(printable(f"Wrote {path}"))
    if any(account.password_env for account in settings.accounts):
        where = printable(str(path.parents[2] / "mailfilter" / "environment"))
        click.echo(f"The service cannot see your shell's variables. Put NAME=password in {where} (mode 600).")
    if not start:
        click.echo("To start it: systemctl --user enable --now mailfilter")
    elif not units.has_user_manager():
        raise MailfilterError(
            "It is not started: no systemd user session can be reached from here.\n"
            "From a login with one: systemctl --user enable --now mailfilter\n"
            "Without systemd: mailfilter run --detach"
        )
    else:
        units.systemctl("daemon-reload")
        units.systemctl("enable", units.UNIT)
        if not units.is_active() and (pid := stop_daemon(settings.state_dir)):
            click.echo(f"Stopped the copy that was running outside systemd (pid {pid}).")
        units.systemctl("restart", units.UNIT)
        click.echo("The service is running. Its log: journalctl --user -u mailfilter")
        if units.lingers():
            return
    click.echo(LINGERING)


@command.command()
@config_option
def reload(config_path: Path | None) -> None:
    """Have the running daemon read its config again, with or without systemd.

    \b
    Examples:
      mailfilter service reload
    """
    from mailfilter.app.control import reload_daemon
    from mailfilter.config import load_settings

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
    from mailfilter.app import units

    path = units.unit_path()
    if not path.exists():
        click.echo("The service is not installed.")
        return
    if managed := units.has_user_manager():
        units.systemctl("disable", "--now", units.UNIT)
    (path.parent / "default.target.wants" / units.UNIT).unlink(missing_ok=True)
    path.unlink(missing_ok=True)
    if managed:
        units.systemctl("daemon-reload")
    click.echo(printable(f"Removed {path}"))
