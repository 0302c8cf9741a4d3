"""Lessons keep hashes of tokens, so a change to any token needs a new CLUE_VERSION.

The lists of domains and brands are dated data and need none, so small fixed ones stand in for them here.
"""

import base64
import re
from hashlib import sha256
from itertools import product

import pytest

from mailfilter.clues.keys import CLUE_VERSION, GROUP_OF_KIND, GROUP_SHIFT, Group, extract, unpack
from mailfilter.clues.tokens import tokenize
from mailfilter.clues.world import claims, repute
from mailfilter.clues.world.answers import Answer
from mailfilter.clues.world.looks import Look
from mailfilter.clues.world.register import ListKind
from mailfilter.clues.world.repute import Repute
from mailfilter.clues.world.source import Acquaintance, name_key
from mailfilter.mail.message import read_message, text_message

# Never change a released line. "Adding a clue" in docs/dev/architecture.md has the steps for a new one.
FINGERPRINTS = {
    2: "102a7b69e9b39777",
    3: "dce30aa26b05ec33",
    4: "3f66d5baed76387b",
}

OWNER = Acquaintance(frozenset({"owner@home.example"}), {name_key("Ann Lee"): frozenset({"lee.example"})})
DATE = "Mon, 3 Mar 2025 10:00:00 +0100"
PROSE = " ".join(map("".join, product("bdfgklmnprst", "aeiou", "bdfgklmnprst")))  # no word comes twice


def letter(sender, subject, body, *headers, to="owner@home.example", signer=None, kind="text/plain"):
    """Its hosts end in .example or are long established, so a newer Public Suffix List changes nothing."""
    host = sender.rstrip(">").rpartition("@")[2]
    results = f"dkim=pass header.d={signer}; spf=softfail" if signer else "dkim=none; spf=none"
    lines = [
        f"Return-Path: <bounce-17@{signer or host}>",
        f"Received: from mx.home.example ([10.0.0.2]) by store.home.example with LMTP id 1; {DATE}",
        f"Authentication-Results: mx.home.example; {results}",
        f"Received: from out (out.{host} [198.51.100.7]) by mx.home.example with ESMTPS"
        f" for <owner@home.example>; {DATE}",
        f"Received: from desk (desk.{host} [203.0.113.9]) by out.{host} with ESMTPSA; {DATE}",
        *headers,
        *([f"To: {to}"] if to else []),
        *(f"From: {sender}", f"Subject: {subject}", f"Date: {DATE}", f"Message-ID: <2025.a7f@{host}>"),
        f"Content-Type: {kind}; charset=utf-8",
    ]
    return "\n".join([*lines, "", body]).encode()


def parts(*contents):
    return "".join(f"--b1\nContent-Type: {content}\n" for content in contents) + "--b1--\n"


def encoded(text):
    return "\nContent-Transfer-Encoding: base64\n\n" + base64.encodebytes(text.encode()).decode()


PAGE = """<style>.quiet {display: none}</style><h1>S U M M E R  S A L E</h1><p class=quiet>unseen words
<p>Save 50% TODAY, only $19.99!!! <font color=white>pale</font> <a href="https://www.shop.example/a">Shop</a>
<a href="http://203.0.113.5/x">https://www.paypal.com/login</a> <a href="https://bit.ly/x">unsubscribe</a>
<img src="https://cdn.pictures.example/a.gif" width=1 alt="A picture"><form action="https://a.weebly.com">"""
MAIL = [
    letter(
        "Ann Lee <ann@lee.example>",
        "Re: lunch?",
        f"Shall we? {PROSE} Yours, Ann",
        "In-Reply-To: <1@home.example>",
        "User-Agent: Mutt/2.2.9",
        signer="lee.example",
    ),
    letter("Ann Lee <ann.lee77@gmail.com>", "URGENT", "Are you there?", "Reply-To: b@yahoo.com", to=None),
    letter(
        '"Shop" <news@mail.shop.example>',
        "=?utf-8?q?Caf=C3=A9_=F0=9F=8E=81?=",
        parts("text/plain\n\nThe plain form", f"text/html\n\n{PAGE}"),
        "List-Unsubscribe: <https://shop.example/u>",
        "List-Unsubscribe-Post: List-Unsubscribe=One-Click",
        "X-Mailer: Bulk 7.1",
        "Precedence: bulk",
        signer="sendgrid.net",
        kind="multipart/alternative; boundary=b1",
    ),
    letter("PаyPаl <help@zq-7-account.xyz>", "ᴠᴇʀɪꜰʏ owner@home.example", PAGE, kind="text/html"),
    letter(
        "PayPal <service@paypal.com>",
        "Code 482913",
        "Use X7K-QPM, ۴۸۲۹ or GB29 NWBK 6016 at https://www.paypal.com/a and www.paypal.com",
        signer="paypal.com",
    ),
    letter(
        "Bob via Talk <talk@lists.example>",
        "[talk] 免费发票",
        "> Привет, Grüße\n-- \nお知らせです ✓",
        "List-Id: Talk <talk.lists.example>",
        "List-Post: <mailto:talk@lists.example>",
        "Reply-To: bob@bob.example",
        "Sender: owner-talk@lists.example",
        to="talk@lists.example, other@else.example",
    ),
    letter(
        "home.example Support <it@desk.example>",
        "Netflix in\u2066voi\u2066ce",
        parts(
            "text/plain\n\nc l a i m  y o u r  p r i z e",
            "text/calendar\n\nBEGIN:VCALENDAR\nSUMMARY:You won\\, friend\nEND:VCALENDAR",
            "application/pdf; name=bill.pdf" + encoded("<html>Sign in"),
            "application/octet-stream; name=77310" + encoded("From: a@b.example\nSubject: Inner\n\ninside"),
            "application/zip; name=Scan.ZIP" + encoded("PK"),
        ),
        "Reply-To: c@elsewhere.example",
        "X-Spam-Status: Yes, score=9",
        kind="multipart/mixed; boundary=b1",
    ),
    letter("Netflix <a@b.example>", "Hello", '<img src="cid:a" alt="Buy now">', kind="text/html"),
    b"From: a@b.example, c@d.example\nTo: x@y.example\nDate: soon\n"
    b"Subject: \x1b$B$*CN$i$;\x1b(B\nno empty line",
]


@pytest.fixture(autouse=True)
def fixed_lists(monkeypatch):
    listed = {"paypal.com": ListKind.TOP_TEN_THOUSAND, "bit.ly": ListKind.SHORTENER}
    listed |= {"gmail.com": ListKind.FREE_MAIL, "yahoo.com": ListKind.FREE_MAIL}
    named = {"sendgrid.net": Repute.BULK_MAILER, "weebly.com": Repute.FREE_HOSTING}
    brands = {"paypal", "netfllx"}  # as they are compared, with l for i
    for module, lists in {
        repute: {"listing_of": listed.get, "_NAMED": named, "_CHEAP_ENDINGS": {"xyz"}},
        claims: {"listing_of": listed.get, "_BRANDS": brands, "_UNSPACED_BRAND": re.compile("楽天")},
    }.items():
        for name, value in lists.items():
            monkeypatch.setattr(module, name, value)
    repute.repute_of.cache_clear()
    yield
    repute.repute_of.cache_clear()


def tokens_of_all():
    messages = [*map(read_message, MAIL), text_message("WIN a £150p prize! Txt 87121")]
    return [tokenize(message, OWNER) for message in messages]


def test_the_messages_give_every_group_and_kind_of_token():
    tokens = set().union(*tokens_of_all())
    kinds = {token.partition(":")[0] for token in tokens if ":" in token}
    missing = {*GROUP_OF_KIND, "number", "capitals", "mark", "style"} - kinds
    assert not missing, "add a message to MAIL that has a clue of each of these kinds"
    assert set((unpack(extract(tokens).tokens) >> GROUP_SHIFT).tolist()) == set(Group)


def test_tokens_change_only_with_their_version():
    lessons = [(features.tokens.hex(), features.sketch.hex()) for features in map(extract, tokens_of_all())]
    meanings = sorted(map(str, [*Answer, *Repute, *Look]))  # no few messages could show every answer
    fingerprint = sha256(repr([lessons, meanings]).encode()).hexdigest()[:16]
    assert CLUE_VERSION in FINGERPRINTS, f'add the line {CLUE_VERSION}: "{fingerprint}" to FINGERPRINTS'
    assert fingerprint == FINGERPRINTS[CLUE_VERSION], "the clues changed: raise CLUE_VERSION in clues/keys.py"
    assert max(FINGERPRINTS) == CLUE_VERSION
