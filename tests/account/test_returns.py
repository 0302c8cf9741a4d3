"""Trusted mail that the host delivers to Junk goes back to the inbox."""

import pytest

from tests.support.letters import message_id
from tests.support.owner import SEEN
from tests.support.providers import Gmail, ICloud, Microsoft, NetEase, Yahoo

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
        letters.ham("personal", headers={"In-Reply-To": message_id(sent)}),
        from_friend(letters),
        letters.ham(sender="news@club.example", is_signed=True),
    ]
    assert [after_delivery(owner, raw) for raw in trusted] == [["INBOX"]] * 3
    assert [message.flags for message in owner.stored("INBOX")] == [frozenset()] * 3
    assert [event["moved_to"] for event in owner.history()] == ["INBOX"] * 3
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


@pytest.mark.parametrize("provider", [Gmail, Microsoft, ICloud, Yahoo, NetEase])
def test_at_each_provider(at_provider, letters, provider):
    owner, junk = at_provider(provider(), allow=[FRIEND]), provider.folders["Junk"]
    message = owner.put(from_friend(letters), junk)
    owner.run_once()
    owner.run_once()
    assert (owner.messages("INBOX"), owner.messages(junk), owner.corrections()) == ([message], [], (0, 0))
