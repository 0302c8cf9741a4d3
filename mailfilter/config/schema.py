"""Which values each key takes, and which keys go together."""

import shlex
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from voluptuous import All, Invalid, Match, Optional, Required, Schema

from mailfilter.config import values
from mailfilter.config.settings import SECRET_SOURCES, Account, Folders, OAuth, accounts_called
from mailfilter.config.values import boolean, choice, endpoint, host, line, many, number, senders, text

ACCOUNT_LIMIT = 200
REQUIRED = ("accounts", "host", "user", "client_id")
BLOCK = "give a block of `key: value` lines, indented below it, with a space after each colon"


class UnknownKeyError(Invalid):
    pass


def schema(folder: Path) -> Schema:
    """For a config in `folder`, where its relative paths start. It gives the arguments of Settings."""
    account = _section(_account_rules(folder), _account)
    rules = {
        "state_dir": partial(values.locate, folder=folder),
        "settle_hours": number(float, 0, 8760),
        "starter": partial(_starter, folder=folder),
        "budget": values.share,
        "poll_seconds": number(float, 0.05, 3600),
        "log_level": choice("debug", "info", "warning", "error", warn="warning"),
        "allow": senders,
        "block": senders,
        "alert_command": partial(_command, folder=folder),
        "household": boolean,
        "language": values.language,
        "accounts": All(many(account), _told_apart, _with_carers),
    }
    return Schema(_section(rules, lambda keys: keys))


def _account_rules(folder: Path) -> dict[str, Any]:
    location = partial(values.locate, folder=folder)
    return {
        "host": host,
        "user": line,
        "name": line,
        "security": choice("tls", "starttls", "none", ssl="tls"),
        "port": number(int, 1, 65535),
        "ca_file": All(location, values.existing),
        "password": text,
        "password_file": location,
        "password_command": partial(_command, folder=folder),
        "password_env": _plain_name(r"[A-Za-z_]\w*$"),
        "password_credential": _plain_name(r"\w[\w.@-]*$"),
        "password_keyring": boolean,
        "oauth": _section(_oauth_rules(), _oauth),
        "folders": _section(_folder_rules(), _folders),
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


def _oauth_rules() -> dict[str, Any]:
    return {
        "provider": choice("google", "microsoft", gmail="google", outlook="microsoft"),
        "client_id": line,
        "client_secret": text,
        "tenant": _plain_name(r"[\w.-]+$"),
        "token_url": endpoint,
        "authorization_url": endpoint,
        "device_url": endpoint,
        "scope": line,
    }


def _folder_rules() -> dict[str, Any]:
    """A key whose default is an empty tuple takes several folders."""
    defaults = vars(Folders())
    return {key: many(line) if default == () else line for key, default in defaults.items()}


def _section(rules: Mapping[str, Any], build: Callable[[dict[str, Any]], object]) -> All:
    """A block of keys: each value must pass its rule, and `build` then checks them together."""
    block: dict[object, Any] = {}
    for key, rule in rules.items():
        marker = Required(key, "this key is missing. Add it") if key in REQUIRED else Optional(key)
        block[marker] = rule
    block[str] = _refuse_unknown_key
    return All(_require_block, block, build)


def _require_block(value: object) -> object:
    if not isinstance(value, dict):
        raise Invalid(BLOCK)
    return value


def _refuse_unknown_key(_: object) -> None:
    raise UnknownKeyError("unknown key")


def _plain_name(pattern: str) -> All:
    return All(line, Match(pattern, "give a plain name: letters, digits and _"))


def _starter(value: object, folder: Path) -> Path | str:
    word = line(value).lower()
    if word in ("none", "no", "off", "false"):
        return "none"
    if word in ("shipped", "default"):
        return "shipped"
    return values.existing(values.locate(value, folder))


def _command(value: object, folder: Path) -> str:
    """A shell script that runs the command in `folder`. A list is taken for a program and its arguments."""
    typed = shlex.join(text(word) for word in value) if isinstance(value, list) else text(value)
    return f"cd {shlex.quote(str(folder))} || exit\n{typed}"


def _folders(keys: dict[str, Any]) -> Folders:
    folders = Folders(**keys)
    uses = {"INBOX": "the inbox"}
    for key, name in folders.named():
        folder = "INBOX" if name.upper() == "INBOX" else name
        is_watched_inbox = key == "watch" and folder == "INBOX"
        if folder in uses and not is_watched_inbox:
            raise Invalid(f"this folder is already {uses[folder]}. Choose another", [key])
        uses[folder] = f"used for `{key}`"
    return folders


def _oauth(keys: dict[str, Any]) -> OAuth:
    oauth = OAuth(**keys)
    has_own_flow = oauth.authorization_url or oauth.device_url
    can_sign_in = has_own_flow if oauth.token_url else oauth.provider
    if not can_sign_in:
        own = "`token_url` with `authorization_url` or `device_url`"
        raise Invalid(f"give `provider: google` or `provider: microsoft`, or else {own}")
    return oauth


def _account(keys: dict[str, Any]) -> Account:
    defaults = {
        "name": keys["user"],
        "port": 993 if keys.get("security", "tls") == "tls" else 143,
        "digest": "weekly" if "looked_after_by" in keys else "off",
    }
    arguments = defaults | keys
    account = Account(**arguments)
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
    """Each with a name of its own. Where two would go by the same user, the later one adds its server."""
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
    """With each `looked_after_by` set to exactly the carer's name."""
    carers: dict[str, str] = {}  # by the ward's name
    for index, account in enumerate(accounts):
        if not account.looked_after_by:
            continue
        place: list[Hashable] = [index, "looked_after_by"]
        matches = accounts_called(account.looked_after_by, accounts)
        if len(matches) != 1:
            names = ", ".join(other.name for other in accounts)
            raise Invalid(f"no account has this name. The names are: {names}", place)
        carer = matches[0].name
        chain = [account.name, carer]
        while chain[-1] in carers:
            chain.append(carers[chain[-1]])
        if chain[-1] == account.name:
            circle = ", looked after by ".join(chain)
            raise Invalid(f"this makes a circle: {circle}. Name another account, or none", place)
        carers[account.name] = carer
    return tuple(replace(account, looked_after_by=carers.get(account.name)) for account in accounts)
