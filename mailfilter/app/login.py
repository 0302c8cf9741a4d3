"""Keep a password or an OAuth grant, once the mail server has accepted it."""

from collections.abc import Callable
from pathlib import Path

from mailfilter.config import Account, Settings
from mailfilter.credentials.oauth import Authority, Grant
from mailfilter.credentials.secret import Credential, store_in_keyring
from mailfilter.credentials.tokens import save_grant
from mailfilter.errors import MailfilterError
from mailfilter.imap.connect import connect
from mailfilter.imap.errors import LoginRefusedError

Consent = Callable[[Authority, Account], Grant]  # leads the owner through the provider's sign-in


def accounts_to_sign_in(settings: Settings, account_name: str | None) -> list[Account]:
    if accounts := [one for one in settings.select(account_name) if one.oauth or one.password_keyring]:
        return accounts
    raise MailfilterError(
        "login is for accounts with `oauth` or `password_keyring`. "
        f"To change another password, change it where {settings.path} says it is kept."
    )


def keep_password(account: Account, password: str) -> None:
    with connect(account, Credential("password", password)):
        store_in_keyring(account, password)


def sign_in(account: Account, account_dir: Path, consent: Consent) -> None:
    authority = Authority.of(account)
    grant = consent(authority, account)
    try:
        # A browser is often signed in to some other account, whose tokens must not replace good ones.
        with connect(account, Credential("oauth", grant.access_token)):
            save_grant(authority, grant, account_dir)
    except LoginRefusedError:
        raise MailfilterError(
            f"You signed in, but {account.host} refused the token for {account.user}. "
            "Sign in as that very account, and check that IMAP is turned on for it."
        ) from None
