import pytest

from mailfilter.clues.keys import extract
from mailfilter.clues.wording import subject_tokens
from mailfilter.clues.words import lower_words, masked
from tests.support.lessons import body_tokens

LETTER = (
    "Your sign-in code is {}. Nobody from our team will ever ask you for it, so please keep it to yourself."
)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("482913", "750264"),
        ("482 913", "750 264"),
        ("4\n8\n2\n1", "7\n5\n0\n2"),
        ("4111 1111 1111 1111", "5500 0000 0000 0004"),
        ("GB29 NWBK 6016 1331", "DE44 MIDL 5001 0517"),
        ("G-482913", "H-750264"),
        ("X7K9QP", "B2M4ZT"),
        ("x7k9qp", "b2m4zt"),
        ("K7Q XPM", "B2Z TRW"),
        ("XPM K7Q", "TRW B2Z"),
        ("X 7 K Q", "B 2 M Z"),
        ("ab1c-defg-hijk", "zy2x-wvut-srqp"),
        ("KQ7\u2011XPM", "BZ2\u2011TRW"),
        ("WDJB-MJHT", "QXZP-LMRV"),
        ("۴۸۲۹۱۳", "۷۵۰۲۶۴"),
        ("४८२९१३", "७५०२६४"),
        ("รหัส๔๘๒๙", "รหัส๗๕๐๒"),
        ("验证码４８２９１３", "验证码７５０２６４"),
        ("四八二九", "七五〇二"),
        ("❹❽❷", "❼❺❶"),
        ("4\ufe0f\u20e38\ufe0f\u20e3", "7\ufe0f\u20e35\ufe0f\u20e3"),
    ],
)
def test_two_codes_of_one_shape_leave_the_same_lesson(one, other):
    texts = [LETTER.format(code) for code in (one, other)]
    first, second = (extract(body_tokens(text) | subject_tokens(text)) for text in texts)
    assert first.sketch and first == second
    assert lower_words(one) == lower_words(other)


def test_the_shape_and_the_words_around_it_remain():
    assert body_tokens("WIN a well-known 150p prize NOW TOO") >= {
        *("win", "well", "known", "number:999a", "pair:999a prize", "capitals:TOO")
    }


def test_an_identifier_is_masked_and_a_name_is_not():
    assert masked("list-207@x7k.example") == "list-999@a9a.example"
