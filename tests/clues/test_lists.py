import os

import pytest

from mailfilter.clues.world import register
from mailfilter.clues.world.claims import borrowed_brand
from mailfilter.clues.world.register import ListKind, Register, listing_of, table_file
from mailfilter.clues.world.repute import Repute, repute_of, sending_host
from mailfilter.errors import MailfilterError
from models.domains import write_table


@pytest.mark.parametrize(
    ("repute", "hosts"),
    {
        Repute.FAMOUS: "amazon.com mail.paypal.com www.bbc.co.uk youtu.be",
        Repute.KNOWN: "email.filtersfast.com clerk.qzvx1.gov qzvx1.gov.uk qzvx1.ac.jp qzvx1.gov.scot"
        " gov.scot qzvx1.service.gov.uk facebookmail.com service.alibaba.com",
        Repute.FREE_MAIL: "gmail.com yahoo.co.jp hotmail.fr 163.com gmx.de post.com nifty.com gazeta.pl",
        Repute.RELAY: "simplelogin.co privaterelay.appleid.com bo.anonaddy.com mozmail.com duck.com",
        Repute.BULK_MAILER: "u1.ct.sendgrid.net shop.us1.list-manage.com",
        Repute.SHORTENER: "bit.ly t.co",
        Repute.FREE_HOSTING: "a.pages.dev a.onmicrosoft.com a.blob.core.windows.net 192.0.2.1 2001:db8::1"
        " a.github.io",
        Repute.THROW_AWAY: "qzvx1.shop a.qzvx1.xyz qzvx1.sa.com",
        Repute.UNKNOWN: "qzvx1.com qzvx1.cn qzvx1.co.uk qzvx1.ac yahoo.example paypal.com.qzvx1.net"
        " qzvx1.krakow.pl iki.fi qzvx1.iki.fi qzvx1.uk.com",
    }.items(),
)
def test_a_host_has_a_standing(repute, hosts):
    assert {host: repute_of(host) for host in hosts.split()} == dict.fromkeys(hosts.split(), repute)


@pytest.mark.parametrize(
    ("name", "address", "brand"),
    [
        ("Costco Gifts", "a@costco-gift.example", "Costco"),
        ("PayPal", "a@post.com", "PayPal"),
        ("PayPal", "pay_at_pal@icloud.com", "PayPal"),
        ("PayPal", "a@paypal-help.co.uk", "PayPal"),
        ("PayPal", "a@paypal.uk.com", "PayPal"),
        ("PayPal", "a@paypal.co.nl", "PayPal"),
        ("PayPal", "a@paypal.pages.dev", "PayPal"),
        ("PayPaI", "a@paypai.co.ke", "PayPaI"),
        ("service@paypal.com", "a@gmail.com", "paypal"),
        ("Gmail Team", "a@gmail.com", "Gmail"),
        ("Marriott Rewards", "a@firm.example", "Marriott"),
        ("Your UPS parcel", "a@firm.example", "UPS"),
        ("Dhl-Express", "a@firm.example", "Dhl"),
        ("楽天カード", "a@firm.example", "楽天"),
        ("Follow-ups", "a@firm.example", ""),
        ("SIGN-UPS", "a@firm.example", ""),
        ("Leeds Pop Ups", "a@firm.example", ""),
        ("LRS Consulting", "a@firm.example", ""),
        ("Jane Marriott", "a@gmail.com", ""),
        ("McAfee, Tom", "a@firm.example", ""),
        ("bo@gmail.com", "bo@gmail.com", ""),
        ("American Express", "a@welcome.aexp.com", ""),
        ("PayPal", "a@paypal.co.uk", ""),
        ("Home Depot", "a@mail.homedepot.co.ke", ""),
        ("PayPal - service at paypal.com", "service_at_paypal_com_kq@simplelogin.co", ""),
        ("Netflix", "info_at_netflix_com_k2x9v7_5d1c@icloud.com", ""),
    ],
)
def test_a_brand_is_borrowed_only_where_it_cannot_be_the_senders(name, address, brand):
    assert borrowed_brand(name, sending_host(address)) == brand


def test_a_table_holds_each_name_under_its_lowest_kind(tmp_path):
    many = [f"site-{number}.example" for number in range(20_000)]
    lists = [
        (ListKind.TOP_MILLION, ["www.shop.example", "a.b.firm.example", "short.example", *many]),
        (ListKind.SHORTENER, ["short.example"]),
        (ListKind.DYNAMIC_DNS, ["short.example", "home.dynamic.example"]),
    ]
    write_table(lists, tmp_path / "domains.npz")
    table = Register(tmp_path / "domains.npz")
    expected = {
        "shop.example": ListKind.TOP_MILLION,
        "firm.example": ListKind.TOP_MILLION,
        "short.example": ListKind.SHORTENER,
        "home.dynamic.example": ListKind.DYNAMIC_DNS,
        "dynamic.example": None,
        "example": None,
    } | dict.fromkeys(many, ListKind.TOP_MILLION)
    assert {name: table.listing(name) for name in expected} == expected


def test_few_unlisted_domains_pass_for_listed_ones():
    assert sum(listing_of(f"no-{n}.example") is not None for n in range(20_000)) < 60


@pytest.mark.parametrize("damage", ["missing", "empty", "cut short", "changed"])
def test_a_damaged_table_names_the_remedy(tmp_path, damage):
    table = table_file().read_bytes()
    middle = len(table) // 2
    contents = {
        "empty": b"",
        "cut short": table[:middle],
        "changed": table[:middle] + b"different" + table[middle + 9 :],
    }
    if damage in contents:
        (tmp_path / "domains.npz").write_bytes(contents[damage])
    with pytest.raises(MailfilterError, match="Install mailfilter again"):
        Register(tmp_path / "domains.npz")


def test_an_installation_without_the_table_names_the_remedy(monkeypatch):
    monkeypatch.setattr(register, "TABLE_PACKAGE", "not_installed")
    with pytest.raises(MailfilterError, match="Install mailfilter again"):
        table_file()


def test_a_table_cut_short_while_in_use_does_no_harm(tmp_path):
    copy = tmp_path / "domains.npz"
    copy.write_bytes(table_file().read_bytes())
    in_use = Register(copy)
    os.truncate(copy, 0)
    assert (in_use.listing("bit.ly"), in_use.listing("post.com")) == (ListKind.SHORTENER, ListKind.FREE_MAIL)
