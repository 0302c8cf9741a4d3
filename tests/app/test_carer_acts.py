"""A carer hears of each likely scam, and acts on it by moving the note. On Dovecot."""

import json
import re

import pytest

from tests.app.test_household import PITCH
from tests.app.test_notes import notes, text_of
from tests.support.letters import Letters
from tests.support.owner import ANSWERED, FLAGGED, SEEN, STYLES
from tests.support.servers import wait_for

FRIEND = "anna.berg@millpottery.example"


def scam_notes(owner, folder="INBOX"):
    return [raw for raw in owner.messages(folder) if re.search(rb"Message-ID:\s+<scam\.", raw)]


def texts(owner):
    return [text_of(note) for note in notes(owner) if "<scam." in note["Message-ID"]]


def corrections(home):
    return json.loads(home.carer.cli("status", "--json").stdout)["accounts"][1]["corrections"]


def posing(letters, number=0):
    return letters.write(f"Anna Berg <ab{number}@gmail.com>", f"Favour {number}", "Are you there?")


@pytest.fixture
def home(home):
    home.mum.send(FRIEND)
    home.run()
    return home


@pytest.fixture
def told(home, letters):
    """A scam in her inbox, and the note about it."""
    scam = home.mum.put(posing(letters))
    home.run()
    [note] = scam_notes(home.carer)
    return scam, note


@pytest.mark.parametrize("flags", [[], [SEEN]])
def test_doubted_mail_is_told_once_with_sender_subject_and_reason(home, letters, doubt_everything, flags):
    doubt_everything()
    home.mum.put(letters.spam(sender="Desk <desk@far.example>", subject="Your prize"), flags=flags)
    home.run()
    home.run()
    [text] = texts(home.carer)
    assert "Subject: Your prize\nIt came from: desk at far·example (Desk)\nWhy: " in text
    assert re.search(r"Why: \w", text)


def test_a_forgery_is_told_and_good_mail_is_not(home, letters):
    failed = {"Authentication-Results": "mx.example.org; dmarc=fail header.from=millpottery.example"}
    home.mum.put(letters.write(FRIEND, "Urgent", "Please call.", headers=failed))
    careless = {
        "Authentication-Results": "mx.example.org; dmarc=fail",
        "List-Unsubscribe": "<mailto:a@b.example>",
    }
    home.mum.put(letters.ham("newsletter", headers=careless))
    home.mum.put(letters.ham("personal"))
    home.mum.put(letters.blocked())
    home.run()
    [text] = texts(home.carer)
    assert "Subject: Urgent" in text and "forged" in text


def test_ten_come_in_a_day_and_the_rest_in_one(home, letters, let_pass):
    scams = [home.mum.put(posing(letters, number)) for number in range(13)]
    home.run()
    late = home.mum.put(posing(letters, 13))
    home.run()
    assert sorted(text.count("Subject: Favour") for text in texts(home.carer)) == [1] * 10 + [3]
    assert len(notes(home.mum)) == 10
    [gathered] = [raw for raw in scam_notes(home.carer) if b"3 more" in raw]
    home.carer.move(gathered, "INBOX", "Junk")
    let_pass(days=1.01)
    home.run()
    assert home.mum.messages("Junk") == scams[10:] and home.mum.where(late) == ["INBOX"]
    assert sum("Favour 13" in text for text in texts(home.carer)) == 1


@pytest.mark.parametrize("style", STYLES)
def test_junking_the_note_junks_the_message_and_moving_it_back_undoes_that(home, told, style):
    scam, note = told
    home.mum.flag(scam, SEEN, ANSWERED)
    for _ in range(2):
        home.carer.move(note, "INBOX", "Junk", style)
        home.run()
        assert (home.mum.where(scam), corrections(home)) == (["Junk"], {"spam": 1, "ham": 0})
        home.carer.move(note, "Junk", "INBOX", style)
        home.run()
        assert (home.mum.where(scam), corrections(home)) == (["INBOX"], {"spam": 0, "ham": 0})
    assert home.carer.lessons() == (0, 0) and len(scam_notes(home.carer)) == 1


def test_a_junk_button_that_only_tags_counts_too(home, told):
    scam, note = told
    home.carer.flag(note, SEEN, "$Junk")
    home.run()
    assert home.mum.where(scam) == ["Junk"]
    home.carer.unflag(note, "$Junk")
    home.run()
    assert home.mum.where(scam) == ["INBOX"]


def test_deleting_the_note_changes_nothing_wherever_it_lay(home, told):
    scam, note = told
    for source, target, place in [
        ("INBOX", "Trash", "INBOX"),
        ("Trash", "Junk", "Junk"),
        ("Junk", "Trash", "Junk"),
    ]:
        home.carer.move(note, source, target)
        home.run()
        assert home.mum.where(scam) == [place]


def test_a_forged_or_forwarded_note_moves_nothing(home, told, letters):
    scam, note = told
    received = b"Received: from far.example by mx.example.org; Sat, 2 Jan 2027 08:00:00 +0000\r\n"
    fakes = [
        received + note,
        re.sub(rb"<scam\.\w+", b"<scam.0123", note),
        letters.write("sam@example.org", "Fwd: a note", note.decode().replace("\r\n", "\n")),
    ]
    for fake in fakes:
        home.carer.put(fake)
    home.run()
    for fake in fakes:
        home.carer.move(fake, "INBOX", "Junk")
    home.carer.put(note + b"Something else entirely\r\n", "Junk")
    home.mum.put(note, "Junk")
    home.run()
    assert home.mum.where(scam) == ["INBOX"]


def test_her_rescue_stands_whatever_the_carer_does_next(home, told):
    scam, note = told
    home.carer.move(note, "INBOX", "Junk")
    home.run()
    home.mum.move(scam, "Junk", "INBOX")
    for source, target in [("Junk", "INBOX"), ("INBOX", "Junk")]:
        home.run()
        home.carer.move(note, source, target)
    home.run()
    assert (home.mum.where(scam), corrections(home)) == (["INBOX"], {"spam": 0, "ham": 1})


def test_the_carer_still_hears_of_a_scammer_whom_she_has_rescued(home, told, letters):
    scam, note = told
    home.carer.move(note, "INBOX", "Junk")
    home.run()
    home.mum.move(scam, "Junk", "INBOX")
    home.run()
    more = home.mum.put(posing(letters))
    home.run()
    [text] = texts(home.carer)
    assert home.mum.where(more) == ["INBOX"] and "You junked an earlier message" in text


def test_the_weekly_note_lists_every_live_scam_also_past_the_days_limit(home, letters, let_pass):
    for number in range(13):
        home.mum.put(posing(letters, number))
    home.run()
    let_pass(days=7.1)
    assert "13 likely scams are in the inbox" in home.run()[-1]["Subject"]


@pytest.mark.parametrize("folder", ["Archive", "Trash", "Junk"])
def test_what_she_has_put_away_stays_there(home, told, folder):
    scam, note = told
    home.mum.move(scam, "INBOX", folder)
    for source, target in [("INBOX", "Junk"), ("Junk", "INBOX")]:
        home.carer.move(note, source, target)
        home.run()
        assert home.mum.where(scam) == [folder]


def test_undoing_after_she_emptied_junk_takes_back_the_lesson(home, told):
    scam, note = told
    home.carer.move(note, "INBOX", "Junk")
    home.run()
    home.mum.delete(scam, "Junk")
    home.carer.move(note, "Junk", "INBOX")
    home.run()
    assert corrections(home) == {"spam": 0, "ham": 0}


def test_history_names_the_carer_and_undo_reverses_the_move(home, told):
    scam, note = told
    home.carer.move(note, "INBOX", "Junk")
    home.run()
    listing = home.carer.cli("history", "--account", "Mum").stdout
    assert "your carer junked it" in listing
    home.carer.cli("undo", listing.split()[0], "--account", "Mum")
    home.run()
    assert (home.mum.where(scam), corrections(home)) == (["INBOX"], {"spam": 0, "ham": 0})


def test_an_account_that_only_watches_offers_and_moves_nothing(home, letters):
    home.configure(mum={"watch_only": True})
    scam = home.mum.put(posing(letters))
    home.run()
    assert "move this note" not in texts(home.carer)[0]
    home.carer.move(scam_notes(home.carer)[0], "INBOX", "Junk")
    home.run()
    assert home.mum.where(scam) == ["INBOX"]


@pytest.mark.parametrize("hours", [0, 48])
def test_the_carers_spam_clears_its_near_copies_until_it_is_rescued(home, letters, hours):
    home.carer.configure(settle_hours=hours)  # with 0, the copies that she read are good lessons
    copies = [
        home.mum.put(letters.write(f"a@fund{number}.example", "Your fund", PITCH), flags=flags)
        for number, flags in enumerate([[], [SEEN], [SEEN, ANSWERED], [FLAGGED]])
    ]
    others = [home.mum.put(letters.ham("personal"), flags=[SEEN]) for _ in range(3)]
    spam = home.carer.put(letters.write("b@fund.example", "Your fund", PITCH))
    home.run()
    home.carer.move(spam, "INBOX", "Junk")
    home.run()
    assert home.mum.messages("Junk") == copies[:2] and corrections(home) == {"spam": 0, "ham": 0}
    home.carer.move(spam, "Junk", "INBOX")
    home.run()
    assert [home.mum.where(one) for one in copies + others] == [["INBOX"]] * 7


def test_a_newsletter_that_she_reads_is_not_cleared(home):
    letters = Letters(seed=3)
    sender = "Garden Shop <news@gardenshop.example>"
    home.carer.configure(settle_hours=0)
    for _ in range(6):
        home.mum.put(letters.ham("newsletter", sender=sender), flags=[SEEN])
    issue = home.carer.put(letters.ham("newsletter", sender=sender))
    home.run()
    home.carer.move(issue, "INBOX", "Junk")
    home.run()
    assert home.mum.messages("Junk") == []


def test_each_reads_their_own_language(home, letters):
    home.configure(carer={"language": "fr"}, mum={"language": "de"})
    home.mum.put(posing(letters))
    home.carer.run_once()
    [warning], [note] = notes(home.mum), notes(home.carer)
    assert (warning["Content-Language"], note["Content-Language"]) == ("de", "fr")
    assert len(re.findall(r"[.!?]\n", text_of(warning))) == 3
    assert "Nachricht" in text_of(warning) and "Objet" in text_of(note)


def test_the_daemon_does_not_wait_for_a_poll(home, letters):
    home.carer.configure(poll_seconds=3600)
    daemon = home.carer.start_daemon()
    wait_for(lambda: daemon.log().count("watching the inbox") == 2, 30, "both accounts")
    scam = home.mum.put(posing(letters))
    [note] = wait_for(lambda: scam_notes(home.carer), 30, "the note")
    home.carer.move(note, "INBOX", "Junk")
    home.mum.wait_until_in(scam, "Junk")
    home.carer.move(note, "Junk", "INBOX")
    home.mum.wait_until_in(scam, "INBOX")


def test_a_note_that_comes_back_and_leaves_a_copy_in_block_is_taken_back(home, told):
    scam, note = told
    home.configure(carer={"folders": {"block": "Block"}})
    home.run()
    home.carer.move(note, "INBOX", "Block")
    home.run()
    assert home.mum.where(scam) == ["Junk"]
    home.carer.imap.copy([home.carer.select(note, "Block").uid], "INBOX")
    home.run()
    assert home.mum.where(scam) == ["INBOX"]
    home.carer.renumber("Block")
    home.run()
    assert (home.mum.where(scam), corrections(home)) == (["INBOX"], {"spam": 0, "ham": 0})
