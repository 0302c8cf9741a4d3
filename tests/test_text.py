import pytest

from mailfilter.app.notes.note import unlinked
from mailfilter.text import printable, stored_text

INVISIBLE = "\u00ad\u034f\u061c\u180e\u200b\u200c\u200d\u200e\u202e\u2060\u2065\u2066\u3164\ufeff\U000e0041"


@pytest.mark.parametrize("char", INVISIBLE, ids=ascii)
@pytest.mark.parametrize("show", [printable, stored_text, unlinked])
def test_invisible_characters_are_left_out(show, char):
    assert show(f"{char.join('Winter')} {char} sale") == "Winter sale"


def test_they_take_no_room_and_smuggle_no_code_or_link():
    assert printable("\u200b" * 500 + "Winter", 10) == "Winter"
    assert stored_text("Your code is " + "\u200b".join("481516")) == "Your code is ######"
    assert unlinked("example\u200b.\u200bcom") == "example·com"


@pytest.mark.parametrize("text", ["\u0645\u06cc\u200c\u0631\u0648\u0645", "👩\u200d💻", "❤\ufe0f\u200d🔥"])
def test_joiners_that_spell_something_stay(text):
    assert printable(text) == text


def test_controls_cannot_act():
    assert printable("é\x1b[2J\x9b\r\nx") == "é?[2J? x"
