"""Five years of mail through the real pass and database, with a simulated server and clock."""

import itertools
import statistics
import time
from pathlib import Path
from unittest.mock import patch

from benchmarks.speed.bench import DAY
from mailfilter.account.passes import Sorter
from mailfilter.config.load import parse_settings
from mailfilter.domain.places import Flags
from mailfilter.store.state import open_store
from tests.support.memory import MemorySession, NoModeller

DAYS = 5 * 365
A_DAY = 200
CORRECTIONS_A_DAY = 3
KEPT_DAYS = 30  # then the owner deletes it, which keeps the simulated server small


def five_years(bench):
    config = f"state_dir: {bench.scratch}\naccounts: [{{host: localhost, user: me, password: secret}}]"
    settings = parse_settings(config, Path("config.yaml"))
    account, server, mail = settings.accounts[0], MemorySession(), bench.mail()
    clock, idle_seconds, missed, made = [time.time()], [], [], 0
    with patch("time.time", new=lambda: clock[0]), open_store(settings.account_dir(account)) as store:
        sorter = Sorter(server, NoModeller(settings, account, store))
        for _ in range(DAYS):
            clock[0] += DAY
            made += _tidy(server, missed, clock[0])
            for is_spam, raw in itertools.islice(mail, A_DAY):
                if is_spam and len(missed) < CORRECTIONS_A_DAY:
                    missed.append(server.put(raw))
                else:
                    server.put(raw, "Junk" if is_spam else "INBOX")
            sorter.make_whole_pass()
            started = time.perf_counter()
            sorter.make_whole_pass()
            idle_seconds.append(time.perf_counter() - started)
        kept = store.lessons.corrections()["spam"]
        lessons = sum(store.lessons.counts().values())
    megabytes = sum(path.stat().st_size for path in settings.account_dir(account).iterdir()) / 1e6
    result = f"{megabytes:.0f} MB with {lessons:,} lessons; {kept:,} of {made:,} corrections kept"
    yield "The database after five years at 200 messages a day", result, "150 MB, all kept"
    early, late = statistics.median(idle_seconds[30:90]), statistics.median(idle_seconds[-60:])
    yield (
        "A pass with nothing new then, against the third month",
        f"{late / early:.2f} times the time",
        "no slower",
    )


def _tidy(server, missed, now):
    """The owner junks yesterday's missed spam, reads the rest, and deletes old mail."""
    inbox = server.shelves["INBOX"].copies
    left = [inbox.pop(uid) for uid in missed if uid in inbox]  # near copies are caught
    missed.clear()
    for copy in left:
        server.shelves["Junk"].add(copy)
    for copy in inbox.values():
        copy.flags = Flags.SEEN
    for shelf in server.shelves.values():
        shelf.copies = {
            uid: copy for uid, copy in shelf.copies.items() if now - copy.received < KEPT_DAYS * DAY
        }
    return len(left)
