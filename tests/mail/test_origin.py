import pytest

from mailfilter.account.meaning.policy import Policy, usual_server
from mailfilter.mail.envelope import read_envelope
from mailfilter.mail.origin import Origin

DATE = "; Mon, 3 Mar 2025 10:00:00 +0000"
DELIVERY = f"Received: from mx.home.example ([10.0.0.2]) by store.home.example with LMTP id 1{DATE}"
BORDER = (
    f"Received: from out (out.bank.example [198.51.100.7]) by mx.home.example (Postfix) with ESMTPS{DATE}"
)
GMAIL = [
    f"Received: by 2002:a05:6000:1::1 with SMTP id a1{DATE}",
    f"Received: from out.bank.example (out.bank.example. [198.51.100.7]) by mx.google.com with ESMTPS{DATE}",
    "Received-SPF: pass (google.com: domain of a@bank.example designates 198.51.100.7 as permitted sender)",
]
MICROSOFT_INSIDE = (
    "Received: from AA1.namprd02.prod.outlook.com (2603:10b6:408:d4:cafe::5a) by BB2.outlook.office365.com"
    f" (2603:10b6:408:d4::28) with Microsoft SMTP Server (version=TLS1_2) id 15.20{DATE}"
)
MICROSOFT_BORDER = (
    "Received: from out.bank.example (198.51.100.7) by AA1.mail.protection.outlook.com (10.167.249.4)"
    f" with Microsoft SMTP Server id 15.20 via Frontend Transport{DATE}"
)
INVENTED_HOP = f"Received: from a (out.friend.example [203.0.113.9]) by mx.home.example with ESMTP{DATE}"
PASS = "dmarc=pass header.from=bank.example"


def stamp(results=PASS, server="mx.home.example; "):
    return f"Authentication-Results: {server}{results}"


def origin(*headers, sender="a@bank.example"):
    return read_envelope("\n".join([*headers, f"From: {sender}", "", "body"]).encode()).origin


def test_a_stamp_above_the_border_is_certain():
    found = origin(DELIVERY, stamp("dkim=pass header.d=Bank.example; spf=softfail"), BORDER)
    assert found == Origin(
        "mx.home.example", True, "pass", ("bank.example",), "bank.example", ("dkim=pass", "spf=softfail")
    )
    assert found.is_proven


def test_one_stamp_for_each_method_is_merged():
    stamps = [stamp("bimi=none", "bimi.home.example; "), stamp(PASS, "dmarc.home.example; ")]
    assert origin(DELIVERY, *stamps, BORDER).is_proven


@pytest.mark.parametrize(
    "headers",
    [
        [*GMAIL, stamp("dkim=pass header.i=@bank.example header.s=k1", "mx.google.com; ")],
        [MICROSOFT_INSIDE, stamp(f"spf=none (sender IP is 198.51.100.7);{PASS}", ""), MICROSOFT_BORDER],
        [MICROSOFT_INSIDE, MICROSOFT_BORDER, stamp("spf=pass smtp.mailfrom=bank.example;dkim=none", "")],
        [f"Received: from 127.0.0.1 by atlas.home.example with HTTP{DATE}", stamp(), BORDER],
        [
            f"Received: from localhost (localhost [127.0.0.1]) by mx.home.example with ESMTP{DATE}",
            stamp(),
            BORDER,
        ],
    ],
    ids=["gmail", "microsoft above", "microsoft below", "yahoo", "content filter"],
)
def test_providers_layouts_are_believed(headers):
    assert origin(*headers).is_proven


@pytest.mark.parametrize(
    "headers",
    [
        [BORDER, stamp(server="other.example; ")],
        [BORDER, stamp(server="")],
        [BORDER, stamp(server="mx.google.com; ")],
        [BORDER, "Subject: hello", stamp()],
        [BORDER, INVENTED_HOP, stamp()],
        [BORDER, *GMAIL, stamp(server="mx.google.com; ")],
        [BORDER, MICROSOFT_BORDER, stamp(server="")],
        [stamp("dkim=none"), BORDER, stamp()],
        [BORDER, stamp("dkim=none"), stamp()],
        [*GMAIL, stamp("spf=none", "mx.google.com; "), stamp(server="mx.google.com; ")],
        ["ARC-" + stamp(), "X-Original-" + stamp(), BORDER],
    ],
)
def test_a_senders_stamp_is_ignored(headers):
    assert origin(*headers).authenticity == "none"


@pytest.mark.parametrize(
    "top",
    [
        "from out (out.evil.example [198.51.100.7]) by mx.home.example with ESMTP",
        "from [127.0.0.1] (unknown [198.51.100.7]) by mx.home.example with ESMTP",
        "from [127.0.0.1] by mx.home.example with ESMTP",
        "from [198.51.100.7] (helo=[127.0.0.1]) by mx.home.example with esmtp (Exim 4.96)",
        "from mx.home.example (unknown [198.51.100.7]) by mx.home.example with ESMTP",
        "from x (web.home.example [198.51.100.7]) by mx.home.example with ESMTP",
        "from x by y with LMTP (unknown [198.51.100.7]) by mx.home.example with ESMTP",
        "from x with LMTP (unknown [198.51.100.7]) by mx.home.example with ESMTP",
        "from evil.example (unknown [172.17.0.1]) by mx.home.example with ESMTP",
        "from mx.home.example (unknown [172.17.0.1]) by mx.home.example with ESMTP",
        "from [192.168.1.1] (helo=mx.home.example) by mx.home.example with esmtp (Exim 4.96)",
        "from evil.example by mx.home.example",
        "from webmail (localhost [127.0.0.1]) by mx.home.example with ESMTPSA",
        "by mx.home.example (Postfix, from userid 1000) id 1",
    ],
)
def test_an_outside_hop_cannot_pose_as_an_inside_one(top):
    assert not origin(f"Received: {top}{DATE}", stamp(), INVENTED_HOP).stamp_is_certain


@pytest.mark.parametrize("headers", [[stamp()], [DELIVERY, stamp()], [BORDER, stamp()]])
def test_a_stamp_that_either_side_could_have_written_is_uncertain(headers):
    found = origin(*headers)
    assert (found.stamped_by, found.authenticity, found.is_proven) == ("mx.home.example", "pass", False)


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        ("DKIM = Pass (good (very)) Header.D = news.bank.example", "pass"),
        ('dkim/1=pass reason="ok; fine" header.d="bank.example"', "pass"),
        ("spf=pass smtp.mailfrom=bounce+a=b@mail.bank.example", "pass"),
        ("dmarc=pass(p=REJECT) header.from=bank.example;", "pass"),
        ("dmarc=pass", "pass"),
        ("dkim=fail header.d=bank.example; dkim=pass header.d=bank.example", "pass"),
        ("none", "none"),
        ("dkim=pass; spf=pass", "none"),
        ("spf=pass smtp.helo=bank.example", "none"),
        ("spf=softfail smtp.mailfrom=bank.example", "none"),
        ("dkim=passed header.d=bank.example", "none"),
        ("dmarc=pass header.from=evil.example", "none"),
        ("dkim=pass header.d=evilbank.example", "none"),
        ("dkim=pass header.d=bank.example.evil.example", "none"),
        ("dkim=pass header.d=b\u0430nk.example", "none"),
        ("dkim=pass header.d=ban\u212a.example", "none"),
        ("dkim=pass header.d=example", "none"),
        ("dkim=pass header.d=evil.example header.i=@bank.example", "none"),
        ("dkim=pass header.d=evil.example header.d=bank.example", "none"),
        (f"spf=none (; {PASS})", "none"),
        (f"spf=none (a (b) \\); {PASS})", "none"),
        (f"spf=none (; {PASS}", "none"),
        (f'spf=none reason="x; {PASS}"', "none"),
        (f'spf=none reason="x\\"; {PASS} "', "none"),
        (f'spf=none smtp.mailfrom="; {PASS} "@evil.example', "none"),
        (f'spf=none (domain of "); {PASS} ("@evil.example)', "none"),
        (f"arc=pass (i=1 {PASS})", "none"),
        (f"spf=none {PASS}", "none"),
        ('spf=pass smtp.mailfrom="a@bank.example "@evil.example', "none"),
        ('dkim=pass reason="x header.d=bank.example y"', "none"),
        ("dkim=pass header.s=header.d=bank.example", "none"),
        (f"=?utf-8?q?x=3B?= {PASS}", "none"),
        ("spf=fail smtp.mailfrom=bank.example", "fail"),
        ("dkim=pass header.d=bank.example; dmarc=fail header.from=bank.example", "fail"),
    ],
)
def test_results(results, expected):
    assert origin(stamp(results), BORDER).authenticity == expected


@pytest.mark.parametrize(
    ("sender", "signer"),
    [("a@bank.co.uk", "evil.co.uk"), ("a@one.github.io", "two.github.io"), ("a@bank.co.uk", "co.uk")],
)
def test_neighbours_under_a_public_suffix_do_not_align(sender, signer):
    assert origin(stamp(f"dkim=pass header.d={signer}"), BORDER, sender=sender).authenticity == "none"


def test_a_domain_aligns_with_its_ascii_form():
    assert origin(
        stamp("dkim=pass header.d=xn--bcher-kva.example"), BORDER, sender="a@Bücher.example"
    ).is_proven


@pytest.mark.parametrize("sender", ["a@bank.example, b@evil.example", "a@bank.example\nFrom: b@evil.example"])
def test_several_senders_are_never_proven(sender):
    assert origin(stamp(), BORDER, sender=sender).authenticity == "none"


@pytest.mark.parametrize(
    ("client", "relay"),
    [
        ("claim.example (out.shop.co.uk [198.51.100.7])", "shop.co.uk"),
        ("claim.example (root@out.shop.example. [198.51.100.7])", "shop.example"),
        ("claim.example (unknown [198.51.100.7])", "198.51.100.0/24"),
        ("claim.example ([198.51.100.7])", "198.51.100.0/24"),
        ("claim.example (out.shop.example [198.51.100.7] (may be forged))", "198.51.100.0/24"),
        ("[203.0.113.1] (unknown [IPv6:2001:db8:5:6::7])", "2001:db8:5::/48"),
        ("unknown (HELO 203.0.113.1) (198.51.100.7)", "198.51.100.0/24"),
        ("198.51.100.7 (EHLO claim.example)", "198.51.100.0/24"),
        ("x (out.shop.example [203.0.113.1]) (unknown [198.51.100.7])", ""),
        ("claim.example (unknown [999.1.1.1])", ""),
        ("claim.example", ""),
    ],
)
def test_the_relay_is_what_the_provider_saw(client, relay):
    border = f"Received: from {client}\n\tby mx.home.example with ESMTP{DATE}"
    assert origin(DELIVERY, border, INVENTED_HOP).relay == relay


def test_exim_writes_the_verified_name_first():
    hop = "Received: from out.shop.example ([198.51.100.7]:25 helo=x) by mx.home.example with esmtp (Exim 4)"
    assert origin(hop).relay == "shop.example"


def test_the_relay_is_found_behind_a_providers_public_hop():
    inner = f"Received: from mx (mx.home.example [192.0.2.1]) by store.home.example with ESMTP{DATE}"
    assert origin(inner, BORDER).relay == "bank.example"


ICLOUD = [
    f"Received: from p00-icloudmta-smtpin-1 by p116-mailgateway-smtp-746c-6mk with SMTP id 4{DATE}",
    "X-Apple-MoveToFolder: INBOX",
    "Received: from out.bank.example (out.bank.example [198.51.100.7]) by p00-icloudmta-smtpin-1 (Postfix)"
    f" with ESMTPS id 1{DATE}",
    "X-ICL-Score: 3.33",
    stamp("bimi=none", "bimi.icloud.com; "),
    stamp("arc=none", "arc.icloud.com; "),
]


def icloud(dmarc="none", dkim="none", spf="none"):
    return [
        stamp(f"dmarc={dmarc} header.from=bank.example", "dmarc.icloud.com; "),
        stamp("dkim=pass header.d=mailer.example", "dkim-verifier.icloud.com; "),
        stamp(f"dkim={dkim} header.d=bank.example", "dkim-verifier.icloud.com; "),
        stamp(f"spf={spf} smtp.mailfrom=a@bank.example", "spf.icloud.com; "),
        f"Received-SPF: {spf}",
    ]


@pytest.mark.parametrize("check", ["dmarc", "dkim", "spf"])
def test_each_of_iclouds_stamps_is_read(check):
    found = origin(*ICLOUD, *icloud(**{check: "pass"}))
    assert (found.is_proven, found.relay) == (True, "bank.example")


def test_icloud_exposes_a_forgery():
    found = origin(*ICLOUD, *icloud(dmarc="fail"), *icloud("pass", "pass", "pass"))
    assert (found.stamp_is_certain, found.authenticity) == (True, "fail")


@pytest.mark.parametrize("forged", icloud("pass", "pass", "pass"))
def test_a_stamp_that_follows_iclouds_is_the_senders(forged):
    assert origin(*ICLOUD, *icloud(), forged).authenticity == "none"
    assert origin(*ICLOUD, *icloud()[1:], forged).authenticity == "none"


def test_a_user_of_icloud_cannot_write_its_stamps():
    submitted = ICLOUD[2].replace("ESMTPS", "ESMTPSA")
    assert not origin(ICLOUD[0], submitted, *icloud("pass")).is_proven


TENANT = [
    f"Received: from AA1.namprd02.prod.outlook.com (::1) by BB2.namprd02.prod.outlook.com with HTTPS{DATE}",
    stamp(
        "dkim=none (message not signed) header.d=none;dmarc=none action=none header.from=bank.example;", ""
    ),
    MICROSOFT_INSIDE,
    "Received: from CC3.namprd02.prod.outlook.com ([fe80::1]) by CC3.namprd02.prod.outlook.com ([fe80::1%4])"
    f" with mapi id 15.20{DATE}",
    "Subject: Lunch",
    "X-MS-Exchange-Organization-AuthAs: Internal",
]


def test_a_colleague_in_a_microsoft_tenant_is_proven():
    assert origin(*TENANT).is_proven


@pytest.mark.parametrize(
    "headers",
    [
        [*TENANT[:-1], "X-MS-Exchange-CrossTenant-AuthAs: Internal"],
        [*TENANT, "X-MS-Exchange-Organization-AuthAs: Anonymous"],
        [MICROSOFT_INSIDE, MICROSOFT_BORDER, *TENANT],
        [*TENANT, MICROSOFT_BORDER],
        TENANT[-1:],
    ],
    ids=["another tenant", "anonymous", "from outside", "redirected by a colleague", "no route"],
)
def test_an_outsider_is_no_colleague(headers):
    assert not origin(*headers).is_proven


@pytest.mark.parametrize("layout", [TENANT, [*ICLOUD, *icloud("pass")]], ids=["microsoft", "icloud"])
@pytest.mark.parametrize(
    "real",
    [
        [BORDER],
        [DELIVERY, BORDER],
        [*GMAIL, stamp("spf=none", "mx.google.com; ")],
        [f"Received: from evil.example (unknown [172.17.0.1]) by mx.home.example with ESMTP{DATE}"],
        [f"Received: from x by p1-mailgateway-smtp-1 (unknown [198.51.100.7]) by mx.home.example{DATE}"],
        [*ICLOUD, *icloud()],
    ],
)
def test_one_providers_layout_proves_nothing_at_another(real, layout):
    assert not origin(*real, *layout).is_proven


def amazon(results, helo="out.bank.example"):
    spf = f"none (spfCheck: no record) client-ip=198.51.100.7; envelope-from=a@bank.example; helo={helo};"
    return [
        BORDER.replace("mx.home.example (Postfix)", "inbound-smtp.eu-west-1.amazonaws.com"),
        f"Received-SPF: {spf}",
        stamp(f"spf={spf} {results};", "amazonses.com; "),
    ]


def test_amazons_stamp_is_certain_at_amazon_only():
    assert origin(*amazon("dkim=pass header.i=@bank.example; dmarc=none")).is_proven
    assert origin(*amazon("dmarc=none"), *amazon(PASS)[1:]).authenticity == "none"
    assert origin(BORDER, *amazon(PASS)).authenticity == "none"
    assert origin(BORDER, *amazon(PASS)[1:]).authenticity == "none"


@pytest.mark.parametrize("helo", ["x;dkim=pass\theader.d=bank.example", f"x; {PASS} (", f'x; {PASS} "'])
def test_a_greeting_that_amazon_repeats_is_no_result(helo):
    assert origin(*amazon("dmarc=none", helo)).authenticity == "none"


def test_a_stamp_under_a_strange_name_counts_only_when_the_owner_names_it():
    def way(*headers):
        return read_envelope("\n".join([*headers, "From: a@bank.example", "", ""]).encode()).author.way

    strange, told = stamp(server="incoming; "), Policy(own_server="incoming", is_server_configured=True)
    assert told.authenticity(way(BORDER, strange)) == "pass"
    assert told.authenticity(way(BORDER, stamp("dmarc=none", "incoming; "), strange)) == "none"
    assert told.authenticity(way(BORDER, INVENTED_HOP, strange)) == "none"
    assert told.authenticity(way(BORDER, stamp("dmarc=none", '"incoming=pass"; '))) == "none"
    assert told.authenticity(way(BORDER, stamp(server="other.example; "))) == "none"
    assert Policy(own_server="incoming").authenticity(way(BORDER, strange)) == "none"
    assert usual_server([way(BORDER, strange)] * 50) is None


NO_POLICY, FAILS = (stamp(f"dmarc={verdict} header.from=bank.example") for verdict in ("none", "fail"))
SIGNED, SIGNATURE = stamp("dkim=pass header.d=bank.example"), "DKIM-Signature: v=1; d=bank.example"


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ([NO_POLICY, SIGNED, SIGNATURE], "pass"),
        ([NO_POLICY, stamp("spf=none"), "DKIM-Filter: OpenDKIM", SIGNED, SIGNATURE], "pass"),
        ([FAILS, SIGNED, SIGNATURE], "fail"),
        ([NO_POLICY, SIGNED], "none"),
        ([NO_POLICY, stamp("dkim=fail header.d=bank.example"), SIGNED, SIGNATURE], "none"),
        ([NO_POLICY, stamp("spf=pass smtp.mailfrom=bank.example"), SIGNATURE], "none"),
        ([NO_POLICY, stamp(), SIGNED, SIGNATURE], "none"),
        ([NO_POLICY, INVENTED_HOP, SIGNED, SIGNATURE], "none"),
        ([NO_POLICY, SIGNED.replace("mx.", "other."), SIGNATURE], "none"),
    ],
)
def test_the_stamp_for_dkim_is_read_under_that_for_dmarc(headers, expected):
    assert origin(BORDER, *headers).authenticity == expected


@pytest.mark.parametrize(
    ("said", "sealers", "first", "expected"),
    [
        ("arc=pass", "google.com", PASS, "none"),
        ("arc=pass", "home.example microsoft.com", PASS, "none"),
        ("compauth=pass reason=130", "gateway.example", PASS, "none"),
        ("arc=pass", "google.com", "dmarc=fail header.from=bank.example", "fail"),
        ("arc=pass", "google.com", "dmarc=pass header.from=evil.example", "fail"),
        ("arc=pass", "evil.example", PASS, "fail"),
        ("arc=pass", "evil.example google.com", PASS, "fail"),
        ("arc=fail", "google.com", PASS, "fail"),
    ],
)
def test_a_trusted_arc_chain_excuses_a_failure(said, sealers, first, expected):
    seals = [f"ARC-Seal: i=1; cv=none; d={sealer}; s=a" for sealer in sealers.split()]
    headers = [f"{FAILS}; {said}", BORDER, *seals, "ARC-" + stamp(first, "i=1; mx.first.example; ")]
    assert origin(*headers).authenticity == expected
