"""The notes of an account that is looked after, as they reach the carer on Dovecot."""

from dataclasses import replace
from email import message_from_bytes, policy

import pytest

from mailfilter.app.notes.outbox import waiting_notes
from mailfilter.app.notes.problems import send_failure_note
from mailfilter.config import OAuth, load_settings
from mailfilter.errors import CredentialError
from mailfilter.imap.errors import LoginRefusedError, UnreachableError
from tests.app.test_notes import notes, sections, text_of
from tests.support.owner import ANSWERED, SEEN
from tests.support.servers import free_ports, wait_for

SCAMS = "LIKELY SCAMS STILL IN THE INBOX"


def weekly_ones(notes):
    return [note for note in notes if "<scam." not in note["Message-ID"]]


def test_the_carer_hears_of_scams_in_the_inbox_and_good_mail_in_junk(home, letters):
    home.configure(mum={"digest": "off"})
    home.mum.file_history(ham=120, spam=60)
    home.run()
    home.mum.put(letters.spam("lottery", subject="Read before any pass"), flags=[SEEN])
    home.mum.put(letters.ham("personal", subject="Private"))
    home.mum.put(letters.ham("personal", sender="new@else.example", subject="Looks good"), "Junk")
    home.configure()
    [note] = weekly_ones(home.run())
    assert note["Subject"] == "Mum: 1 likely scam is in the inbox. 1 message in “Junk” may be good."
    assert sections(note) == {"WORTH A LOOK IN “JUNK”": ["Looks good"], SCAMS: ["Read before any pass"]}
    text = text_of(note)
    assert "The week in mail for Mum" in text and "ask Mum to move it" in text and "Your" not in text
    assert "knows that it missed a spam only when" in text and "all is well" not in text


def test_a_scam_is_listed_while_it_stays_even_if_it_was_answered(home, letters, let_pass, doubt_everything):
    doubt_everything()
    kept, gone = (home.mum.put(letters.spam(subject=subject)) for subject in ("Kept", "Gone"))
    home.run()
    home.mum.flag(kept, SEEN, ANSWERED)
    home.mum.delete(gone, "INBOX")
    let_pass(days=7.1)
    first, second = weekly_ones(home.run())
    assert (sorted(sections(first)[SCAMS]), sections(second)) == (["Gone", "Kept"], {SCAMS: ["Kept"]})


def test_an_offline_carer_holds_nothing_up_and_gets_the_note_later_and_never_learns_it(home, letters):
    home.configure(carer={"port": free_ports(1)[0]})
    spam = home.mum.put(letters.blocked())
    assert home.run(exit_code=1) == [] and home.mum.where(spam) == ["Junk"]
    home.configure()
    settings = load_settings(home.carer.config)
    [path] = waiting_notes(settings, settings.accounts[0])
    waiting = path.read_bytes()
    assert len(home.run()) == 1
    path.write_bytes(waiting)  # as if killed just after the delivery
    assert len(home.run()) == 1 and not path.exists()
    home.carer.move(waiting, "INBOX", "Junk")
    home.run()
    assert home.carer.status()["lessons"] == {"spam": 0, "ham": 0}


@pytest.mark.parametrize("fault", ["password", "port"])
def test_the_carer_hears_once_that_an_account_cannot_log_in(home, fault):
    home.configure(mum={fault: free_ports(1)[0]})
    home.run(exit_code=1)
    [note] = home.run(exit_code=1)
    assert note["Subject"] == "mailfilter has stopped sorting Mum's mail" and "Mum's" in text_of(note)


@pytest.mark.parametrize("error", [LoginRefusedError("No."), CredentialError("No.")])
@pytest.mark.parametrize("has_oauth", [False, True])
def test_the_password_is_blamed_only_where_there_is_one(home, error, has_oauth):
    home.configure()
    settings = load_settings(home.carer.config)
    sam, mum = settings.accounts
    settings.account_dir(mum).mkdir(parents=True, exist_ok=True)
    send_failure_note(settings, replace(mum, oauth=OAuth(client_id="x")) if has_oauth else mum, error)
    [path] = waiting_notes(settings, sam)
    text = text_of(message_from_bytes(path.read_bytes(), policy=policy.default))
    assert "It cannot log in." in text
    assert ("Perhaps the password was changed." in text) != has_oauth


def test_on_a_full_disk_the_note_goes_straight_to_the_carer(home, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("mailfilter.app.notes.outbox.write_whole", full)
    home.configure(mum={"password": "wrong"})
    home.run(exit_code=1)
    assert [note["Subject"] for note in home.run(exit_code=1)] == [
        "mailfilter has stopped sorting Mum's mail"
    ]


def test_a_problem_that_ended_before_the_carer_could_hear_is_not_told(home):
    dead = {"port": free_ports(1)[0]}
    home.configure(carer=dead, mum=dead)
    home.run(exit_code=1)
    home.configure()
    assert home.run() == []


def test_an_impostor_is_pointed_out_to_the_carer(home, letters):
    home.mum.send("anna.berg@millpottery.example")
    home.run()
    home.mum.put(letters.write("Anna Berg <ab77@gmail.com>", "A favour", "Are you there?"))
    [note] = [note for note in home.run() if "really" in note["Subject"]]
    assert "message to Mum really from" in note["Subject"] and "warn Mum" in text_of(note)


def test_the_daemon_passes_notes_on_but_not_a_blip_of_the_network(home, letters, let_pass):
    daemon = home.carer.start_daemon()
    home.mum.put(letters.blocked())
    wait_for(lambda: notes(home.carer), 30, "the digest")
    assert daemon.stop() == 0
    settings = load_settings(home.carer.config)
    sam, mum = settings.accounts
    let_pass(days=0.5)  # the machine slept, and has no network yet
    send_failure_note(settings, mum, UnreachableError("No route."))
    assert waiting_notes(settings, sam) == []
    home.configure(mum={"port": free_ports(1)[0]})
    home.run(exit_code=1)
    assert "stopped sorting Mum's mail" in home.run(exit_code=1)[-1]["Subject"]


def test_live_scams_come_before_those_already_junked(home, letters):
    home.configure(mum={"digest": "off"})
    home.mum.file_history(ham=120, spam=60)
    home.run()
    home.mum.put(letters.spam("lottery", subject="Live"), flags=[SEEN])
    home.mum.put(letters.spam("pills", subject="Junked"))
    home.configure()
    [note] = [note for note in home.run() if SCAMS in sections(note)]
    assert list(sections(note).items()) == [(SCAMS, ["Live"]), ("JUNKED, THE LEAST SURE FIRST", ["Junked"])]
