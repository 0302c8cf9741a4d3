"""Count what the starter moves on the first day, always with a starter that has not seen the message.

    python -m benchmarks.first_day DATA [--keep FOLDER]

DATA holds the public sets that models/README.md names, and the sets that are for evaluation only.
"""

from functools import partial
from pathlib import Path
from zlib import crc32

import click

from mailfilter.clues.world.questions import facts_of
from mailfilter.clues.world.standing import Repute
from mailfilter.model.file import save_model
from mailfilter.training.datasets import Sources, read_examples
from mailfilter.training.lessons import lesson_of, message_of
from mailfilter.training.parallel import on_all_cores
from mailfilter.training.trainer import LessonSet, train

OLD = "spam.csv emails.csv.zip emails-text.csv.zip enron-spam spamassassin spam-2023-2025".split()  # noqa: SIM905
RECENT = ["personal-2025", "spam-2019-2026"]
WRITTEN = [Path(__file__).parent.parent / "models" / name for name in ("present-day.tsv", "money.tsv")]
NEVER_LEARNED = ["good-2019-2026", "lists-2019-2026", "csdmc-2010", "chinese-2005"]
FOLDS = 5


def lessons_in(path, headers=False):
    return list(on_all_cores(partial(lesson_of, headers=headers), read_examples(Sources([path]))))


def fold_of(example):
    """A domain's mail stays together. At a free mail service, an address's does."""
    message = message_of(example)
    facts, author = facts_of(message), message.envelope.author
    source = f"{author.address} {author.behind}" if facts.standing is Repute.FREE_MAIL else facts.domain
    return crc32(source.encode()) % FOLDS


def show(name, method, trials):
    outcomes = [
        (lesson.is_spam, model.score(lesson.features) > model.calibration.threshold)
        for model, lessons in trials
        for lesson in lessons
    ]
    good, spam = ([moved for is_spam, moved in outcomes if is_spam == side] for side in (False, True))
    click.echo(f"| {name} | {method} | {sum(good):,} of {len(good):,} | {sum(spam):,} of {len(spam):,} |")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--keep", type=click.Path(exists=True, path_type=Path), help="Save the held-out starters here.")
def main(data, keep):
    fixed = [LessonSet(lessons_in(data / name)) for name in OLD]
    fixed += [LessonSet(lessons_in(path), is_favoured=True) for path in WRITTEN]
    taught = {name: lessons_in(data / name) for name in RECENT}
    # Scored as it arrives, with every header and a list's footer.
    scored = {name: lessons_in(data / name, headers=True) for name in RECENT + NEVER_LEARNED}

    def starter(title, name=None, is_learned=lambda row: True):
        recent = [
            [x for row, x in enumerate(taught[one]) if one != name or is_learned(row)] for one in RECENT
        ]
        model = train(fixed + [LessonSet(one, is_favoured=True) for one in recent if one], 10).model
        if keep:
            save_model(keep / f"{title}.joblib", model)
        return model

    click.echo("| Mail | The starter learned | Good mail moved | Spam moved |\n|---|---|---|---|")
    for name in RECENT:
        mail, half, trials = scored[name], len(scored[name]) // 2, []
        folds = list(map(fold_of, read_examples(Sources([data / name]))))
        for fold in range(FOLDS):
            model = starter(f"{name}-fold-{fold}", name, lambda row: folds[row] != fold)  # noqa: B023
            trials.append((model, [x for x, one in zip(mail, folds, strict=True) if one == fold]))
        show(name, "from its other senders", trials)
        first_half = starter(f"{name}-first-half", name, half.__gt__)
        show(f"{name}, later half", "from its earlier half", [(first_half, mail[half:])])
        show(name, "nothing of it", [(starter(f"{name}-unseen", name, lambda row: False), mail)])
    shipped = starter("shipped")
    for name in NEVER_LEARNED:
        show(name, "nothing of it", [(shipped, scored[name])])


if __name__ == "__main__":
    main()
