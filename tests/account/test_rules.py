import pytest

from mailfilter.mail.envelope import Origin
from mailfilter.sorting.rules import Policy, Rule, Sender, find_rule
from mailfilter.store.senders import PastMail

PROVEN = Origin("mx.example.org", True, "pass", (), "friend.example")
SELF_STAMPED = Origin("mx.example.org", False, "pass", (), "forger.example")
FAILED = Origin("mx.example.org", True, "fail", (), "forger.example")
USUAL_WAY = Origin(relay="friend.example")
OTHER_WAY = Origin(relay="forger.example")
ADDRESS = "friend@friend.example"


def past(origin, label="ham", total=1, is_correction=False, learned_at=10, after_last_good=0):
    way = origin.stamp, origin.stamp_is_certain, origin.authenticity, origin.relay
    return PastMail(label, is_correction, *way, total, learned_at, after_last_good)


def rule(origin, *history, address=ADDRESS, policy=None, **facts):
    return find_rule(Sender(address, origin, history, **facts), policy or Policy())


@pytest.mark.parametrize("origin", [SELF_STAMPED, FAILED, OTHER_WAY, Origin()])
@pytest.mark.parametrize("history", [(), (past(PROVEN, total=50),), (past(USUAL_WAY, total=50),)])
def test_a_forged_from_borrows_nothing(origin, history):
    assert rule(origin, *history, written_to_at=5) is None


def test_a_correspondent_is_proven_by_the_server_or_by_coming_the_usual_way():
    assert rule(PROVEN, written_to_at=5) is Rule.CORRESPONDENT
    assert rule(USUAL_WAY, past(USUAL_WAY), written_to_at=5) is Rule.CORRESPONDENT
    assert rule(PROVEN) is None


def test_a_stamp_that_a_sender_could_write_counts_only_if_it_is_the_servers_own():
    assert rule(SELF_STAMPED, written_to_at=5, policy=Policy(own_stamp="example.org")) is Rule.CORRESPONDENT
    assert rule(SELF_STAMPED, written_to_at=5, policy=Policy(own_stamp="example.net")) is None
    assert (
        rule(PROVEN, written_to_at=5, policy=Policy(own_stamp="example.net", is_stamp_configured=True))
        is None
    )


def test_the_owners_own_address_needs_proof():
    history = past(USUAL_WAY, total=9), past(USUAL_WAY, is_correction=True)
    assert rule(USUAL_WAY, *history, written_to_at=5, is_owner=True) is None
    assert rule(OTHER_WAY, is_owner=True, policy=Policy(allow={"friend.example"})) is None
    assert rule(PROVEN, written_to_at=5, is_owner=True) is Rule.CORRESPONDENT


def test_the_latest_word_on_a_sender_stands():
    old_spam = past(PROVEN, "spam", 30, True, learned_at=5)
    rescue = past(PROVEN, is_correction=True, learned_at=10)
    assert rule(PROVEN, old_spam, rescue) is Rule.RESCUED_SENDER
    assert rule(PROVEN, rescue, old_spam._replace(learned_at=20), written_to_at=15) is None
    assert rule(FAILED, rescue) is None
    assert rule(OTHER_WAY, rescue) is None


def test_junking_a_forgery_costs_the_real_sender_nothing():
    history = past(PROVEN, total=3), past(FAILED, "spam", is_correction=True, learned_at=99)
    assert rule(PROVEN, *history) is Rule.REGULAR_SENDER


def test_a_regular_sender_has_three_good_messages_and_no_spam():
    assert rule(PROVEN, past(PROVEN, total=2)) is None
    assert rule(PROVEN, past(PROVEN, total=9), past(PROVEN, "spam")) is None


@pytest.mark.parametrize(
    ("address", "is_listed"),
    [
        ("a@shop.example", True),
        ("a@news.shop.example", True),
        ("friend@home.example", True),
        ("a@myshop.example", False),
        ("a@shop.example.net", False),
        ("shop.example@other.example", False),
        ("a@xn--shp-ted.example", False),
        ("notfriend@home.example", False),
        ("", False),
    ],
)
def test_lists_match_addresses_and_domains_and_no_look_alike(address, is_listed):
    entries = {"shop.example", "friend@home.example"}
    assert (rule(Origin(), address=address, policy=Policy(allow=entries)) is Rule.ALLOWED) == is_listed
    assert (rule(Origin(), address=address, policy=Policy(block=entries)) is Rule.BLOCKED) == is_listed


def test_the_closer_entry_wins_and_a_failed_check_voids_an_allowance():
    assert rule(PROVEN, policy=Policy(allow={ADDRESS}, block={"friend.example"})) is Rule.ALLOWED
    assert rule(PROVEN, policy=Policy(allow={"friend.example"}, block={ADDRESS})) is Rule.BLOCKED
    assert rule(FAILED, policy=Policy(allow={ADDRESS})) is None


def test_an_unproven_rescue_covers_only_the_way_that_it_came():
    rescue = past(USUAL_WAY, is_correction=True)
    assert rule(USUAL_WAY, rescue) is rule(PROVEN, rescue) is rule(Origin(), rescue) is Rule.RESCUED_SENDER
    assert rule(OTHER_WAY, rescue) is None


def test_a_reply_in_the_owners_own_name_needs_proof():
    assert rule(OTHER_WAY, answers_owner=True) is Rule.REPLY
    assert rule(OTHER_WAY, answers_owner=True, is_owner=True) is None


def test_a_sender_junked_three_times_in_a_row_is_junked_until_the_owner_says_otherwise():
    kept, junked = past(PROVEN, total=50), past(PROVEN, "spam", 3, True, after_last_good=3)
    assert rule(PROVEN, kept, junked) is Rule.JUNKED_SENDER
    assert rule(PROVEN, kept, junked._replace(after_last_good=2)) is None
    assert rule(PROVEN, kept, junked._replace(is_correction=False)) is None
    assert rule(PROVEN, junked, written_to_at=20) is Rule.CORRESPONDENT
    assert rule(PROVEN, junked, past(PROVEN, is_correction=True, learned_at=20)) is Rule.RESCUED_SENDER
    assert rule(PROVEN, past(FAILED, "spam", 3, True, after_last_good=3)) is None
