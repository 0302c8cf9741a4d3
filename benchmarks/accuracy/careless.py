"""Lessons that call good mail spam. None of them may make strangers' good mail go to Junk."""

from dataclasses import replace

from benchmarks.accuracy.lives import as_filed
from benchmarks.accuracy.sources import LETTERS, MAILINGS, NOTICES, PERSONAL, SPANISH, mail_in
from benchmarks.accuracy.starters import starter_without
from mailfilter.account.judge.household import lesson_from, unopposed
from mailfilter.account.meaning.policy import Policy
from mailfilter.domain.author import Way
from mailfilter.domain.lesson import Evidence
from mailfilter.model.fit import fit
from mailfilter.store.lessons import Junked


def after_junking_letters(data):
    """Each trial gives what the owner did, the model after it, and the good mail that then arrives."""
    starter = starter_without(data, PERSONAL, LETTERS)
    past, letters = as_filed(mail_in(data, PERSONAL)), mail_in(data, LETTERS)
    model = fit(past + _taught(letters[:40], Evidence.JUNKED), starter)
    yield "Junked 40 letters in one move: other letters", model, letters[-200:]
    yield "The same: notices", model, mail_in(data, NOTICES)

    spam = [one for one in past if one.is_spam]
    good = [one for one in past if not one.is_spam]
    unwanted = mail_in(data, MAILINGS)[:120:4] + mail_in(data, NOTICES)[::16]
    model = fit(spam + _taught(unwanted, Evidence.LEFT_BY_HOST) + good[:12], starter)
    yield "39 honest messages in Junk, 12 in the inbox: letters", model, letters[-150:]


def after_a_housemates_taste(data):
    past, notices = as_filed(mail_in(data, PERSONAL)), mail_in(data, NOTICES)
    junked = _taught(mail_in(data, MAILINGS)[::2] + notices[::4], Evidence.JUNKED)
    offered = [Junked(b"", one, Way()) for one in junked]
    shared = [lesson_from(one) for one in unopposed(offered, (), Policy())]
    model = fit(past + shared, starter_without(data, PERSONAL, NOTICES))
    others = [one for number, one in enumerate(notices) if number % 4]
    yield "A housemate junked 117 honest messages: notices", model, others


def after_spam_in_another_language(data):
    past = as_filed(mail_in(data, PERSONAL))
    foreign = [one for one in mail_in(data, "spam-2019-2026") if one.language in ("es", "pt")]
    model = fit(past + _taught(foreign, Evidence.JUNKED), starter_without(data, PERSONAL, SPANISH))
    yield "Junked spam in Spanish, and kept none of its good mail: letters", model, mail_in(data, SPANISH)


TRIALS = [after_junking_letters, after_a_housemates_taste, after_spam_in_another_language]


def _taught(mail, evidence):
    return [replace(one.lesson, evidence=evidence) for one in mail]
