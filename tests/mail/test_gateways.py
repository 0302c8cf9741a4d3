from html import escape
from itertools import product

import pytest

from mailfilter.clues.tokens import tokenize
from mailfilter.clues.world.answers import Answer
from mailfilter.mail.links import host_of, link_to
from mailfilter.mail.message import read_message
from tests.mail.wrappers import OPAQUE, SITE_ONLY, WHOLE, site

TARGET = "http://my-shop.example/a_b/unsubscribe?c=d%20e&f=g+h#top"
EVERY = WHOLE | SITE_ONLY | OPAQUE
BODIES = {
    "plain": lambda url: f"Your PayPal bill of $19.99 is at {url}. Or call 202 555 0100.",
    "html": lambda url: f'<a href="{escape(url)}">https://www.paypal.com/</a> $19.99, call 202 555 0100',
}


def message(kind, url):
    return read_message(f"From: a@b.example\nContent-Type: text/{kind}\n\n{BODIES[kind](url)}".encode())


def clues(kind, url):
    return {token for token in tokenize(message(kind, url)) if not token.endswith(" bytes")}


@pytest.mark.parametrize(("gateway", "kind"), list(product(WHOLE, BODIES)))
def test_a_wrapped_link_gives_the_clues_of_its_target(gateway, kind):
    assert clues(kind, WHOLE[gateway](TARGET)) == clues(kind, TARGET)


@pytest.mark.parametrize("outer", WHOLE)
def test_wrappers_nest(outer):
    for inner in WHOLE.values():
        assert link_to(WHOLE[outer](inner(TARGET))).url == TARGET
    for inner in SITE_ONLY.values():
        assert host_of(WHOLE[outer](inner(TARGET))) == "my-shop.example"
    for inner in OPAQUE.values():
        assert link_to(WHOLE[outer](inner(TARGET))).is_opaque


@pytest.mark.parametrize(("gateway", "kind"), list(product(OPAQUE, BODIES)))
def test_an_opaque_link_counts_as_nothing(gateway, kind):
    url = OPAQUE[gateway](TARGET)
    found = clues(kind, url)
    assert {token for token in found if token.startswith("link:")} == {"link:1 links", "link:0 domains"}
    assert found.isdisjoint({Answer.NO_LINKS, Answer.CALL_BACK, Answer.MASKED_LINK})
    assert "agreement:a link shows another address" not in found
    assert site(url) not in message(kind, url).text


@pytest.mark.parametrize("gateway", EVERY)
def test_a_look_alike_is_no_gateway(gateway):
    url = EVERY[gateway](TARGET)
    host = site(url)
    *labels, name, ending = host.split(".")
    for fake in (f"{host}.evil.example", ".".join([*labels, f"my{name}", ending])):
        assert host_of(url.replace(host, fake, 1)) == fake


@pytest.mark.parametrize(
    "url",
    [
        "https://eu-west-1.protection.sophos.com?d=bank.example&u=%C3%A9",
        "https://links.uk.defend.egress.com/Warning?Base64Url=AAAA",
        "https://clicktime.symantec.com/38qg?u=https%",
        "https://secure-web.cisco.com/1Wtq",
        "https://protect-us.mimecast.com/s/z9?domain=bank.example@evil.example",
    ],
)
def test_a_damaged_wrapper_is_opaque(url):
    assert link_to(url).is_opaque


def test_the_alternative_that_is_passed_over_is_unwrapped_too():
    url = WHOLE["sophos"](TARGET)
    parts = [f"--b\nContent-Type: text/{kind}\n\n{body(url)}\n" for kind, body in BODIES.items()]
    raw = f"Content-Type: multipart/alternative; boundary=b\n\n{''.join(parts)}--b--\n"
    assert read_message(raw.encode()).alternative_text == BODIES["plain"](TARGET)
