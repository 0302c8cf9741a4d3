"""`sweep --later` on a small inbox and on a large one."""

import resource

from benchmarks.speed.bench import count, timed
from tests.support.kinds import mailing
from tests.support.owner import MAILFILTER

SIZES = (1_000, 20_000)
MAILINGS_OF_A_SENDER = 40


def old_mailings(bench):
    small_time, small_cpu = _seconds_to_sweep(bench, SIZES[0])
    large_time, large_cpu = _seconds_to_sweep(bench, SIZES[1])
    growth = SIZES[1] / SIZES[0]
    result = f"{large_time / small_time:.1f} times the time ({large_time:.0f} s against {small_time:.1f} s), "
    result += f"{large_cpu / small_cpu:.1f} times the CPU time ({large_cpu:.0f} s)"
    yield f"`sweep --later` on {SIZES[1]:,} messages against {SIZES[0]:,}", result, f"{growth:.0f} times"


def _seconds_to_sweep(bench, size):
    """A first visit to an inbox of unread mailings, all of which move. A quarter are from one sender."""
    with bench.owner() as owner:
        owner.configure(account={"folders": {"later": "Later"}})
        senders = size // MAILINGS_OF_A_SENDER
        shops = [number % senders if number % 4 else 0 for number in range(size)]
        mail = [mailing(owner.letters, f"news@shop{shop}.example") for shop in shops]
        bench.place(owner, "INBOX", mail, ages=(400, 4))
        cpu_before = _cpu_seconds_of_children()
        seconds = timed([*MAILFILTER, "sweep", "--later", "--yes", "--config", owner.config])
        assert count(owner, "Later") > 0.95 * size
        return seconds, _cpu_seconds_of_children() - cpu_before


def _cpu_seconds_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
