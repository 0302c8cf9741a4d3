"""Print the yardstick's tables as Markdown."""

import click
import numpy as np

from benchmarks.accuracy.sources import LANGUAGES
from mailfilter.domain.decision import Category

FEWEST_COMPARED = 20  # messages; a smaller share says nothing


def first_day(mail, decisions, by_regression):
    junked = {"mailfilter": {name: _junked(judged) for name, judged in decisions.items()}}
    if by_regression:
        junked["A plain regression"] = by_regression
    _by_source("The first day, with each whole source left out", mail, junked)
    _by_language("The same, by language", mail, junked)
    _against_english(mail, junked["mailfilter"])
    _later(mail, decisions)


def strangers(mail, decisions):
    mail = {name: mail[name] for name in decisions}
    junked = {
        "First day": {name: _junked(before) for name, (before, _) in decisions.items()},
        "After 200 lessons": {name: _junked(after) for name, (_, after) in decisions.items()},
    }
    _by_source("Strangers' mail after one owner's life, with both sources left out", mail, junked)
    _by_language("The same, by language", mail, junked)


def life_row(life, mail, junked):
    is_spam = _is_spam(mail)
    junked = np.array(junked)
    return [life.title, _share(junked[~is_spam]), _share(~junked[is_spam])]


def lives(rows):
    _table("A mailbox's life, by the model alone", ["Life", "Good mail junked", "Spam missed"], rows)


def careless(trials):
    rows = [[title, _share(_junked(judged))] for title, judged in trials]
    _table(
        "After careless lessons, with the sources of the good mail left out",
        ["Lessons", "Good mail junked"],
        rows,
    )


def _by_source(title, mail, junked):
    rows = []
    for label, is_spam in (("spam", True), ("good", False)):
        chosen = {name: _is_spam(messages) == is_spam for name, messages in mail.items()}
        chosen = {name: rows for name, rows in chosen.items() if rows.any()}
        columns = [[by_source[name][rows] for name, rows in chosen.items()] for by_source in junked.values()]
        rows += [
            [f"{name}, {label}", *map(_share, cells)] for name, *cells in zip(chosen, *columns, strict=True)
        ]
        if is_spam:
            means = [np.mean([cell.mean() for cell in column]) for column in columns]
            rows.append(["**Spam: mean share**", *(f"{mean:.1%}" for mean in means)])
        else:
            rows.append(["**All good mail**", *(_share(np.concatenate(column)) for column in columns)])
    _table(title, ["Junked", *junked], rows)


def _by_language(title, mail, junked):
    every = [one for messages in mail.values() for one in messages]
    languages = np.array([one.language for one in every])
    is_spam = _is_spam(every)
    columns = [np.concatenate([by_source[name] for name in mail]) for by_source in junked.values()]
    rows = []
    for language in [*LANGUAGES, "other"]:
        sides = (languages == language) & is_spam, (languages == language) & ~is_spam
        rows.append([language, *(_share(column[side]) for side in sides for column in columns)])
    _table(title, ["Junked", *(f"{label}: {name}" for label in ("Spam", "Good") for name in junked)], rows)


def _against_english(mail, junked):
    rows = []
    for name, messages in mail.items():
        is_english = np.array([one.language == "en" for one in messages])
        english = junked[name][_is_spam(messages) & is_english]
        other = junked[name][_is_spam(messages) & ~is_english]
        if min(len(english), len(other)) >= FEWEST_COMPARED:
            rows.append([name, _share(english), _share(other), f"{other.mean() / (english.mean() or 1):.2f}"])
    _table("The same: spam in other languages", ["Source", "English", "Other languages", "Ratio"], rows)


def _later(mail, decisions):
    pairs = [pair for name in mail for pair in zip(mail[name], decisions[name], strict=True)]
    rows = []
    for category in Category:
        judged = [decision for one, decision in pairs if one.category is category]
        is_later = [it.category is Category.MAILING and it.verdict != "spam" for it in judged]
        is_unsure = [it.verdict == "unsure" for it in judged]
        rows.append([f"{category}s", _share(np.array(is_later)), _share(np.array(is_unsure))])
    _table("The same: where good mail goes", ["Good mail", "Later", "Unsure"], rows)


def _junked(decisions):
    return np.array([decision.verdict == "spam" for decision in decisions])


def _is_spam(mail):
    return np.array([one.lesson.is_spam for one in mail])


def _share(flags):
    return f"{flags.sum():,} of {len(flags):,}" if len(flags) else ""


def _table(title, header, rows):
    click.echo(f"\n## {title}\n")
    for cells in [header, ["---"] * len(header), *rows]:
        click.echo(f"| {' | '.join(cells)} |")
