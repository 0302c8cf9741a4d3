"""What each refusal of an authorization server means for the owner, and what to do next.

The numbers are Microsoft's: https://learn.microsoft.com/entra/identity-platform/reference-error-codes
It may change them, so a refusal with an unknown number is explained by its OAuth `error` field.
"""

import re
from typing import NamedTuple
from urllib.parse import quote, urlencode

PERSONAL_TENANT = "consumers"
AGAIN = "Then run mailfilter login."
TOO_LATE = "The sign-in was not finished in time. To try again, run mailfilter login."
REDIRECT_STEP = (
    'under Authentication, add the redirect address http://localhost for "Mobile and desktop applications"'
)
_NUMBER = re.compile(r"AADSTS(\d{4,9})", re.I)
_TYPED_NUMBER = re.compile(r"(?:AADSTS ?|error code: *|^\s*(?=\d+\s*$))(\d{4,9})", re.I)
_ASK_ADMINISTRATOR = (
    'send your administrator this: "Please approve my spam filter, mailfilter, which sorts my own mailbox '
    'over IMAP. Open {consent_url} and accept. The page after that will not load, which does no harm."'
)


class Refusal(NamedTuple):
    """A kind of refusal. Its texts write config keys in backquotes, which setup turns into its flags."""

    advice: str
    numbers: tuple[int, ...] = ()  # Microsoft's, after "AADSTS"
    phrase: str = ""  # the pages for personal accounts give no number
    errors: tuple[str, ...] = ()  # of RFC 6749 and RFC 8628, from any provider
    in_a_firm: str = ""  # follows the advice, for Microsoft's work and school accounts
    try_browser: bool = False
    try_personal: bool = False


REFUSALS = (
    Refusal(
        "Microsoft finds no such app for this account. Check that `client_id` is the "
        "\"Application (client) ID\" on the app's Overview page, and that the app's "
        f'"Supported account types" include your kind of account. {AGAIN}',
        numbers=(700016, 700011, 70001),
        in_a_firm='If they do, set `tenant` to the "Directory (tenant) ID" on that page, '
        "or to consumers for a personal account.",
    ),
    Refusal(
        "Microsoft cannot tell which organisation this is. Check your address. For a personal account, set "
        '`tenant` to consumers. For work or school, set it to the "Directory (tenant) ID" on the app\'s '
        f"Overview page. {AGAIN}",
        numbers=(90002, 50059, 50128, 50194, 90130),
        try_personal=True,
    ),
    Refusal(
        "The app is not open to personal accounts, or `client_id` is wrong. Register an app whose "
        '"Supported account types" include personal Microsoft accounts. If yours is a work or school '
        f'account, set `tenant` to the app\'s "Directory (tenant) ID" instead. {AGAIN}',
        numbers=(9002332,),
        phrase="not enabled for consumers",
    ),
    Refusal(
        "The app is only for personal accounts. If yours is one, set `tenant` to consumers. "
        f"For work or school, register an app while signed in with that account. {AGAIN}",
        numbers=(9002331, 9002346),
        try_personal=True,
    ),
    Refusal(
        "The app does not allow a sign-in without a secret. At https://entra.microsoft.com, open the app. "
        'Under Authentication, turn on "Allow public client flows", remove any redirect address of the '
        f'kind "Web", and save. {AGAIN}',
        numbers=(7000218, 70002),
    ),
    Refusal(
        "The app's redirect address is missing or wrong. At https://entra.microsoft.com, open the app and, "
        f"{REDIRECT_STEP}, and for no other platform. {AGAIN}",
        numbers=(50011, 500113, 900971, 70004, 9002327),
        phrase="'redirect_uri' is not valid",
    ),
    Refusal(
        f"An administrator must approve the app, so {_ASK_ADMINISTRATOR} {AGAIN}",
        numbers=(90094, 90095),
        phrase="need admin approval",
    ),
    Refusal(
        "The app was not given access, or has lost it. To give it, run mailfilter login and accept.",
        numbers=(65001, 65004),
        errors=("access_denied", "authorization_declined", "consent_required"),
        in_a_firm=f"If the page asks for an administrator's approval, {_ASK_ADMINISTRATOR}",
    ),
    Refusal(
        "Your organisation's rules block this sign-in. If you signed in with a code, run mailfilter login "
        '--flow browser. If the browser is blocked too, send your administrator this: "Please let me sign '
        "in to the app {client_id}, a spam filter for my own mailbox. The sign-in log names the rule that "
        'blocks it."',
        numbers=(53000, 53001, 53002, 53003, 530032, 530035, 530036, 50005, 50097, 50131),
        try_browser=True,
    ),
    Refusal(
        "Your organisation has turned off the app or your account, or has not assigned you to the app. "
        f"Ask your administrator to let you use the app {{client_id}}. {AGAIN}",
        numbers=(50105, 50057, 7000112),
    ),
    Refusal(
        "You signed in with an account from outside this organisation. To try again, run mailfilter login, "
        "and sign in as the mailbox's own user in a private browser window. "
        "If the mailbox is a personal one, first set `tenant` to consumers.",
        numbers=(50020, 50034, 51004, 90072, 500208),
    ),
    Refusal(TOO_LATE, numbers=(70019,), errors=("expired_token",)),
    Refusal(
        "The sign-in has expired or was withdrawn. To sign in again, run mailfilter login.",
        numbers=(70008, 700082, 70043, 50173, 50132, 50133, 50076, 50078, 50079),
        errors=("invalid_grant", "interaction_required", "bad_verification_code"),
    ),
    Refusal(
        "Check the `oauth` keys in the config, then run mailfilter login.",
        errors=("invalid_client", "unauthorized_client", "invalid_scope", "invalid_request"),
    ),
)
UNKNOWN = Refusal("To sign in, run mailfilter login.")


def by_error(error: str) -> Refusal:
    """By the `error` field of an OAuth answer."""
    return next((refusal for refusal in REFUSALS if error in refusal.errors), UNKNOWN)


def by_microsofts_words(text: str) -> Refusal | None:
    """By an AADSTS number in the text, or else a known phrase."""
    for number in reversed(_NUMBER.findall(text)):  # a general number may come before the exact one
        for refusal in REFUSALS:
            if int(number) in refusal.numbers:
                return refusal
    for refusal in REFUSALS:
        if refusal.phrase and refusal.phrase in text.lower():
            return refusal
    return None


def copied_from_page(typed: str) -> str | None:
    """The part of a typed line that names a refusal. The rest is dropped, since it may hold a secret."""
    if numbers := _TYPED_NUMBER.findall(typed):
        return " ".join(f"AADSTS{number}" for number in numbers)
    refusal = by_microsofts_words(typed)
    return refusal.phrase if refusal else None


def next_step(refusal: Refusal, client_id: str, tenant: str | None, scope: str) -> str:
    """`tenant` is None where the provider is not Microsoft."""
    advice = refusal.advice
    if tenant not in (None, PERSONAL_TENANT) and refusal.in_a_firm:
        advice += f" {refusal.in_a_firm}"
    return advice.format(client_id=client_id, consent_url=_consent_url(client_id, tenant, scope))


def _consent_url(client_id: str, tenant: str | None, scope: str) -> str:
    # Microsoft's page for administrators takes neither of the tenants that admit personal accounts.
    firm = tenant if tenant and tenant not in ("common", PERSONAL_TENANT) else "organizations"
    fields = {"client_id": client_id, "scope": scope, "redirect_uri": "http://localhost"}
    return f"https://login.microsoftonline.com/{quote(firm)}/v2.0/adminconsent?{urlencode(fields)}"
