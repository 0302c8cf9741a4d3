"""A password goes only to a server that has proved who it is, and arrives as it was typed."""

import socket
import subprocess
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

import pytest
import trustme

from tests.support.servers import HOST

LONG_AGO = {"not_before": datetime(2020, 1, 1, tzinfo=UTC), "not_after": datetime(2021, 1, 1, tzinfo=UTC)}


@pytest.mark.parametrize(
    ("name", "dates", "is_trusted"),
    [(HOST, {}, False), ("other.example", {}, True), (HOST, LONG_AGO, True)],
    ids=["unknown authority", "another name", "expired"],
)
def test_a_bad_certificate_is_refused(proxied, tmp_path, name, dates, is_trusted):
    owner, authority = proxied(), trustme.CA()
    authority.issue_cert(name, **dates).configure_cert(owner.proxy.tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    owner.configure(account={"ca_file": str(tmp_path / "ca.pem") if is_trusted else None})
    assert "certificate" in owner.run_once(exit_code=1).output
    assert owner.proxy.sent() == []
    assert "certificate" in owner.status()["problem"]


def test_a_bad_certificate_is_refused_after_starttls(new_owner, dovecot):
    owner = new_owner(dovecot)
    owner.configure(account={"security": "starttls", "port": dovecot.starttls_port, "ca_file": None})
    assert "certificate" in owner.run_once(exit_code=1).output


def test_a_self_signed_certificate_for_an_address_works_as_with_proton_bridge(proxied, tmp_path):
    owner, certificate, key = proxied(), tmp_path / "cert.pem", tmp_path / "key.pem"
    request = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={HOST}".split()
    extension = ["-addext", f"subjectAltName=IP:{HOST}"]
    subprocess.run(["openssl", *request, *extension, "-out", certificate, "-keyout", key], check=True)
    owner.proxy.tls.load_cert_chain(certificate, key)
    owner.configure(account={"ca_file": str(certificate)})
    owner.junk()
    owner.configure(account={"host": "localhost"})
    assert "certificate" in owner.run_once(exit_code=1).output


@contextmanager
def plain_server(greeting, capabilities):
    """Speaks no TLS at all. Gives its port, and a list of what it hears."""
    heard = []

    def serve():
        with suppress(OSError), listener.accept()[0] as client, client.makefile("rb") as lines:
            client.sendall(greeting + b" ready\r\n")
            for line in lines:
                heard.append(line)
                status = b"OK" if b"CAPABILITY" in line else b"NO"
                client.sendall(b"* CAPABILITY %s\r\n%s %s done\r\n" % (capabilities, line.split()[0], status))

    with socket.create_server((HOST, 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield listener.getsockname()[1], heard


@pytest.mark.parametrize(
    ("greeting", "capabilities"),
    [(b"* OK", b"IMAP4rev1 AUTH=PLAIN"), (b"* OK", b"IMAP4rev1 STARTTLS"), (b"* PREAUTH", b"IMAP4rev1")],
    ids=["not offered", "refused", "already logged in"],
)
def test_without_starttls_nothing_is_sent_in_the_clear(new_owner, dovecot, greeting, capabilities):
    owner = new_owner(dovecot)
    with plain_server(greeting, capabilities) as (port, heard):
        owner.configure(account={"security": "starttls", "port": port})
        assert "TLS" in owner.run_once(exit_code=1).output
    assert {line.split()[1] for line in heard} <= {b"CAPABILITY", b"STARTTLS", b"LOGOUT"}


@pytest.mark.parametrize(
    ("user", "password"),
    [("accented", "pässwörd-秘密"), ("quoted", 'a"b\\c {5} (d) %*'), ("two words", "plain-password")],
)
def test_awkward_credentials_log_in(proxied, user, password):
    owner = proxied(user=user, password=password)
    owner.junk()
    assert owner.status()["healthy"]


@pytest.mark.parametrize("verb", ["LOGIN", "LIST", "SELECT|EXAMINE"])
def test_a_lasting_authenticated_but_not_connected_gets_its_remedy(proxied, verb):
    def no_mailbox(command, forward):
        refusal = "BAD User is authenticated but not connected."
        return command.answer(refusal) if command.matches(verb) else forward(command)

    owner = proxied(no_mailbox)
    assert "turn IMAP on" in owner.run_once(exit_code=1).output
    assert "turn IMAP on" in owner.problem()


def test_a_password_file_may_end_in_a_newline(proxied, tmp_path):
    owner, secret = proxied(), tmp_path / "secret"
    secret.touch(0o600)
    secret.write_text(f"{owner.password}\n")
    owner.configure(account={"password": None, "password_file": str(secret)})
    owner.run_once()
    assert owner.status()["healthy"]
