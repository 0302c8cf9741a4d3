import pytest

from mailfilter.mail.domains import registered_domain
from mailfilter.mail.envelope import read_envelope
from mailfilter.mail.limits import READ_LIMIT
from mailfilter.mail.message import read_message

RECEIVED = b"Received: from a.example ([192.0.2.1])\n\tby mx.example id 1; Mon, 3 Mar 2025 11:00:05 +0100\n"
HEAD = (
    b"Message-ID: <1@a.example>\nFrom: Shop <news@a.example>\nTo: me@b.example\n"
    b"Date: Mon, 3 Mar 2025 10:00:00 +0000\nSubject: Spring sale\n"
)
RAW = RECEIVED + HEAD + b"\nBulbs are in.\n"
CLIENT_HEADERS = (
    b"X-TUID: abc\nX-OfflineIMAP: 1-2\nX-Mozilla-Status: 0001\nX-Mozilla-Keys:    \n     \nStatus: RO\n"
    b"X-Keywords: NonJunk\nX-UID: 7\nContent-Length: 14\nLines: 1\n"
)
STORED_AS = {
    "CRLF": lambda raw: raw.replace(b"\n", b"\r\n"),
    "CRLF twice": lambda raw: raw.replace(b"\n", b"\r\r\n"),
    "CR": lambda raw: raw.replace(b"\n", b"\r"),
    "mbox": lambda raw: b"From news@a.example Mon Mar  3 10:00:05 2025\n" + raw + b"\n",
    "byte order mark": lambda raw: b"\xef\xbb\xbf" + raw,
    "client headers first": lambda raw: CLIENT_HEADERS + raw,
    "client headers last": lambda raw: raw.replace(b"\n\n", b"\n" + CLIENT_HEADERS + b"\n", 1),
}


def envelope(header):
    return read_envelope(header if isinstance(header, bytes) else header.encode())


def test_the_identity_is_a_stored_format():
    found = read_envelope(RAW)
    assert (found.identity.hex(), found.fingerprint.hex()) == (
        "5762be1ec0bfea29d54f536e89d20c01",
        "74f993744ec1614cc5fac38c279478e2",
    )


@pytest.mark.parametrize("change", STORED_AS.values(), ids=STORED_AS)
def test_storage_changes_no_field(change):
    assert read_message(change(RAW)) == read_message(RAW)


@pytest.mark.parametrize("line", [b"x\n", b"a longer line of some thirty bytes\n"])
@pytest.mark.parametrize("form", ["CRLF", "client headers last"])
def test_a_long_message_is_cut_at_the_same_place(form, line):
    raw = RAW + line * READ_LIMIT
    assert read_message(STORED_AS[form](raw)) == read_message(raw)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"Spring sale", b"Spring\n sale"),
        (b"Spring sale", b"=?utf-8?q?Spring_sale?="),
        (b"Shop <news", b'"Shop" <News'),
        (b"3 Mar 2025 10:00:00 +0000", b"03 Mar 2025 11:00:00 +0100"),
        (b"\n\tby", b" by"),
        (b"Message-ID", b"Message-Id"),
    ],
)
def test_a_client_that_rewrites_headers_keeps_the_identity(old, new):
    assert read_envelope(RAW.replace(old, new)).identity == read_envelope(RAW).identity


@pytest.mark.parametrize("old", [b"<1@", b"news@", b"10:00:00", b"sale", b"id 1"])
def test_each_of_the_five_headers_tells_messages_apart(old):
    other = read_envelope(RAW.replace(old, old[:-1] + b"2" + old[-1:]))
    assert other.identity != read_envelope(RAW).identity
    assert (other.fingerprint == read_envelope(RAW).fingerprint) == (old == b"id 1")


def test_without_received_the_likeness_is_the_identity():
    assert read_envelope(HEAD).identity == read_envelope(HEAD).fingerprint == read_envelope(RAW).fingerprint


def test_a_malformed_line_does_not_end_the_headers():
    assert read_message(RECEIVED + b"not a header\n" + HEAD + b"\nBulbs are in.") == read_message(RAW)


def test_the_body_holds_no_headers():
    assert read_envelope(RAW + b"From: other@c.example\n") == read_envelope(RECEIVED + HEAD)


@pytest.mark.parametrize(
    ("value", "name", "address"),
    [
        ("A.B@Example.ORG", "", "a.b@example.org"),
        ('"Sales, \\"EU\\"" <a@x.example>', 'Sales, "EU"', "a@x.example"),
        pytest.param("Sales, EU <a@x.example>", "Sales, EU", "a@x.example", id="comma without quotes"),
        ("a@x.example (Sales)", "Sales", "a@x.example"),
        ("Sales <a(one)@x(two).example.>", "Sales", "a@x.example"),
        ("Sales <@hop.example:a@x.example>", "Sales", "a@x.example"),
        ('Sales" <a@x.example>', "Sales", "a@x.example"),
        ("=?iso-8859-1?q?B=FCro?= <a@bücher.example>", "Büro", "a@xn--bcher-kva.example"),
        ("a@x.example, A@x.example", "", "a@x.example"),
        ("friend@x.example <a@evil.example>", "friend@x.example", "a@evil.example"),
        ('"<friend@x.example>" <a@evil.example>', "<friend@x.example>", "a@evil.example"),
        ("a@evil.example (<friend@x.example>)", "<friend@x.example>", "a@evil.example"),
        ("=?utf-8?q?=3Cfriend=40x.example=3E?= <a@evil.example>", "<friend@x.example>", "a@evil.example"),
        ('"friend@x.example"@evil.example', "", '"friend@x.example"@evil.example'),
        ("=?utf-8?q?friend=40x.example?=", "friend@x.example", ""),
        ("friend@x.example@evil.example", "", ""),
        ("<friend@x.example> <a@evil.example>", "", ""),
        ("friend@x.example a@evil.example", "", ""),
        ("friend@x.example\nFrom: a@evil.example", "", ""),
        ("friend@x.example" + " " * 5000 + ", a@evil.example", "", ""),
        ("Nobody <>", "Nobody", ""),
    ],
    ids=lambda value: value[:30],
)
def test_sender(value, name, address):
    found = envelope(f"From: {value}")
    assert (found.sender_name, found.sender) == (name, address)


@pytest.mark.parametrize(
    "address",
    [
        "kim@ban\u212a.example",
        "\u212aim@bank.example",
        "kim@b\u0430nk.example",
        "kim@ｂank.example",
        "kim@bank.example\u200b",
    ],
)
def test_a_look_alike_is_another_address(address):
    assert envelope(f"From: {address}").sender not in ("", "kim@bank.example")


def test_recipients():
    found = envelope(
        'To: Team: a@x.example, "B, b" <B@x.example>;\nCc: none:;, a@x.example\nBcc: c@x.example'
    )
    assert found.recipients == ("a@x.example", "b@x.example", "c@x.example")


def test_references_start_with_the_parent():
    found = envelope("Message-ID: bare@x\nReferences: <1@x>\n <2@x> <3@x>\nIn-Reply-To: <3@x> (a note)")
    assert (found.message_id, found.references) == ("<bare@x>", ("<3@x>", "<2@x>", "<1@x>"))


@pytest.mark.parametrize(
    ("value", "subject"),
    [
        (b"=?utf-8?b?w6k=?= =?utf-8?q?t=C3?=\n =?UTF-8?Q?=A9?= chaud", "été chaud"),
        (b"Re:=?utf-8*fr?q?=C3=A9t=C3=A9?=!", "Re:été!"),
        (b"=?gb2312?b?6UY=?=", "镕"),
        (b"=?iso-2022-jp?b?GyRCRnwbKEI=?= =?iso-2022-jp?b?GyRCS1wbKEI=?=", "日本"),
        (b"=?iso-8859-1?q?Gr\xfc=DFe?=", "Grüße"),
        (b"=?x-unknown?q?plain?=", "plain"),
        (b"=?utf-8?b?A?=", "=?utf-8?b?A?="),
        (b"=?utf-8?q?one=0D=0Atwo?=", "one two"),
        ("Voilà, ça va".encode(), "Voilà, ça va"),
        ("Grüße aus Köln".encode("latin-1"), "Grüße aus Köln"),
        ("本公司有发票可以优惠代开".encode("gbk"), "本公司有发票可以优惠代开"),
    ],
)
def test_subject(value, subject):
    assert envelope(b"Subject: " + value).subject == subject


@pytest.mark.parametrize(
    ("date", "seconds"),
    [("3 Mar 2025 11:00:05 +0100 (CET)", 1740996005), ("soon", None), ("3 Mar 99999 10:00 +0000", None)],
)
def test_delivered(date, seconds):
    assert envelope(f"Received: by mx.example; {date}").delivered == seconds


@pytest.mark.parametrize(
    ("host", "domain"),
    [
        ("Mail.Shop.co.uk.", "shop.co.uk"),
        ("a.b.github.io", "b.github.io"),
        *[(name, name) for name in ("co.uk", "192.0.2.1", "2001:db8::1", "localhost", "")],
    ],
)
def test_registered_domain(host, domain):
    assert registered_domain(host) == domain


JAPANESE = b"Subject: " + "お知らせ".encode("iso-2022-jp")


@pytest.mark.parametrize(
    ("header", "identity"),
    [
        (JAPANESE, "9d79ee88e7c6c24d7ba9a591751bb065"),
        (b"Subject: =?us-ascii?q?<meta_charset=3Dkoi8-r>=E4=C1?=", "27cf0b8bab83eec9f553e6b057a9c41e"),
        (b'From: "<meta charset=koi8-r>" <\xe4\xc1@a.example>', "2d8d065a118efea970d4d338ad0f7b79"),
    ],
)
def test_reading_a_charset_better_changes_no_identity(header, identity):
    assert read_envelope(header).identity.hex() == identity


def test_a_raw_japanese_subject_is_decoded():
    assert read_envelope(JAPANESE + b"\n " + JAPANESE[9:]).subject == "お知らせ お知らせ"


def test_a_subject_obeys_no_meta_charset():
    assert read_envelope("Subject: <meta charset=koi8-r> Grüße".encode()).subject.endswith("Grüße")


@pytest.mark.parametrize("host", ["www.shop.公司.cn", "www.shop.xn--55qx5d.cn"])
def test_a_foreign_suffix_is_known_in_either_form(host):
    assert registered_domain(host) == "shop.xn--55qx5d.cn"


@pytest.mark.parametrize(
    ("header", "answered"),
    [
        (b"From: MAILER-DAEMON@mx.example", ("<1@a.example>",)),
        (b"From: Postmaster <postmaster@mx.example>", ("<1@a.example>",)),
        (b"Return-Path: <>", ("<1@a.example>",)),
        (b"Content-Type: Multipart/Report; report-type=delivery-status", ("<1@a.example>",)),
        (b"From: friend@b.example", ()),
    ],
)
def test_a_bounce_answers_the_message_that_it_quotes(header, answered):
    found = read_message(header + b"\n\nIt could not be delivered.\n\n" + RAW).envelope
    assert (found.author.references, found.references) == (answered, ())
