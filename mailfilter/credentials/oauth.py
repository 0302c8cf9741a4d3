"""Talk to an authorization server: where it is, and what its answers mean (RFC 6749)."""

import json
import urllib.error
import urllib.request
from dataclasses import dataclass, field, replace
from http import HTTPStatus
from http.client import HTTPException
from typing import Any, Self
from urllib.parse import parse_qsl, quote, urlsplit

from oauthlib.oauth2 import Client, OAuth2Error

from mailfilter.config import Account
from mailfilter.config.settings import OAuth
from mailfilter.config.values import is_loopback
from mailfilter.credentials import refusals
from mailfilter.credentials.tls import tls_context
from mailfilter.errors import CredentialError
from mailfilter.text import printable

TIMEOUT_SECONDS = 30
ANSWER_LIMIT = 256 * 1024
MICROSOFT = "https://login.microsoftonline.com/{tenant}/oauth2/v2.0"
PRESETS = {
    # Google refuses the device flow for this scope.
    "google": {
        "token_url": "https://oauth2.googleapis.com/token",
        "authorization_url": "https://accounts.google.com/o/oauth2/v2/auth",
        "scope": "https://mail.google.com/",
    },
    "microsoft": {
        "token_url": f"{MICROSOFT}/token",
        "authorization_url": f"{MICROSOFT}/authorize",
        "device_url": f"{MICROSOFT}/devicecode",
        "scope": "https://outlook.office.com/IMAP.AccessAsUser.All offline_access",
    },
}
OVERRIDABLE_KEYS = ("token_url", "authorization_url", "device_url", "scope")
SECRET_FIELDS = ("refresh_token", "client_secret", "code", "code_verifier", "device_code")


class GrantRefusedError(CredentialError):
    """The server understood and said no. `code` is its `error` field."""

    def __init__(self, authority: "Authority", code: str, description: str) -> None:
        self.code = code
        description = description.partition("\n")[0].strip()  # Microsoft's later lines are trace ids
        said = ": ".join(part for part in (code, description) if part)
        self.reason = printable(said, 300).rstrip(".")
        exact = refusals.by_microsofts_words(description) if authority.tenant else None
        self.refusal = exact or refusals.by_error(code)
        step = refusals.next_step(self.refusal, authority.client_id, authority.tenant, authority.scope or "")
        super().__init__(f"{step} (The authorization server said: {self.reason}.)")


@dataclass(frozen=True, slots=True)
class Grant:
    access_token: str = field(repr=False)
    refresh_token: str = field(repr=False)  # empty if the server sent none
    lifetime: float


@dataclass(frozen=True, slots=True)
class Authority:
    """An authorization server, and the owner's client registration with it."""

    provider: str | None
    client_id: str
    client_secret: str | None = field(repr=False)
    token_url: str
    authorization_url: str | None = None
    device_url: str | None = None
    scope: str | None = None
    ca_file: str | None = None
    tenant: str | None = None  # only Microsoft has one

    @classmethod
    def of(cls, account: Account) -> Self:
        oauth = account.oauth
        assert oauth
        return cls(
            oauth.provider,
            oauth.client_id,
            oauth.client_secret,
            ca_file=str(account.ca_file) if account.ca_file and oauth.token_url else None,
            tenant=oauth.tenant if oauth.provider == "microsoft" else None,
            **_urls_and_scope(oauth),
        )

    def refresh(self, refresh_token: str) -> Grant:
        form = Client(self.client_id).prepare_refresh_body(
            refresh_token=refresh_token, client_id=self.client_id, client_secret=self.client_secret
        )
        grant = self.redeem(form)
        return replace(grant, refresh_token=grant.refresh_token or refresh_token)

    def redeem(self, form: str) -> Grant:
        """Trade the code or refresh token in a form for tokens."""
        answer = self.post(self.token_url, form)
        try:
            token = Client(self.client_id).parse_request_body_response(json.dumps(answer))
            lifetime = float(token.get("expires_in") or 0)
            return Grant(str(token["access_token"]), str(token.get("refresh_token") or ""), lifetime)
        except (OAuth2Error, ValueError):
            raise _trouble(self.token_url, "its answer holds no token") from None

    def post(self, url: str, form: str) -> dict[str, Any]:
        """The server's answer. Raises GrantRefusedError for a no, and a temporary error for anything else."""
        try:
            status, body = self._send(url, form)
        except (OSError, HTTPException) as error:
            cause = getattr(error, "reason", error)
            raise _trouble(url, str(cause) if isinstance(cause, OSError) else "it broke off") from None
        answer = _json_object(body)
        if answer is None or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            raise _trouble(url, f"HTTP {status}")
        code = answer.get("error")
        is_rate_limited = status == HTTPStatus.TOO_MANY_REQUESTS and code != "slow_down"
        if is_rate_limited or code in ("temporarily_unavailable", "server_error"):
            raise _trouble(url, "it is busy")
        if code:
            description = str(answer.get("error_description") or "")
            raise GrantRefusedError(self, str(code), _without_secrets(description, form))
        return answer

    def _send(self, url: str, form: str) -> tuple[int, bytes]:
        tls = tls_context(self.ca_file)
        if self.ca_file:  # it is named for the IMAP server, and this one may have a public certificate
            tls.load_default_certs()
        # A loopback server may speak plain HTTP, which must not travel to a proxy.
        is_local = is_loopback(urlsplit(url).hostname or "")
        proxies = urllib.request.ProxyHandler({} if is_local else None)
        opener = urllib.request.build_opener(proxies, urllib.request.HTTPSHandler(context=tls))
        request = urllib.request.Request(url, form.encode(), {"Accept": "application/json"})
        try:
            response = opener.open(request, timeout=TIMEOUT_SECONDS)
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            return response.status, response.read(ANSWER_LIMIT)


def _urls_and_scope(oauth: OAuth) -> dict[str, str]:
    """The provider's, but for those that the config sets."""
    chosen = {}
    for key, template in PRESETS.get(oauth.provider or "", {}).items():
        # With a token_url of the owner's, no step may fall back to the provider's server.
        if key == "scope" or not oauth.token_url:
            chosen[key] = template.format(tenant=quote(oauth.tenant))
    for key in OVERRIDABLE_KEYS:
        if own := getattr(oauth, key):
            chosen[key] = own
    return chosen


def _json_object(body: bytes) -> dict[str, Any] | None:
    try:
        parsed = json.loads(body)
    except (ValueError, RecursionError):
        return None
    return parsed if isinstance(parsed, dict) else None


def _without_secrets(description: str, form: str) -> str:
    """Some servers quote what they were sent."""
    for name, value in parse_qsl(form):
        if name in SECRET_FIELDS:
            description = description.replace(value, f"[{name}]")
    return description


def _trouble(url: str, cause: str) -> CredentialError:
    return CredentialError(
        f"The authorization server {urlsplit(url).hostname} gave no usable answer ({printable(cause, 200)}). "
        "If this lasts, check the network and the `oauth` keys in the config.",
        temporary=True,
    )
