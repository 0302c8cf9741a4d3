"""The daemon on an ordinary mailbox."""

import itertools
import json
import os
import shutil
import socket
import statistics
import subprocess
import time
from contextlib import contextmanager, suppress

from benchmarks.speed.bench import (
    count,
    first,
    is_fitting,
    resident_megabytes,
    run_once,
    seconds_until,
    timed,
)
from tests.support.letters import BLOCKED, Letters
from tests.support.proxy import Proxy
from tests.support.servers import HOST, free_ports, program

ROUNDS = 5
WAITING = 2000
PEER_SAMPLE = 100  # of the same messages: all would take isbg minutes
ACCOUNTS = 25


def sorting(bench):
    """In turns with the peer, so that a change in the machine's speed falls on both."""
    has_peer = shutil.which("isbg") and shutil.which("spamc") and program("spamd")
    rates, peer_rates = [], []
    for _ in range(ROUNDS):
        owner, waiting = bench.lived_in(2000), first(WAITING, itertools.islice(bench.mail(), 2000, None))
        run_once(owner)
        junk_before = count(owner, "Junk")
        bench.place(owner, "INBOX", waiting)
        rates.append(WAITING / run_once(owner))
        if has_peer:
            peer_rates.append(PEER_SAMPLE / _isbg_seconds(bench, waiting[:PEER_SAMPLE]))
    rate = statistics.median(rates)
    result = f"{rate:.0f} a second, {count(owner, 'Junk') - junk_before} moved"
    if has_peer:
        peer_rate = statistics.median(peer_rates)
        result += f": {rate / peer_rate:.0f} times isbg's {peer_rate:.1f}"
    else:
        result += "; isbg or spamd is not installed"
    yield f"Sorting {WAITING:,} waiting messages, whole process", result, "50 times isbg"


def _isbg_seconds(bench, messages):
    owner = bench.owner()
    bench.place(owner, "INBOX", messages)
    with _spamd(bench.scratch) as port:
        wrapper = bench.scratch / "spamc"  # isbg cannot be told the port
        wrapper.write_text(f'#!/bin/sh\nexec {shutil.which("spamc")} -d {HOST} -p {port} "$@"\n')
        wrapper.chmod(0o755)
        command = ["isbg", "--imaphost", HOST, "--imapport", bench.server.starttls_port, "--nossl", "--spamc"]
        command += ["--imapuser", owner.user, "--imappasswd", owner.password, "--spaminbox", "Junk"]
        command += ["--partialrun", 0, "--delete", "--expunge", "--noreport", "--noninteractive"]
        home = {"HOME": str(bench.scratch), "PATH": f"{bench.scratch}:{os.environ['PATH']}"}
        seconds = timed(command, env=os.environ | home)
    assert count(owner, "Junk"), "isbg moved nothing, so it did not work"
    return seconds


@contextmanager
def _spamd(scratch):
    [port] = free_ports(1)

    def listens():
        with suppress(OSError), socket.create_connection((HOST, port)):
            return True

    command = [
        program("spamd"),
        "-L",
        "-x",
        f"--listen={HOST}:{port}",
        "--cf=bayes_auto_learn 0",
        "-s",
        "stderr",
    ]
    command += ["-u", "nobody"] if os.geteuid() == 0 else []
    with (scratch / "spamd.log").open("w") as log, subprocess.Popen(command, stderr=log) as spamd:
        try:
            seconds_until(listens, 120)
            yield port
        finally:
            spamd.terminate()


def latency(bench):
    with bench.lived_in(2000, block=[BLOCKED]) as owner:
        run_once(owner)
        owner.start_daemon()
        letters, delays = Letters(), []
        for _ in range(22):
            time.sleep(1.5)
            junk = count(owner, "Junk")
            owner.put(letters.blocked())  # scored like any other, but sure to move
            delays.append(seconds_until(lambda before=junk: count(owner, "Junk") > before, 30))
    yield "From delivery to Junk, with IDLE", f"median {statistics.median(delays[1:]):.2f} s", "1 s"


def round_trips(bench):
    owner, letters = bench.lived_in(2000, block=[BLOCKED]), Letters()
    with Proxy(bench.server) as proxy:
        owner.configure({"port": proxy.port})
        run_once(owner)
        bench.place(owner, "INBOX", first(70, bench.mail(False)) + [letters.blocked() for _ in range(30)])
        proxy.commands.clear()
        run_once(owner)
    assert owner.status()["moved"] >= 30
    yield (
        "Round trips for 100 new messages, 30 of them spam",
        f"{len(proxy.commands)}, with the login",
        "under 60",
    )


def memory(bench):
    owners = [bench.lived_in(6000), *(bench.lived_in(1000) for _ in range(ACCOUNTS - 1))]
    sizes = []
    with owners[0] as owner:
        for accounts in (owners[:1], owners):
            owner.configure(accounts=[each.account for each in accounts])
            missed = [each.put(each.letters.ham()) for each in accounts]
            daemon = owner.start_daemon()
            _await_rest(owner, daemon, corrections=0)
            for each, raw in zip(accounts, missed, strict=True):
                uid = each.imap.select_folder("INBOX")[b"UIDNEXT"] - 1
                each.imap.move([uid], "Junk")
                each.put(raw.replace(b"with ESMTPS", b"with SMTP"))
            _await_rest(owner, daemon, corrections=1)
            sizes.append(resident_megabytes(daemon.pid))
            daemon.stop()
    yield "Resident memory when idle, after a first run and a refit", f"{sizes[0]:.0f} MB", "70 MB"
    each_more = (sizes[1] - sizes[0]) / (ACCOUNTS - 1)
    yield f"Each further account, of {ACCOUNTS}", f"{each_more:.1f} MB", "15 MB"


def _await_rest(owner, daemon, corrections):
    def is_at_rest():
        time.sleep(2)
        reports = json.loads(owner.cli("status", "--json").stdout)["accounts"]
        return not is_fitting(daemon.pid) and all(
            report["model"]["calibrated"]
            and not report["backlog"]
            and report["corrections"]["spam"] >= corrections
            for report in reports
        )

    seconds_until(lambda: is_at_rest() and is_at_rest())
