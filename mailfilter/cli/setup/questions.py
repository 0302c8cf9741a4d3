"""The questions of `setup`: the server, the login and the extras. Nothing here connects or writes."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace

import click

from mailfilter.app.setup import microsoft, providers
from mailfilter.app.setup.adding import ConfigFile, Draft
from mailfilter.app.setup.providers import Provider
from mailfilter.cli.terminal import ask, on_terminal, say
from mailfilter.config import Account
from mailfilter.credentials.secret import read_secret
from mailfilter.errors import MailfilterError
from mailfilter.text import printable

TLS_PORT = 993
PLAIN_PORT = 143
STARTTLS_PORTS = (PLAIN_PORT, 1143)
PASSWORD_FLAGS = "--password-file, --password-command or --password-env"
# Errors write a config key as `host`, `security: tls`, password_file or folders.junk.
_KEY = re.compile(
    r"(?:the )?`(?P<key>[a-z_]+)(?::(?P<value> \w+))?`(?: keys in the config)?"
    r"|(?:^folders\.|(?<= )(?=password_))(?P<bare>\w+)"
)
# What to call a config key before someone who has never seen the config. The others go by their flags.
PLAIN_NAMES = {"host": "server's name", "port": "port", "security": "security", "oauth": "OAuth client"}


class SetupOptions(SimpleNamespace):
    """One attribute for each option of `setup`."""

    @property
    def may_offer(self) -> bool:
        """Whoever starts the service with a flag is not there for any questions."""
        return on_terminal() and not (self.yes or self.service)


def without_keys(error: BaseException) -> str:
    """The error's text for someone who has no config yet, with a flag or a plain name for each key."""
    return _KEY.sub(_name_for_key, str(error))


def _name_for_key(match: re.Match[str]) -> str:
    key = match["key"] or match["bare"]
    value = match["value"] or ""
    if key in PLAIN_NAMES and not value:
        return f"the {PLAIN_NAMES[key]}"
    return f"--{key.replace('_', '-')}{value}"


def ask_household(config: ConfigFile, flags: SetupOptions) -> None:
    if flags.household is not None:
        config.top_keys["household"] = str(flags.household).lower()
    elif flags.may_offer and config.before and not config.before.household:
        click.echo("In a household, spam that one person junks counts in all the accounts of this config.")
        if click.confirm("Are these accounts one household?", default=False):
            config.top_keys["household"] = "true"


def ask_alert(config: ConfigFile, flags: SetupOptions) -> None:
    command = flags.alert_command
    if command is None and flags.may_offer and config.before and not config.before.alert_command:
        click.echo("An alert tells you when sorting stops. This one reaches a phone with the ntfy app:")
        click.echo("  curl -fsS --retry 3 --data-binary @- https://ntfy.sh/A-LONG-SECRET-TOPIC")
        command = ask("Command for an alert (or Enter, for none)", "--alert-command", "")
    if command and command.strip():
        config.top_keys["alert_command"] = command


def ask_carers(config: ConfigFile, draft: Draft, flags: SetupOptions) -> None:
    notice = "A carer gets the notes of the account they look after, and sees its senders and subjects."
    if flags.looked_after_by or flags.looks_after:
        click.echo(notice)
        config.set_carers(draft, flags.looked_after_by, flags.looks_after)
    elif flags.may_offer and config.others:
        click.echo(notice)
        say(f"The other accounts are: {', '.join(other.name for other in config.others)}")
        while True:
            carer, wards = _ask_carer_and_wards(config.others)
            try:
                config.set_carers(draft, carer, wards)
                return
            except MailfilterError as error:
                say(error)


def _ask_carer_and_wards(others: Sequence[Account]) -> tuple[str, list[str]]:
    carer = ask("Which looks after the new account? (Enter for none)", "--looked-after-by", default="")
    if carer and len(others) == 1:  # then no account is left to be looked after
        if carer.lower() in ("y", "yes"):
            carer = others[0].name
        return carer, []
    question = "Which does the new account look after? (Use commas, or Enter for none)"
    typed = ask(question, "--looks-after", default="")
    names = [name.strip() for name in typed.split(",")]
    return carer, [name for name in names if name]


def ask_address(flags: SetupOptions) -> str:
    address: str = flags.address or flags.user or ask("Email address", "--address")
    if not (flags.address or flags.user or "@" in address) and on_terminal():
        address = ask("That has no @. Type the address, or Enter if this is your login", "--address", address)
    return address.strip().removeprefix("mailto:").strip("<>")


def _server_of(account: Account) -> str:
    return f"[{account.host}]:{account.port}" if ":" in account.host else f"{account.host}:{account.port}"


def ask_server(address: str, flags: SetupOptions, others: Sequence[Account] = ()) -> Draft:
    """Begin a draft with the server and the login name. It asks only if nothing tells the server."""
    provider, server = _choose_server(address, flags, others)
    host, typed_port = _split_port(server)
    provider = provider or providers.by_host(host)
    port = flags.port or typed_port or _default_port(provider, flags)
    neighbour = _account_at(host, port, others)

    draft = Draft(provider, {"user": flags.user or _login_name(address, provider)})
    if flags.junk:
        draft.keys["folders"] = {"junk": flags.junk}
    if flags.ca_file:
        draft.keys["ca_file"] = _whole(flags.ca_file)
    _set_server(draft, host, port, flags.security or _default_security(port, provider, neighbour))
    if neighbour and neighbour.ca_file and not flags.ca_file:
        draft.keys["ca_file"] = str(neighbour.ca_file)
        say(f"Certificate: {neighbour.ca_file}, as for {neighbour.name}")
    return draft


def _choose_server(
    address: str, flags: SetupOptions, others: Sequence[Account]
) -> tuple[Provider | None, str]:
    """The provider if it is a known one, and the server's name, perhaps with a port."""
    provider = providers.by_name(flags.provider or "")
    if flags.host:
        return provider, flags.host
    provider = provider or providers.by_address(address)
    proposal = _proposed_server(address, provider, others)
    if provider:
        has_rival = proposal is not None and proposal != f"{provider.host}:{provider.port}"
        if flags.provider or not flags.may_offer or not has_rival:
            return provider, provider.host
    click.echo(f"Which server holds this mailbox? Name it, or one of: {', '.join(providers.PROVIDERS)}.")
    typed = ask("IMAP server (imap.example.org, or with :port)", "--host or --provider", default=proposal)
    provider = providers.by_name(typed)
    return provider, provider.host if provider else typed


def _proposed_server(address: str, provider: Provider | None, others: Sequence[Account]) -> str | None:
    """That of the latest account in the same domain, or failing that, of the latest account."""
    domain = address.lower().partition("@")[2]
    in_same_domain = [other for other in others if other.user.lower().endswith(f"@{domain}")]
    if in_same_domain:
        return _server_of(in_same_domain[-1])
    # A script cannot see the proposal, so its password never goes to another domain's server unasked.
    if others and on_terminal() and not provider:
        return _server_of(others[-1])
    return None


def _account_at(host: str, port: int, accounts: Sequence[Account]) -> Account | None:
    for account in accounts:
        if account.host == host.strip("[]").lower() and account.port == port:
            return account
    return None


def _default_port(provider: Provider | None, flags: SetupOptions) -> int:
    if provider:
        return provider.port
    return PLAIN_PORT if flags.security in ("starttls", "none") else TLS_PORT


def _default_security(port: int, provider: Provider | None, neighbour: Account | None) -> str:
    """`neighbour` is another account on the same server."""
    if neighbour:
        return neighbour.security
    if provider and provider.self_signed:
        return provider.security
    return _usual_security(port)


def _login_name(address: str, provider: Provider | None) -> str:
    if provider and provider.user_is_local_part:
        return address.partition("@")[0]
    return address


def ask_server_again(draft: Draft) -> None:
    old_port = int(str(draft.keys.get("port", TLS_PORT)))
    typed = ask("IMAP server", "--host", default=f"{draft.keys['host']}:{old_port}")
    host, typed_port = _split_port(typed)
    port = typed_port or TLS_PORT
    proposal = str(draft.keys.get("security", "tls")) if typed_port == old_port else _usual_security(port)
    security = ask("Security (tls or starttls)", "--security", default=proposal).lower()
    _set_server(draft, host, port, security)


def _usual_security(port: int) -> str:
    return "starttls" if port in STARTTLS_PORTS else "tls"


def _set_server(draft: Draft, host: str, port: int, security: str) -> None:
    """The server's keys come first in the config, and those with the default value are left out."""
    if host != draft.keys.get("host"):
        draft.password = None  # it was typed for another host
    server: dict[str, object] = {"host": host}
    if port != TLS_PORT or security != "tls":
        server["port"] = port
    if security != "tls":
        server["security"] = security
    other_keys = {key: value for key, value in draft.keys.items() if key not in ("host", "port", "security")}
    draft.keys = server | other_keys
    title = f" ({draft.provider.title})" if draft.provider and draft.provider.host == host else ""
    protection = "unencrypted" if security == "none" else security.upper()
    say(f"Server: {host}, port {port}, {protection}{title}")


def _split_port(typed: str) -> tuple[str, int | None]:
    server = re.sub(r"(?i)^imaps?://|/$", "", typed.strip())
    match = re.fullmatch(r"(?P<host>\[.*\]|[^:]*):(?P<port>\d{1,5})", server)
    if not match:
        return server, None
    return match["host"], int(match["port"])


def _whole(path: Path) -> str:
    """The config reads a relative path from its own folder, and the shell from the working one."""
    return str(Path(os.path.expanduser(path)).absolute())


def choose_login(draft: Draft, flags: SetupOptions) -> None:
    """Add the keys that say where the secret comes from. A password that must be typed adds none."""
    provider = draft.provider
    sources = {
        "password_file": _whole(flags.password_file) if flags.password_file else None,
        "password_command": flags.password_command,
        "password_env": flags.password_env,
        "password_keyring": flags.keyring,
    }
    chosen = {key: value for key, value in sources.items() if value}
    if len(chosen) > 1 or (chosen and flags.client_id):
        raise MailfilterError(f"Give only one of --client-id, --keyring, {PASSWORD_FLAGS}.")
    if provider and not flags.client_id:
        say(*provider.advice.splitlines(), provider.caution)
    if provider and provider.self_signed and not flags.ca_file and flags.security != "none":
        ask_certificate(draft)
    if flags.client_id or (provider and not provider.takes_password):
        if chosen:
            raise MailfilterError("This provider takes no password. Use --client-id.")
        draft.keys["oauth"] = _oauth_keys(provider, draft.keys["user"], flags)
    draft.keys |= chosen


def _oauth_keys(provider: Provider | None, user: str, flags: SetupOptions) -> dict[str, str]:
    if not provider or not provider.oauth:
        advice = "For another provider, write the `oauth` keys in the config, and run mailfilter login."
        raise MailfilterError(f"--client-id goes with --provider gmail or microsoft. {advice}")
    keys = {"provider": provider.oauth}
    if provider.oauth == "microsoft":
        keys["tenant"] = flags.tenant or microsoft.tenant_of(user)
        if not flags.client_id:
            say("To get a client id, register mailfilter as an app. You do this once:")
            say(*microsoft.registration_steps(keys["tenant"]))
    keys["client_id"] = flags.client_id or ask("Application (client) id", "--client-id")
    if flags.client_secret_file:
        keys["client_secret"] = read_secret(flags.client_secret_file, "--client-secret-file")
    elif provider.oauth == "google":
        keys["client_secret"] = ask("Client secret", "--client-secret-file", secret=True)
    return keys


def ask_certificate(draft: Draft, *, or_skip: bool = False) -> bool:
    """Return whether a file was named."""
    question = "File with the certificate to trust"
    default = draft.keys.get("ca_file")
    if or_skip:
        question += " (or Enter, to change the server)"
        default = ""
    while True:
        typed = ask(question, "--ca-file", default).strip("'\"")  # a terminal quotes a file dropped on it
        if not typed:
            return False
        file = _whole(Path(typed))
        if Path(file).is_file() or not on_terminal():
            draft.keys["ca_file"] = file
            return True
        say(f"There is no file {file}.")


def ask_password(draft: Draft) -> None:
    question = printable(f"Password for {draft.keys['user']} at {draft.keys['host']}")
    draft.password = _as_meant(draft, ask(question, PASSWORD_FLAGS, secret=True))


def ask_login_again(draft: Draft) -> None:
    """The password comes first: people retype it unasked, and a name's prompt would show it."""
    typed = ask("Password again (or Enter, to change the login name)", PASSWORD_FLAGS, "", secret=True)
    draft.password = _as_meant(draft, typed) or None
    if not typed:
        draft.keys["user"] = ask("Login name", "--user", str(draft.keys["user"]))


def _as_meant(draft: Draft, password: str) -> str:
    """Google shows an app password in four groups; the spaces are not part of it."""
    is_google = draft.provider is providers.PROVIDERS["gmail"]
    is_grouped = is_google and re.fullmatch(r"([a-z]{4}\s?){4}", password)
    return "".join(password.split()) if is_grouped else password
