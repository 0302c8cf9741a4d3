"""A firm's promotions can go while its notices and letters stay."""

import pytest

from tests.support.letters import message_id

UNSUBSCRIBE = {"List-Unsubscribe": "<https://shop.example/u>"}
OFFERS = [
    "Spring sale: 20% off all bulbs until Sunday.\nShop the new collection, with free delivery.",
    "Our summer range is here.\nDiscover deals on garden furniture, and save up to 40% this weekend only.",
    "Last chance! Members get double points on tools.\nBrowse this week's bestsellers and gift ideas.",
    "Autumn inspiration for your home.\nExplore cosy lights and planters, now at half price. Shop now!",
]
FOOTER = "\nYou get this because you have an account with us. Garden Shop Ltd, 4 Mill Lane. Privacy policy."
NOTICES = {
    "Your receipt": "Thank you for your order 4471. We charged 23.80 euros to your card. It ships today.",
    "Reset your password": "We received a request to reset your password. Use the code 481516 to go on.",
}


@pytest.fixture(params=["shipped", "none"])
def owner(request, new_owner, dovecot):
    owner = new_owner(dovecot, starter=request.param)
    owner.configure(account={"folders": {"block": "Block"}})
    owner.run_once()
    return owner


def offer(owner, sender, number=0, is_signed=True):
    text = f"{OFFERS[number]}{FOOTER}\nUnsubscribe"
    subject = OFFERS[number].partition("\n")[0]
    return owner.letters.write(sender, subject, text, is_html=True, is_signed=is_signed, headers=UNSUBSCRIBE)


def notices(owner, sender, is_signed=True):
    return [
        owner.letters.write(sender, subject, text + FOOTER, is_html=True, is_signed=is_signed)
        for subject, text in NOTICES.items()
    ]


def are_blocked(owner, *messages):
    """Each has a delivery of its own, so that the latest decision is its."""
    return [bool(owner.sorts(raw)) and owner.history()[-1]["rule"] == "blocked" for raw in messages]


def test_a_blocked_promotion_blocks_the_firms_mailings_and_nothing_else(owner, letters):
    blocker = owner.put(offer(owner, "news@mail.shop.example"), "Block")
    mailings = [offer(owner, "news@mail.shop.example", 1), offer(owner, "Deals <deals@shop.example>", 2)]
    letter = letters.ham("personal", sender="ann@shop.example", is_signed=True)
    spared = [*notices(owner, "news@mail.shop.example"), letter]
    assert owner.sorts(*mailings, *spared) == ["Junk"] * 2 + ["INBOX"] * 3
    assert "all mailings of shop.example" in owner.cli("block").output

    owner.move(blocker, "Block", "INBOX")
    assert are_blocked(owner, offer(owner, "deals@shop.example", 3)) == [False]


def test_a_blocked_firm_may_answer_the_owners_question(owner, letters):
    owner.put(offer(owner, "news@shop.example"), "Block")
    headers = UNSUBSCRIBE | {"In-Reply-To": message_id(owner.send("help@shop.example"))}
    answer = letters.ham("personal", sender="help@shop.example", is_signed=True, headers=headers)
    assert owner.sorts(answer) == ["INBOX"]


@pytest.mark.parametrize(
    ("domain", "is_signed"),
    [("gmail.com", True), ("duck.com", True), ("substack.com", True), ("shop.example", False)],
)
def test_a_shared_or_unproven_domain_is_no_firm(owner, domain, is_signed):
    owner.put(offer(owner, f"one@{domain}", 0, is_signed), "Block")
    later = [offer(owner, f"{name}@{domain}", 1, is_signed) for name in ("one", "other")]
    assert are_blocked(owner, *later) == [True, False]


def test_commands_overrule_the_block_on_a_firm(owner):
    owner.put(offer(owner, "news@shop.example"), "Block")
    owner.run_once()
    owner.cli("allow", "club@shop.example")
    assert are_blocked(owner, *(offer(owner, f"{name}@shop.example") for name in ("club", "a"))) == [
        False,
        True,
    ]
    owner.cli("block", "--remove", "shop.example")
    assert are_blocked(owner, offer(owner, "news@shop.example")) == [False]
    owner.cli("block", "shop.example")
    assert are_blocked(owner, *notices(owner, "orders@shop.example")) == [True, True]


@pytest.mark.parametrize(
    "last", [0, pytest.param(3, marks=pytest.mark.xfail(strict=True, reason="it is taken for a notice"))]
)
def test_junked_promotions_take_the_next_one_and_spare_the_notices(new_owner, dovecot, last):
    owner, shop = new_owner(dovecot, starter="shipped"), "info@shop.example"
    owner.file_history(ham=40, spam=20)
    owner.correct(*(offer(owner, shop, number) for number in range(4) if number != last))
    assert owner.sorts(offer(owner, shop, last), *notices(owner, shop)) == ["Junk", "INBOX", "INBOX"]
