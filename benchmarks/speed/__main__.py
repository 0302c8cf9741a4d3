"""Measure speed and size, with the peers in the same run.

    python -m benchmarks.speed CORPUS [PART]...

CORPUS is the SpamAssassin corpus: a folder with an `index` of "spam|ham PATH" lines. It needs Linux, Dovecot,
and for the peers bogofilter, spamd, spamc and isbg on the PATH. A peer that is missing is reported as such.
"""

import compileall
import tempfile
from pathlib import Path

import click

import mailfilter
from benchmarks.speed import commands, daemon, far, notes, scale, sweep, years
from benchmarks.speed.bench import Bench
from tests.support.servers import Dovecot

PARTS = {
    "start": commands.start,
    "classify": commands.classify,
    "training": commands.training,
    "sorting": daemon.sorting,
    "latency": daemon.latency,
    "trips": daemon.round_trips,
    "memory": daemon.memory,
    "large": scale.large_mailbox,
    "correction": scale.correction,
    "note": notes.weekly_note,
    "sweep": sweep.old_mailings,
    "far": far.slow_link,
    "far-plain": far.slow_link_to_a_plain_server,
    "years": years.five_years,
}


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
def main(corpus, parts):
    compileall.compile_dir(Path(mailfilter.__file__).parent, quiet=1)  # as an installed package is
    for part in parts or PARTS:
        with tempfile.TemporaryDirectory() as scratch, Dovecot() as server:
            for work, result, target in PARTS[part](Bench(corpus, Path(scratch), server)):
                click.echo(f"| {work} | {result} | {target} |")


if __name__ == "__main__":
    main()
