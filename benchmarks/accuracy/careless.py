"""Lessons that call good mail spam. None of them may make strangers' good mail go to Junk."""

from dataclasses import replace
from types import SimpleNamespace

from benchmarks.accuracy.lives import as_filed
from benchmarks.accuracy.sources import LETTERS, MAILINGS, NOTICES, PERSONAL, mail_in
from mailfilter.account.judge.household import lesson_from
from mailfilter.domain.lesson import Evidence
from mailfilter.model.fit import fit

SOURCES = (PERSONAL, LETTERS, NOTICES, MAILINGS)


def trials(data, starter):
    """Yield what the owner did, the model after it, and the good mail that then arrives."""
    personal, letters, notices, mailings = (mail_in(data, name) for name in SOURCES)
    past = as_filed(personal)

    model = fit(past + _taught(letters[:40], Evidence.JUNKED), starter)
    yield "Junked 40 letters in one move: other letters", model, letters[-200:]
    yield "The same: notices", model, notices

    spam = [one for one in past if one.is_spam]
    good = [one for one in past if not one.is_spam]
    unwanted = _taught(mailings[:120:4] + notices[::16], Evidence.LEFT_BY_HOST)
    model = fit(spam + unwanted + good[:12], starter)
    yield "39 honest messages in Junk, 12 in the inbox: letters", model, letters[-150:]

    junked = _taught(mailings[::2] + notices[::4], Evidence.JUNKED)
    shared = [lesson_from(SimpleNamespace(lesson=one)) for one in junked]
    others = [one for number, one in enumerate(notices) if number % 4]
    yield "A housemate junked 117 honest messages: notices", fit(past + shared, starter), others

    foreign = [one for one in mail_in(data, "spam-2019-2026") if one.language in ("es", "pt")]
    model = fit(past + _taught(foreign, Evidence.JUNKED), starter)
    yield (
        "Junked spam in Spanish, and kept none of its good mail: letters",
        model,
        mail_in(data, "letters-es"),
    )


def _taught(mail, evidence):
    return [replace(one.lesson, evidence=evidence) for one in mail]
