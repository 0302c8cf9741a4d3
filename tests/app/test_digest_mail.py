"""The digest as a message: what it shows, and that nothing from other mail comes alive in it."""

import email
import email.policy
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from mailfilter.app.notes.digest_mail import Digest, Figure, Mention, Section, Sender, compose_digest
from mailfilter.app.notes.note import unlinked

# Looser than any mail client's idea of a link, and blind to the invisible characters that they skip.
LINK = re.compile(r"\w[.。．｡][a-z0-9]|\w@\w|[a-z]:\S|\\\\|\d([-\s()./]*\d){4}", re.IGNORECASE)


def links_in(text):
    return LINK.findall(re.sub("[\u200b-\u200d\u2060\xad]", "", text))


def digest_of(text, before=12):
    items = [Mention(text, text, text), Sender(text, text, 2, [text])]
    sections = [Section("Worth a look", "Move it.", 3, items, "And 2 more.")]
    digest = Digest(0, 7 * 86400, True, [], [], sections, [Figure("Caught", 15, before)], "That is all.")
    return email.message_from_bytes(compose_digest(digest).as_message(), policy=email.policy.default)


def parts(message):
    plain, page = (message.get_body([kind]).get_content() for kind in ("plain", "html"))
    return plain, LexborHTMLParser(page)


def test_both_parts_set_this_week_against_the_last():
    message = digest_of("Hello")
    plain, page = parts(message)
    assert (message.get_content_type(), message["Received"]) == ("multipart/alternative", None)
    assert "Caught: 15 (last week: 12)" in plain and "And 2 more" in plain
    assert "Worth a look: 3" in plain and page.css_first("h2").text() == "Worth a look: 3"
    assert [cell.text(separator="|") for cell in page.css("td")] == ["Caught|last week: 12", "15"]
    assert all("last week" not in str(part.get_content()) for part in digest_of("Hi", None).iter_parts())


@pytest.mark.parametrize(
    "text",
    [
        "HTTPS://evil.example/a",
        "WWW.EVIL.EXAMPLE or evil.example or пример.рф or evil。example",
        "evil.\u200dexample 192.0.2.1 www.365.example",
        "mailto:boss@evil.example skype:boss \\\\evil\\share",
        "+1 (800) 555-0199, 18005550199, 1\u200c800\u200c555\u200c0199, 80082, ۰۲۱۱۲۳۴۵۶۷۸",
        '<a href="x">x</a><img src=x onerror=y></div><style>*{}</style>&lt;',
        "one\r\nBcc: two\u202e\x1b[2J\ud800",
    ],
)
def test_no_text_becomes_a_link_or_markup(text):
    plain, page = parts(digest_of(text))
    assert links_in(plain) == links_in(page.body.text(separator="\n")) == []
    shape = [(node.tag, node.attributes) for node in page.css("*")]
    assert shape == [(node.tag, node.attributes) for node in parts(digest_of("Hi"))[1].css("*")]
    assert not re.search(r"(src|href)=\"|url\(|@import", digest_of("Hi").get_body().get_content())


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.text("aW19.。@:/\\-( \u200d", max_size=14))
def test_no_mixture_of_marks_leaves_a_link(text):
    assert links_in(unlinked(text)) == []


@pytest.mark.parametrize(
    "text", ["می\u200cخواهم", "👨\u200d👩\u200d👧", "Re: lunch at 14:30? Well... yes.", "当選。確認"]
)
def test_ordinary_text_stays_as_it_is(text):
    plain, page = parts(digest_of(text))
    assert text in plain and text in page.body.text()
