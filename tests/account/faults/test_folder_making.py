"""Folders are made where the server allows it, are found there again, and are not asked for without end."""

import shutil
import time
from unittest.mock import patch

import pytest

from tests.support.proton import Proton

FOLDERS = {"later": "Later", "unsure": "Unsure", "block": "Block", "allow": "Allow", "train_spam": "Teach"}
FOLDERS |= {"filing": ["Filed/*"]}
NAMES = ["Allow", "Block", "Filed", "Later", "Teach", "Unsure"]


def creates_in_a_pass(owner, minutes_later=0, exit_code=0):
    real, before = time.time, len(owner.proxy.sent("CREATE"))
    with patch("time.time", lambda: real() + 60 * minutes_later):
        owner.run_once(exit_code=exit_code)
    return len(owner.proxy.sent("CREATE")) - before


def assert_made_and_found_again(owner, prefix):
    owner.configure(account={"folders": FOLDERS})
    owner.run_once()
    assert [name for name in owner.folders() if name.startswith(prefix)] == [prefix + one for one in NAMES]
    assert (creates_in_a_pass(owner), owner.problem()) == (0, "")
    shutil.rmtree(owner.state_dir)
    assert (creates_in_a_pass(owner), owner.problem()) == (0, "")
    owner.put(owner.letters.ham(sender="pest@example.net"), prefix + "Block")
    owner.run_once()
    assert "pest@example.net" in owner.cli("senders").output


def test_on_proton_they_lie_under_folders_and_a_label_is_no_place(at_provider):
    owner = at_provider(Proton())
    owner.imap.create_folder("Labels/Later")
    assert_made_and_found_again(owner, "Folders/")
    assert len(owner.proxy.sent("CREATE")) == len(NAMES)
    assert "Folders/Later" in owner.cli("check", exit_code=None).output

    owner.configure(account={"folders": {"later": "Labels/Later", "filing": ["Labels/*"]}})
    assert creates_in_a_pass(owner) == 0
    assert owner.problem().count("is a label") == 2
    assert owner.proxy.sent(".*Labels") == []


def test_undo_takes_the_name_in_the_config(at_provider):
    owner = at_provider(Proton())
    owner.configure(account={"folders": {"junk": "Caught"}})
    spam = owner.put(owner.letters.blocked())
    owner.run_once()
    assert owner.messages("Folders/Caught") == [spam]
    owner.cli("undo", "--folder", "Caught")
    assert owner.messages("INBOX") == [spam]


def test_where_the_top_is_refused_they_lie_under_the_inbox(proxied):
    owner = proxied()
    owner.proxy.refuse('CREATE (?!"?INBOX/)', "NO Permission denied", times=None)
    assert_made_and_found_again(owner, "INBOX/")


@pytest.mark.parametrize("answer", ["NO Permission denied", "OK Done"])
@pytest.mark.parametrize("folders", [{"later": "Later"}, {"filing": ["Later/*"]}], ids=["folder", "parent"])
def test_a_refusal_is_reported_while_the_wait_grows(proxied, folders, answer):
    owner = proxied()
    owner.configure(account={"folders": folders})
    refusal = owner.proxy.refuse("CREATE", answer, times=None)
    tried = [creates_in_a_pass(owner, minutes) > 0 for minutes in (0, 1, 16, 32, 47)]
    assert tried == [True, False, True, False, True]
    assert creates_in_a_pass(owner, 48) == 0
    assert "Later" in owner.problem()

    owner.proxy.rules.remove(refusal)
    owner.configure(account={"folders": folders | {"sent": "Sent"}})
    assert (creates_in_a_pass(owner, 49), owner.problem()) == (1, "")


def test_the_wait_for_junk_stays_short(proxied, bare_dovecot):
    owner = proxied(server=bare_dovecot)
    owner.proxy.refuse("CREATE", "NO Permission denied", times=None)
    tried = [creates_in_a_pass(owner, minutes, exit_code=1) > 0 for minutes in (0, 1, 16, 32)]
    assert (tried, "Set folders.junk" in owner.problem()) == ([True, False, True, True], True)
