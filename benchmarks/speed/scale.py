"""The daemon on a large mailbox, and with many lessons."""

import statistics
import time
from unittest.mock import patch

from benchmarks.speed.bench import count, first, is_fitting, run_once, seconds_and_megabytes, seconds_until
from mailfilter.account.learn.models import changes_since_fit, recipe
from mailfilter.account.observe import survey
from mailfilter.account.passes import visit
from mailfilter.config import load_settings
from mailfilter.domain.places import Role
from mailfilter.store.state import open_store
from tests.support.letters import BLOCKED
from tests.support.owner import MAILFILTER
from tests.support.proxy import Proxy

LESSONS = 20_000
INTERRUPT_SECONDS = 5


def large_mailbox(bench):
    with Proxy(bench.server) as proxy:
        owners = [bench.lived_in(size) for size in (10_000, 100_000)]
        for owner in owners:
            owner.configure({"port": proxy.port})
        with owners[1] as owner:
            junk = count(owner, "Junk")
            owner.put(owner.letters.spam("lottery"))
            daemon = owner.start_daemon()
            protected = seconds_until(lambda: time.sleep(0.3) or count(owner, "Junk") > junk)
            assert owner.status()["model"]["calibrated"]
            daemon.stop()
            run_once(owner)
            fetched, lessons = _bytes(proxy) / 1e6, owner.status()["lessons"]
            result = f"protecting after {protected:.0f} s, {fetched:.0f} MB fetched in all"
            yield "The first run, at 100,000 messages", result, "60 s, 200 MB"

            owner.configure(state_dir=str(bench.scratch / "interrupted"))
            proxy.commands.clear()
            daemon = owner.start_daemon()
            time.sleep(INTERRUPT_SECONDS)
            daemon.kill()
            run_once(owner)
            assert abs(sum(owner.status()["lessons"].values()) - sum(lessons.values())) <= 1
            yield (
                "The same, killed after 5 s and resumed",
                f"{_bytes(proxy) / 1e6:.0f} MB fetched in all",
                "resumes",
            )

        run_once(owners[0])
        (small_time, small_bytes), (large_time, large_bytes) = (_idle_pass(owner, proxy) for owner in owners)
    result = f"{large_time / small_time:.1f} times the time ({large_time * 1000:.0f} ms), "
    result += f"{large_bytes / small_bytes:.1f} times the bytes ({large_bytes:,})"
    yield "A pass with nothing new, at 100,000 messages against 10,000", result, "2 times"


def _bytes(proxy):
    return sum(len(line) for command in proxy.commands for line in command.reply)


def _idle_pass(owner, proxy):
    settings, times = load_settings(owner.config), []
    with visit(settings, settings.accounts[0]) as sorter:
        for _ in range(21):
            time.sleep(0.3)
            proxy.commands.clear()
            started = time.perf_counter()
            sorter.make_pass()
            times.append(time.perf_counter() - started)
        return statistics.median(times), _bytes(proxy)


def correction(bench):
    with bench.lived_in(LESSONS, block=[BLOCKED]) as owner:
        # As if they had gathered over time: a first run would take only a sample.
        with (
            patch.dict(survey.SAMPLES, dict.fromkeys([Role.INBOX, Role.JUNK, Role.ARCHIVE], LESSONS)),
            patch("mailfilter.account.reading.DAILY_BYTES", 10**10),
        ):
            owner.run_once()
        assert sum(owner.status()["lessons"].values()) == LESSONS
        settings, daemon = load_settings(owner.config), owner.start_daemon()
        by_rules, in_force, sorted_meanwhile = [], [], []
        with open_store(settings.account_dir(settings.accounts[0]), "read") as store:
            wanted = recipe(settings)
            for raw in first(5, bench.mail(False)):
                owner.put(raw)
                time.sleep(4)
                revision, junk = store.lessons.revision()[0], count(owner, "Junk")
                uid = owner.imap.select_folder("INBOX")[b"UIDNEXT"] - 1
                started = time.perf_counter()
                owner.imap.move([uid], "Junk")
                seconds_until(
                    lambda old=revision: store.lessons.revision()[0] > old and is_fitting(daemon.pid)
                )
                by_rules.append(time.perf_counter() - started)
                owner.put(owner.letters.blocked())
                sorted_meanwhile.append(seconds_until(lambda old=junk: count(owner, "Junk") > old + 1))
                seconds_until(lambda: not changes_since_fit(store, wanted)[1])
                in_force.append(time.perf_counter() - started)
        daemon.stop()
        owner.state_file("model.joblib").unlink()
        _, peak = seconds_and_megabytes([*MAILFILTER, "run", "--once", "--config", owner.config])
    rules, model = statistics.median(by_rules), statistics.median(in_force)
    result = f"{rules:.1f} s for the rules, {model:.1f} s for the model"
    yield f"A correction in force, with {LESSONS:,} lessons", result, "5 s"
    yield "Sorting a message during that refit", f"{statistics.median(sorted_meanwhile):.1f} s", "goes on"
    yield "Peak memory of that refit", f"{peak:.0f} MB", "250 MB"
