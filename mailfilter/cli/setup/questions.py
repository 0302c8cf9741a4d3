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

STARTTLS_PORTS = (143, 1143)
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
    def named(found: re.Match[str]) -> str:
        key, value = found["key"] or found["bare"], found["value"] or ""
        is_plain = key in PLAIN_NAMES and not value
        return f"the {PLAIN_NAMES[key]}" if is_plain else f"--{key.replace('_', '-')}{value}"

    return _KEY.sub(named, str(error))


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
        say(f"The other accounts are: {', '.join(one.name for one in config.others)}")
        while True:
            carer = ask("Which looks after the new account? (Enter for none)", "--looked-after-by", "")
            if len(config.others) == 1 and carer.lower() in ("y", "yes"):
                carer = config.others[0].name
            question = "Which does the new account look after? (Use commas, or Enter for none)"
            typed = "" if carer and len(config.others) == 1 else ask(question, "--looks-after", "")
            try:
                config.set_carers(draft, carer, [name.strip() for name in typed.split(",") if name.strip()])
                return
            except MailfilterError as error:
                say(error)


def ask_address(flags: SetupOptions) -> str:
    address: str = flags.address or flags.user or ask("Email address", "--address")
    if not (flags.address or flags.user or "@" in address) and on_terminal():
        address = ask("That has no @. Type the address, or Enter if this is your login", "--address", address)
    return address.strip().removeprefix("mailto:").strip("<>")


def _server_of(account: Account) -> str:
    return f"[{account.host}]:{account.port}" if ":" in account.host else f"{account.host}:{account.port}"


def ask_server(address: str, flags: SetupOptions, others: Sequence[Account] = ()) -> Draft:
    provider = providers.by_name(flags.provider or "") or providers.by_address("" if flags.host else address)
    typed = flags.host or (provider.host if provider else None)
    alike = [one for one in others if one.user.lower().endswith(f"@{address.lower().partition('@')[2]}")]
    # A script cannot see the proposal, so its password never goes to another domain's server unasked.
    proposed = [_server_of(one) for one in alike or (others if on_terminal() and not provider else ())]
    if provider and proposed and flags.may_offer and not (flags.host or flags.provider):
        typed = typed if proposed[-1] == f"{provider.host}:{provider.port}" else None
    if typed is None:
        click.echo(f"Which server holds this mailbox? Name it, or one of: {', '.join(providers.PROVIDERS)}.")
        typed = ask("IMAP server (imap.example.org, or with :port)", "--host or --provider", *proposed[-1:])
        if provider := providers.by_name(typed):
            typed = provider.host
    host, typed_port = _split_port(typed)
    provider = provider or providers.by_host(host)
    usual_port = 143 if flags.security in ("starttls", "none") else 993
    port = flags.port or typed_port or (provider.port if provider else usual_port)
    security = flags.security or (provider.security if provider and provider.self_signed else _usual(port))
    known = next((one for one in others if (one.host, one.port) == (host.strip("[]").lower(), port)), None)
    security = known.security if known and not flags.security else security
    user = flags.user or (address.partition("@")[0] if provider and provider.user_is_local_part else address)
    draft = Draft(provider, {"user": user})
    draft.keys |= {"folders": {"junk": flags.junk}} if flags.junk else {}
    draft.keys |= {"ca_file": _whole(flags.ca_file)} if flags.ca_file else {}
    _set_server(draft, host, port, security)
    if known and known.ca_file and not flags.ca_file:
        draft.keys["ca_file"] = str(known.ca_file)
        say(f"Certificate: {known.ca_file}, as for {known.name}")
    return draft


def ask_server_again(draft: Draft) -> None:
    port = int(str(draft.keys.get("port", 993)))
    host, typed_port = _split_port(ask("IMAP server", "--host", f"{draft.keys['host']}:{port}"))
    security = str(draft.keys.get("security", "tls")) if typed_port == port else _usual(typed_port or 993)
    security = ask("Security (tls or starttls)", "--security", security).lower()
    _set_server(draft, host, typed_port or 993, security)


def _usual(port: int) -> str:
    return "starttls" if port in STARTTLS_PORTS else "tls"


def _set_server(draft: Draft, host: str, port: int, security: str) -> None:
    if host != draft.keys.get("host"):
        draft.password = None  # it was typed for another host
    server: dict[str, object] = {"host": host}
    server |= {"port": port} if port != 993 or security != "tls" else {}
    server |= {"security": security} if security != "tls" else {}
    others = draft.keys.keys() - {"host", "port", "security"}
    draft.keys = server | {key: value for key, value in draft.keys.items() if key in others}
    title = f" ({draft.provider.title})" if draft.provider and draft.provider.host == host else ""
    protection = "unencrypted" if security == "none" else security.upper()
    say(f"Server: {host}, port {port}, {protection}{title}")


def _split_port(typed: str) -> tuple[str, int | None]:
    server = re.sub(r"(?i)^imaps?://|/$", "", typed.strip())
    found = re.fullmatch(r"(\[.*\]|[^:]*):(\d{1,5})", server)
    return (found[1], int(found[2])) if found else (server, None)


def _whole(path: Path) -> str:
    """The config reads a relative path from its own folder, and the shell from the working one."""
    return str(Path(os.path.expanduser(path)).absolute())


def choose_login(draft: Draft, flags: SetupOptions) -> None:
    """Add the keys that say where the secret comes from. A password that must be typed adds none."""
    provider = draft.provider
    sources = {
        "password_file": flags.password_file and _whole(flags.password_file),
        "password_command": flags.password_command,
        "password_env": flags.password_env,
        "password_keyring": flags.keyring,
    }
    chosen = {key: value for key, value in sources.items() if value}
    if len(chosen) + bool(flags.client_id) > 1:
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
    question = "File with the certificate to trust" + " (or Enter, to change the server)" * or_skip
    while typed := ask(question, "--ca-file", "" if or_skip else draft.keys.get("ca_file")).strip("'\""):
        file = _whole(Path(typed))
        if Path(file).is_file() or not on_terminal():
            draft.keys["ca_file"] = file
            return True
        say(f"There is no file {file}.")
    return False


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
