"""Count what happens on the first day, always with a starter that has seen none of the message's senders.

    python -m benchmarks.first_day DATA [--keep FOLDER]

DATA holds the public sets that models/README.md names, and the sets that are for evaluation only.
"""

from collections import Counter
from functools import partial
from pathlib import Path
from zlib import crc32

import click
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer

from mailfilter.clues.world.source import source_of
from mailfilter.domain.decision import Category
from mailfilter.model.file import save_model
from mailfilter.parallel import on_all_cores
from mailfilter.training.datasets import Sources, read_examples
from mailfilter.training.examples import lesson_of, message_of
from mailfilter.training.pool import LessonSet
from mailfilter.training.trainer import train

OLD = "spam.csv emails.csv.zip emails-text.csv.zip enron-spam spamassassin spam-2023-2025".split()
LETTERS, PERSONAL = "letters-2019-2026", "personal-2025"
RECENT = [LETTERS, "good-2019-2026", "mailings-2019-2026", PERSONAL, "spam-2021", "spam-2019-2026"]
WRITTEN = sorted((Path(__file__).parent.parent / "models").glob("*.tsv"))
NEVER_LEARNED = ["lists-2019-2026", "csdmc-2010", "chinese-2005"]
FOLDS = 5
COLUMNS = {  # the last three are where mail lies if there is a Later folder
    "all": "Messages",
    "spam": "Junked",
    "unsure": "Unsure",
    **{category: str(category).title() for category in Category},
    "later": "In Later",
    "left as unsure": "Left, unsure",
    "left as ham": "Left, not unsure",
}
LISTS = 10  # that the letters were sent to


def lessons_in(path, headers=False):
    study = partial(map, partial(lesson_of, headers=headers))
    return list(on_all_cores(study, read_examples(Sources([path]))))


def folds_of(path):
    """A domain's mail stays together, and at a free mail service an address's.

    The letters do not say which list they went to, so whole clusters of topic stand in for whole lists.
    """
    messages = list(map(message_of, read_examples(Sources([path]))))
    senders = [
        source.domain if source.has_own_domain else f"{author.address} {author.behind}"
        for source, author in ((source_of(one), one.envelope.author) for one in messages)
    ]
    if path.name != LETTERS:
        return [crc32(sender.encode()) % FOLDS for sender in senders]
    words = TfidfVectorizer(min_df=3, max_df=0.2, sublinear_tf=True)
    texts = words.fit_transform(f"{one.envelope.subject} {one.text}" for one in messages)
    topic_of = dict(zip(senders, KMeans(LISTS, n_init=10, random_state=0).fit_predict(texts), strict=True))
    return [topic_of[sender] % FOLDS for sender in senders]


def show(name, method, trials):
    """A row for the spam, and one for each category of good mail."""
    counts = {}
    for model, mail in trials:
        for lesson, category in mail:
            decision = model.decide(lesson.features)
            kind = "spam" if lesson.is_spam else "good mail" if category is None else f"{category}s"
            is_later = decision.category is Category.MAILING and decision.verdict != "spam"
            place = "later" if is_later else f"left as {decision.verdict}"
            counts.setdefault(kind, Counter()).update(["all", decision.verdict, decision.category, place])
    for kind, count in sorted(counts.items()):
        figures = " | ".join(f"{count[key]:,}" for key in COLUMNS)
        click.echo(f"| {name} | {method} | {kind} | {figures} |")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--keep", type=click.Path(exists=True, path_type=Path), help="Save the held-out starters here.")
def main(data, keep):
    fixed = [LessonSet(lessons_in(data / name)) for name in OLD]
    fixed += [LessonSet(lessons_in(path), is_favoured=True) for path in WRITTEN]
    taught = {name: lessons_in(data / name) for name in RECENT}
    # Scored as it arrives, with every header and a list's footer.
    scored = {name: lessons_in(data / name, headers=True) for name in RECENT + NEVER_LEARNED}
    folds = {name: folds_of(data / name) for name in RECENT}

    def starter(title, is_learned):
        recent = [[x for row, x in enumerate(taught[name]) if is_learned(name, row)] for name in RECENT]
        model = train(fixed + [LessonSet(one, is_favoured=True) for one in recent if one], 10).model
        if keep:
            save_model(keep / f"{title}.joblib", model)
        return model

    click.echo(f"| Mail | The starter learned | Kind | {' | '.join(COLUMNS.values())} |")
    models = [starter(f"fold-{k}", lambda name, row, k=k: folds[name][row] != k) for k in range(FOLDS)]
    for name in RECENT:
        show(
            name,
            "its other senders",
            [(models[k], [x]) for x, k in zip(scored[name], folds[name], strict=True)],
        )
    half = len(scored[PERSONAL]) // 2
    first_half = starter(f"{PERSONAL}-first-half", lambda name, row: name != PERSONAL or row < half)
    show(f"{PERSONAL}, later half", "its earlier half", [(first_half, scored[PERSONAL][half:])])
    for name in (PERSONAL, "spam-2021"):
        unseen = starter(f"{name}-unseen", lambda other, _, name=name: other != name)
        show(name, "nothing of it", [(unseen, scored[name])])
    shipped = starter("shipped", lambda *_: True)
    for name in NEVER_LEARNED:
        show(name, "nothing of it", [(shipped, scored[name])])


if __name__ == "__main__":
    main()
