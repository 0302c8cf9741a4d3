import random

import numpy as np

from mailfilter.clues.keys import SKETCH_CELL, SKETCH_CELLS, extract
from mailfilter.model.copies import Sketches, is_more_of_the_same, is_near_copy
from tests.support.lessons import body_tokens


def text(seed, length=120):
    chance = random.Random(seed)
    return ["".join(chance.choices("abcdefghij", k=6)) for _ in range(length)]


def features(words):
    return extract(body_tokens(" ".join(words)))


def sketch(words):
    return features(words).sketch


def test_a_lightly_reworded_copy_is_known_and_other_mail_is_not():
    for seed in range(20):
        spam = text(seed)
        reworded = [f"new{at}" if at % 15 == 0 else word for at, word in enumerate(spam)]
        assert is_near_copy(sketch(reworded), Sketches([sketch(spam)]), Sketches([sketch(text(99))]))
        assert not is_near_copy(sketch(text(seed + 100)), Sketches([sketch(spam)]), Sketches([]))


def test_a_template_that_good_mail_shares_makes_no_copy():
    spam, good, new = (sketch(text(0) + text(seed, 10)) for seed in (1, 2, 3))
    assert is_near_copy(new, Sketches([spam]), Sketches([]))
    assert not is_near_copy(new, Sketches([spam]), Sketches([good]))


def test_a_few_words_make_no_copy():
    thanks = sketch(["thanks", "see", "you"])
    assert not is_near_copy(thanks, Sketches([thanks]), Sketches([]))


def test_an_authors_footer_makes_no_other_message_one_of_a_series():
    for seed in range(0, 200, 10):
        footer, offers = text(seed, 100), [text(seed + number, 50) for number in (1, 2, 3)]
        series = [features(offer + footer) for offer in offers]
        assert is_more_of_the_same(features(offers[0] + footer), series)
        assert not is_more_of_the_same(features(text(seed + 4, 30) + footer), series)


def test_similarity_is_jaccards_index_of_the_filled_cells():
    def cells(*first):
        return np.pad(np.array(first, SKETCH_CELL), (0, SKETCH_CELLS - len(first))).tobytes()

    others = Sketches([cells(9, 9, 9, 9, 9), b"", cells(1, 2, 7, 0, 5)])
    assert len(others) == 2
    assert others.highest_similarity(cells(1, 2, 3, 4)) == 2 / 5
