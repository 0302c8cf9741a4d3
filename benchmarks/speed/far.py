"""A far-away server with many folders."""

import time

from benchmarks.speed.bench import count, first, run_once, seconds_until
from tests.support.letters import BLOCKED
from tests.support.providers import Server
from tests.support.proxy import Proxy

FOLDERS = 300
ROUND_TRIP_SECONDS = 0.15
SERVERS = {"": (), ", with no LIST-STATUS or CONDSTORE": ("LIST-STATUS", "CONDSTORE", "QRESYNC")}


def slow_link(bench):
    for remark, without in SERVERS.items():
        with bench.lived_in(2000, block=[BLOCKED]) as owner, Proxy(bench.server, Server(without)) as proxy:
            for number in range(FOLDERS):
                owner.imap.create_folder(f"Project {number}")
            bench.place(owner, "Junk", first(50_000 - count(owner, "Junk"), bench.mail(True)), "", (300, 20))
            owner.configure({"port": proxy.port})
            yield from ((work + remark, *rest) for work, *rest in _trials(owner, proxy))


def _trials(owner, proxy):
    proxy.rules.append(_delayed)
    owner.put(owner.letters.blocked())
    daemon = owner.start_daemon()
    yield "From the very first start to Junk, with 50,000 there", _until_moved(owner), "30 s"
    daemon.stop()

    proxy.rules.remove(_delayed)
    run_once(owner)
    owner.put(owner.letters.blocked())
    proxy.commands.clear()
    run_once(owner)
    yield "Round trips of `run --once` with one new spam", str(len(proxy.commands)), "40 with LIST-STATUS"

    proxy.rules.append(_delayed)
    owner.put(owner.letters.blocked())
    daemon = owner.start_daemon()
    yield "From a restart to Junk", _until_moved(owner), "15 s"

    seconds_until(proxy.is_idling)
    waits = []
    for _ in range(3):  # the later ones come while the survey that the first set off is under way
        owner.imap.select_folder("Junk")
        owner.imap.delete_messages(uids := owner.imap.search("1"))
        owner.imap.uid_expunge(uids)
        owner.put(owner.letters.blocked())
        waits.append(_until_moved(owner))
    yield "From delivery to Junk, after a deletion there", ", ".join(waits), "6 s"
    daemon.stop()


def _delayed(command, forward):
    time.sleep(ROUND_TRIP_SECONDS)
    return forward(command)


def _until_moved(owner):
    owner.imap.select_folder("INBOX", readonly=True)
    seconds = seconds_until(
        lambda: time.sleep(0.1) or (owner.imap.noop() and not owner.imap.search("UNSEEN"))
    )
    return f"{seconds:.1f} s"
