import base64
import binascii

import pytest

from mailfilter.mail.links import Link
from mailfilter.mail.message import read_message, text_message

SENTENCE = "Le café est prêt, venez tous le goûter dans la cuisine."


def part(content, kind="text/plain; charset=utf-8", encoding="8bit", more=""):
    content = content if isinstance(content, bytes) else content.encode()
    return f"Content-Type: {kind}\nContent-Transfer-Encoding: {encoding}\n{more}\n".encode() + content


def multipart(kind, *parts):
    body = b"".join(b"--%s\n%s\n" % (kind.encode(), each) for each in parts)
    return part(b"preamble\n" + body + b"--%s--\n" % kind.encode(), f"multipart/{kind}; boundary={kind}")


@pytest.mark.parametrize(
    ("text", "codec", "label"),
    [
        ("“5 €”", "cp1252", "ISO-8859-1"),
        ("朱镕基", "gbk", "gb2312"),
        ("優惠活動", "big5", '"Big5"'),
        ("①日本語", "cp932", "Shift_JIS"),
        ("日本語", "iso-2022-jp", "iso-2022-jp"),
        ("한국어", "cp949", "ks_c_5601-1987"),
        ("Привет", "koi8-r", "koi8-r"),
        ("مرحبا", "cp1256", "windows-1256"),
        ("Grüße", "utf-7", "utf-7"),
        ("Grüße", "utf-16", "utf-16"),
        (SENTENCE, "utf-8", "us-ascii"),
        (SENTENCE, "latin-1", "us-ascii"),
        (SENTENCE, "latin-1", "DEFAULT_CHARSET"),
        ("本公司有发票可以优惠代开，欢迎来电咨询。", "gbk", '""'),
        *[
            ("plain \\u0041", "ascii", label)
            for label in ("rot13", "idna", "unicode_escape", "undefined", "\0")
        ],
    ],
)
def test_charsets(text, codec, label):
    raw = part(base64.encodebytes(text.encode(codec)), f"text/plain; charset={label}", "base64")
    assert read_message(raw).text == text


def test_html_may_name_its_own_charset():
    assert read_message(part("<meta charset=koi8-r>Да".encode("koi8-r"), "text/html")).text == "Да"


@pytest.mark.parametrize(
    "kind", ["text/plain", "text/plain; charset=us-ascii", "text/plain; charset=nonsense"]
)
@pytest.mark.parametrize("claim", ["<meta charset=koi8-r>", '<?xml version="1.0" encoding="koi8-r"?>'])
def test_plain_text_may_not(kind, claim):
    assert read_message(part(f"{claim} {SENTENCE}", kind)).text == f"{claim} {SENTENCE}"


def test_bytes_that_do_not_fit_the_charset_are_a_defect():
    message = read_message(part(b"caf\xe9 noir"))
    assert (message.text, message.defects) == ("caf\ufffd noir", {"wrong charset"})


@pytest.mark.parametrize("label", ["quoted-printable", "Quoted-Printable ", '"quoted-printable";'])
def test_quoted_printable(label):
    assert read_message(part(binascii.b2a_qp(SENTENCE.encode() * 2), encoding=label)).text == SENTENCE * 2


@pytest.mark.parametrize("length", range(40, 45))
def test_base64_may_be_cut_anywhere(length):
    text = "abcdefghij" * 10
    assert (
        read_message(part(base64.b64encode(text.encode())[:length], encoding="base64")).text
        == text[: length * 3 // 4]
    )


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("b25l\nIHR3bw==\n-- \nThe list", "one two\n-- \nThe list"),
        ("b25lIA==\ndHdv", "one two"),
        ("b2 5l!IH*R3bw", "one two"),
        ("本公司有发票", "本公司有发票"),
    ],
    ids=["list footer", "padded midway", "junk", "decoded by a gateway"],
)
def test_untidy_base64(content, text):
    assert read_message(part(content, encoding="base64")).text == text


def test_the_html_alternative_is_the_one_shown():
    related = multipart("related", part("<p>rich", "text/html"), part("x", "image/png"))
    message = read_message(multipart("alternative", part("plain http://decoy.example"), related))
    assert (message.text, message.alternative_text, message.links) == (
        "rich",
        "plain http://decoy.example",
        (),
    )
    kinds = ["multipart/alternative", "text/plain", "multipart/related", "text/html", "image/png"]
    assert [each.content_type for each in message.parts] == kinds


def test_an_alternative_that_was_cut_off_leaves_the_plain_one():
    raw = multipart("alternative", part("plain"), part("<p>rich", "text/html"))
    assert read_message(raw[: raw.index(b"<p>")]).text == "plain"


def test_the_body_comes_before_an_attached_text():
    attached = part("filler", more="Content-Disposition: attachment\n")
    assert read_message(multipart("mixed", attached, part("the body"))).text == "the body\nfiller"


@pytest.mark.parametrize("encoding", ["7bit", "base64"])
def test_an_attached_message_is_read_but_lends_no_headers(encoding):
    inner = b"From: inner@b.example\nSubject: =?utf-8?q?Inner?=\n" + multipart(
        "digest", b"\nSubject: Deep\n\ntext"
    )
    attached = part(base64.encodebytes(inner) if encoding == "base64" else inner, "message/rfc822", encoding)
    message = read_message(b"From: outer@a.example\n" + multipart("mixed", part("See this"), attached))
    assert (message.text, message.envelope.sender) == ("See this\nInner\nDeep\ntext", "outer@a.example")


@pytest.mark.parametrize(
    ("parameters", "filename"),
    [
        ('filename="a; b.pdf"', "a; b.pdf"),
        ("filename=bill.pdf.exe", "bill.pdf.exe"),
        ("filename*=iso-8859-1''B%FCro.zip", "Büro.zip"),
        ("filename*0*=utf-8''B%C3;\n filename*1*=%BCro; filename*2=.zip", "Büro.zip"),
        ('filename="=?utf-8?q?B=C3=BCro.zip?="', "Büro.zip"),
        ('FileName="Büro.zip"', "Büro.zip"),
        pytest.param("size=3", "fallback.bin", id="named by Content-Type"),
    ],
)
def test_attachments_give_their_type_and_name_but_no_text(parameters, filename):
    more = f"Content-Disposition: attachment; {parameters}\n"
    message = read_message(
        multipart("mixed", part("AAAA", "Application/ZIP; name=fallback.bin", "base64", more))
    )
    attachment = message.parts[1]
    assert (attachment.content_type, attachment.filename, message.text) == ("application/zip", filename, "")


@pytest.mark.parametrize(
    ("raw", "defects"),
    [
        (part("the words", "multipart/mixed"), {"no boundary"}),
        (part("the words", "multipart/mixed; boundary=absent"), {"no boundary"}),
        (part("--b\n\nthe words", "multipart/mixed; boundary=b"), set()),
        (part("the words", "nonsense", "nonsense"), set()),
        (b"Subject: no empty line\nthe words", {"stray header line"}),
        (b"the words", {"stray header line"}),
    ],
)
def test_broken_structure_keeps_the_text(raw, defects):
    message = read_message(raw)
    assert (message.text, message.defects) == ("the words", defects)


INVITATION = (
    "BEGIN:VCALENDAR\nPRODID:-//Maker//EN\nBEGIN:VEVENT\nUID:77\nSUMMARY;LANGUAGE=en:You won\n"
    'DESCRIPTION;ALTREP="cid:a":Claim your pri\n ze\\, today\\nat http://win.example/x\nEND:VEVENT\nEND:VCALENDAR'
)
CLAIMED_TYPES = ["application/octet-stream", "application/pdf", "image/png", "text/plain; name=a.txt"]


@pytest.mark.parametrize("kind", ["text/calendar; method=REQUEST", "application/ics", *CLAIMED_TYPES])
@pytest.mark.parametrize("container", ["alternative", "mixed"])
def test_an_invitation_is_read_as_a_calendar_shows_it(kind, container):
    invitation = part(base64.encodebytes(INVITATION.replace("\n", "\r\n").encode()), kind, "base64")
    message = read_message(multipart(container, part("<p>Hello", "text/html"), invitation))
    assert message.text == "Hello\nYou won\nClaim your prize, today\nat http://win.example/x"
    assert [link.host for link in message.links] == ["win.example"]


@pytest.mark.parametrize("kind", CLAIMED_TYPES)
@pytest.mark.parametrize(
    "content",
    [
        b"\n<!-- x --><HTML><body>Sign <b>in</b>",
        "<html>Sign in".encode("utf-16"),
        b'<?xml version="1.0"?><svg><text>Sign in</text></svg>',
        b"Received: by a\r\nFrom: a@b.example\r\nContent-Transfer-Encoding: base64\r\n\r\nU2lnbiBpbg==",
    ],
)
def test_an_attached_page_or_message_is_read_whatever_type_it_claims(kind, content):
    assert (
        read_message(multipart("mixed", part(base64.encodebytes(content), kind, "base64"))).text == "Sign in"
    )


def test_an_invitation_that_was_cut_off_lends_no_syntax():
    assert read_message(part(INVITATION.partition("SUMMARY")[0], "text/calendar")).text == ""


def test_a_file_is_opened_by_its_name_but_the_body_by_its_type():
    assert read_message(part("Sign <b>in", "application/octet-stream; name=a.HTM")).text == "Sign in"
    assert read_message(part("<html>Sign in")).text == "<html>Sign in"


def test_a_bare_text_has_links_and_no_headers():
    message = text_message("From: me. See www.Shop.example/a, (https://b.example/x). \ud800")
    assert message.links == (
        Link("https://b.example/x", "b.example"),
        Link("www.Shop.example/a", "www.shop.example"),
    )
    assert (message.headers, message.text[-1]) == ((), "?")
