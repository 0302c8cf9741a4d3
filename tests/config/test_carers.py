from pathlib import Path

import pytest

from mailfilter.config.document import ConfigError
from mailfilter.config.load import parse_settings


def load(*extras, top=""):
    """Accounts ann, bob and so on, one to a line from line 2."""
    rows = [
        f"- {{name: {name}, user: {name}@example.org, host: localhost, password: x, {extra}}}"
        for name, extra in zip(("ann", "bob", "cy"), extras, strict=False)
    ]
    return parse_settings("\n".join(["accounts:", *rows, top]), Path("/config.yaml"))


def test_a_household_is_off_until_it_is_asked_for():
    assert not load("").household
    assert load("", top="household: yes").household


@pytest.mark.parametrize("typed", ["ann", "Ann", "ann@example.org"])
def test_a_carer_is_found_by_name_or_user(typed):
    settings = load("", f"looked_after_by: {typed}")
    ann, bob = settings.accounts
    assert (bob.looked_after_by, settings.carer_of(bob), settings.carer_of(ann)) == ("ann", ann, None)


def test_naming_a_carer_means_weekly_notes_unless_they_are_off():
    accounts = load("", "looked_after_by: ann", "looked_after_by: bob, digest: off").accounts
    assert [one.digest for one in accounts] == ["off", "weekly", "off"]


@pytest.mark.parametrize(
    ("carers", "line", "words"),
    [
        (["", "anne"], 3, "The names are: ann, bob"),
        (["ann"], 2, "circle: ann, looked after by ann"),
        (["bob", "ann"], 3, "circle"),
        (["bob", "cy", "ann"], 4, "circle"),
        (["bob", "cy", "bob"], 4, "circle"),
    ],
)
def test_an_unknown_carer_or_a_circle_is_refused_with_its_line(carers, line, words):
    with pytest.raises(ConfigError, match=rf"(line |:){line}\b.*looked_after_by.*{words}"):
        load(*(carer and f"looked_after_by: {carer}" for carer in carers))
