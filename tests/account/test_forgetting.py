"""The model is a function of the lessons in force, whatever was taught and taken back on the way."""

from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from mailfilter.account.history.records import forget
from mailfilter.domain.record import Meaning, Record
from mailfilter.mail.envelope import read_envelope
from mailfilter.model.fit import fit
from mailfilter.store.state import open_store
from tests.support.lessons import content_of, features_of, lesson
from tests.support.letters import Letters

LETTERS = Letters(seed=3)
MAIL = [LETTERS.ham() for _ in range(24)] + [LETTERS.spam() for _ in range(16)]
SETTLED = [(at, "ham" if at < 24 else "spam", False) for at in (*range(16), *range(24, 34))]
STEPS = st.tuples(st.integers(0, len(MAIL) - 1), st.sampled_from(["ham", "spam", None]), st.booleans())


def teach(store, at, label, is_correction):
    envelope = read_envelope(MAIL[at])
    store.messages.add(envelope.identity, envelope, 0.0, 0.0)
    if label is None:
        forget(store, [envelope.identity])
    else:
        evidence = lesson(MAIL[at], label == "spam", is_correction).evidence
        store.messages.save(envelope.identity, Record(0.0), Meaning(evidence, 0.0))
        store.lessons.save_features(envelope.identity, features_of(MAIL[at]))


@settings(max_examples=25, derandomize=True, database=None, deadline=None)
@given(st.lists(STEPS, min_size=1, max_size=12), st.randoms(use_true_random=False))
def test_a_lesson_that_was_replaced_or_forgotten_leaves_no_trace(steps, random):
    with open_store(Path("unused"), "empty") as store:
        for step in SETTLED + steps:
            teach(store, *step)
        lived_through = fit(list(store.lessons.all().values()))
    last_word = {at: (label, is_correction) for at, label, is_correction in SETTLED + steps}
    in_force = [lesson(MAIL[at], label == "spam", fixed) for at, (label, fixed) in last_word.items() if label]
    random.shuffle(in_force)
    assert content_of(lived_through) == content_of(fit(in_force))
