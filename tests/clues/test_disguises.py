import pytest

from mailfilter.clues.disguises import plain_text, reveal
from mailfilter.clues.wording import DISGUISED, subject_tokens
from mailfilter.mail.message import read_message
from tests.support.lessons import body_tokens

PITCH = "claim your free prize money now before this unique offer expires"
PROSE = "The minutes of the last meeting are attached, and we will go through them on Monday. " * 12


def inside_words(mark):
    return " ".join(word[:2] + mark + word[2:] for word in PITCH.split())


def in_alphabet(letters):
    return PITCH.translate(str.maketrans("abcdefghijklmnopqrstuvwxyz", letters))


def spaced(gap, between):
    return between.join(gap.join(word) for word in PITCH.split())


def words(tokens):
    return {token for token in tokens if ":" not in token or token.startswith("pair:")}


DISGUISES = [
    *map(inside_words, "\u200b\u2066\u206f\u061c\u3164\ufe0f\U000e0020\U000e0100\U0001d173"),
    "\xad".join(PITCH),
    in_alphabet("ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘǫʀꜱᴛᴜᴠᴡxʏᴢ"),
    in_alphabet("ᴀʙᴄᴅᴇғɢʜɪᴊᴋʟᴍɴᴏᴘǫʀsᴛᴜᴠᴡxʏᴢ"),
    *[in_alphabet("".join(map(chr, range(a, a + 26)))) for a in (0x1D5EE, 0x24D0, 0x1F150, 0x1F170, 0xFF41)],
    in_alphabet("аbсdеfgһіjklmոօрqrѕtսvwхуz"),
    in_alphabet("ꓮꓐꓚꓓꓰꓝꓖꓧꓲꓙꓗꓡꓟꓠꓳꓑqꓣꓢꓔꓴꓦꓪꓫꓬꓜ"),
    *[spaced(*gaps) for gaps in [(" ", "  "), (" ", "\n"), (".", " "), ("_", " "), ("\u200a", " ")]],
    f"\u202e{PITCH[::-1]}\u202c",
]


@pytest.mark.parametrize("text", DISGUISES)
@pytest.mark.parametrize("tokens_of", [body_tokens, subject_tokens])
def test_a_disguised_text_gives_its_words_and_its_disguise(text, tokens_of):
    assert words(tokens_of(text)) == words(tokens_of(PITCH))
    assert DISGUISED in tokens_of(text)


@pytest.mark.parametrize("text", DISGUISES)
def test_padding_does_not_excuse_it(text):
    assert DISGUISED in body_tokens(f"{text}\n{PROSE}")


@pytest.mark.parametrize("name", ["Pay\u2066Pal", "PаyPаl", "ᴘᴀʏᴘᴀʟ", "P a y P a l"])
def test_a_name_is_seen_through(name):
    assert (plain_text(name).lower(), bool(reveal(name)[1])) == ("paypal", True)


@pytest.mark.parametrize(
    "gaps",
    [(" ", "  "), (" ", "   "), (" ", " &nbsp; "), (" ", "&nbsp;&nbsp;"), ("&nbsp;", " "), ("&thinsp;", " ")],
)
def test_html_keeps_the_gaps_between_spaced_words(gaps):
    text = read_message(f"Content-Type: text/html\n\n<p>{spaced(*gaps)}".encode()).text
    assert words(body_tokens(text)) == words(body_tokens(PITCH))


@pytest.mark.parametrize(
    "text",
    [
        "می\u200cخواهم نامه\u200cها را بخوانم",
        "क्\u200dष और र्\u200dय",
        "Family 👨\u200d👩\u200d👧 ❤\ufe0f 🏴\U000e0067\U000e0062\U000e007f 🇩🇪🇫🇷",
        "This week" + "\u034f\u200c\xa0\xad" * 200 + "our news",
        "Do\xadnau\xaddampf\xadschiff\xadfahrt, Auf\u200clage",
        "From \u2068Ann Lee\u2069 and \u200eBob\u200e",
        "S U M M E R  S A L E",
        "Our N E W collection",
        "w e l c o m e\nto the club",
        "Made in the U.S.A. by plan a b c",
        "Visit 25\ufeff00 P\ufeffacific H\ufeffwy, Med\ufeffford or Sh\ufeffop.example today",
        "Вера",
        "Привет, отправь SMSку на iPhoneе",
        "Καλημέρα TNFα 5 μm",
        "ＡＢＣ株式会社",
        "Işık, pronounced /ɪʃɪk/",
    ],
)
def test_an_honest_use_is_no_disguise(text):
    assert DISGUISED not in body_tokens(text) | subject_tokens(text) | body_tokens(f"{text}\n{PROSE}")


@pytest.mark.parametrize("blank", [" ", "\n", "\u200c\xa0", "\u2066", "-=", "\u2800"])
def test_blank_padding_does_not_push_the_words_out_of_sight(blank):
    assert words(body_tokens(f"{blank * 2500} {PITCH} {blank * 2500}")) >= words(body_tokens(PITCH))
