"""A mailbox's life, by the model alone: no server, and no rules of trust."""

from dataclasses import replace
from typing import NamedTuple

from benchmarks.accuracy.sources import LISTS, PERSONAL, mail_in
from mailfilter.domain.lesson import Evidence
from mailfilter.model.fit import fit

# By whether it is spam, and whether it was junked.
EVIDENCE = {
    (True, True): Evidence.LEFT_BY_US,
    (True, False): Evidence.JUNKED,
    (False, True): Evidence.RESCUED,
    (False, False): Evidence.READ,
}


class Life(NamedTuple):
    """The first messages are the mailbox's past. The owner corrects every mistake after each batch."""

    title: str
    source: str
    history: int
    batch: int
    false_alarm_every: int = 0  # one past good message in so many lies in Junk
    stray_every: int = 0  # one past spam in so many was read and left in the inbox
    has_old_spam: bool = True


PERSONAL_LIVES = [
    Life(PERSONAL, PERSONAL, 100, 20),
    Life("The same, never corrected", PERSONAL, 100, 999),
    Life("That, with good mail lying in Junk", PERSONAL, 100, 999, false_alarm_every=8),
]
LIVES_WITHOUT_STARTER = [
    Life("SpamAssassin", "spamassassin", 1500, 250),
    Life("That, with some old spam left in the inbox", "spamassassin", 1500, 250, stray_every=20),
    Life("That, with no old spam", "spamassassin", 1500, 250, has_old_spam=False),
    Life("CSDMC2010", "csdmc-2010", 1000, 100),
    Life("The lists", LISTS, 5000, 100),
]


def as_filed(mail):
    """The lessons of a past in which spam lies in Junk, and good mail was read."""
    return [
        replace(one.lesson, evidence=Evidence.LEFT_BY_HOST if one.lesson.is_spam else Evidence.READ)
        for one in mail
    ]


def play(data, life, starter):
    """Return the messages after the past, and whether each was junked."""
    mail = mail_in(data, life.source)
    lessons = _past(mail[: life.history], life)
    junked = []
    for start in range(life.history, len(mail), life.batch):
        model = fit(lessons, starter)
        for one in mail[start : start + life.batch]:
            decision = model.decide(one.lesson.features)
            junked.append(decision.verdict == "spam")
            evidence = EVIDENCE[one.lesson.is_spam, junked[-1]]
            lessons.append(replace(one.lesson, evidence=evidence, first_score=decision.score))
    return mail[life.history :], junked


def _past(mail, life):
    lessons = as_filed(mail)
    good = _misfiled(
        [one for one in lessons if not one.is_spam], life.false_alarm_every, Evidence.LEFT_BY_HOST
    )
    spam = _misfiled([one for one in lessons if one.is_spam], life.stray_every, Evidence.READ)
    return good + spam if life.has_old_spam else good


def _misfiled(lessons, every, evidence):
    return [
        replace(one, evidence=evidence) if every and number % every == 0 else one
        for number, one in enumerate(lessons, 1)
    ]
