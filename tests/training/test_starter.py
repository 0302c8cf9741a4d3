"""The shipped starter, on an empty mailbox."""

import json
from pathlib import Path

import pytest

from mailfilter.clues.groups import Group
from mailfilter.clues.keys import GROUP_SHIFT, keys_of
from mailfilter.clues.wording import DISGUISED
from mailfilter.clues.world.answers import ASSURANCES, WARNINGS
from mailfilter.model.file import SHIPPED_STARTER, load_model
from tests.support.letters import HAM
from tests.training.verdicts import day_one_mail, moved

DRESSES = {
    "plain": {},
    "html": {"is_html": True},
    "few headers": {"headers": dict.fromkeys(["Authentication-Results", "Received", "Message-ID", "Date"])},
    "many headers": {"headers": {f"X-Relay-{number}": "ok" for number in range(50)}},
}


@pytest.fixture(scope="module")
def starter():
    return load_model(SHIPPED_STARTER)


def test_it_is_small_and_holds_no_rare_token(starter):
    assert SHIPPED_STARTER.stat().st_size <= 3_000_000
    wording = starter.keys >> GROUP_SHIFT <= Group.SUBJECT
    assert (starter.spam_counts.astype(int) + starter.ham_counts)[wording].min() >= 10
    assert set(starter.keys[~wording]) == set(keys_of([*WARNINGS, *ASSURANCES, DISGUISED]))


@pytest.mark.parametrize("dress", DRESSES)
def test_lottery_spam_is_moved(starter, letters, dress):
    mail = day_one_mail(letters, is_spam=True, **DRESSES[dress])
    assert len(moved(starter, mail)) >= 0.9 * len(mail)
    assert len(moved(starter, [letters.spam("lottery", **DRESSES[dress]) for _ in range(20)])) == 20


@pytest.mark.parametrize("dress", DRESSES)
def test_good_mail_stays_even_unsigned(starter, letters, dress):
    mail = day_one_mail(letters, is_spam=False, **DRESSES[dress])
    mail += [letters.ham(kind, is_signed=False, **DRESSES[dress]) for kind in HAM for _ in range(10)]
    assert moved(starter, mail) == []


def test_evaluate_counts_what_a_model_file_would_move(cli, starter, letters):
    caught = len(moved(starter, day_one_mail(letters, is_spam=True, headers={"From": None})))
    result = cli("evaluate", Path(__file__).with_name("day_one.tsv"), "--model", SHIPPED_STARTER, "--json")
    assert json.loads(result.stdout)["confusion_at_threshold"] == [[20, 0], [20 - caught, caught]]
