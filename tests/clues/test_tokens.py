import pytest

from mailfilter.clues.tokens import tokenize
from mailfilter.mail.message import text_message
from tests.support.lessons import tokens_in


def words(text):
    return {token for token in tokenize(text_message(text)) if ":" not in token}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't MISS it!", {"don't", "miss", "it", "!"}),
        ("免费发票", {"免费", "费发", "发票"}),
        ("Grüße, Привет", {"grüße", "привет"}),
        ("pаrcеl", {"parcel"}),  # two of its letters are Cyrillic
        ("pass\u200bword", {"password"}),
        ("𝗳𝗿𝗲𝗲", {"free"}),
    ],
)
def test_words_are_read_as_a_reader_sees_them(text, expected):
    assert words(text) == expected


def test_a_disguise_is_a_clue_of_its_own():
    assert "style:look-alike letters" in tokenize(text_message("pаrcеl")) - tokenize(text_message("parcel"))


def test_a_long_message_is_read_at_both_ends():
    filler = "filler " * 5000
    assert words(f"greeting {filler} middle {filler} footer") >= {"greeting", "footer"}
    assert "middle" not in words(f"greeting {filler} middle {filler} footer")


def test_hidden_text_lends_no_words(letters):
    visible = "A long enough line of visible text, so that the message is no mere picture."
    tokens = tokens_in(letters.write(body=f'{visible}<div style="display:none">agenda</div>', is_html=True))
    assert "agenda" not in tokens
    assert "layout:0 lines of hidden text" in tokens


def test_an_imitation_disagrees_where_the_brand_agrees(letters):
    body = '<a href="https://{}/login">https://shop.example/login</a>'
    brand, imitation = (
        tokens_in(letters.write(f"Shop <news@{host}>", body=body.format(host), is_html=True, is_signed=True))
        for host in ("shop.example", "other.example")
    )
    assert {"agreement:name is the domain's", "from:news@shop.example proven"} <= brand - imitation
    assert {
        "agreement:name unlike the address",
        "agreement:a link shows another address",
    } <= imitation - brand


def test_a_forged_address_shares_no_sender_token_with_the_proven_one(letters):
    proven, forged = (tokens_in(letters.write(is_signed=is_signed)) for is_signed in (True, False))
    assert not [token for token in proven & forged if token.startswith("from:")]


def test_headers_that_clients_add_change_nothing(letters):
    raw = letters.ham()
    assert tokens_in(b"X-Mozilla-Status: 0001\r\nStatus: RO\r\nX-TUID: abc\r\n" + raw) == tokens_in(raw)
