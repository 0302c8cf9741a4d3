"""`login`, against an authorization server on loopback and Dovecot's XOAUTH2."""

import subprocess

import pytest

from tests.credentials.authority import USER_CODE, visit
from tests.support.owner import MAILFILTER


def test_signing_in_refreshing_and_being_revoked(oauth_owner):
    owner, authority = oauth_owner, oauth_owner.authority
    assert "run mailfilter login" in owner.cli("check", exit_code=1).output
    authority.lifetime = 0
    output = owner.cli("login").output
    assert USER_CODE in output
    for _ in range(2):
        authority.access_tokens.clear()
        output += owner.run_once().output
    assert "access-" not in output and "refresh-" not in output

    authority.refresh_tokens.clear()
    assert "run mailfilter login" in owner.run_once(exit_code=1).output
    owner.cli("login")
    assert "with OAuth" in owner.cli("check").output


def test_signing_in_as_someone_else_keeps_the_good_tokens(oauth_owner):
    oauth_owner.cli("login")
    oauth_owner.authority.user = "someone-else"
    assert "that very account" in oauth_owner.cli("login", exit_code=1).output
    oauth_owner.cli("check")


@pytest.mark.parametrize("browser", ["here", "elsewhere"])
def test_the_browser_flow(oauth_owner, browser):
    oauth_owner.configure(account={"oauth": oauth_owner.authority.keys("browser")})
    command = [*MAILFILTER, "login", "--no-browser", "--config", oauth_owner.config]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as login:
        answer = oauth_owner.authority.consent(next(line for line in login.stdout if "://" in line).strip())
        if browser == "here":
            visit(answer)
        output, _ = login.communicate(f"oops\n{answer}\n" if browser == "elsewhere" else "", timeout=60)
    assert "is signed in" in output
    assert ("Paste the whole address" in output) == (browser == "elsewhere")
    oauth_owner.cli("check")


def test_a_flow_that_the_provider_lacks(oauth_owner):
    assert "no browser flow" in oauth_owner.cli("login", "--flow", "browser", exit_code=1).output


def test_only_a_working_password_goes_into_the_keyring(owner, stored_passwords):
    owner.configure(account={"password": None, "password_keyring": True})
    assert "Run mailfilter login" in owner.cli("check", exit_code=1).output
    owner.cli("login", input="wrong\n", exit_code=1)
    assert stored_passwords == {}
    assert owner.password not in owner.cli("login", input=f"{owner.password}\n").output
    owner.cli("check")


def test_an_account_that_needs_no_login(owner):
    assert "password_keyring" in owner.cli("login", exit_code=1).output
