"""What a model would move on day one. day_one.tsv is model-written, and no part of any training."""

import csv
from pathlib import Path

from mailfilter.mail.message import read_message
from tests.support.lessons import features_of


def day_one_mail(letters, *, is_spam, **details):
    with Path(__file__).with_name("day_one.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if (row["label"] == "spam") == is_spam]
    return [letters.write(subject=row["subject"], body=row["text"], **details) for row in rows]


def moved(model, mail):
    """The subjects that go to Junk."""
    return [
        read_message(raw).envelope.subject for raw in mail if model.decide(features_of(raw)).verdict == "spam"
    ]


def score_of(model, raw):
    return model.decide(features_of(raw)).score


def first_contacts():
    """Model-written: letters in many languages, sign-in codes, and notes from odd domains."""
    with Path(__file__).with_name("first_contacts.tsv").open(encoding="utf-8") as file:
        return [
            {"sender": f"{row['name']} <{row['address']}>", "subject": row["subject"], "body": row["text"]}
            for row in csv.DictReader(file, delimiter="\t")
        ]
