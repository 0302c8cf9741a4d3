"""An authorization server on loopback that refuses as Microsoft's error list says. Its texts are abridged."""

from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.credentials.authority import CLIENT_ID, AuthorizationServer, visit

FIRM = "firm.example"


def refusal(error, number, text="Refused."):
    return 400, {"error": error, "error_description": f"AADSTS{number}: {text}\r\nTrace ID: 1"}


class Microsoft(AuthorizationServer):
    def reset(self, user):
        super().reset(user)
        self.audience = "both"  # the app's account types: "firm", "personal" or "both"
        self.firms = {FIRM}
        self.is_public = True
        self.blocks_codes = False
        self.redirects_with = None  # a refusal for the browser to bring back
        self.tenants = []

    def preset(self):
        paths = {"token_url": "token", "device_url": "device", "authorization_url": "authorize"}
        urls = {key: f"{self.url}/{{tenant}}/{path}" for key, path in paths.items()}
        return urls | {"scope": "mail offline_access"}

    def answer(self, path, form):
        tenant, _, step = path.rpartition("/")
        if step == "introspect":
            return self.introspect(form)
        self.tenants.append(tenant)
        if refused := self.refusal_of_app(tenant, form["client_id"]):
            return refused
        if step == "token" and not self.is_public:
            return refusal("invalid_client", 7000218)
        if "device_code" in form and self.blocks_codes:
            return refusal("invalid_grant", 53003)
        return super().answer(step, form)

    def refusal_of_app(self, tenant, client_id):
        if tenant not in {"common", "organizations", "consumers", *self.firms}:
            return refusal("invalid_request", 90002)
        if client_id != CLIENT_ID:
            return refusal("unauthorized_client", 700016)
        if self.audience == "personal" and tenant != "consumers":
            return refusal("invalid_request", 9002331)
        if self.audience == "firm" and tenant == "consumers":
            return refusal("invalid_request", 9002332)
        if self.audience == "firm" and tenant not in self.firms:
            return refusal("invalid_request", 50059)
        return None

    def browse(self, url):
        """What a browser does with the address that it is given."""
        assert url.startswith(self.url)
        asked = dict(parse_qsl(urlsplit(url).query))
        if self.redirects_with:
            query = urlencode(self.redirects_with[1] | {"state": asked["state"]})
            visit(f"{asked['redirect_uri']}?{query}")
        else:
            visit(self.consent(url))
