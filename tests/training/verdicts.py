"""What a model would move on day one. day_one.tsv is model-written, and no part of any training."""

import csv
from pathlib import Path

from mailfilter.clues.keys import extract
from mailfilter.clues.tokens import tokenize
from mailfilter.mail.message import read_message


def day_one_mail(letters, *, is_spam, **details):
    with Path(__file__).with_name("day_one.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if (row["label"] == "spam") == is_spam]
    return [letters.write(subject=row["subject"], body=row["text"], **details) for row in rows]


def moved(model, mail):
    """The subjects that go to Junk when no server vouches for them."""
    return [
        message.envelope.subject
        for message in map(read_message, mail)
        if model.verdict(model.score(extract(tokenize(message))), authenticated=False) == "spam"
    ]


def score_of(model, raw):
    return model.score(extract(tokenize(read_message(raw))))
