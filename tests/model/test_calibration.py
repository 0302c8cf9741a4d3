"""Thresholds from made-up scores, whose true rates are known."""

from statistics import NormalDist

import numpy as np
import pytest

from mailfilter.domain.lesson import Evidence, Features, FirstScore, Lesson
from mailfilter.model.calibration import HeldOut, calibrate

GOOD, SPAM = NormalDist(-2.4, 1.0), NormalDist(2.5, 1.0)


def rows(evidence, scores, drift=None, threshold=0.8):
    """With `drift`, each was first scored that much higher than it is when held out."""
    return [(evidence, x, None if drift is None else FirstScore(x + drift, threshold)) for x in scores]


def good(count=3000, seed=0, **record):
    return rows(Evidence.READ, GOOD.samples(count, seed=seed), **record)


def spam(count=600, **record):
    return rows(Evidence.JUNKED, SPAM.samples(count, seed=1), **record)


def levels(entries, budget=0.001):
    lessons = [Lesson(Features(b"", b"", 2), evidence, "", 0.0, first) for evidence, _, first in entries]
    scores = np.array([score for _, score, _ in entries], np.float32)
    held_out = HeldOut(scores, np.ones(len(scores), bool), np.arange(len(scores)))
    return calibrate(lessons, held_out, budget, 0.0)


@pytest.mark.parametrize("budget", [0.005, 0.001, 0.0001])
def test_the_budget_is_kept_and_used(budget):
    found = [levels(good(seed=seed) + spam(), budget) for seed in range(5)]
    assert budget / 20 < np.mean([1 - GOOD.cdf(one.threshold) for one in found]) < 1.3 * budget


def test_a_smaller_budget_misses_more_spam():
    strict, loose = levels(good() + spam(), 0.0001), levels(good() + spam(), 0.005)
    assert strict.expected_spam_missed > loose.expected_spam_missed
    assert (strict.ham_count, strict.spam_count) == (3000, 600)


@pytest.mark.parametrize("evidence", [Evidence.READ, Evidence.RESCUED])
@pytest.mark.parametrize("drift", [None, 0])
def test_a_few_wrong_lessons_hardly_move_it(evidence, drift):
    clean = good(1000, drift=drift) + spam()
    shift = levels(clean + rows(evidence, [12.0] * 3, drift)).threshold - levels(clean).threshold
    assert abs(shift) < 0.15


def test_it_comes_down_as_good_senders_grow_however_low_they_score():
    few, more, many = (levels(rows(Evidence.READ, [-5.0] * n) + spam()).threshold for n in (10, 100, 1000))
    assert few > 1 > more > many > 0


def test_the_record_of_first_scores_moves_it_either_way():
    lower, plain, higher = (levels(good(drift=drift) + spam()).threshold for drift in (-0.5, None, 1))
    assert lower + 0.2 < plain < higher - 0.2


def test_the_misses_that_really_happened_are_the_ones_expected():
    found = levels(good() + spam(drift=-1.5))
    assert found.expected_spam_missed == pytest.approx(SPAM.cdf(found.threshold + 1.5), abs=0.07)


def test_a_record_of_only_caught_spam_does_not_flatter():
    assert levels(good() + spam(drift=5)).expected_spam_missed == levels(good() + spam()).expected_spam_missed


def test_first_scores_from_the_starters_days_do_not_count():
    assert levels(good(drift=2, threshold=2) + spam(drift=-2, threshold=2)) == levels(good() + spam())


def test_without_held_out_spam_there_is_no_calibration():
    assert levels(good(20) + rows(Evidence.JUNKED, [np.nan])) is None


def test_a_rate_below_the_budget_is_not_claimed_on_little_evidence():
    assert levels(rows(Evidence.READ, [-5.0] * 50) + spam()).expected_ham_junked == 0.001
