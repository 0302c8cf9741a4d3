import pytest

from tests.support.owner import SEEN, STYLES

NEWS = "Club <news@club.example>"
FRIEND = "Friend <friend@far.example>"


@pytest.fixture
def owner(new_owner, dovecot):
    owner = new_owner(dovecot, settle_hours=0)
    owner.configure(account={"folders": {"block": "Block"}})
    owner.run_once()
    return owner


def block(owner, raw, style="move"):
    owner.move(owner.keep(raw), "INBOX", "Block", style)
    return raw


@pytest.mark.parametrize("style", STYLES)
def test_one_message_blocks_its_sender_until_it_is_moved_out(owner, letters, style):
    first = block(owner, letters.ham("newsletter", sender=NEWS), style)
    assert owner.sorts(letters.ham("receipt", sender=NEWS), letters.ham("newsletter")) == ["Junk", "INBOX"]
    owner.run_once()
    assert (owner.lessons(), owner.history("--only", "spam")[0]["rule"]) == ((0, 0), "blocked")

    owner.move(first, "Block", "INBOX", style)
    assert owner.sorts(letters.ham("newsletter", sender=NEWS)) == ["INBOX"]
    assert owner.corrections() == (0, 0)


def test_tidying_the_folder_lifts_no_block(owner, letters):
    first = block(owner, letters.ham("newsletter", sender=NEWS))
    owner.run_once()
    owner.move(first, "Block", "Trash")
    owner.run_once()
    owner.delete(first, "Trash")
    assert owner.sorts(letters.ham("newsletter", sender=NEWS)) == ["Junk"]


def test_a_rescue_lifts_a_block_whose_message_is_gone(owner, letters):
    first = block(owner, letters.ham("newsletter", sender=NEWS))
    owner.run_once()
    owner.move(first, "Block", "Junk")
    second = letters.ham("newsletter", sender=NEWS)
    assert owner.sorts(second) == ["Junk"]
    owner.move(second, "Junk", "INBOX")
    assert owner.sorts(letters.ham("newsletter", sender=NEWS)) == ["INBOX"]


def test_a_mailing_is_blocked_under_all_its_names_and_return_addresses(owner, letters):
    def issue(name, reply_to):
        headers = {"Reply-To": reply_to, "List-Unsubscribe": "<https://club.example/u>"}
        return letters.ham("newsletter", sender=f"{name} <news@mail.club.example>", headers=headers)

    owner.put(issue("Club Weekly", None), flags=[SEEN])
    block(owner, issue("Club", None))
    assert owner.sorts(issue("Club Offers", "help@club.example"), issue("Club Weekly", None)) == ["Junk"] * 2


def test_authors_whom_only_a_name_tells_apart_are_spared(owner, letters):
    seller, buyer = (f"{name} via Market <noreply@market.example>" for name in ("Coin King", "Buyer Seven"))
    block(owner, letters.ham("work", sender=seller))
    assert owner.sorts(*(letters.ham("work", sender=one) for one in (seller, buyer))) == ["Junk", "INBOX"]


@pytest.mark.parametrize("told_by", ["reply-to", "name"])
def test_other_authors_of_a_shared_address_are_spared(owner, letters, told_by):
    def by(author):
        if told_by == "name":
            return letters.ham("work", sender=f"{author} <noreply@relay.example>")
        return letters.ham(
            "work", sender="noreply@relay.example", headers={"Reply-To": f"{author}@far.example"}
        )

    owner.put(by("friend"), flags=[SEEN])
    block(owner, by("seller"))
    assert owner.sorts(by("seller"), by("friend"), by("stranger")) == ["Junk", "INBOX", "INBOX"]


@pytest.mark.parametrize("is_signed", [True, False])
def test_a_forged_from_gets_no_friend_blocked(owner, letters, is_signed):
    def forged():
        return letters.ham("personal", sender=FRIEND).replace(b"mail.far.example", b"bot.net.example")

    owner.send(FRIEND)
    block(owner, forged())
    assert owner.sorts(letters.ham(sender=FRIEND, is_signed=is_signed), forged()) == ["INBOX", "Junk"]
