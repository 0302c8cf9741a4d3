"""Deal a stream in turn to two accounts, of which one corrects, and count the other's mistakes.

    python -m benchmarks.household STREAM [--starter FILE] [--first N] [--history N] [--batch N]

Each account begins with a sorted history. After it, one owner junks every missed spam and rescues all good
mail. The other reads the good mail that reaches the inbox, leaves spam unread, and corrects nothing.
It runs in this process, with the model and the household's rule, but with no server and no rules of trust.
"""

from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import click

from mailfilter.account.judge.household import lesson_from, unopposed
from mailfilter.account.judge.judge import GOOD_COMPARED
from mailfilter.account.judge.policy import Policy
from mailfilter.domain.author import Way
from mailfilter.domain.lesson import Evidence
from mailfilter.model.copies import is_near_copy
from mailfilter.model.file import load_model
from mailfilter.model.fit import fit
from mailfilter.model.scoring import EMPTY
from mailfilter.parallel import on_all_cores
from mailfilter.store.lessons import Junked
from mailfilter.training.datasets import Sources, read_examples
from mailfilter.training.examples import lesson_of

# By whether it is spam, and whether it was junked.
IDLE = {(True, True): Evidence.LEFT_BY_US, (False, True): Evidence.LEFT_BY_US, (False, False): Evidence.READ}
CORRECTING = IDLE | {(True, False): Evidence.JUNKED, (False, True): Evidence.RESCUED}


def play(mail, habits, starter, history, batch, others=()):
    """`others` are the lessons of the account that shares. Only those from before a batch count in it."""
    past = [
        replace(x, evidence=Evidence.LEFT_BY_HOST if x.is_spam else Evidence.READ) for x in mail[:history]
    ]
    junked = [x for x in others if x.evidence is Evidence.JUNKED]
    offered = [Junked(b"", replace(x, first_score=None), Way()) for x in junked]
    missed = lost = 0
    for start in range(history, len(mail), batch):
        good = [x for x in past if not x.is_spam]
        earlier = [one for one in offered if one.lesson.received < mail[start].received]
        shared = unopposed(earlier, {x.sender.partition(" ")[0] for x in good}, Policy())
        model = fit([*past, *map(lesson_from, shared)], starter)
        copies = [one.lesson.features.sketch for one in shared]
        kept = [x.features.sketch for x in good[-GOOD_COMPARED:]]
        for one in mail[start : start + batch]:
            decision = model.decide(one.features)
            is_copy = bool(copies) and is_near_copy(one.features.sketch, copies, kept)
            is_junked = decision.verdict == "spam" or is_copy
            missed += one.is_spam and not is_junked
            lost += is_junked and not one.is_spam
            if evidence := habits.get((one.is_spam, is_junked)):
                past.append(replace(one, evidence=evidence, first_score=decision.score))
    return SimpleNamespace(lessons=past, missed=missed, lost=lost)


@click.command(help=__doc__)
@click.argument("stream", type=click.Path(exists=True, path_type=Path))
@click.option("--starter", type=click.Path(exists=True, path_type=Path), help="By default, none.")
@click.option("--first", type=int, help="Use only so many messages.")
@click.option("--history", default=25, help="Messages that each account begins with.")
@click.option("--batch", default=10, help="An account's messages between fits.")
def main(stream, starter, first, history, batch):
    found = on_all_cores(partial(map, lesson_of), islice(read_examples(Sources([stream])), first))
    mail = [replace(lesson, received=at) for at, (lesson, _) in enumerate(found)]
    run = partial(play, starter=load_model(starter) if starter else EMPTY, history=history, batch=batch)
    for turn in (0, 1):
        corrected, own = run(mail[turn::2], CORRECTING).lessons, mail[1 - turn :: 2]
        spam = sum(x.is_spam for x in own[history:])
        for name, others in (("alone", ()), ("in a household", corrected)):
            it = run(own, IDLE, others=others)
            click.echo(
                f"Deal {turn + 1}, {name}: missed {it.missed} of {spam} spam, "
                f"junked {it.lost} of {len(own) - history - spam} good"
            )


if __name__ == "__main__":
    main()
