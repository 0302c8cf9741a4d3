"""ARC chains, and hosts that write several stamps."""

import random
from itertools import permutations

import pytest

from mailfilter.clues.tokens import tokenize
from mailfilter.clues.world.looks import Look
from mailfilter.mail.message import read_message
from tests.mail.test_origin import (
    BORDER,
    DELIVERY,
    GMAIL,
    INVENTED_HOP,
    MICROSOFT_BORDER,
    MICROSOFT_INSIDE,
    PASS,
    origin,
    stamp,
)

FAIL = "dmarc=fail header.from=bank.example"
SENT_BY_GOOGLE = ("google.com", "arc=none")
GOOGLE_PASSED, GOOGLE_FAILED = ("google.com", PASS), ("google.com", FAIL)
RECEIVERS = {
    "google": lambda results: [*GMAIL, stamp(results, "mx.google.com; ")],
    "microsoft": lambda results: [MICROSOFT_INSIDE, stamp(results, ""), MICROSOFT_BORDER],
    "own server": lambda results: [DELIVERY, stamp(results), BORDER],
}
RANK = {"fail": 0, "none": 1, "pass": 2}


def chain(*sets):
    headers = []
    for instance, (sealer, results) in enumerate(sets, start=1):
        state = "none" if instance == 1 else "pass"
        headers.insert(0, "ARC-" + stamp(results, f"i={instance}; mx.{sealer}; "))
        headers.insert(0, f"ARC-Seal: i={instance}; a=rsa-sha256; cv={state};\n d={sealer}; s=a; b=YQ==")
    return headers


@pytest.mark.parametrize("receiver", RECEIVERS)
@pytest.mark.parametrize(
    ("sets", "expected"),
    [
        ([SENT_BY_GOOGLE, GOOGLE_PASSED], "none"),
        ([SENT_BY_GOOGLE, GOOGLE_PASSED, GOOGLE_FAILED], "none"),  # a list at Google changed it
        ([SENT_BY_GOOGLE, ("microsoft.com", PASS), ("icloud.com", FAIL)], "none"),
        ([("microsoft.com", "spf=none; dmarc=none; dkim=none; arc=none"), GOOGLE_PASSED], "none"),
        ([("bank.example", "arc=none"), GOOGLE_PASSED], "none"),
        ([SENT_BY_GOOGLE], "fail"),
        ([SENT_BY_GOOGLE, GOOGLE_FAILED, GOOGLE_PASSED], "fail"),
        ([SENT_BY_GOOGLE, ("evil.example", PASS)], "fail"),
        ([("evil.example", PASS), GOOGLE_FAILED], "fail"),
        ([SENT_BY_GOOGLE, GOOGLE_PASSED, ("evil.example", PASS), GOOGLE_FAILED], "fail"),
    ],
)
def test_the_first_trusted_set_that_speaks_of_the_author_decides(receiver, sets, expected):
    headers, shuffler = chain(*sets), random.Random(1)
    for _ in range(4):
        assert origin(*RECEIVERS[receiver](f"{FAIL}; arc=pass"), *headers).authenticity == expected
        assert origin(*RECEIVERS[receiver](f"{FAIL}; arc=fail"), *headers).authenticity == "fail"
        assert origin(*RECEIVERS[receiver]("dmarc=none; arc=pass"), *headers).authenticity == "none"
        shuffler.shuffle(headers)


WHOLE = chain(SENT_BY_GOOGLE, GOOGLE_PASSED)


@pytest.mark.parametrize(
    "headers",
    [
        *[WHOLE[:at] + WHOLE[at + 1 :] for at in range(len(WHOLE))],
        WHOLE[:2],
        [*WHOLE, WHOLE[1]],
        [header.replace("i=2", "i=3") for header in WHOLE],
        [header.replace("i=2", "i=two") for header in WHOLE],
        [header.replace("cv=pass", "cv=fail") for header in WHOLE],
        [header.replace("d=google.com", "d=evil.example; d=google.com") for header in WHOLE],
    ],
)
def test_a_broken_chain_excuses_nothing(headers):
    assert origin(stamp(f"{FAIL}; arc=pass"), BORDER, *headers).authenticity == "fail"


def test_only_the_hosts_word_vouches_for_a_chain():
    assert origin(BORDER, stamp("dkim=none"), stamp("arc=pass"), stamp(FAIL), *WHOLE).authenticity == "none"
    assert origin(BORDER, stamp(FAIL), stamp("arc=pass"), *WHOLE).authenticity == "fail"
    assert origin(stamp(FAIL), BORDER, stamp("arc=pass"), *WHOLE).authenticity == "fail"


def milters(chooser):
    """What a host's milters say of one message, under the host's name or its siblings', and their verdict."""
    verdict, *said = chooser.choice(
        [
            ("fail", FAIL, "dkim=none", "spf=pass smtp.mailfrom=evil.example"),
            ("fail", FAIL, "dkim=pass header.d=evil.example", "spf=softfail smtp.mailfrom=bank.example"),
            ("fail", "dmarc=none", "dkim=none", "spf=fail smtp.mailfrom=bank.example"),
            ("none", "dmarc=none", "dkim=none", "spf=none"),
            ("pass", PASS, "dkim=pass header.d=bank.example", "spf=pass smtp.mailfrom=bank.example"),
        ]
    )
    names = ["mx.home.example; ", "filter.home.example; "]
    return [stamp(results, chooser.choice(names)) for results in ("arc=none", *said)], verdict


@pytest.mark.parametrize("seed", range(15))
def test_the_order_of_the_hosts_stamps_does_not_matter(seed):
    stamps, verdict = milters(random.Random(seed))
    for order in permutations(stamps):
        assert origin(DELIVERY, *order, BORDER).authenticity == verdict
        assert origin(DELIVERY, BORDER, *order).authenticity == verdict
        if verdict != "pass":
            assert origin(DELIVERY, order[0], BORDER, *order[1:]).authenticity == verdict


@pytest.mark.parametrize("seed", range(15))
def test_a_senders_stamps_never_improve_the_result(seed):
    chooser = random.Random(seed)
    lies = [PASS, FAIL, "arc=pass", "compauth=pass", "dkim=pass header.d=bank.example", "none"]
    for _ in range(20):
        own = chooser.sample(milters(chooser)[0], chooser.randint(2, 4))
        own.insert(chooser.randint(0, len(own)), BORDER)
        forged = [stamp(lie) for lie in chooser.sample(lies, chooser.randint(1, 3))]
        honest, found = origin(*own, *WHOLE), origin(*own, *forged, *WHOLE)
        assert RANK[found.authenticity] <= RANK[honest.authenticity]
        assert found.is_proven <= honest.is_proven


def test_an_earlier_servers_failure_is_not_the_hosts():
    assert origin(BORDER, stamp("arc=none"), INVENTED_HOP, stamp(FAIL)).authenticity == "none"
    assert origin(BORDER, stamp("arc=none"), stamp(FAIL, "other.example; ")).authenticity == "none"


def test_a_host_that_checks_only_arc_lends_no_weight_to_a_forged_stamp():
    assert origin(stamp("arc=none"), BORDER, stamp()).authenticity == "none"
    assert not origin(BORDER, stamp("arc=none"), stamp()).is_proven
    assert origin(BORDER, stamp("arc=none")).stamped_by == ""  # so it is never learned as one that stamps


@pytest.mark.parametrize(("said", "looks_forged"), [("arc=pass", False), ("arc=fail", True)])
def test_an_excused_failure_does_not_look_forged(said, looks_forged):
    raw = "\n".join([stamp(f"{FAIL}; {said}"), BORDER, *WHOLE, "From: a@bank.example", "", "Hello"])
    message = read_message(raw.replace("bank.example", "paypal.com").encode())
    assert (Look.FORGED_DOMAIN in tokenize(message)) == looks_forged
