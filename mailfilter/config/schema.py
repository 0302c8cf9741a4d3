"""Which values each key takes, and which keys go together."""

import shlex
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from voluptuous import All, Invalid, Match, Optional, Required, Schema

from mailfilter.config import values
from mailfilter.config.settings import SECRET_SOURCES, Account, Folders, OAuth
from mailfilter.config.values import boolean, choice, endpoint, host, line, many, number, senders, text

ACCOUNT_LIMIT = 200
REQUIRED = ("accounts", "host", "user", "client_id")
BLOCK = "give a block of `key: value` lines, indented below it, with a space after each colon"


class UnknownKeyError(Invalid):
    pass


def _section(keys: Mapping[str, Any], build: Callable[[dict[str, Any]], object]) -> All:
    def is_block(value: object) -> object:
        if not isinstance(value, dict):
            raise Invalid(BLOCK)
        return value

    def unknown(_: object) -> None:
        raise UnknownKeyError("unknown key")

    marked = {
        Required(key, "this key is missing. Add it") if key in REQUIRED else Optional(key): rule
        for key, rule in keys.items()
    }
    return All(is_block, {**marked, str: unknown}, build)


def schema(folder: Path) -> Schema:
    """For a config in `folder`. It gives the arguments of Settings."""

    def location(value: object) -> Path:
        return values.locate(value, folder)

    def starter(value: object) -> Path | str:
        word = line(value).lower()
        if word in ("none", "no", "off", "false"):
            return "none"
        return "shipped" if word in ("shipped", "default") else values.existing(location(value))

    def command(value: object) -> str:
        typed = shlex.join(map(text, value)) if isinstance(value, list) else text(value)
        return f"cd {shlex.quote(str(folder))} || exit\n{typed}"

    def name(pattern: str) -> All:
        return All(line, Match(pattern, "give a plain name: letters, digits and _"))

    folders = {key: many(line) if default == () else line for key, default in vars(Folders()).items()}
    oauth = {
        "provider": choice("google", "microsoft", gmail="google", outlook="microsoft"),
        "client_id": line,
        "client_secret": text,
        "tenant": name(r"[\w.-]+$"),
        "token_url": endpoint,
        "authorization_url": endpoint,
        "device_url": endpoint,
        "scope": line,
    }
    account = {
        "host": host,
        "user": line,
        "name": line,
        "security": choice("tls", "starttls", "none", ssl="tls"),
        "port": number(int, 1, 65535),
        "ca_file": All(location, values.existing),
        "password": text,
        "password_file": location,
        "password_command": command,
        "password_env": name(r"[A-Za-z_]\w*$"),
        "password_credential": name(r"\w[\w.@-]*$"),
        "password_keyring": boolean,
        "oauth": _section(oauth, _oauth),
        "folders": _section(folders, _folders),
        "mark_read": boolean,
        "watch_only": boolean,
        "rescue": boolean,
        "digest": choice("off", "daily", "weekly", no="off", false="off", none="off"),
        "language": values.language,
        "looked_after_by": line,
        "allow": senders,
        "block": senders,
        "authserv_id": host,
    }
    top = {
        "state_dir": location,
        "settle_hours": number(float, 0, 8760),
        "starter": starter,
        "budget": values.share,
        "poll_seconds": number(float, 0.05, 3600),
        "log_level": choice("debug", "info", "warning", "error", warn="warning"),
        "allow": senders,
        "block": senders,
        "alert_command": command,
        "household": boolean,
        "language": values.language,
        "accounts": All(many(_section(account, _account)), _told_apart, _with_carers),
    }
    return Schema(_section(top, lambda keys: keys))


def _folders(keys: dict[str, Any]) -> Folders:
    roles = {"INBOX": "the inbox"}
    for key, name in Folders(**keys).named():
        folder = "INBOX" if name.upper() == "INBOX" else name
        if folder in roles and (key, folder) != ("watch", "INBOX"):
            raise Invalid(f"this folder is already {roles[folder]}. Choose another", [key])
        roles[folder] = f"used for `{key}`"
    return Folders(**keys)


def _oauth(keys: dict[str, Any]) -> OAuth:
    oauth = OAuth(**keys)
    if not (oauth.authorization_url or oauth.device_url if oauth.token_url else oauth.provider):
        own = "`token_url` with `authorization_url` or `device_url`"
        raise Invalid(f"give `provider: google` or `provider: microsoft`, or else {own}")
    return oauth


def _account(keys: dict[str, Any]) -> Account:
    port = 993 if keys.get("security", "tls") == "tls" else 143
    digest = "weekly" if "looked_after_by" in keys else "off"
    account = Account(**{"port": port, "name": keys["user"], "digest": digest} | keys)
    sources = [key for key in SECRET_SOURCES if keys.get(key)]
    if not sources:
        raise Invalid(f"this account has no password. Add one of: {', '.join(SECRET_SOURCES)}")
    if len(sources) > 1:
        raise Invalid(f"`{sources[0]}` is set as well. Keep only one of them", [sources[1]])
    if account.security == "none" and not values.is_loopback(account.host):
        problem = "`none` sends the password in the clear, so it is only for localhost. Use tls or starttls"
        raise Invalid(problem, ["security"])
    return account


def _told_apart(accounts: tuple[Account, ...]) -> tuple[Account, ...]:
    if not 0 < len(accounts) <= ACCOUNT_LIMIT:
        raise Invalid(f"list from 1 to {ACCOUNT_LIMIT} accounts")
    named: dict[str, Account] = {}
    for index, account in enumerate(accounts):
        if any(account.mailbox == other.mailbox for other in named.values()):
            raise Invalid("this mailbox is listed twice. Remove one of the two", [index])
        if account.name.lower() in named and account.name == account.user:
            account = replace(account, name=f"{account.user}/{account.host}:{account.port}")
        if account.name.lower() in named:
            raise Invalid("another account has this name. Choose another", [index, "name"])
        named[account.name.lower()] = account
    return tuple(named.values())


def _with_carers(accounts: tuple[Account, ...]) -> tuple[Account, ...]:
    """A carer is given by name, or else by a user that only one account has."""
    carers: dict[str, str] = {}
    for index, account in enumerate(accounts):
        if not (given := (account.looked_after_by or "").lower()):
            continue
        found = [one.name for one in accounts if one.name.lower() == given]
        found = found or [one.name for one in accounts if one.user.lower() == given]
        place: list[Hashable] = [index, "looked_after_by"]
        if len(found) != 1:
            names = ", ".join(one.name for one in accounts)
            raise Invalid(f"no account has this name. The names are: {names}", place)
        chain = [account.name, found[0]]
        while chain[-1] in carers:
            chain.append(carers[chain[-1]])
        if chain[-1] == account.name:
            circle = ", looked after by ".join(chain)
            raise Invalid(f"this makes a circle: {circle}. Name another account, or none", place)
        carers[account.name] = found[0]
    return tuple(replace(one, looked_after_by=carers.get(one.name)) for one in accounts)
