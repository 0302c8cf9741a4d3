import pytest

from tests.support.owner import STYLES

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
def test_one_message_allows_a_firm_until_it_is_moved_out(owner, letters, style):
    first = place(owner, style=style)
    assert [rule_for(owner, one) for one in (CLIENT, COLLEAGUE)] == ["allowed"] * 2
    assert [rule_for(owner, one, is_signed=False) for one in (CLIENT, COLLEAGUE)] == [None] * 2
    junked = owner.put(letters.ham("work", sender="cy@client.example"), "Junk")
    owner.run_once()
    assert owner.where(junked) == ["INBOX"]
    owner.move(first, "Allow", "Archive", style)
    assert rule_for(owner, COLLEAGUE) is None


@pytest.mark.parametrize(
    ("sender", "details"),
    [
        ("ann@gmail.com", {}),
        ("ann@client.example", {"is_signed": False}),
        ("form@relay.example", {"headers": {"Reply-To": "ann@far.example"}}),
    ],
    ids=["free mail", "not authenticated", "relay"],
)
def test_otherwise_it_allows_the_author_alone(owner, sender, details):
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
    assert "in the allow folder: all of client.example" in owner.cli("allow").output
    owner.cli("allow", "--remove", "client.example")
    assert rule_for(owner, CLIENT) is None
    place(owner)
    owner.cli("block", "ann@client.example")
    assert rule_for(owner, CLIENT) == "blocked"
    place(owner)
    assert rule_for(owner, CLIENT) == "allowed"


def test_junking_the_message_lifts_it(owner):
    owner.move(place(owner), "Allow", "Junk")
    assert rule_for(owner, COLLEAGUE) != "allowed"


def test_selecting_the_whole_inbox_allows_nobody(owner):
    owner.sorts(*(owner.letters.ham("work", sender=f"ann@firm{number}.example") for number in range(12)))
    owner.move_all("INBOX", "Allow")
    assert rule_for(owner, "ann@firm1.example") is None
