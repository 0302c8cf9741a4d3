"""Whole processes: starting, classifying and training."""

import itertools
import os
import shutil
import statistics

from benchmarks.speed.bench import run_once, seconds_and_megabytes, timed
from tests.support.owner import MAILFILTER

RUNS = 15


def start(bench):
    owner = bench.lived_in(6000)
    run_once(owner)
    for arguments in (["--help"], ["status", "--config", owner.config]):
        seconds = statistics.median(timed([*MAILFILTER, *arguments]) for _ in range(RUNS))
        yield f"`{arguments[0]}`", f"{seconds:.2f} s", "0.4 s"


def classify(bench):
    work = f"`classify` on {len(bench.paths):,} files"
    if not shutil.which("bogofilter"):
        yield work, "bogofilter is not installed", ""
        return
    peer = ["bogofilter", "-C", "-d", bench.scratch]
    for flag, wanted in (("-s", True), ("-n", False)):
        paths = [path for path, is_spam in zip(bench.paths, bench.labels, strict=True) if is_spam == wanted]
        timed([*peer, flag, "-b"], input="\n".join(map(str, paths[:1000])).encode())
    names = "\n".join(map(str, bench.paths)).encode()
    owner = bench.lived_in(6000)
    run_once(owner)
    no_config = os.environ | {"XDG_CONFIG_HOME": str(bench.scratch)}
    rounds = [
        (
            timed([*MAILFILTER, "classify", bench.corpus], env=no_config),
            timed([*peer, "-T", "-b"], input=names, check=False),
            timed([*MAILFILTER, "classify", bench.corpus, "--config", owner.config]),
        )
        for _ in range(RUNS)
    ]
    starter, theirs, own = map(statistics.median, zip(*rounds, strict=True))
    with_account = "The same with an account's model of 6,000 lessons"
    for name, ours, target in ((work, starter, "1.2 times"), (with_account, own, "1.4 times")):
        yield name, f"{ours:.2f} s, {ours / theirs:.2f} times bogofilter's {theirs:.2f} s", target


def training(bench):
    costs = []
    for size in (4000, 40_000):
        folder = bench.scratch / str(size)
        folder.mkdir()
        with (folder / "index").open("w") as index:
            for number, (is_spam, raw) in enumerate(itertools.islice(bench.mail(), size)):
                (folder / str(number)).write_bytes(raw)
                print("spam" if is_spam else "ham", number, file=index)
        costs.append(
            seconds_and_megabytes([*MAILFILTER, "train", folder, "--output", folder / "model.joblib"])
        )
    (time_1, memory_1), (time_10, memory_10) = costs
    result = f"{time_10 / time_1:.1f} times the time ({time_10:.0f} s), "
    result += f"{memory_10 / memory_1:.1f} times the memory ({memory_10:.0f} MB)"
    yield "`train` on 40,000 messages against 4,000", result, "10 times"
