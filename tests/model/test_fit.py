from dataclasses import replace

import numpy as np
import pytest

from mailfilter.clues.keys import CLUE_VERSION, FIRST_KEYS, Group, names_of, unpack
from mailfilter.domain.lesson import Evidence, Features
from mailfilter.model.fit import fit
from mailfilter.training.online import online_scores
from tests.model.mailboxes import verdicts
from tests.support.lessons import features_of, history, lesson, tokens_in
from tests.support.letters import Letters


@pytest.fixture(scope="module")
def past():
    return history(Letters(seed=5), ham=200, spam=200)


@pytest.fixture(scope="module")
def model(past):
    return fit(past)


@pytest.mark.parametrize("is_spam", [True, False])
def test_world_clues_that_outdated_lessons_lack_are_not_learned_as_the_other_label(model, past, is_spam):
    def outdated(one):
        keys = unpack(one.features.tokens)
        kept = keys[keys < FIRST_KEYS[Group.WORLD]].tobytes()
        return replace(one, features=Features(kept, one.features.sketch, CLUE_VERSION - 1))

    upgraded = fit([outdated(one) if one.is_spam == is_spam else one for one in past])
    assert model.weights[model.keys >= FIRST_KEYS[Group.WORLD]].any()
    assert not upgraded.weights[upgraded.keys >= FIRST_KEYS[Group.WORLD]].any()
    assert verdicts(upgraded, [Letters(seed=6).spam()]) == {"spam"}


def test_mail_from_new_senders_is_sorted(model, letters):
    assert verdicts(model, [letters.spam() for _ in range(20)]) == {"spam"}
    assert verdicts(model, [letters.ham(sender=f"new@place{n}.example") for n in range(20)]) == {"ham"}


def test_the_clues_add_up_to_the_score_and_carry_their_counts(model, past, letters):
    raw = letters.spam("lottery")
    features, names = features_of(raw), names_of(tokens_in(raw))
    whole, short = model.decide(features, 10_000), model.decide(features, 5)
    assert model.bias + sum(clue.weight for clue in whole.clues) == pytest.approx(
        model.decide(features).score
    )
    assert (short.score, short.clues[:5]) == (whole.score, whole.clues[:5])
    assert short.rest_count == len(whole.clues) - len(short.clues)
    [clue] = [clue for clue in whole.clues if names[clue.key] == "layout:text/plain"]
    having = [x.is_spam for x in past if clue.key in memoryview(x.features.tokens).cast("I")]
    assert (clue.spam_count, clue.ham_count) == (having.count(True), having.count(False))


@pytest.mark.parametrize("strays", [1, 20])
def test_spam_left_in_the_inbox_does_not_stop_the_sorting(letters, strays):
    letters.count = 1000  # or the length of a Message-ID would set the strays and the new spam apart
    lessons = history(letters, ham=200, spam=200) + [lesson(letters.spam(), False) for _ in range(strays)]
    model = fit(lessons)
    caught = [verdicts(model, [letters.spam()]) == {"spam"} for _ in range(40)]
    assert sum(caught) >= 32


def test_one_correction_outweighs_settled_mail_like_it(model, past, letters):
    wording = {"subject": "Tiles", "body": "Wholesale roof tiles ship weekly from our coastal depot."}
    first, second = (letters.ham("work", sender="sales@tiles.example", **wording) for _ in range(2))
    assert model.decide(features_of(second)).score < 0
    assert verdicts(fit([*past, lesson(first, True, True)]), [second]) == {"spam"}


def test_the_starter_never_fades(starter, letters):
    model = fit(history(letters, 300, 300), starter)
    assert (model.weights - model.learned)[np.isin(model.keys, starter.keys)] == pytest.approx(
        starter.weights, abs=1e-5
    )


def test_an_online_score_owes_nothing_to_its_own_or_later_labels(letters):
    stream = [lesson(make(), make == letters.spam) for make in (letters.ham, letters.spam) * 20]
    flipped = stream[:30] + [
        replace(x, evidence=Evidence.READ if x.is_spam else Evidence.LEFT_BY_HOST) for x in stream[30:]
    ]
    honest, changed = list(online_scores(stream)), list(online_scores(flipped))
    assert honest[:31] == changed[:31]
    assert honest[31:] != changed[31:]


def test_the_threshold_does_not_hang_on_which_sender_came_first(past, model):
    later_first = [replace(x, received=-at) for at, x in enumerate(past)]
    assert fit(later_first).calibration.thresholds == pytest.approx(model.calibration.thresholds, abs=0.02)


@pytest.mark.parametrize("strays", [1, 3])
def test_blatant_spam_left_in_the_inbox_is_not_learned_even_if_junk_has_none_like_it(
    starter, letters, strays
):
    lessons = history(letters, ham=70, spam=0) + [lesson(letters.spam("pills"), True) for _ in range(30)]
    lessons += [lesson(letters.spam("lottery"), False) for _ in range(strays)]
    assert verdicts(fit(lessons, starter), [letters.spam("lottery") for _ in range(10)]) == {"spam"}


def test_a_decision_adds_up_by_group_and_lists_the_worlds_clues(model, letters):
    features = features_of(letters.spam("lottery"))
    decision = model.decide(features, 1)
    assert decision.bias + sum(decision.group_weights) == pytest.approx(model.decide(features).score)
    of_world = [clue.weight for clue in decision.clues if clue.key >= FIRST_KEYS[Group.WORLD]]
    assert sum(of_world) == pytest.approx(sum(decision.group_weights[Group.WORLD :]))
    assert len(decision.clues) <= len(of_world) + 1
    assert len(decision.clues) + decision.rest_count == len(model.decide(features, 10_000).clues)


@pytest.mark.parametrize("is_spam", [True, False])
def test_a_stream_that_begins_with_one_kind_scores_its_like_as_that_kind(letters, is_spam):
    usual, other = (letters.spam, letters.ham) if is_spam else (letters.ham, letters.spam)
    stream = [lesson(usual(), is_spam) for _ in range(30)] + [lesson(other(), not is_spam)]
    *_, like, unlike = (score if is_spam else -score for score in online_scores(stream))
    assert like > unlike >= 0
