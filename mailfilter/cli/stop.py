"""`mailfilter stop`: end the running daemon."""

from pathlib import Path

import click

from mailfilter.app.control import stop_daemon
from mailfilter.cli.options import config_option
from mailfilter.config.load import find_state_dir


@click.command("stop")
@config_option
def command(config_path: Path | None) -> None:
    """Stop the daemon, and wait until it has ended.

    An installed service starts again at the next login or boot; `mailfilter service uninstall` prevents that.

    \b
    Examples:
      mailfilter stop
      mailfilter stop --config work.yaml
    """
    pid = stop_daemon(find_state_dir(config_path))
    click.echo(f"Stopped mailfilter (pid {pid})." if pid else "mailfilter is not running.")
