"""Tell systemd how the daemon is doing, where systemd started it."""

import os
import socket
from contextlib import suppress


def notify(state: str) -> None:
    """Send lines such as READY=1, as sd_notify(3) does. Never fails: sorting mail matters more."""
    address = os.environ.get("NOTIFY_SOCKET", "")
    if not address.startswith(("/", "@")):
        return
    if address.startswith("@"):  # in Linux's abstract namespace
        address = "\0" + address.removeprefix("@")
    with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
        channel.settimeout(1)
        channel.sendto(state.encode(errors="replace"), address)


def watchdog_seconds() -> float | None:
    """How long systemd waits for WATCHDOG=1 before it restarts this process, if it watches at all."""
    microseconds = os.environ.get("WATCHDOG_USEC", "")
    own_pid = str(os.getpid())
    watched_pid = os.environ.get("WATCHDOG_PID", own_pid)
    if not microseconds.isdecimal() or watched_pid != own_pid:
        return None
    seconds = int(microseconds) / 1e6
    return seconds or None
