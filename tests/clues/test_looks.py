import pytest

from mailfilter.clues.world.claims import borrowed_brand
from mailfilter.clues.world.looks import Look, looks_of
from mailfilter.clues.world.sentences import in_words
from mailfilter.clues.world.source import source_of
from mailfilter.mail.message import read_message
from tests.support.lessons import tokens_in
from tests.support.letters import OWNER, Letters

FAILED = {"Authentication-Results": "mx.example.org; dmarc=fail"}
HTML = {"Content-Type": "text/html; charset=utf-8"}
SALAD = " ".join(
    f"{one}{other}ing" for one in "bcdfghjk" for other in ("al", "el", "il", "ol", "ul", "ar", "or")
)


def read(sender="Bo <bo@firm.example>", **details):
    return read_message(Letters().write(sender, **details))


def button(url):
    return {"body": f'<a href="{url}">Continue</a>', "headers": HTML}


EXAMPLES = [
    (Look.DECORATED_NAME, {"sender": "⇑⇑⇑ Best Rates <bo@firm.example>"}),
    (Look.DECORATED_NAME, {"sender": "_Sweepstakes! <bo@gmail.com>"}),
    (Look.OTHER_DOMAIN_AS_NAME, {"sender": '"Bestshop.com" <bo@firm.example>'}),
    (Look.RANDOM_TAG, {"subject": "Your kit is ready #xQ4bn"}),
    (Look.RESPELLED, {"sender": "WaImart <bo@firm.example>"}),
    (Look.RESPELLED, {"subject": "A gift from Cost-co"}),
    (Look.RESPELLED, {"subject": "Up to $1OO for you"}),
    (Look.ADDRESS_FROM_NAME, {"sender": "Joint Relief <joint_relief@firm.example>"}),
    (Look.RANDOM_ADDRESS, {"sender": "Bo <xkwqzt@firm.example>"}),
    (Look.RANDOM_DOMAIN, {"sender": "Bo <bo@xkwqzt.example>"}),
    (Look.RANDOM_DOMAIN, {"sender": "Bo <bo@speedy41.example>"}),
    (Look.FORGED_DOMAIN, {"sender": "Bo <bo@paypal.com>", "headers": FAILED}),
    (Look.DECORATED_SUBJECT, {"subject": "★★★ Low rates"}),
    (Look.SHOUTED_SUBJECT, {"subject": "REPLY AT ONCE"}),
    (Look.NO_SUBJECT, {"subject": ""}),
    (Look.PICTURE_ONLY, {"body": '<img src="https://firm.example/a.png" width="600">', "headers": HTML}),
    (Look.HIDDEN_TEXT, {"body": f'Hello<div style="display:none">{SALAD}</div>', "headers": HTML}),
    (Look.INSECURE_LINK, {"body": "http://other.example/"}),
    (Look.RANDOM_LINK, {"body": "https://xkwqzt.example/"}),
    (Look.LINK_WITH_OWNER, {"body": f"https://other.example/#{OWNER}"}),
    (Look.DISPOSABLE_BUTTON, button("https://login.pages.dev/")),
    (Look.FOREIGN_BUTTONS, button("https://other.example/")),
    (Look.BRAND_AS_BAIT, {"subject": "Your Netflix plan", "body": "https://firm.example/"}),
]


@pytest.mark.parametrize(("look", "details"), EXAMPLES)
def test_a_look_is_found_and_told(look, details):
    message = read(**details)
    assert look in looks_of(source_of(message))
    assert in_words(look, message)


def test_every_look_has_an_example():
    assert {look for look, _ in EXAMPLES} == set(Look)


@pytest.mark.parametrize(
    "details",
    [
        {"sender": "Anna Schwarzschild <anna.schwarzschild@wirtschaftsrecht.example>"},
        {"sender": "Grzegorz Szczepański <grzegorz@szczepanski.example>"},
        {"sender": "山田 太郎 <taro@firm.example>", "subject": "【重要】ご確認ください"},
        {"sender": "Levi's® <info@mail.levi.com>", "subject": "Order #20418 has shipped"},
        {"sender": "Studio 54 <hello@studio54.example>", **button("https://studio54.example/")},
        {"sender": "T-Mobile <news@t-mobile.com>", "subject": "Your Oral-B order"},
        {"sender": "Mill Pottery <mill-pottery@millpottery.example>"},
        {"sender": "Bo <u9b1bd4@gmail.com>", "body": "My notes are at https://bo.github.io/notes"},
        {"sender": "Bo <bo@paypal.com>", "headers": FAILED | {"X-Forwarded-To": OWNER}},
    ],
)
def test_ordinary_mail_has_none(details):
    assert looks_of(source_of(read(**details))) == []


@pytest.mark.parametrize(
    "name",
    [
        *[
            "Deutsche Post",
            "Crédit Agricole",
            "Credit Agricole",
            "Agencia Tributaria",
            "Via Verde",
            "Telepass",
        ],
        *["Zilveren Kruis", "Urząd Skarbowy", "ETC利用照会サービス", "国家税务总局", "E-ZPass", "Lowe's"],
    ],
)
def test_each_countrys_institutions_are_brands(name):
    assert borrowed_brand(name, "firm.example")


def test_what_a_list_adds_gives_no_clue(letters):
    def wording(subject, body):
        posted = {"List-Post": "<mailto:talk@lists.example>"}
        tokens = tokens_in(letters.write(subject=subject, body=body, headers=posted))
        return {token for token in tokens if token.startswith(("subject:", "pair:")) or ":" not in token}

    footer = f"\n{'_' * 40}\nTalk mailing list\ntalk@lists.example"
    assert wording("[Talk] Cheap pills", f"Buy them now{footer}") == wording("Cheap pills", "Buy them now")
    assert "bo" in wording("Hello", "See you\n-- \nBo")


@pytest.mark.parametrize(
    ("sender", "url", "looks"),
    [
        ("Volksbank Nordheide <info@vbnhd.example>", "https://www.vbnhd.example/", []),
        ("Bo <bo@firm.example>", "https://kvbw.example/", [Look.FOREIGN_BUTTONS]),
        ("Bo <bo@xkwqzt.example>", "https://www.xkwqzt.example/", [Look.RANDOM_DOMAIN]),
        ("Bo <bo@pottery.xyz>", "https://pottery.xyz/", []),
        ("Netflix <bo@firm.example>", "https://other.example/", [Look.FOREIGN_BUTTONS]),
    ],
)
def test_one_fact_gives_one_look_and_an_abbreviation_none(sender, url, looks):
    assert looks_of(source_of(read(sender, **button(url)))) == looks


@pytest.mark.parametrize(("host", "is_bait"), [("firm.example", False), ("other.example", True)])
def test_a_brand_in_name_and_subject_is_bait_only_if_a_link_leads_elsewhere(host, is_bait):
    message = read("Netflix <bo@firm.example>", subject="Your Netflix plan", body=f"https://{host}/")
    assert (Look.BRAND_AS_BAIT in looks_of(source_of(message))) == is_bait
