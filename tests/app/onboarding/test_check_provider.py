"""`check` says what will not work with a provider, and `check --report` says it with nothing personal."""

import re

import pytest

from tests.support.providers import Gmail, ICloud, Microsoft, NetEase, Server, Yahoo, rewritten
from tests.support.proxy import WRITES, hang_up
from tests.support.servers import free_ports


class NoKeywords(Server):
    def serve(self, command, forward):
        return rewritten(forward(command), rb"(PERMANENTFLAGS \(.*) \\\*", rb"\1")


def line(owner, step):
    """What it says of that step."""
    return " ".join(re.findall(rf"(?m)^\w+ +{step} .*", owner.cli("check").output))


@pytest.mark.parametrize("model", [Server, Gmail, Microsoft, ICloud, Yahoo, NetEase])
def test_it_passes_on_every_imitation_and_changes_nothing(proxied, bare_dovecot, letters, model):
    provider = model()
    owner = proxied(provider, server=bare_dovecot)
    provider.furnish(owner)
    owner.put(letters.ham())
    output = owner.cli("check").output
    assert "warn" not in output and "1 of 1 recent message" in output
    assert owner.proxy.sent(WRITES) == []
    assert owner.imap.folder_status("INBOX", ["RECENT"]) == {b"RECENT": 1}


@pytest.mark.parametrize(
    ("provider", "step", "said"),
    [
        (Server(["MOVE"]), "moving", "ok .*copied"),
        (Server(["MOVE", "UIDPLUS"]), "moving", "warn .*only marked as deleted"),
        (Server(["IDLE"]), "idle", "note .*up to 60 seconds"),
        (NoKeywords(), "keywords", "note .*will not teach"),
    ],
)
def test_it_names_what_will_not_work(proxied, provider, step, said):
    assert re.match(said, line(proxied(provider), step))


def test_idle_is_tried_and_not_taken_on_trust(proxied):
    owner = proxied()
    owner.proxy.refuse("IDLE", "NO not today")
    assert "refuses it" in line(owner, "idle")
    owner.proxy.on("IDLE", hang_up)
    assert "broke off" in line(owner, "idle")


def test_a_server_that_hands_over_no_mail_fails(proxied, letters):
    owner = proxied()
    owner.put(letters.ham())
    owner.proxy.refuse("(UID )?FETCH", "NO [UNAVAILABLE] not now", times=None)
    assert re.search(r"FAIL +server .*\[UNAVAILABLE\]", owner.cli("check", "--report", exit_code=1).output)


def test_a_junk_folder_that_the_server_would_not_make_fails(proxied, bare_dovecot):
    owner = proxied(server=bare_dovecot)
    owner.proxy.refuse("CREATE", "NO never", times=None)
    owner.run_once(exit_code=1)
    assert re.search("FAIL +folders .*Make Junk in your mail app", owner.cli("check", exit_code=1).output)


def test_the_providers_own_junk_beats_one_that_a_mail_client_left(proxied, bare_dovecot):
    owner = proxied(server=bare_dovecot)
    for name in ("Junk", "Sent", "Gereksiz E-posta", "Gönderilmiş Öğeler", "Silinmiş Öğeler"):
        owner.imap.create_folder(name)
    assert re.search("junk: Gereksiz E-posta, sent: Gönderilmiş.*shows Junk as Junk", line(owner, "folders"))


def test_a_missing_sent_folder_is_named(owner):
    owner.configure({"folders": {"trash": "Sent"}})
    assert re.search("warn +folders +No Sent folder", owner.cli("check").output)


def test_stamps_that_are_missing_or_under_a_strange_name(owner, letters):
    assert "no mail to look at" in line(owner, "stamps")
    owner.put(letters.ham(headers={"Authentication-Results": None}))
    assert re.search(
        "warn +stamps .*0 of 1 .*\n.*forged senders are not recognised", owner.cli("check").output
    )
    for _ in range(6):
        stamp = (
            b"Authentication-Results: checker.elsewhere.example; dmarc=pass\r\nMessage-ID:"  # below Received
        )
        owner.put(letters.ham(headers={"Authentication-Results": None}).replace(b"Message-ID:", stamp))
    assert "set `authserv_id: checker.elsewhere.example`" in line(owner, "stamps")
    owner.configure({"authserv_id": "checker.elsewhere.example"})
    assert re.match("ok .*6 of 7", line(owner, "stamps"))


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"password": "private"},
        {"password": None, "password_command": "echo private >&2; false"},
        {"folders": {"later": "private"}},
        {"folders": {"trash": "private"}},
        {"ca_file": None},
        {"private": 1},
        {"port": free_ports(1)[0]},
    ],
    ids=lambda keys: "-".join(keys),
)
def test_a_report_holds_nothing_personal(owner, letters, keys):
    owner.imap.create_folder("privates")
    stamp = {"Authentication-Results": "private.example; dmarc=pass"}
    owner.put(letters.ham(sender="private@far.example", subject="private", headers=stamp))
    owner.configure(keys | {"name": "private"})
    owner.config.chmod(0o644)
    plain = owner.cli("check", exit_code=None)
    report = owner.cli("check", "--report", exit_code=plain.exit_code).output
    assert ("FAIL" in report) == ("FAIL" in plain.output) and report.startswith("mailfilter 0.")
    for personal in ("private", "@", "/", owner.user, owner.account["host"]):
        assert personal not in report


def test_a_report_has_what_a_maintainer_needs(owner):
    report = owner.cli("check", "--report").output
    assert re.search(r"server +IMAP4REV1 .*MOVE", report)
    assert "Found: junk, inbox, archive, sent, trash." in report
