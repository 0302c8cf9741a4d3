import pytest

from mailfilter.account.judge.rules import Case
from mailfilter.account.meaning.policy import Policy
from mailfilter.account.meaning.standing import Dealings, Standing
from mailfilter.domain.author import Answered, Author, PastMail, Way
from mailfilter.domain.decision import Category, Decision, Rule
from mailfilter.domain.lesson import Evidence

PROVEN = Way("mx.example.org", True, "pass", "friend.example")
SELF_STAMPED = Way("mx.example.org", False, "pass", "forger.example")
FAILED = Way("mx.example.org", True, "fail", "forger.example")
USUAL_WAY = Way(relay="friend.example")
OTHER_WAY = Way(relay="forger.example")
ADDRESS = "friend@friend.example"
AS_OWNER = Policy(own_addresses={ADDRESS})


def past(way, evidence=Evidence.READ, count=1, at=10, category=None):
    return [PastMail(b"", evidence, False, "", "", False, at, at, way, False, category)] * count


def rule(way, history=(), *, address=ADDRESS, policy=None, written=False, answers=False, content=""):
    answered = Answered(5, False) if answers else None
    dealings = Dealings(history, {address: 5} if written else {})
    who = Standing(Author(address, way=way), policy or Policy(), dealings, answered)
    category = next((one for one in Category if f"is_{one}" in content), Category.LETTER)
    decision = Decision("ham", 0, 1, None, 2 * ("reads_as_spam" in content), (), 0, (), category)

    def resembles(mail):
        return any(("is_like_junked" if one.is_junked else "is_like_kept") in content for one in mail)

    return Case(who, decision, lambda: "is_near_copy" in content, resembles).rule


@pytest.mark.parametrize("way", [SELF_STAMPED, FAILED, OTHER_WAY, Way()])
@pytest.mark.parametrize("history", [(), past(PROVEN, count=50), past(USUAL_WAY, count=50)])
def test_a_forged_from_borrows_nothing(way, history):
    assert rule(way, history, written=True) is None


def test_a_correspondent_is_proven_by_the_server_or_by_coming_the_usual_way():
    assert rule(PROVEN, written=True) is Rule.CORRESPONDENT
    assert rule(USUAL_WAY, past(USUAL_WAY), written=True) is Rule.CORRESPONDENT
    assert rule(PROVEN) is None


def test_a_stamp_that_a_sender_could_write_counts_only_if_it_is_the_servers_own():
    assert rule(SELF_STAMPED, written=True, policy=Policy(own_server="example.org")) is Rule.CORRESPONDENT
    assert rule(SELF_STAMPED, written=True, policy=Policy(own_server="example.net")) is None
    assert (
        rule(PROVEN, written=True, policy=Policy(own_server="example.net", is_server_configured=True)) is None
    )


def test_the_owners_own_address_needs_proof():
    history = past(USUAL_WAY, count=9) + past(USUAL_WAY, Evidence.RESCUED)
    assert rule(USUAL_WAY, history, written=True, policy=AS_OWNER) is None
    assert rule(OTHER_WAY, policy=Policy(allow={"friend.example"}, own_addresses={ADDRESS})) is None
    assert rule(PROVEN, policy=AS_OWNER) is Rule.OWN_MAIL
    assert rule(OTHER_WAY, answers=True) is Rule.REPLY
    assert rule(OTHER_WAY, answers=True, policy=AS_OWNER) is None


def test_the_latest_word_on_a_sender_stands():
    rescue = past(PROVEN, Evidence.RESCUED)
    assert rule(PROVEN, past(PROVEN, Evidence.JUNKED, 30, at=5) + rescue) is Rule.RESCUED_SENDER
    assert rule(PROVEN, rescue + past(PROVEN, Evidence.JUNKED, at=20), written=True) is None
    assert rule(FAILED, rescue) is None
    assert rule(OTHER_WAY, rescue) is None


def test_junking_ends_a_correspondence_until_the_owner_answers_a_later_message():
    junked = past(PROVEN, Evidence.JUNKED)
    assert rule(PROVEN, junked, written=True, answers=True) is None
    assert rule(PROVEN, junked + past(PROVEN, Evidence.VALUED, at=20), written=True) is Rule.CORRESPONDENT


def test_junking_a_forgery_costs_the_real_sender_nothing():
    history = past(PROVEN, count=3) + past(FAILED, Evidence.JUNKED, 3, at=99)
    assert rule(PROVEN, history, content="is_like_junked") is Rule.REGULAR_SENDER


def test_a_regular_sender_has_three_read_messages_and_fewer_in_junk():
    assert rule(PROVEN, past(PROVEN, count=2)) is None
    assert rule(PROVEN, past(PROVEN, Evidence.ARCHIVED_UNREAD, 9)) is None
    assert rule(PROVEN, past(PROVEN, count=3) + past(PROVEN, Evidence.LEFT_BY_HOST, 3)) is None
    assert rule(PROVEN, past(PROVEN, count=3) + past(PROVEN, Evidence.LEFT_BY_HOST)) is Rule.REGULAR_SENDER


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
    assert (rule(Way(), address=address, policy=Policy(allow=entries)) is Rule.ALLOWED) == is_listed
    assert (rule(Way(), address=address, policy=Policy(block=entries)) is Rule.BLOCKED) == is_listed


def test_the_closer_entry_wins_and_a_failed_check_voids_an_allowance():
    assert rule(PROVEN, policy=Policy(allow={ADDRESS}, block={"friend.example"})) is Rule.ALLOWED
    assert rule(PROVEN, policy=Policy(allow={"friend.example"}, block={ADDRESS})) is Rule.BLOCKED
    assert rule(FAILED, policy=Policy(allow={ADDRESS})) is None


def test_an_unproven_rescue_covers_only_the_way_that_it_came():
    rescue = past(USUAL_WAY, Evidence.RESCUED)
    assert rule(USUAL_WAY, rescue) is rule(PROVEN, rescue) is rule(Way(), rescue) is Rule.RESCUED_SENDER
    assert rule(OTHER_WAY, rescue) is None


def test_a_rule_junks_a_sender_only_on_the_owners_word_and_with_the_contents_agreement():
    kept, junked = past(PROVEN, count=50), past(PROVEN, Evidence.JUNKED, 3, at=20)
    assert rule(PROVEN, kept + junked, content="is_like_junked") is Rule.JUNKED_SENDER
    assert rule(PROVEN, kept + junked[:2], content="is_like_junked") is None
    assert rule(PROVEN, kept + junked, content="reads_as_spam") is None
    assert rule(PROVEN, kept + junked) is Rule.REGULAR_SENDER
    assert rule(PROVEN, junked) is None
    assert rule(PROVEN, past(PROVEN, Evidence.LEFT_BY_HOST, 9), content="is_like_junked") is None


def test_the_owners_own_mail_outlives_junked_forgeries_but_not_junked_mail_that_was_proven():
    forgeries = past(FAILED, Evidence.JUNKED, 3) + past(OTHER_WAY, Evidence.JUNKED, 3)
    assert rule(PROVEN, forgeries, policy=AS_OWNER, content="is_near_copy") is Rule.OWN_MAIL
    assert rule(PROVEN, past(PROVEN, Evidence.JUNKED), policy=AS_OWNER) is None
    assert not Standing(
        Author(ADDRESS, behind="visitor@far.example", way=PROVEN), AS_OWNER, Dealings()
    ).is_owner


def test_a_known_firms_notice_is_no_near_copy_if_it_is_proven():
    notice = {"content": "is_near_copy is_notice", "address": "service@paypal.com"}
    assert rule(PROVEN, **notice) is None
    assert rule(OTHER_WAY, **notice) is rule(PROVEN, content=notice["content"]) is Rule.NEAR_COPY


def test_after_three_junked_mailings_the_next_goes_however_it_is_worded():
    junked = past(PROVEN, Evidence.JUNKED, 3, at=20, category=Category.MAILING)
    assert rule(PROVEN, junked, content="is_mailing") is Rule.JUNKED_SENDER
    assert rule(PROVEN, junked, content="is_notice") is rule(PROVEN, junked) is Rule.ANOTHER_KIND
    assert rule(PROVEN, junked, content="is_notice reads_as_spam") is None


def test_a_statement_that_passes_for_a_mailing_is_known_by_those_that_were_kept():
    history = past(PROVEN, Evidence.JUNKED, 3, at=20, category=Category.MAILING) + past(PROVEN, count=3)
    assert rule(PROVEN, history, content="is_mailing is_like_kept") is Rule.REGULAR_SENDER
