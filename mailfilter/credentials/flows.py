"""The two ways to sign in: a code typed on any device (RFC 8628), and a loopback redirect (RFC 8252)."""

import queue
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import urlencode, urlsplit

from oauthlib.common import generate_token
from oauthlib.oauth2 import DeviceClient, MismatchingStateError, OAuth2Error, WebApplicationClient

from mailfilter.credentials.oauth import Authority, Grant, GrantRefusedError
from mailfilter.credentials.refusals import TOO_LATE
from mailfilter.errors import CredentialError

SLOW_DOWN_SECONDS = 5


class DeviceFlow:
    """Show the owner `url` and `user_code`, then `wait`."""

    def __init__(self, authority: Authority) -> None:
        assert authority.device_url
        self.authority = authority
        fields = {
            "client_id": authority.client_id,
            "client_secret": authority.client_secret,
            "scope": authority.scope,
        }
        form = urlencode({name: value for name, value in fields.items() if value})
        answer = authority.post(authority.device_url, form)
        try:
            self.url = str(answer["verification_uri"])
            self.user_code = str(answer["user_code"])
            self.device_code = str(answer["device_code"])
            self.interval = max(0.1, float(answer.get("interval", 5)))
            self.deadline = time.monotonic() + float(answer["expires_in"])
        except (KeyError, TypeError, ValueError):
            raise CredentialError("The server gave no device code. Check `device_url`.") from None

    def wait(self, pause: Callable[[float], None] = time.sleep) -> Grant:
        """`pause` passes the seconds between two polls."""
        form = DeviceClient(self.authority.client_id).prepare_request_body(
            self.device_code, include_client_id=True, client_secret=self.authority.client_secret
        )
        while time.monotonic() + self.interval < self.deadline:
            pause(self.interval)
            try:
                return self.authority.redeem(form)
            except GrantRefusedError as refusal:
                if refusal.code == "slow_down":
                    self.interval += SLOW_DOWN_SECONDS
                elif refusal.code != "authorization_pending":
                    raise
            except CredentialError:  # RFC 8628 section 3.5: poll less often after a lost answer
                self.interval *= 2
        raise CredentialError(TOO_LATE)


class BrowserFlow:
    """Send the owner to `url`. The address that their browser is sent back to goes to `accept`.

    It arrives by itself if the browser runs on this machine; otherwise the owner pastes it.
    """

    def __init__(self, authority: Authority, user: str) -> None:
        assert authority.authorization_url
        self.authority = authority
        self.client = WebApplicationClient(authority.client_id)
        self.state = generate_token()
        self.verifier = self.client.create_code_verifier(64)  # PKCE, RFC 7636
        self.outcomes: queue.SimpleQueue[str | GrantRefusedError] = queue.SimpleQueue()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), _handler_for(self))
        # Microsoft's portal registers http://localhost, for any port, but not the address.
        host = "localhost" if authority.provider == "microsoft" else "127.0.0.1"
        self.redirect_uri = f"http://{host}:{self.server.server_port}/"
        self.url = self._sign_in_url(authority.authorization_url, user)

    def _sign_in_url(self, authorization_url: str, user: str) -> str:
        extras = {"login_hint": user}
        if self.authority.provider == "google":  # it gives a refresh token only when asked like this
            extras |= {"access_type": "offline", "prompt": "consent"}
        # oauthlib demands HTTPS even on loopback, where the config allows HTTP.
        scheme, _, rest = authorization_url.partition(":")
        url: str = self.client.prepare_request_uri(
            f"https:{rest}",
            redirect_uri=self.redirect_uri,
            scope=self.authority.scope,
            state=self.state,
            code_challenge=self.client.create_code_challenge(self.verifier, "S256"),
            code_challenge_method="S256",
            **extras,
        )
        return scheme + url.removeprefix("https")

    def __enter__(self) -> Self:
        threading.Thread(target=self.server.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.server.shutdown()
        self.server.server_close()

    def accept(self, address: str) -> bool:
        """Take the answer in this address. False if it is no answer to our request."""
        try:
            query = urlsplit(address.strip(" \r\n'\"")).query
            answer = self.client.parse_request_uri_response(f"https://localhost/?{query}", self.state)
        except (MismatchingStateError, ValueError):
            return False
        except OAuth2Error as error:
            if error.error == "missing_code":
                return False
            self.outcomes.put(GrantRefusedError(self.authority, str(error.error), error.description or ""))
        else:
            self.outcomes.put(answer["code"])
        return True

    def wait(self, seconds: float) -> Grant | None:
        """None if no answer has come in that time."""
        try:
            outcome = self.outcomes.get(timeout=seconds)
        except queue.Empty:
            return None
        if isinstance(outcome, GrantRefusedError):
            raise outcome
        form = self.client.prepare_request_body(
            code=outcome,
            redirect_uri=self.redirect_uri,
            code_verifier=self.verifier,
            client_secret=self.authority.client_secret,
        )
        return self.authority.redeem(form)


def _handler_for(flow: BrowserFlow) -> type[BaseHTTPRequestHandler]:
    class Redirect(BaseHTTPRequestHandler):
        timeout = 30

        def do_GET(self) -> None:
            accepted = flow.accept(self.path)
            page = b"Close this page and return to the terminal." if accepted else b"Not this sign-in."
            self.send_response(200 if accepted else 404)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(page)

        def log_message(self, format: str, *args: Any) -> None:
            """The request line holds the code, so it is not logged."""

    return Redirect
