"""A strict authorization server on loopback: device flow, PKCE, one-use refresh tokens, introspection."""

import base64
import hashlib
import http.client
import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

CLIENT_ID, CLIENT_SECRET, USER_CODE = "the-client", "the-client-secret", "ABCD-EFGH"


def visit(address):
    parts = urlsplit(address)
    browser = http.client.HTTPConnection(parts.netloc)
    browser.request("GET", f"{parts.path}?{parts.query}")
    with browser.getresponse() as response:
        return response.status


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        status, answer = self.server.answer(self.path.strip("/"), form)
        body = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class AuthorizationServer(ThreadingHTTPServer):
    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.reset("me")
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def reset(self, user):
        self.user = user  # who is at the browser
        self.lifetime, self.rotates, self.delay = 3600, True, 0
        self.next_answers, self.requests = [], []
        self.codes, self.access_tokens, self.refresh_tokens = {}, {}, {}

    def answer(self, path, form):
        return getattr(self, path)(form)

    def keys(self, flow):
        """The `oauth` block of a config."""
        start = {"device": "device_url", "browser": "authorization_url"}[flow]
        urls = {"token_url": f"{self.url}/token", start: f"{self.url}/{flow}"}
        return {"client_id": CLIENT_ID, "client_secret": CLIENT_SECRET, "scope": "mail offline_access"} | urls

    def consent(self, url):
        """The address to which a browser is sent once its user has agreed to the request in `url`."""
        asked = dict(parse_qsl(urlsplit(url).query))
        assert (asked["response_type"], asked["code_challenge_method"]) == ("code", "S256")
        code = f"4/{secrets.token_hex()}"
        self.codes[code] = asked["code_challenge"], asked["redirect_uri"]
        return f"{asked['redirect_uri']}?{urlencode({'state': asked['state'], 'code': code})}"

    def device(self, form):
        assert form["client_id"] == CLIENT_ID and form["scope"]
        codes = {"device_code": "the-device-code", "user_code": USER_CODE}
        return 200, codes | {"verification_uri": f"{self.url}/enter", "interval": 0.1, "expires_in": 60}

    def token(self, form):
        self.requests.append(form)
        time.sleep(self.delay)
        if self.next_answers:
            return self.next_answers.pop(0)
        if (form["client_id"], form.get("client_secret", CLIENT_SECRET)) != (CLIENT_ID, CLIENT_SECRET):
            return 401, {"error": "invalid_client"}
        if not (user := self.user_of(form)):
            return 400, {"error": "invalid_grant", "error_description": f"Revoked: {form}\r\nTrace ID: 1"}
        answer = {"access_token": f"access-{secrets.token_hex()}", "token_type": "Bearer", "scope": "mail"}
        self.access_tokens[answer["access_token"]] = user
        if self.rotates or "refresh_token" not in form:
            answer["refresh_token"] = f"refresh-{secrets.token_hex()}"
            self.refresh_tokens[answer["refresh_token"]] = user
        return 200, answer | {"expires_in": self.lifetime}

    def user_of(self, form):
        if form["grant_type"] == "refresh_token":
            take = self.refresh_tokens.pop if self.rotates else self.refresh_tokens.get
            return take(form["refresh_token"], None)
        if form["grant_type"] == "authorization_code":
            digest = hashlib.sha256(form["code_verifier"].encode()).digest()
            proof = base64.urlsafe_b64encode(digest).decode().rstrip("="), form["redirect_uri"]
            return self.codes.pop(form["code"], None) == proof and self.user
        assert form["grant_type"] == "urn:ietf:params:oauth:grant-type:device_code"
        return form["device_code"] == "the-device-code" and self.user

    def introspect(self, form):
        user = self.access_tokens.get(form["token"])
        return 200, {"active": bool(user), "email": user or ""}
