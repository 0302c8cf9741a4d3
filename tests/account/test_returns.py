"""Trusted mail that the host delivers to Junk goes back to the inbox."""

import sqlite3
from contextlib import closing

import pytest

from mailfilter.account.observe import survey
from tests.support.letters import OWNER, message_id
from tests.support.owner import ANSWERED, FLAGGED, SEEN, STYLES
from tests.support.providers import Server

FRIEND = "friend@far.example"
FAILED = {"Authentication-Results": "mx.example.org; spf=fail; dmarc=fail header.from=far.example"}


@pytest.fixture
def sent(owner):
    sent = owner.send(FRIEND)
    owner.run_once()
    return sent


def after_delivery(owner, raw, flags=(), age_days=0):
    owner.put(raw, "Junk", flags, age_days)
    owner.run_once()
    return owner.where(raw)


def from_friend(letters, **details):
    return letters.ham(**{"sender": FRIEND, "is_signed": True} | details)


def test_a_reply_a_correspondent_and_an_allowed_sender_return_and_teach_nothing(owner, sent, letters):
    owner.configure(allow=["club.example"], settle_hours=0)
    trusted = [
        letters.ham("personal", sender="colleague@far.example", headers={"In-Reply-To": message_id(sent)}),
        letters.ham("personal", is_signed=True, headers={"In-Reply-To": message_id(sent)}),
        from_friend(letters),
        letters.ham(sender="news@club.example", is_signed=True),
    ]
    assert [after_delivery(owner, raw) for raw in trusted] == [["INBOX"]] * len(trusted)
    assert [message.flags for message in owner.stored("INBOX")] == [frozenset()] * len(trusted)
    assert [event["moved_to"] for event in owner.history()] == ["INBOX"] * len(trusted)
    assert owner.tally() == {
        "corrections": {"spam": 0, "ham": 0},
        "lessons": {"spam": 0, "ham": 0},
        "moved": 0,
    }
    owner.assert_at_rest()


def test_a_rescued_senders_next_message_returns(owner, letters):
    first = from_friend(letters)
    assert after_delivery(owner, first) == ["Junk"]
    owner.move(first, "Junk", "INBOX")
    assert after_delivery(owner, from_friend(letters)) == ["INBOX"]


DOUBTFUL = {
    "unsigned": {"is_signed": False},
    "forged": {"headers": FAILED},
    "stranger": {"sender": "other@near.example"},
    "made-up reply": {"sender": "other@near.example", "headers": {"In-Reply-To": "<guess@example.org>"}},
    "replies go elsewhere": {"headers": {"Reply-To": "thief@near.example"}},
    "phishing": {"headers": {"X-Forefront-Antispam-Report": "SCL:9;CAT:HPHSH;"}},
    "blocked at the host": {"headers": {"X-Forefront-Antispam-Report": "SCL:6;SFV:BLK;"}},
    "header cut short": {"headers": {f"X-Padding-{number}": "x" * 900 for number in range(300)}},
    "malware": {"headers": {"X-Virus-Status": "Infected (Trojan.Agent)"}},
}


@pytest.mark.parametrize("details", DOUBTFUL.values(), ids=DOUBTFUL)
def test_what_a_forger_could_send_or_the_host_calls_dangerous_stays(owner, sent, letters, details):
    assert after_delivery(owner, from_friend(letters, **details)) == ["Junk"]
    assert owner.history() == []


def test_an_allowed_address_and_a_good_score_are_not_enough(taught, letters):
    taught.configure(allow=[FRIEND])
    assert after_delivery(taught, from_friend(letters, is_signed=False)) == ["Junk"]
    assert after_delivery(taught, letters.ham("work")) == ["Junk"]


def test_the_id_of_a_public_post_is_no_secret(owner, letters):
    owner.put(letters.ham(headers={"List-Post": "<mailto:dev@lists.example>"}))
    post = owner.send("dev@lists.example")
    assert after_delivery(owner, letters.spam(is_signed=True, headers={"References": message_id(post)})) == [
        "Junk"
    ]


@pytest.mark.parametrize(("flags", "age_days"), [([SEEN], 0), ([], 5), (["$Phishing"], 0)])
def test_read_old_and_flagged_phishing_mail_stays(owner, sent, letters, flags, age_days):
    assert after_delivery(owner, from_friend(letters), flags, age_days) == ["Junk"]


def test_what_the_owner_junked_before_we_saw_it_stays(owner, sent, letters):
    message = owner.put(from_friend(letters))
    owner.move(message, "INBOX", "Junk")
    owner.run_once()
    assert owner.where(message) == ["Junk"]


def test_a_first_run_cannot_tell_who_junked_it(new_owner, dovecot, letters):
    owner = new_owner(dovecot)
    owner.send(FRIEND)
    assert after_delivery(owner, from_friend(letters)) == ["Junk"]


def test_once_put_back_it_stays(owner, sent, letters):
    message = from_friend(letters)
    assert after_delivery(owner, message) == ["INBOX"]
    owner.move(message, "INBOX", "Junk")
    owner.run_once()
    owner.assert_at_rest()
    assert owner.where(message) == ["Junk"]


def test_a_host_that_puts_it_back_at_once_starts_no_fight(proxied, letters):
    owner = proxied()
    owner.send(FRIEND)
    owner.run_once()
    message = from_friend(letters)
    owner.proxy.after("UID MOVE", lambda: owner.move(message, "INBOX", "Junk"))
    assert after_delivery(owner, message) == ["Junk"]
    owner.run_once()
    assert (len(owner.proxy.sent("UID MOVE")), owner.corrections()) == (1, (0, 0))


def test_undo_reverses_it(owner, sent, letters):
    after_delivery(owner, message := from_friend(letters))
    owner.cli("undo", owner.history()[0]["id"])
    owner.assert_at_rest()
    assert (owner.where(message), owner.corrections()) == (["Junk"], (0, 0))


@pytest.mark.parametrize("account", [{"watch_only": True}, {"rescue": False}])
def test_the_config_can_prevent_it(owner, sent, letters, account):
    owner.configure(account=account)
    assert after_delivery(owner, from_friend(letters)) == ["Junk"]


def test_a_dry_run_shows_it(owner, sent, letters):
    message = owner.put(from_friend(letters, subject="Wanted"), "Junk")
    [line] = [line for line in owner.cli("run", "--dry-run").output.splitlines() if "Wanted" in line]
    assert ("INBOX" in line, owner.where(message)) == (True, ["Junk"])


def test_a_reply_to_a_post_returns_from_no_stranger_even_if_the_list_is_unknown(owner, letters):
    for to, stranger in [("dev@lists.example", "a@near.example"), ("ann@gmail.com", "bob@gmail.com")]:
        quoting = {"References": message_id(owner.send(to))}
        assert after_delivery(owner, letters.ham("personal", sender=stranger, headers=quoting)) == ["Junk"]


SCAMMER = "Claims Office <agent@prize.example>"


@pytest.fixture
def reader(new_owner, dovecot):
    """Has the starter and the note."""
    reader = new_owner(dovecot, starter="shipped")
    reader.run_once()
    return reader


def note_of(owner):
    owner.configure({"digest": "weekly"})
    owner.run_once()
    return b"".join(raw for raw in owner.messages("INBOX") if raw.startswith(b"From: mailfilter <"))


@pytest.mark.parametrize("folder", ["INBOX", "Junk"])
def test_answering_a_scam_brings_back_none_of_its_senders_mail(reader, letters, folder):
    reader.configure({"watch_only": True})
    scam = letters.spam("lottery", sender=SCAMMER, is_signed=True)
    after_delivery(reader, scam) if folder == "Junk" else reader.sorts(scam)
    reader.configure({"watch_only": None})
    reader.flag(scam, SEEN, ANSWERED, folder=folder)
    answer = reader.send(SCAMMER, body="Please stop.")
    for make, kind in [(letters.ham, "personal"), (letters.spam, "lottery")]:
        quoting = {"In-Reply-To": message_id(answer)}
        later = make(kind, sender=SCAMMER, subject="Once more", is_signed=True, headers=quoting)
        assert after_delivery(reader, later) == ["Junk"]
    assert b"Once more" not in note_of(reader)


@pytest.mark.parametrize(("method", "folder"), [("REPLY", "Junk"), ("REQUEST", "INBOX")])
def test_declining_an_invitation_is_not_writing_to_its_sender(owner, letters, method, folder):
    calendar = f'Content-Type: text/calendar; charset="utf-8";\n\tmethod={method}\n\nBEGIN:VCALENDAR'
    parts = f"--x\nContent-Type: text/plain\n\n\n--x\n{calendar}\n--x--"
    owner.send(FRIEND, body=parts, headers={"Content-Type": "multipart/alternative; boundary=x"})
    assert after_delivery(owner, from_friend(letters)) == [folder]


def test_a_customer_who_wrote_first_returns_but_not_with_spam(reader, letters):
    reader.keep(letters.ham("personal", sender=FRIEND, is_signed=True))
    reader.send(FRIEND)
    assert after_delivery(reader, letters.spam("lottery", sender=FRIEND, is_signed=True)) == ["Junk"]
    assert after_delivery(reader, letters.ham("personal", sender=FRIEND, is_signed=True)) == ["INBOX"]


@pytest.mark.parametrize(("left", "folder"), [(1, "INBOX"), (3, "Junk")])
def test_mail_that_the_owner_leaves_in_junk_keeps_the_next_there(new_owner, dovecot, letters, left, folder):
    owner = new_owner(dovecot)
    owner.put(letters.write(OWNER, to=FRIEND, headers={"Received": None}), "Sent", [SEEN], 400)
    for age in range(5, 5 + left):
        owner.put(from_friend(letters, age_days=age), "Junk", age_days=age)
    owner.run_once()
    assert after_delivery(owner, from_friend(letters, subject="Once more")) == [folder]
    assert (b"Once more" in note_of(owner)) == (folder == "INBOX")


@pytest.mark.parametrize("gesture", ["undo", "deletion"])
def test_a_return_that_was_turned_down_is_the_last_until_a_rescue(owner, sent, letters, gesture):
    after_delivery(owner, first := from_friend(letters))
    owner.cli("undo", "--since", "1h") if gesture == "undo" else owner.move(first, "INBOX", "Trash")
    second = from_friend(letters)
    assert after_delivery(owner, second) == ["Junk"]
    owner.move(second, "Junk", "INBOX")
    assert after_delivery(owner, from_friend(letters)) == ["INBOX"]


def test_a_host_that_delivers_it_to_junk_anew_starts_no_fight(owner, sent, letters):
    after_delivery(owner, message := from_friend(letters))
    owner.delete(message, "INBOX")
    again = b"Received: by mx.example.org with LMTP id again\r\n" + message
    assert after_delivery(owner, again) == ["Junk"]


@pytest.mark.parametrize("own_folders", [0, 12])
@pytest.mark.parametrize("before", ["EXAMINE", "UID FETCH"])
def test_what_a_rule_junks_in_the_middle_of_a_look_stays(proxied, letters, before, own_folders):
    owner = proxied()
    for number in range(own_folders):
        owner.imap.create_folder(f"Project {number}")
    owner.send(FRIEND)
    owner.run_once()
    message = owner.put(from_friend(letters))
    pattern = f"{before} {'.' if before == 'UID FETCH' else '.?INBOX'}"
    owner.proxy.before(pattern, lambda: owner.move(message, "INBOX", "Junk"))
    for _ in range(2):
        owner.run_once()
    assert owner.where(message) == ["Junk"]
    assert after_delivery(owner, from_friend(letters)) == ["INBOX"]


@pytest.mark.parametrize("style", STYLES)
def test_what_was_junked_from_a_folder_that_we_had_no_time_for_stays(proxied, letters, monkeypatch, style):
    owner = proxied(Server(["LIST-STATUS"]), allow=[FRIEND])
    for number in range(12):
        owner.imap.create_folder(f"Project {number}")
    owner.run_once()
    monkeypatch.setattr(survey.Surveyor, "_look", hurried(survey.Surveyor._look))
    owner.put(letters.ham(), "Project 3")
    assert after_delivery(owner, from_friend(letters)) == ["INBOX"]
    owner.move(message := owner.put(from_friend(letters), "Project 7"), "Project 7", "Junk", style)
    owner.run_once()
    assert owner.where(message) == ["Junk"]


def hurried(look):
    """As in most passes of the daemon."""
    return lambda self, folder, *rest: None if "Project" in folder.name else look(self, folder, *rest)


@pytest.mark.parametrize("flag", [SEEN, ANSWERED, FLAGGED])
def test_undo_since_spares_what_the_owner_has_taken_up(owner, sent, letters, flag):
    used, untouched = from_friend(letters), from_friend(letters)
    assert after_delivery(owner, used) == after_delivery(owner, untouched) == ["INBOX"]
    owner.flag(used, flag)
    owner.cli("undo", "--since", "1h")
    assert (owner.messages("INBOX"), owner.messages("Junk")) == ([used], [untouched])


def test_a_reply_returns_if_the_first_format_kept_no_recipients(owner, sent, letters):
    with closing(sqlite3.connect(owner.state_file("state.db"))) as database:
        database.executescript("UPDATE sent SET recipients = ''")
        reply = from_friend(letters, is_signed=False, headers={"In-Reply-To": message_id(sent)})
        assert after_delivery(owner, reply) == ["INBOX"]
