"""What `setup` works out from a Microsoft address: its tenant, and how its owner gets a client id."""

import re

from mailfilter.credentials.refusals import PERSONAL_TENANT, REDIRECT_STEP
from mailfilter.mail.domains import ascii_host

_PERSONAL_DOMAIN = re.compile(r"(outlook|hotmail|live|msn|windowslive|passport)\.(com|(com?\.)?[a-z]{2})")


def tenant_of(address: str) -> str:
    """A firm's domain serves every app. `organizations` refuses one that is for a single firm."""
    _, at_sign, domain = address.rpartition("@")
    domain = ascii_host(domain)
    if not at_sign or not re.fullmatch(r"[a-z0-9.-]+", domain):
        return "organizations"
    return PERSONAL_TENANT if _PERSONAL_DOMAIN.fullmatch(domain) else domain


def registration_steps(tenant: str) -> list[str]:
    sign_up = "sign up at https://azure.microsoft.com/free. It asks for a phone number and a payment card."
    if tenant == PERSONAL_TENANT:
        first = f"Microsoft registers apps only for those with an Azure account, so {sign_up}"
        account_types = "the one that includes personal Microsoft accounts"
    else:
        first = (
            f"At work or school, your administrator may have to do this. With a personal account, {sign_up}"
        )
        account_types = "your organisation only (or, with a personal account, personal Microsoft accounts)"
    steps = [
        first,
        "Sign in at https://entra.microsoft.com, search for App registrations, and choose New registration.",
        f'Name it mailfilter. Under "Supported account types", choose {account_types}. Press Register.',
        f"In the new app, {REDIRECT_STEP}.",
        'On the same page, turn on "Allow public client flows", and save.',
        'Copy the "Application (client) ID" from the app\'s Overview page. You need no secret.',
    ]
    return [f"  {number}. {step}" for number, step in enumerate(steps, 1)]
