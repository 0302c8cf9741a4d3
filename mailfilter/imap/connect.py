"""Connect safely and log in."""

import functools
import imaplib
import re
import socket
import ssl
from contextlib import suppress
from pathlib import Path

from mailfilter.config import Account
from mailfilter.credentials.secret import Credential, obtain
from mailfilter.credentials.tls import tls_context
from mailfilter.imap.errors import (
    CertificateError,
    LoginRefusedError,
    RefusedError,
    UnreachableError,
    translated,
)
from mailfilter.imap.session import Session
from mailfilter.imap.wire import Client, OnProgress, OnTraffic, Wire

_TEMPORARY = re.compile(r"\[(UNAVAILABLE|SERVERBUG|INUSE|LIMIT)\]|temporar|try again later", re.I)


def connect(account: Account, secret: Credential | Path, on_progress: OnProgress = lambda: None) -> Session:
    """Given the account's folder, it gets the secret anew for each login, as a token may have expired."""
    log_in = functools.partial(_logged_in, account, secret)
    return Session(account.host, log_in, on_progress)


def _logged_in(account: Account, secret: Credential | Path, on_traffic: OnTraffic) -> Client:
    credential = obtain(account, secret) if isinstance(secret, Path) else secret
    ca_changed_at = account.ca_file.stat().st_mtime if account.ca_file else None
    tls = _tls_context(account.ca_file, ca_changed_at)
    client = None
    try:
        with translated(account.host, "connect"):
            try:
                is_tls = account.security == "tls"
                link = Wire(account.host, account.port, tls if is_tls else None, on_traffic)
                client = Client(link, is_tls=is_tls)
                if account.security == "starttls":
                    _start_tls(client, account, tls)
            except OSError as error:
                raise _connection_error(error, account) from None
        _log_in(client, account, credential)
        _identify(client, account.host)
    except BaseException as error:
        if client:
            with suppress(OSError):
                client.shutdown()
        if isinstance(error, RefusedError):  # a greeting that turns us away
            raise UnreachableError(str(error)) from None
        raise
    return client


@functools.lru_cache(maxsize=32)  # the system's authorities take megabytes, so accounts share them
def _tls_context(ca_file: Path | None, _changed_at: float | None) -> ssl.SSLContext:
    """`_changed_at` is only part of the cache's key, so that an edited file is read again."""
    try:
        return tls_context(ca_file)
    except ssl.SSLError:
        raise CertificateError(f"The ca_file {ca_file} holds no certificate. Give a PEM file.") from None


def _start_tls(client: Client, account: Account, tls: ssl.SSLContext) -> None:
    if client._imap.state != "NONAUTH" or not client.has_capability("STARTTLS"):
        raise CertificateError(
            f"{account.host} does not offer STARTTLS on port {account.port}, so no password was sent. "
            "Try `security: tls` with port 993."
        )
    client.starttls(tls)


def _connection_error(error: OSError, account: Account) -> CertificateError | UnreachableError:
    where = f"{account.host} port {account.port}"
    if isinstance(error, ssl.SSLCertVerificationError):
        remedy = (
            f"Check `host`, and that {account.ca_file} holds the server's certificate or its authority."
            if account.ca_file
            else "Check `host`. If the server has its own authority, name that certificate in `ca_file`."
        )
        return CertificateError(
            f"The certificate of {account.host} was refused ({error.verify_message.rstrip('.')}), "
            f"so no password was sent. {remedy}"
        )
    if isinstance(error, ssl.SSLError) and error.reason in ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE"):
        return UnreachableError(f"{where} does not speak TLS. Use port 993, or set `security: starttls`.")
    if isinstance(error, socket.gaierror):
        return UnreachableError(f"Cannot find {account.host}. Check `host` and the network.")
    keys = "`host`, `port`, `security`" if isinstance(error, TimeoutError) else "`host`, `port`"
    cause = error.strerror or error
    return UnreachableError(f"Cannot connect to {where}: {cause}. Check {keys} and the network.")


def _log_in(client: Client, account: Account, credential: Credential) -> None:
    try:
        with translated(account.host, f"log in {account.user}", credential.secret):
            # Through imaplib: imapclient takes a lost connection for a wrong password, and quotes no user.
            _send_credential(client._imap, account.user, credential)
    except RefusedError as error:
        if _TEMPORARY.search(str(error)):
            raise UnreachableError(str(error)) from None
        raise LoginRefusedError(f"{error} {_login_remedy(account, credential)}") from None


def _send_credential(link: Wire, user: str, credential: Credential) -> None:
    secret = credential.secret
    is_plain_text = (user + secret).isascii() and (user + secret).isprintable()
    if credential.kind == "oauth":
        _authenticate(link, "XOAUTH2", f"user={user}\1auth=Bearer {secret}\1\1")
    elif is_plain_text and "LOGINDISABLED" not in link.capabilities:
        needs_quotes = not re.fullmatch(r"[\w.@+-]+", user)
        link.login(link._quote(user) if needs_quotes else user, secret)
    else:
        _authenticate(link, "PLAIN", f"\0{user}\0{secret}")


def _login_remedy(account: Account, credential: Credential) -> str:
    if credential.kind == "oauth":
        return "To sign in again, run mailfilter login."
    where = f" in {account.password_file}" if account.password_file else ""
    return f"Check the user, and the password{where}. Many providers need an app password, and IMAP on."


def _identify(client: Client, host: str) -> None:
    """Send ID (RFC 2971) where it is offered. 163.com opens no folder without it."""
    with translated(host, "list its capabilities"):
        client._imap.untagged_responses.pop("CAPABILITY", None)  # those from before the login may be fewer
        can_identify = client.has_capability("ID")
    if can_identify:
        with suppress(RefusedError), translated(host, "identify"):
            client.id_({"name": "mailfilter"})


def _authenticate(link: imaplib.IMAP4, mechanism: str, response: str) -> None:
    # A second challenge carries an error, and wants an empty answer.
    answers = iter([response.encode(errors="surrogateescape")])
    link.authenticate(mechanism, lambda _: next(answers, b""))
