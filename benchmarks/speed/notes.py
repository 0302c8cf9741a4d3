"""The weekly note, when all of a mailbox's mail came in that one week."""

import statistics
import time
from dataclasses import replace

from benchmarks.speed.bench import first
from mailfilter.account.passes import visit
from mailfilter.app.notes.digest import PERIODS, gather_digest, has_news
from mailfilter.app.notes.digest_mail import compose_digest
from mailfilter.config import load_settings

SIZES = (1_000, 20_000)
ROUNDS = 3
AT_ONCE = 5_000  # a pass reads only the newest of a much larger delivery


def weekly_note(bench):
    small, large = (_seconds_by_reader(bench, size) for size in SIZES)
    growth = SIZES[1] // SIZES[0]
    for reader in small:
        result = f"{large[reader] / small[reader]:.1f} times the time "
        result += f"({large[reader]:.2f} s against {small[reader]:.2f} s)"
        work = f"The {reader}'s weekly note, at {SIZES[1]:,} messages against {SIZES[0]:,}"
        yield work, result, f"{growth} times"


def _seconds_by_reader(bench, size):
    with bench.owner(starter="shipped") as owner:
        owner.configure({"folders": {"later": "Later", "unsure": "Unsure"}})
        owner.run_once()
        mail = bench.mail()
        for delivered in range(0, size, AT_ONCE):
            bench.place(owner, "INBOX", first(min(AT_ONCE, size - delivered), mail))
            owner.run_once()
        settings = load_settings(owner.config)
        own = replace(settings.accounts[0], digest="weekly")
        carer = replace(own, name="carer", user="carer")
        settings = replace(settings, accounts=(own, carer))
        accounts = {"owner": own, "carer": replace(own, looked_after_by=carer.name)}
        return {reader: _seconds(settings, account, size) for reader, account in accounts.items()}


def _seconds(settings, account, size):
    times = []
    with visit(settings, account) as sorter:
        assert len(sorter.store.journal.decided(0)) > 0.9 * size
        for _ in range(ROUNDS):
            now = time.time()
            since = now - PERIODS["weekly"]
            started = time.perf_counter()
            assert has_news(sorter, since, now)
            compose_digest(gather_digest(sorter, since, now, is_first=False)).as_message()
            times.append(time.perf_counter() - started)
    return statistics.median(times)
