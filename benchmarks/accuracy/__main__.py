"""Measure accuracy on sources that the model never saw, with the product's own trainer, fit and verdict.

    python -m benchmarks.accuracy DATA [--only PART]

DATA holds the public sets, unpacked or as NAME.tar.xz. It needs no server.
"""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click
from threadpoolctl import threadpool_limits

from benchmarks.accuracy import careless, report
from benchmarks.accuracy.lives import LIVES_WITHOUT_STARTER, PERSONAL_LIVES, as_filed, play
from benchmarks.accuracy.regression import junked_by_regression
from benchmarks.accuracy.sources import PERSONAL, REAL, examples_in, mail_in
from benchmarks.accuracy.starters import starter_without
from benchmarks.starter import manifest
from mailfilter.model.fit import fit
from mailfilter.model.parameters import BUDGET
from mailfilter.model.starter import starter_from

PARTS = ["first-day", "strangers", "lives", "careless", "regression"]
STRANGERS = [name for name in REAL if name != PERSONAL]


def decisions(model, mail):
    return [model.decide(one.lesson.features) for one in mail]


def first_day(data, name):
    return decisions(fit([], starter_without(data, name)), mail_in(data, name))


def as_strangers(data, name):
    """A starter that saw neither source judges `name`, before and after it learns one owner's past."""
    starter = starter_without(data, name, PERSONAL)
    past = as_filed(mail_in(data, PERSONAL))
    return [decisions(fit(lessons, starter), mail_in(data, name)) for lessons in ([], past)]


def personal_lives(data):
    starter = starter_without(data, half_of=PERSONAL)
    return [report.life_row(life, *play(data, life, starter)) for life in PERSONAL_LIVES]


def life_without_starter(data, life):
    return [report.life_row(life, *play(data, life, starter_from(None)))]


def careless_owner(data, trial):
    return [(title, decisions(model, mail)) for title, model, mail in trial(data)]


def load_features(data):
    """Before the workers are forked, so that they share them."""
    for entry in manifest():
        examples_in(data, entry.name)
    for name in [*REAL, *(life.source for life in LIVES_WITHOUT_STARTER)]:
        mail_in(data, name)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", "parts", multiple=True, type=click.Choice(PARTS), default=PARTS, help="Repeatable.")
def main(data, parts):
    load_features(data)
    mail = {name: mail_in(data, name) for name in REAL}
    with threadpool_limits(1), ProcessPoolExecutor(mp_context=multiprocessing.get_context("fork")) as pool:

        def begin(part, job, *arguments):
            return pool.submit(job, data, *arguments) if part in parts else None

        baseline = begin("regression", junked_by_regression, BUDGET)
        first_days = {name: begin("first-day", first_day, name) for name in REAL}
        strangers = {name: begin("strangers", as_strangers, name) for name in STRANGERS}
        lives = [begin("lives", life_without_starter, life) for life in LIVES_WITHOUT_STARTER]
        lives.insert(0, begin("lives", personal_lives))
        trials = [begin("careless", careless_owner, trial) for trial in careless.TRIALS]

        if "first-day" in parts:
            judged = {name: job.result() for name, job in first_days.items()}
            report.first_day(mail, judged, baseline and baseline.result())
        if "strangers" in parts:
            report.strangers(mail, {name: job.result() for name, job in strangers.items()})
        if "lives" in parts:
            report.lives([row for job in lives for row in job.result()])
        if "careless" in parts:
            report.careless([row for job in trials for row in job.result()])


if __name__ == "__main__":
    main()
