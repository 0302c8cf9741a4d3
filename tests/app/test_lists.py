"""`block` and `allow`."""

import re

import pytest

from tests.support.letters import BLOCKED


def listed(owner, name):
    return dict(re.findall(r"(?m)^  (\S+) +(.*)", owner.cli(name).output))


def fate(owner, sender):
    raw = owner.put(owner.letters.ham("personal", sender=sender, is_signed=True))
    owner.run_once()
    return owner.where(raw)


def test_a_block_holds_from_the_next_pass_until_it_is_removed(owner):
    config = owner.config.read_bytes()
    owner.cli("block", "Shop, Inc <News@Shop.example>", "@Bücher.example, lotto.example;")
    assert listed(owner, "block") == {BLOCKED: "in the config"} | dict.fromkeys(
        ["news@shop.example", "xn--bcher-kva.example", "lotto.example"], "by command"
    )
    senders = ("news@shop.example", "a@mail.lotto.example", "orders@shop.example")
    assert [fate(owner, sender) for sender in senders] == [["Junk"], ["Junk"], ["INBOX"]]
    owner.cli("block", "--remove", "NEWS@shop.example")
    assert (fate(owner, "news@shop.example"), owner.config.read_bytes()) == (["INBOX"], config)


def test_a_running_daemon_needs_no_reload(owner, letters):
    owner.start_daemon()
    owner.wait_until_in(owner.put(letters.blocked()), "Junk")
    owner.cli("block", "shop.example")
    owner.wait_until_in(owner.put(letters.ham(sender="news@shop.example")), "Junk")


def test_the_later_word_wins_even_over_the_config(owner):
    owner.cli("allow", BLOCKED)
    assert (listed(owner, "allow"), listed(owner, "block")) == ({BLOCKED: "by command"}, {})
    assert fate(owner, f"a@{BLOCKED}") == ["INBOX"]
    owner.cli("block", BLOCKED)
    assert (listed(owner, "allow"), fate(owner, f"a@{BLOCKED}")) == ({}, ["Junk"])
    assert "stays blocked" in owner.cli("block", "--remove", BLOCKED, exit_code=1).output


@pytest.mark.parametrize("lifting", [["allow"], ["block", "--remove"]])
def test_the_block_folder_is_listed_and_can_be_overruled(owner, letters, lifting):
    owner.configure({"folders": {"block": "Block"}})
    owner.run_once()
    owner.move(
        owner.keep(letters.ham("personal", sender="news@shop.example", is_signed=True)), "INBOX", "Block"
    )
    assert fate(owner, "news@shop.example") == ["Junk"]
    assert listed(owner, "block")["news@shop.example"] == "in the block folder"
    owner.cli(*lifting, "news@shop.example")
    assert (fate(owner, "news@shop.example"), list(listed(owner, "block"))) == (["INBOX"], [BLOCKED])


@pytest.mark.parametrize(
    "entry", ["", "shop", "*", "*.*", "a@", "a@b@c.example", "x'); DROP TABLE listed;--", "\x1b[2J"]
)
def test_one_bad_entry_changes_nothing(owner, entry):
    output = owner.cli("allow", "good.example", entry, exit_code=1).output
    assert "give an address" in output and "\x1b" not in output and listed(owner, "allow") == {}


def test_removing_needs_an_entry_that_is_there(owner):
    owner.cli("block", "--remove", exit_code=2)
    assert "not on the list" in owner.cli("allow", "--remove", "shop.example", exit_code=1).output


def test_an_entry_is_for_all_accounts_or_the_one_named(owner, new_owner):
    second = new_owner(owner.server)
    owner.configure(accounts=[owner.account, second.account])
    owner.cli("allow", "both.example")
    owner.cli("allow", "one.example", "--account", second.user)
    assert re.findall(r"\w+\.example", owner.cli("allow").output) == ["both.example"] * 2 + ["one.example"]


def test_a_sender_with_a_network_address_can_be_blocked_and_unblocked(owner, letters):
    sender = "user@[192.0.2.1]"
    owner.cli("block", sender)
    assert owner.sorts(letters.write(sender), letters.write("user@[198.51.2.1]")) == ["Junk", "INBOX"]
    owner.cli("block", "--remove", sender)
    assert owner.sorts(letters.write(sender)) == ["INBOX"]
