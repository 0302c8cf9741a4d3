"""Thresholds from made-up scores, whose true rates are known, and the budget at work."""

from statistics import NormalDist

import numpy as np
import pytest

from mailfilter.clues.keys import extract
from mailfilter.domain.decision import Category
from mailfilter.model.fit import fit
from mailfilter.model.thresholds import GoodScores, after_lessons, on_first_day, without_reference
from tests.support.lessons import features_of, tokens_in
from tests.training.verdicts import day_one_mail

GOOD = NormalDist(-1.5, 1.0)


def good(count=3000, shift=0.0, seed=0, more=()):
    """The same scores in each category."""
    scores = np.append(np.add(GOOD.samples(count, seed=seed), shift), more)
    return GoodScores(np.tile(scores, 3), np.repeat(range(3), len(scores)), np.ones(3 * len(scores)))


def for_letters(own, reference, budget=0.001):
    if own is None:
        return on_first_day(reference, budget).thresholds[Category.LETTER]
    levels = without_reference(own, budget) if reference is None else after_lessons(own, reference, budget)
    return levels.thresholds[Category.LETTER]


@pytest.mark.parametrize("budget", [0.01, 0.001, 0.0001])
def test_the_budget_is_kept_and_used(budget):
    found = [for_letters(None, good(seed=seed), budget) for seed in range(5)]
    assert budget / 5 < np.mean([1 - GOOD.cdf(level) for level in found]) < 2 * budget


def test_no_category_shelters_spam():
    scores, categories, votes = good()
    levels = on_first_day(GoodScores(scores + (categories == Category.NOTICE), categories, votes), 0.001)
    assert len(set(levels.thresholds)) == 1
    assert min(levels.thresholds) > max(levels.unsure_thresholds)


def test_a_few_wrong_lessons_hardly_move_it():
    assert for_letters(good(more=[12.0] * 3), good()) == pytest.approx(for_letters(good(), good()), abs=0.15)


def test_the_owners_scores_prevail_as_they_grow():
    reference = good(shift=1.5)
    none, few, many = (for_letters(good(count), reference) for count in (0, 5, 5000))
    assert few == pytest.approx(none, abs=0.2)
    assert many == pytest.approx(for_letters(None, good(5000)), abs=0.4)
    assert many < none - 1


def test_a_category_that_the_owner_never_had_keeps_the_references_threshold():
    mailings = GoodScores(np.full(500, -5.0), np.full(500, Category.MAILING), np.ones(500))
    assert for_letters(mailings, good()) >= for_letters(None, good())


def test_with_no_reference_it_comes_down_only_as_good_senders_grow():
    few, more, many = (for_letters(good(count, shift=-5), None) for count in (3, 30, 300))
    assert few > 1 > more > many > 0


@pytest.mark.parametrize("has_lessons", [False, True])
def test_a_larger_budget_moves_more_mail(starter, shops, letters, has_lessons):
    strict, loose = (fit(shops * has_lessons, starter, budget) for budget in (0.0001, 0.01))
    # From harmless to blatant in small steps, so that some fall between any two thresholds.
    note = tokens_in(letters.ham("personal"))
    pitches = [sorted(tokens_in(raw)) for raw in day_one_mail(letters, is_spam=True)]
    mail = [extract(note.union(pitch[::step])) for pitch in pitches for step in (1, 2, 4)]
    mail += [features_of(letters.spam(is_signed=bool(n % 2))) for n in range(40)]
    mail += map(extract, pitches)
    few, many = ({x for x in mail if model.decide(x).verdict == "spam"} for model in (strict, loose))
    assert set() < few < many
