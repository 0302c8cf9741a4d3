import pytest

from tests.support.owner import SEEN, STYLES

CLIENT, COLLEAGUE = "Ann Lee <ann@client.example>", "Bob Ray <bob@sales.client.example>"


@pytest.fixture
def owner(new_owner, dovecot):
    owner = new_owner(dovecot)
    owner.configure(account={"folders": {"allow": "Allow", "block": "Block"}})
    owner.run_once()
    return owner


def place(owner, folder="Allow", sender=CLIENT, style="move", **details):
    raw = owner.put(owner.letters.ham("work", sender=sender, **details))
    owner.run_once()
    owner.move(raw, owner.where(raw)[0], folder, style)
    owner.run_once()
    return raw


def rule_for(owner, sender, **details):
    subject = f"Note x{'x' * owner.letters.count}"
    owner.sorts(owner.letters.ham("work", sender=sender, subject=subject, **details))
    return next(one["rule"] for one in owner.history() if one["subject"] == subject)


@pytest.mark.parametrize("style", STYLES)
def test_one_message_allows_its_author_alone_also_after_it_is_fetched_back(owner, letters, style):
    first = place(owner, style=style)
    assert [rule_for(owner, one) for one in (CLIENT, COLLEAGUE)] == ["allowed", None]
    assert [rule_for(owner, one, is_signed=False) for one in (CLIENT, COLLEAGUE)] == [None] * 2
    junked = [owner.put(letters.ham("work", sender=one), "Junk") for one in (CLIENT, "cy@client.example")]
    owner.run_once()
    assert list(map(owner.where, junked)) == [["INBOX"], ["Junk"]]
    owner.move(first, "Allow", "INBOX", style)
    assert rule_for(owner, CLIENT) == "allowed"


@pytest.mark.parametrize(
    ("sender", "details"),
    [
        ("ann@gmail.com", {}),
        ("ann@client.example", {"is_signed": False}),
        ("form@relay.example", {"headers": {"Reply-To": "ann@far.example"}}),
    ],
    ids=["free mail", "not authenticated", "relay"],
)
def test_it_allows_nobody_else_at_that_service(owner, sender, details):
    place(owner, sender=sender, **details)
    assert rule_for(owner, sender, **details) == "allowed"
    assert rule_for(owner, "bob@" + sender.partition("@")[2]) is None
    assert rule_for(owner, sender, headers={"Reply-To": "other@far.example"}) is None


def test_the_later_word_wins_and_reaches_no_blocked_colleague(owner):
    place(owner, "Block", COLLEAGUE)
    place(owner, "Block")
    place(owner, "Allow")
    assert [rule_for(owner, one) for one in (CLIENT, COLLEAGUE)] == ["allowed", "blocked"]
    place(owner, "Block")
    assert rule_for(owner, CLIENT) == "blocked"


def test_the_commands_list_and_lift_it(owner):
    place(owner)
    assert owner.cli("allow").output.split()[1:] == "ann@client.example in the allow folder".split()
    owner.cli("allow", "--remove", "client.example")
    assert rule_for(owner, CLIENT) is None
    place(owner)
    owner.cli("block", "ann@client.example")
    assert rule_for(owner, CLIENT) == "blocked"
    place(owner)
    assert rule_for(owner, CLIENT) == "allowed"


def test_junking_the_message_lifts_it(owner):
    owner.move(place(owner), "Allow", "Junk")
    assert rule_for(owner, CLIENT) != "allowed"


def test_junking_another_of_the_authors_messages_lifts_it(owner):
    place(owner)
    place(owner, "Junk")
    assert (rule_for(owner, CLIENT) != "allowed", "ann@" in owner.cli("allow").output) == (True, False)


@pytest.mark.parametrize("source", ["INBOX", "Junk"])
def test_a_dozen_clients_at_once_are_no_slip(owner, source):
    for number in range(12):
        owner.put(owner.letters.ham("work", sender=f"ann@firm{number}.example"), source)
    owner.run_once()
    owner.move_all(source, "Allow")
    assert (rule_for(owner, "ann@firm1.example"), owner.status()["held_back"]) == ("allowed", 0)


def test_all_of_a_junk_folder_full_of_spam_is_a_slip(owner, letters):
    for number in range(20):
        owner.put(letters.spam("lottery", sender=f"agent@prize{number}.example", is_signed=True), "Junk")
    owner.run_once()
    owner.move_all("Junk", "Allow")
    assert rule_for(owner, "agent@prize1.example") != "allowed"


@pytest.mark.parametrize("past", ["the host junked it", "it is old", "we junked it"])
def test_what_it_brings_back_is_in_the_history_and_can_be_undone(owner, letters, past):
    age_days = 9 if past == "it is old" else 0
    mail = [letters.ham("work", sender=CLIENT, age_days=age_days) for _ in range(2)]
    if past == "we junked it":
        owner.cli("block", "ann@client.example")
    first, other = (
        owner.put(raw, "INBOX" if past == "we junked it" else "Junk", (), age_days) for raw in mail
    )
    owner.run_once()
    assert owner.where(other) == ["Junk"]
    owner.move(first, "Junk", "Allow")
    owner.run_once()
    [event] = [one for one in owner.history() if one.get("moved_to") == "INBOX"]
    assert (owner.where(other), event["rule"]) == (["INBOX"], "allowed")
    explained = owner.cli("explain", event["id"]).output
    assert "the Allow folder" in explained
    assert ("came straight to Junk" in explained) == (past != "we junked it")
    owner.cli("undo", event["id"])
    owner.run_once()
    owner.assert_at_rest()
    assert owner.where(other) == ["Junk"]


def test_the_authors_other_mail_leaves_junk(owner, letters):
    def in_junk(flags=(), sender=CLIENT, **details):
        return owner.put(letters.ham("work", sender=sender, age_days=9, **details), "Junk", flags, 9)

    by_owner = place(owner, "Junk")
    first, unread, read = in_junk(), in_junk(), in_junk([SEEN])
    dangerous = in_junk(headers={"X-Virus-Status": "Infected (Trojan.Agent)"})
    staying = [by_owner, dangerous, in_junk(is_signed=False), in_junk(sender=COLLEAGUE)]
    owner.run_once()
    owner.move(first, "Junk", "Allow")
    owner.run_once()
    assert (owner.messages("INBOX"), owner.messages("Junk")) == ([unread, read], staying)
    owner.move(unread, "INBOX", "Junk")
    owner.run_once()
    owner.assert_at_rest()
    assert owner.where(unread) == ["Junk"]
