import pickle

import pytest

from mailfilter.clues.world.answers import WARNINGS, Answer, linked_to, naming, sent_from
from mailfilter.clues.world.repute import Repute
from mailfilter.clues.world.sentences import in_words
from mailfilter.clues.world.source import NO_ACQUAINTANCE, Acquaintance, name_key
from mailfilter.mail.message import read_message, text_message
from tests.support.lessons import world_tokens
from tests.support.letters import OWNER, Letters

KNOWN = Acquaintance(frozenset({OWNER}), {name_key("Ann Lee"): frozenset({"lee.example"})})
LIST = {"List-Post": "<mailto:talk@lists.club.example>", "To": "talk@lists.club.example"}
FAILED = {"Authentication-Results": "mx.example.org; dmarc=fail"}
MASKED = '<a href="https://pay.thief.example/">https://www.paypal.com/</a>'
LEAVE = '<a href="https://qzvx1.shop/out">Unsubscribe</a>'


def read(sender="Bo <bo@firm.example>", **details):
    return read_message(Letters().write(sender, **details))


@pytest.mark.parametrize(
    ("token", "details", "sentence"),
    [
        (
            Answer.BRAND_IN_NAME,
            {"sender": "Costco Gifts <a@costco-gift.example>"},
            "The name says Costco, but",
        ),
        (Answer.BRAND_IN_NAME, {"sender": "𝗛𝗼𝗺𝗲 𝗗𝗲𝗽𝗼𝘁 <a@gmail.com>"}, "The name says Home Depot, but"),
        (Answer.BRAND_IN_NAME, {"sender": "PayPal <a@post.com>"}, "anyone can have an address"),
        (
            Answer.BRAND_IN_NAME,
            {"sender": "PayPal <a@paypal.com>", "headers": FAILED},
            "The name says PayPal",
        ),
        (Answer.FAILED_CHECK, {"sender": "a@paypal.com", "headers": FAILED}, "found that untrue"),
        (Answer.CLAIMS_OWNER, {"sender": OWNER}, "your own address"),
        (Answer.FROM_HOME, {"sender": "root@box.example.org", "is_signed": True}, "your own domain"),
        (Answer.CALL_BACK, {"body": "Norton renewed: $349.99. Call 1 (808) 555-0142."}, "a number to call"),
        (Answer.BRAND_IN_NAME, {"sender": "楽天カード <a@firm.example>"}, "楽天"),
        (Answer.BRAND_IN_NAME, {"sender": "PayPaI <a@firm.example>"}, "The name says PayPaI"),
        (Answer.BRAND_IN_NAME, {"sender": "Amaz0n Prime <a@firm.example>"}, "The name says Amaz0n"),
        (Answer.BRAND_IN_SUBJECT, {"subject": "Your Netflix plan"}, "The subject says Netflix"),
        (Answer.GOOD_SENDERS_NAME, {"sender": '"LEE, Ann" <ann@gmail.com>'}, "not from gmail.com"),
        (Answer.OWNERS_DOMAIN_IN_NAME, {"sender": '"example.org admin" <a@firm.example>'}, "your own domain"),
        (Answer.REPLIES_TO_FREE_MAIL, {"headers": {"Reply-To": "x@yahoo.com"}}, "yahoo.com"),
        (Answer.REPLIES_ELSEWHERE, {"headers": {"Reply-To": "x@other.example"}}, "other.example"),
        (
            Answer.REPLIES_ELSEWHERE,
            {"sender": "a@mill-pottery.example", "headers": {"Reply-To": "mill.pottery@gmail.com"}},
            "gmail.com",
        ),
        (
            linked_to(Repute.FREE_HOSTING),
            {"sender": "a@hotmail.com", "body": "https://hotmail.pages.dev/"},
            "hotmail.pages.dev",
        ),
        (Answer.TO_NOBODY, {"to": "undisclosed-recipients:;"}, "no recipient"),
        (Answer.TO_OTHERS, {"to": "else@other.example"}, "not addressed to you"),
        (Answer.ADDRESS_IN_SUBJECT, {"subject": f"{OWNER} is full"}, "repeats the address"),
        (Answer.MASKED_LINK, {"body": MASKED, "is_html": True}, "leads somewhere else"),
        (Answer.UNDECLARED_BULK, {"sender": "a@qzvx1.shop", "body": LEAVE, "is_html": True}, "bulk mail"),
        (Answer.LIKE_A_FORGERY, {"sender": "a@paypal.com", "body": "https://thief.example"}, "without proof"),
        (linked_to(Repute.SHORTENER), {"body": "https://amazon.com https://bit.ly/x"}, "links to bit.ly"),
        (sent_from(Repute.THROW_AWAY), {"sender": "a@qzvx1.shop", "is_signed": True}, "qzvx1.shop"),
        (
            sent_from(Repute.FAMOUS),
            {"sender": "a@paypal.com", "is_signed": True},
            "really came from paypal.com",
        ),
    ],
)
def test_a_sign_is_found_and_told(token, details, sentence):
    message = read(**details)
    tokens = world_tokens(message, KNOWN)
    assert token in tokens
    assert len(set(tokens)) == len(world_tokens(read(), KNOWN))
    assert sentence in in_words(token, message)


@pytest.mark.parametrize(
    "details",
    [
        {"body": "https://www.firm.example/ and https://en.wikipedia.org/ and https://example.org/ours"},
        {"sender": "PayPal <service@paypal.com>", "subject": "Your eBay order"},
        {"sender": "Ann Lee <ann@mail.lee.example>"},
        {"sender": "Costcoe Upshaw <cu@gmail.com>"},
        {"sender": "Bo <bo@firm.example>", "headers": {"Reply-To": "desk@help.firm.example"}},
        {"sender": "a@mill-pottery.example", "body": "https://millpottery.pages.dev/shop"},
        {
            "subject": f"Invitation: Lunch ({OWNER})",
            "body": "BEGIN:VCALENDAR\nSUMMARY:Lunch\nEND:VCALENDAR",
            "headers": {"Content-Type": "text/calendar"},
        },
        {"to": "alias@other.example", "headers": {"Delivered-To": "alias@other.example"}},
        {
            "body": "https://lists.club.example/leave",
            "headers": LIST | {"Reply-To": "talk@lists.club.example"},
        },
        {"sender": "Bo via Talk <talk@lists.club.example>", "headers": LIST | {"Reply-To": "bo@gmail.com"}},
        {"body": "Sent from a form on https://firm.example", "headers": {"Reply-To": "visitor@gmail.com"}},
        {"sender": f"Website <{OWNER}>", "headers": {"Reply-To": "visitor@gmail.com"}},
    ],
)
def test_ordinary_mail_raises_no_warning(details):
    assert not WARNINGS.intersection(world_tokens(read(**details), KNOWN))


def test_nothing_is_assumed_of_an_unknown_owner_or_a_bare_text():
    assert Answer.ADDRESSED in world_tokens(read(to="else@other.example"), NO_ACQUAINTANCE)
    assert world_tokens(text_message("https://bit.ly/x"), KNOWN) == []
    assert pickle.loads(pickle.dumps(KNOWN)) == KNOWN


def test_braces_in_a_name_stay_text():
    message = read('"{0} {name.x}" <a@firm.example>')
    assert "{0} {name.x}" in in_words(Answer.GOOD_SENDERS_NAME, message)


@pytest.mark.parametrize(
    ("details", "is_named"),
    [
        ({"sender": "Mill Pottery <a@millpottery.example>"}, True),
        ({"sender": "Bo <a@millpottery.example>", "body": "Greetings from Mill Pottery"}, True),
        ({"sender": "Bo <a@millpottery.example>", "body": "See https://millpottery.example/a"}, False),
        ({"sender": "Rewards <a@millpottery.example>"}, False),
    ],
)
def test_a_sender_names_itself_in_words_and_not_by_a_link(details, is_named):
    assert naming(Repute.UNKNOWN, is_named=is_named) in world_tokens(read(**details), KNOWN)


def test_a_brands_own_customer_gets_the_strong_warning_about_its_imitation():
    customer = Acquaintance(frozenset({OWNER}), {name_key("PayPal"): frozenset({"paypal.com"})})
    assert Answer.BRAND_IN_NAME in world_tokens(read("PayPal <a@firm.example>"), customer)


def test_a_link_scanner_hides_no_domain():
    wrapped = "https://eur01.safelinks.protection.outlook.com/?url=https%3A%2F%2Fqzvx1.shop%2Fa&data=05"
    assert linked_to(Repute.THROW_AWAY) in world_tokens(read(body=wrapped), KNOWN)
