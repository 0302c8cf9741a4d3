"""Mailboxes as hosts and owners really leave them."""

import re
from dataclasses import replace

import numpy as np
import pytest

from mailfilter.clues.keys import FIRST_KEYS, Group, extract, keys_of, unpack
from mailfilter.clues.world.answers import Answer
from mailfilter.domain.lesson import Evidence, Features, Lesson
from mailfilter.model.fit import fit
from tests.model.mailboxes import junked, taught
from tests.support.lessons import features_of, history, lesson, tokens_in
from tests.support.letters import Letters

INNER_HOP = (
    b"Received: from localhost (localhost [127.0.0.1]) by mx.example.org with ESMTP id 1; "
    b"Mon, 10 Nov 2025 16:01:34 GMT\r\n"
)


@pytest.fixture(scope="module")
def past():
    return history(Letters(seed=5), ham=120, spam=80)


def retitled(raw, title):
    return re.sub(rb"(?m)^Subject: (.*)\r$", b"Subject: " + title + b"\r", raw, count=1)


def test_what_the_host_adds_to_the_headers_gives_no_clue(letters):
    raw = letters.spam()
    head, _, body = raw.partition(b"\r\n\r\n")
    head = head.replace(b"\r\nTo:", b"\r\nWall-Verdict: bulk\r\nTo:")
    assert tokens_in(INNER_HOP + b"X-Wall: 9\r\n" + head + b"\r\nX-Wall-Rule: a\r\n\r\n" + body) == tokens_in(
        raw
    )


def test_a_field_that_the_sender_signed_is_a_clue(letters):
    raw = letters.ham(headers={"X-Campaign": "7", "DKIM-Signature": "v=1; h=From: X-Campaign; bh=a"})
    assert "header:x-campaign" in tokens_in(raw)


STAMPS = {
    "prefix": lambda raw, caught: retitled(raw, rb"!!SUSPECT MAIL!! \1") if caught else raw,
    "suffix": lambda raw, caught: retitled(raw, rb"\1 " + "(Werbung 迷惑メール)".encode()) if caught else raw,
    "on all mail": lambda raw, caught: retitled(raw, rb"[junk 9.1] \1" if caught else rb"[checked ok] \1"),
    "a sender's field": lambda raw, caught: b"Precedence: junk\r\nImportance: low\r\n" * caught + raw,
}


@pytest.mark.parametrize("stamp", STAMPS.values(), ids=STAMPS)
@pytest.mark.parametrize("caught_share", [1, 0.6])
def test_spam_that_the_host_missed_scores_as_if_it_had_no_filter(letters, stamp, caught_share):
    good, spam, later = ([make() for _ in range(80)] for make in (letters.ham, letters.spam, letters.spam))

    def typical_score(mark):
        lessons = [lesson(mark(raw, False), False) for raw in good]
        model = fit(
            lessons + [lesson(mark(raw, at < 80 * caught_share), True) for at, raw in enumerate(spam)]
        )
        return np.median([model.decide(features_of(mark(raw, False))).score for raw in later])

    assert typical_score(stamp) > 0.88 * typical_score(lambda raw, _: raw)


def test_one_campaign_in_junk_is_not_taken_for_a_stamp(letters):
    model = fit(history(letters, 120, 0) + [lesson(letters.spam("lottery"), True) for _ in range(30)])
    decision = model.decide(features_of(letters.spam("lottery")))
    assert decision.verdict == "spam"
    assert decision.group_weights[Group.WORDS] > 0.3


WRONG_LESSONS = {
    "slips": lambda letters: [taught(letters.spam(), Evidence.RESCUED) for _ in range(5)],
    "false alarms": lambda letters: [taught(letters.ham(), Evidence.LEFT_BY_HOST) for _ in range(12)],
    "archived": lambda letters: [taught(letters.spam(), Evidence.ARCHIVED_UNREAD) for _ in range(30)],
    "read": lambda letters: [taught(letters.spam(), Evidence.READ, 0.5) for _ in range(30)],
}


@pytest.mark.parametrize("wrong", WRONG_LESSONS.values(), ids=WRONG_LESSONS)
def test_wrong_lessons_change_little(past, starter, letters, wrong):
    letters.count = 100  # or the length of a Message-ID would set them apart
    lessons = past + wrong(letters)
    clean, model, spam = fit(past, starter), fit(lessons, starter), [letters.spam() for _ in range(40)]
    assert model.calibration.thresholds == pytest.approx(clean.calibration.thresholds, abs=0.3)
    assert junked(model, spam) >= junked(clean, spam) - 2 >= 34
    assert not junked(model, [letters.ham() for _ in range(40)])


def test_an_owner_who_archives_everything_unread_still_teaches(past, letters):
    model = fit([x if x.is_spam else replace(x, evidence=Evidence.ARCHIVED_UNREAD) for x in past])
    assert junked(model, [letters.spam() for _ in range(20)]) >= 18
    assert not junked(model, [letters.ham() for _ in range(20)])


def test_a_first_good_message_that_the_host_junked_does_not_damn_its_sender(past, letters):
    first, *later = (letters.ham("newsletter", sender="post@allotments.example") for _ in range(6))
    model = fit([*past, taught(first, Evidence.LEFT_BY_HOST)])
    assert max(model.decide(features_of(raw)).score for raw in later) < 0


def test_a_banks_junked_promotions_leave_its_other_mail_alone(past, starter, letters):
    def from_bank(subject, body):
        return letters.write("Harbour Bank <info@harbourbank.example>", subject, body, is_signed=True)

    statement = (
        "Your statement is ready",
        "Your monthly statement for the account is ready. Sign in to view it.",
    )
    offers = [
        from_bank(
            f"Exclusive {thing} offer", f"You are pre-approved for our new {thing}! Apply today and save."
        )
        for thing in ("credit card", "loan", "mortgage", "rewards card")
    ]
    lessons = [taught(from_bank(*statement), Evidence.READ) for _ in range(8)]
    model = fit(past + lessons + [taught(raw, Evidence.JUNKED) for raw in offers[:3]], starter)
    code = from_bank("Your sign-in code", "Your code is 482913. It expires in ten minutes. Never share it.")
    alert = from_bank("Unusual activity", "We stopped a payment of $950. Call us now if it was not you.")
    assert not junked(model, [from_bank(*statement), code, alert])
    assert junked(model, offers[3:])


def test_three_junked_spams_from_a_lists_address_leave_its_posts_alone(past, starter, letters):
    address = {
        "sender": "dev@lists.example",
        "is_signed": True,
        "headers": {"List-Id": "<dev.lists.example>"},
    }
    lessons = [taught(letters.ham("work", **address), Evidence.READ) for _ in range(100)]
    lessons += [taught(letters.spam("pills", **address), Evidence.JUNKED) for _ in range(3)]
    model = fit(past + lessons, starter)
    assert not junked(model, [letters.ham(kind, **address) for kind in ("work", "personal") * 10])
    assert junked(model, [letters.spam("pills", **address)])


@pytest.mark.parametrize("spam_count", [5, 80])
def test_a_signed_sign_in_code_stays_after_junked_phishing(past, starter, letters, spam_count):
    text = "Please verify your account. Confirm your identity and sign in, or your account will be suspended."
    phishing = [
        letters.write(f"Security <alert@secure{n}.example>", "Verify your account", text) for n in range(4)
    ]
    model = fit(past[: 120 + spam_count] + [taught(raw, Evidence.JUNKED) for raw in phishing[:3]], starter)
    text = "Your sign-in code is 482913. Enter it to verify your account. It expires in 10 minutes."
    code = letters.write("Notewell <no-reply@notewell.example>", "Verify your account", text, is_signed=True)
    assert (junked(model, [code]), junked(model, phishing[3:])) == (0, 1)


def test_a_language_that_only_spam_has_used_says_little():
    random = np.random.default_rng(0)

    def written_in(language):
        return extract({f"{language}{n}" for n in random.choice(1500, 150)} | {"auth:none"})

    kinds = [("native", Evidence.READ), ("foreign", Evidence.JUNKED)] * 60
    model = fit([Lesson(written_in(language), evidence, "", 0.0) for language, evidence in kinds])
    assert model.decide(written_in("native")).score < -0.8
    assert model.decide(written_in("foreign")).verdict != "spam"


def test_a_clue_that_old_lessons_could_not_have_had_is_not_absent_from_them(past, starter, letters):
    def as_first_read(one):
        keys = unpack(one.features.tokens)
        return replace(one, features=Features(keys[keys < FIRST_KEYS[Group.WORLD]].tobytes(), b"", 1))

    model = fit([one if one.is_spam else as_first_read(one) for one in past], starter)
    assert not junked(model, [letters.ham() for _ in range(40)])
    assert junked(model, [letters.spam() for _ in range(20)]) >= 18


@pytest.mark.xfail(strict=True, reason="good mail that already scores as good teaches nothing of its signs")
def test_the_owners_lessons_adjust_the_worlds_weights(past, starter, letters):
    def hidden(n):
        return letters.ham("personal", sender=f"friend@home{n}.example", to="undisclosed-recipients:;")

    models = fit(past, starter), fit(past + [lesson(hidden(n), False) for n in range(40)], starter)
    before, after = (one.decide(features_of(hidden(99))) for one in models)
    assert after.group_weights[Group.WORLD] < before.group_weights[Group.WORLD] - 0.03


def test_rescues_lower_the_weight_of_a_sign_that_they_share(past, starter, letters):
    def hidden(n):
        return letters.spam(sender=f"friend@home{n}.example", to="undisclosed-recipients:;")

    models = fit(past, starter), fit(past + [taught(hidden(n), Evidence.RESCUED) for n in range(40)], starter)
    before, after = (one.weights_of(keys_of([Answer.TO_NOBODY]))[0] for one in models)
    assert after < before - 0.03


@pytest.mark.xfail(strict=True, reason="nothing limits how much good wording takes off a score")
def test_padding_with_good_words_counts_for_little():
    random = np.random.default_rng(0)

    def words(start):
        return {f"w{n}" for n in start + random.choice(1500, 150)}

    model = fit(
        [Lesson(extract(words(0) | {"auth:pass"}), Evidence.READ, "", 0.0) for _ in range(60)]
        + [Lesson(extract(words(1200) | {"auth:fail"}), Evidence.JUNKED, "", 0.0) for _ in range(60)]
    )
    padded = extract({f"w{n}" for n in range(600)} | {"auth:fail"})
    unlimited = replace(model, calibration=replace(model.calibration, calibrated=False))
    assert model.decide(padded).score > unlimited.decide(padded).score / 2


def test_opening_missed_spam_is_not_approving_it(starter, letters):
    past = [taught(letters.ham(), Evidence.FILED) for _ in range(30)]
    past += [taught(letters.spam("pills"), Evidence.LEFT_BY_HOST) for _ in range(25)]
    missed, later = ([letters.spam("loan") for _ in range(25)] for _ in range(2))

    def typical_score(lessons):
        model = fit(past + lessons, starter)
        return np.median([model.decide(features_of(raw)).score for raw in later])

    unopened = typical_score([])
    opened, approved = (
        typical_score([taught(raw, evidence, first_score=0.2) for raw in missed])
        for evidence in (Evidence.READ, Evidence.RESCUED)
    )
    assert unopened - opened < (unopened - approved) / 4 > 0
