"""A far-away server with many folders."""

import time

from benchmarks.speed.bench import first, run_once, seconds_until
from mailfilter.account.observe.survey import SAMPLES
from mailfilter.domain.places import Role
from tests.support.letters import BLOCKED
from tests.support.providers import Server
from tests.support.proxy import Proxy

FOLDERS = [f"Project {number}" for number in range(300)]
READ_IN_JUNK = SAMPLES[Role.JUNK]
ROUND_TRIP_SECONDS = 0.15


def slow_link(bench, without=()):
    with bench.lived_in(2000, block=[BLOCKED]) as owner, Proxy(bench.server, Server(without)) as proxy:
        for name in FOLDERS:
            owner.imap.create_folder(name)
            bench.place(owner, name, [owner.letters.ham(age_days=60) for _ in range(3)], "S", (60, 50))
        # Only the newest are ever read, so the rest need not be real spam, which is slow to copy.
        filler = (b"Subject: %d\r\n\r\n" % number for number in range(50_000 - READ_IN_JUNK))
        bench.place(owner, "Junk", filler, "", (300, 60))
        bench.place(owner, "Junk", first(READ_IN_JUNK, bench.mail(True)), "", (60, 20))
        owner.configure({"port": proxy.port})
        remark = ", with no LIST-STATUS or CONDSTORE" if without else ""
        yield from ((work + remark, *rest) for work, *rest in _trials(bench, owner, proxy))


def slow_link_to_a_plain_server(bench):
    return slow_link(bench, without=("LIST-STATUS", "CONDSTORE", "QRESYNC"))


def _trials(bench, owner, proxy):
    proxy.rules.append(_delayed)
    owner.put(owner.letters.blocked())
    daemon = owner.start_daemon()
    yield "From the very first start to Junk, with 50,000 there", _until_moved(owner), "30 s"
    daemon.stop()

    proxy.rules.remove(_delayed)
    run_once(owner)
    for name in FOLDERS:  # only now, as what lay in these folders at the first start is not indexed
        undated = owner.letters.write(headers={"Received": "by mx.example.org"}, age_days=9)
        bench.place(owner, name, [owner.letters.ham(age_days=9), undated], "S", (9, 8))
    run_once(owner)
    owner.put(owner.letters.blocked())
    proxy.commands.clear()
    run_once(owner)
    yield "Round trips of `run --once` with one new spam", str(len(proxy.commands)), "150"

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
