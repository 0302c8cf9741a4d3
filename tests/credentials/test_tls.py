"""A certificate that the owner names works on every Python, and is still verified."""

import ssl
import subprocess
from dataclasses import replace

import pytest

from mailfilter.credentials.flows import DeviceFlow
from mailfilter.credentials.oauth import Authority
from mailfilter.errors import CredentialError
from tests.credentials.authority import CLIENT_ID, AuthorizationServer
from tests.support.servers import HOST


@pytest.fixture(autouse=True)
def defaults_of_python_3_13(monkeypatch):
    create = ssl.create_default_context

    def strict(*arguments, **options):
        context = create(*arguments, **options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", strict)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Two authorities as the usual recipe makes them, with no keyUsage, and a certificate from the first."""
    folder = tmp_path_factory.mktemp("certificates")
    (folder / "names").write_text(f"subjectAltName=IP:{HOST}")
    new = "req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    for command in (
        f"{new} -x509 -subj /CN=Home -keyout ca.key -out ca.pem",
        f"{new} -x509 -subj /CN=Home -keyout other.key -out other.pem",
        f"{new} -subj /CN=nas -keyout server.key -out request",
        "x509 -req -in request -CA ca.pem -CAkey ca.key -set_serial 2 -extfile names -out server.pem",
    ):
        subprocess.run(["openssl", *command.split()], cwd=folder, check=True, capture_output=True)
    return folder


@pytest.mark.parametrize(
    ("named", "host", "works"),
    [("ca", HOST, True), ("server", HOST, True), ("other", HOST, False), ("ca", "localhost", False)],
)
def test_imap(proxied, made, named, host, works):
    owner = proxied()
    owner.proxy.tls.load_cert_chain(made / "server.pem", made / "server.key")
    owner.configure(account={"host": host, "ca_file": str(made / f"{named}.pem")})
    output = owner.run_once(exit_code=0 if works else 1).output
    assert bool(owner.proxy.sent()) == works
    assert works or f"{named}.pem holds" in output


def test_oauth(made):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(made / "server.pem", made / "server.key")
    with AuthorizationServer(tls) as server:
        urls = {"token_url": f"{server.url}/token", "device_url": f"{server.url}/device"}
        authority = Authority(None, CLIENT_ID, None, scope="mail", ca_file=str(made / "ca.pem"), **urls)
        assert DeviceFlow(authority).wait().access_token in server.access_tokens
        for change in (
            {"ca_file": made / "other.pem"},
            {"device_url": server.url.replace(HOST, "localhost")},
        ):
            with pytest.raises(CredentialError, match="CERTIFICATE_VERIFY_FAILED"):
                DeviceFlow(replace(authority, **change))
