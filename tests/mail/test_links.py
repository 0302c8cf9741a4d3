from urllib.parse import quote

import pytest

from mailfilter.mail.links import UNCLEAR_HOST, host_of
from mailfilter.mail.message import read_message

SAFE = "https://eur01.safelinks.protection.outlook.com/?url="
SHOP, BANK = quote("https://my-shop.example/a?b=c", safe=""), quote("https://bank.example/", safe="")


@pytest.mark.parametrize(
    ("url", "host"),
    [
        (f"{SAFE}{SHOP}&data=05%7C02&reserved=0", "my-shop.example"),
        (f"https://linkprotect.cudasvc.com/url?a={SHOP}&c=E,1", "my-shop.example"),
        ("https://urldefense.proofpoint.com/v2/url?u=https-3A__my-2Dshop.example_a&d=Dw", "my-shop.example"),
        ("https://urldefense.com/v3/__https://my-shop.example__;!!B4N$", "my-shop.example"),
        (SAFE + quote("https://urldefense.com/v3/__https://my-shop.example/a?b__;!!B4N$"), "my-shop.example"),
        (f"{SAFE}{SHOP}#&url={BANK}", "my-shop.example"),
        (f"https://evil.example/?url={BANK}", "evil.example"),
        (f"https://evil.example/{SAFE}{BANK}", "evil.example"),
        (f"https://a.safelinks.protection.outlook.com@evil.example/?url={BANK}", "evil.example"),
        (f"https://urldefense.com.evil.example/?u={BANK}", "urldefense.com.evil.example"),
        (f"{SAFE}{BANK}&URL={SHOP}", UNCLEAR_HOST),
        (f"{SAFE}https://bank.example+.evil.example/", UNCLEAR_HOST),
        ("https://urldefense.com/v3/__https://bank.example*evil.example/__;QA!!B4N$", UNCLEAR_HOST),
        ("https://urldefense.com/v3/__https://bank.example__;@evil.example/__;!!B4N$", UNCLEAR_HOST),
        (SAFE * 50 + BANK, UNCLEAR_HOST),
    ],
)
def test_only_a_scanners_own_wrapper_is_seen_through(url, host):
    assert host_of(url) == host


@pytest.mark.parametrize(("kind", "form"), [("plain", "See {}."), ("html", '<a href="{}">See</a>')])
def test_a_message_links_to_what_is_wrapped(kind, form):
    raw = f"Content-Type: text/{kind}\n\n" + form.format(f"{SAFE}{SHOP}&data=1")
    assert [link.host for link in read_message(raw.encode()).links] == ["my-shop.example"]
