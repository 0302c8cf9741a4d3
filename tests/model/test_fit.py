from dataclasses import replace

import pytest

from mailfilter.clues.groups import Group
from mailfilter.clues.keys import FIRST_KEYS, extract, names_of
from mailfilter.clues.tokens import tokenize_wording
from mailfilter.domain.lesson import Evidence
from mailfilter.mail.message import read_message
from mailfilter.model.file import SHIPPED_STARTER, load_model
from mailfilter.model.fit import fit, junks_good_mail
from mailfilter.model.online import online_scores
from tests.support.lessons import features_of, history, lesson, tokens_in
from tests.support.letters import Letters

BUDGET = 0.001


@pytest.fixture(scope="module")
def past():
    return history(Letters(seed=5), ham=200, spam=200)


@pytest.fixture(scope="module")
def model(past):
    return fit(past)


@pytest.fixture(scope="module")
def starter():
    return load_model(SHIPPED_STARTER)


@pytest.fixture(scope="module")
def wording_starter(starter):
    return starter.keeping(starter.keys < FIRST_KEYS[Group.SENDER])


def verdicts(model, mail):
    return {model.verdict(model.score(features_of(raw)), authenticated=True) for raw in mail}


def test_mail_from_new_senders_is_sorted(model, letters):
    assert verdicts(model, [letters.spam() for _ in range(20)]) == {"spam"}
    assert verdicts(model, [letters.ham(sender=f"new@place{n}.example") for n in range(20)]) == {"ham"}


def test_the_clues_add_up_to_the_score_and_carry_their_counts(model, past, letters):
    raw = letters.spam("lottery")
    features, names = features_of(raw), names_of(tokens_in(raw))
    whole, short = model.explain(features, 10_000), model.explain(features, 5)
    assert model.bias + sum(clue.weight for clue in whole.clues) == pytest.approx(model.score(features))
    assert (short.score, short.clues) == (model.score(features), whole.clues[:5])
    assert short.rest_count == len(whole.clues) - 5
    [clue] = [clue for clue in whole.clues if names[clue.key] == "layout:text/plain"]
    having = [x.is_spam for x in past if clue.key in memoryview(x.features.tokens).cast("I")]
    assert (clue.spam_count, clue.ham_count) == (having.count(True), having.count(False))


@pytest.mark.parametrize("strays", [1, 3, 10, 20])
def test_spam_left_in_the_inbox_neither_stops_sorting_nor_fails_the_check(letters, strays):
    letters.count = 1000  # or the length of a Message-ID would set the strays and the new spam apart
    lessons = history(letters, ham=200, spam=200) + [lesson(letters.spam(), False) for _ in range(strays)]
    model = fit(lessons)
    assert not junks_good_mail(model, lessons, BUDGET)
    caught = [verdicts(model, [letters.spam()]) == {"spam"} for _ in range(40)]
    assert sum(caught) >= 32


@pytest.mark.parametrize(
    ("sender", "is_rescued"), [(None, True), ("regular@shop.example", False)], ids=["rescued", "regular"]
)
def test_known_good_mail_is_never_excused_as_strays(model, past, letters, sender, is_rescued):
    details = {"sender": sender} if sender else {}
    good = [lesson(letters.spam("lottery", **details), False, is_rescued) for _ in range(10)]
    assert junks_good_mail(model, past + good, BUDGET)


def test_a_model_that_junks_everything_fails_the_check_even_among_strangers(model, past, letters):
    strangers = [lesson(letters.ham(sender=f"one@place{n}.example"), False) for n in range(20)]
    assert junks_good_mail(replace(model, bias=100.0), past[200:] + strangers, BUDGET)


def test_one_correction_outweighs_settled_mail_like_it(model, past, letters):
    wording = {"subject": "Tiles", "body": "Wholesale roof tiles ship weekly from our coastal depot."}
    first, second = (letters.ham("work", sender="sales@tiles.example", **wording) for _ in range(2))
    assert model.score(features_of(second)) < 0
    assert verdicts(fit([*past, lesson(first, True, True)]), [second]) == {"spam"}


def test_the_starter_fades_as_lessons_grow(starter, letters):
    weights = [fit(history(letters, size, size), starter).calibration.starter_weight for size in (2, 20, 500)]
    assert weights[0] == 1 > weights[1] > 3 * weights[2] > 0


def test_a_starter_of_wording_alone_spares_authenticated_mail(starter, wording_starter):
    score = starter.calibration.threshold + 1
    assert starter.verdict(score, authenticated=True) == "spam"
    assert wording_starter.verdict(score, authenticated=False) == "spam"
    assert wording_starter.verdict(score, authenticated=True) == "unsure"


def test_good_mail_alone_lowers_the_starters_threshold_within_bounds(starter, letters):
    good = [lesson(letters.ham("work", sender=f"one@place{n}.example"), False) for n in range(100)]
    few, many = (fit(good[:count], starter).calibration.threshold for count in (5, 100))
    assert starter.calibration.threshold == few > many > starter.calibration.unsure_threshold


def test_a_rescue_lifts_the_starters_threshold_over_it(starter, letters):
    rescued = lesson(letters.spam("lottery"), False, True)
    model = fit([rescued], starter)
    assert model.verdict(model.score(rescued.features), authenticated=False) != "spam"


def test_wording_alone_gives_a_starters_whole_score(wording_starter, model, letters):
    starter, raw = wording_starter, letters.spam("phish")
    assert starter.score(extract(tokenize_wording(read_message(raw)))) == starter.score(features_of(raw))
    assert (starter.knows_only_wording, model.knows_only_wording) == (True, False)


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
    assert fit(later_first).calibration.threshold == pytest.approx(model.calibration.threshold, abs=0.02)


@pytest.mark.parametrize("strays", [1, 3])
def test_blatant_spam_left_in_the_inbox_is_not_learned_even_if_junk_has_none_like_it(
    starter, letters, strays
):
    lessons = history(letters, ham=70, spam=0) + [lesson(letters.spam("pills"), True) for _ in range(30)]
    lessons += [lesson(letters.spam("lottery"), False) for _ in range(strays)]
    assert verdicts(fit(lessons, starter), [letters.spam("lottery") for _ in range(10)]) == {"spam"}


def test_a_decision_adds_up_by_group_and_lists_the_worlds_clues(model, letters):
    features = features_of(letters.spam("lottery"))
    decision = model.decide(features, 1, is_authenticated=False)
    assert decision.bias + sum(decision.group_weights) == pytest.approx(model.score(features))
    of_world = [clue.weight for clue in decision.clues if clue.key >= FIRST_KEYS[Group.WORLD]]
    assert sum(of_world) == pytest.approx(decision.group_weights[Group.WORLD])
    assert sum(clue.key < FIRST_KEYS[Group.PAIRS] for clue in decision.clues) == 3
    assert len(decision.clues) + decision.rest_count == len(model.explain(features, 10_000).clues)
