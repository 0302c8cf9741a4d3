"""Try each thing that filtering needs, and name the fix for the first that fails."""

import os
import re
import stat
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from mailfilter.account.learn.models import load_starter, model_in_force
from mailfilter.account.meaning.policy import Policy, policy_of
from mailfilter.account.observe.folder_making import lacking
from mailfilter.app.setup.features import capabilities, try_features
from mailfilter.app.setup.finding import Finding
from mailfilter.app.setup.providers import Provider, by_host
from mailfilter.config import Account, Folders, Settings, load_settings
from mailfilter.credentials.secret import obtain
from mailfilter.domain.places import Rename, Role
from mailfilter.errors import MailfilterError
from mailfilter.imap.connect import connect
from mailfilter.imap.errors import CertificateError, ImapError, LoginRefusedError
from mailfilter.imap.folders import FolderMap, map_folders
from mailfilter.imap.listing import Listed
from mailfilter.imap.session import Session
from mailfilter.store.database import StateError
from mailfilter.store.memos import Upkeep
from mailfilter.store.state import MODEL_NAME, open_store
from mailfilter.text import counted

_EXPECTED = (Role.JUNK, Role.TRASH, Role.SENT, Role.ARCHIVE)
_OBVIOUS = (Role.INBOX, Role.OTHER, Role.ALL)  # these go without saying
_NO_SENT = (
    "No Sent folder was found, so mailfilter cannot see whom you write to. Their mail and their replies get "
    "no special trust, and nobody is warned of impostors. Give its name as `sent` under `folders`."
)
# Words of an error that a report may keep: the server's response code, and the key that is at fault.
_CODES = "AUTHENTICATIONFAILED|AUTHORIZATIONFAILED|UNAVAILABLE|NOPERM|LIMIT|EXPIRED"
_HARMLESS = re.compile(rf"\[(?:{_CODES})\]|\bfolders\.(?:{'|'.join(vars(Folders()))})\b")


class Remembered(NamedTuple):
    """What earlier runs have found out."""

    renames: Mapping[str, Rename]
    policy: Policy
    refusals: Mapping[str, str]  # what the server said when asked to make each of these folders


def try_everything(config_path: Path | None, name: str | None) -> Iterator[tuple[str | None, Finding]]:
    """Each with the name of the account that it is about. Every account is tried."""
    try:
        settings = load_settings(config_path)
        accounts = settings.select(name)
    except (MailfilterError, OSError) as error:
        yield None, _failure("config", error)
        return
    count = counted(len(settings.accounts), "account")
    yield None, Finding("ok", "config", f"{settings.path}, {count}", count)
    for warning in _exposed_files(settings):
        yield None, Finding("warn", "config", warning, "A file is open to other users.")
    for account in accounts:
        for finding in _try_account(settings, account):
            yield account.name, finding


def describe_folders(folder_map: FolderMap) -> str:
    """Such as "junk: Spam, later: Later (to be created)"."""
    names = {role: folder_map.first(role) for role in Role}
    names[Role.FILING] = " and ".join(name for name, role in folder_map.roles.items() if role is Role.FILING)
    for role, name in folder_map.missing.items():
        names[role] = f"{name} (to be created)"
    if folder_map.missing_parents:
        to_come = f"whatever you put under {' and '.join(folder_map.missing_parents)} (to be created)"
        names[Role.FILING] = f"{names[Role.FILING]} and {to_come}" if names[Role.FILING] else to_come
    return ", ".join(f"{role}: {name}" for role, name in names.items() if name and role not in _OBVIOUS)


def _exposed_files(settings: Settings) -> Iterator[str]:
    holds_password = any(account.password for account in settings.accounts)
    # Whoever can write the config can have a password_command run as its owner.
    read_or_write = stat.S_IROTH | stat.S_IWOTH
    forbidden = {settings.path: read_or_write if holds_password else stat.S_IWOTH}
    for account in settings.accounts:
        if account.password_file:
            forbidden[account.password_file] = read_or_write
    for path, bits in forbidden.items():
        if os.path.isfile(path) and path.stat().st_mode & bits:
            yield f"{path} is open to other users. Run chmod 600 on it."


def _try_account(settings: Settings, account: Account) -> Iterator[Finding]:
    provider = by_host(account.host)
    if provider and provider.caution:
        yield Finding("note", "provider", provider.caution)
    connecting = _steps_of_connecting(account, provider)
    folder = settings.account_dir(account)
    step = "secret"
    try:
        credential = obtain(account, folder)
        step = "connection"
        with connect(account, credential) as session:
            yield from connecting
            yield Finding("note", "server", "", capabilities(session))
            step = "folders"
            remembered = _remembered(settings, account)
            folder_map = yield from _try_folders(session, account, remembered)
            step = "server"
            yield from try_features(session, folder_map, remembered.policy, settings.poll_seconds)
        step = "state"
        yield _try_state(folder)
        step = "model"
        yield _try_model(settings, folder)
    except (MailfilterError, OSError) as error:
        if step == "connection" and isinstance(error, ImapError):
            passed = _steps_passed(error)
            yield from connecting[:passed]
            step = connecting[passed].step
        yield _failure(step, error)


def _steps_of_connecting(account: Account, provider: Provider | None) -> list[Finding]:
    """What to say of the connection, the certificate and the login, if each of them works."""
    title = provider.title if provider else "Please add the name of your provider"
    secret = "OAuth" if account.oauth else "a password"
    trust = f"verified with {account.ca_file}" if account.ca_file else "verified"
    return [
        Finding(
            "ok",
            "connection",
            f"{account.host}, port {account.port}",
            f"security: {account.security}. {title}.",
        ),
        Finding("ok", "certificate", "none, on localhost" if account.security == "none" else trust),
        Finding("ok", "login", f"{account.user}, with {secret}", f"with {secret}"),
    ]


def _steps_passed(error: ImapError) -> int:
    """How many of the steps of connecting worked before this error."""
    if isinstance(error, LoginRefusedError):
        return 2
    if isinstance(error, CertificateError):
        return 1
    return 0


def _failure(step: str, error: Exception) -> Finding:
    """An error's text may quote the config or the server, so a report gets only its kind."""
    harmless_words = dict.fromkeys(_HARMLESS.findall(str(error)))  # each once, in order
    kind = " ".join([type(error).__name__, *harmless_words])
    return Finding(
        "FAIL", step, str(error), f"{kind}. Run mailfilter check without --report for the details."
    )


def _remembered(settings: Settings, account: Account) -> Remembered:
    folder = settings.account_dir(account)
    with suppress(StateError, OSError), open_store(folder, "read") as store:  # a later step reports that
        refusals = store.memos.get(Upkeep).refused_folders or {}
        return Remembered(store.folders.renames(), policy_of(settings, account, store), refusals)
    with open_store(folder, "empty") as store:
        return Remembered({}, policy_of(settings, account, store), {})


def _try_folders(
    session: Session, account: Account, remembered: Remembered
) -> Generator[Finding, None, FolderMap]:
    listing = session.list_folders()
    folder_map = map_folders(listing, account.folders, remembered.renames)
    if folder_map.problems:
        raise MailfilterError("\n".join(folder_map.problems))
    session.open("INBOX")
    if folder_map.junk:
        session.open(folder_map.junk)
    yield Finding("ok", "folders", describe_folders(folder_map), _roles_alone(folder_map, len(listing)))
    if not folder_map.first(Role.SENT):
        yield Finding.impersonal("warn", "folders", _NO_SENT)
    missing = [*folder_map.missing.values(), *folder_map.missing_parents]
    yield from _refused_folders(missing, folder_map, remembered.refusals)
    if not account.folders.junk:
        yield from _several_junk_folders(folder_map)
    yield from _likely_misspellings(missing, listing)
    return folder_map


def _refused_folders(
    missing: Sequence[str], folder_map: FolderMap, refusals: Mapping[str, str]
) -> Iterator[Finding]:
    refused = [name for name in missing if name in refusals]
    if not refused:
        return
    remedy = f"Make {', '.join(refused)} in your mail app, or change the config."
    detail = f"{refusals[refused[0]]} {remedy}"
    public = f"The server refused to create {counted(len(refused), 'folder')}."
    lacks_junk = folder_map.missing.get(Role.JUNK) in refused
    yield Finding("FAIL" if lacks_junk else "warn", "folders", detail, public)


def _several_junk_folders(folder_map: FolderMap) -> Iterator[Finding]:
    junk_folders = [name for name, role in folder_map.roles.items() if role is Role.JUNK]
    if len(junk_folders) > 1:
        chosen, other = junk_folders[:2]
        detail = f"Spam goes to {chosen}. If your mail app shows {other} as Junk, set folders.junk."
        yield Finding("note", "folders", detail, "Several folders are named like Junk.")


def _likely_misspellings(missing: Sequence[str], listing: Sequence[Listed]) -> Iterator[Finding]:
    existing = [folder.name for folder in listing]
    for name in missing:
        for close in get_close_matches(name, existing, n=1, cutoff=0.75):
            detail = f"{name} will be created. Did you mean {close}?"
            yield Finding("warn", "folders", detail, "One that will be created is named much like another.")


def _roles_alone(folder_map: FolderMap, count: int) -> str:
    """A folder's name may be personal."""
    groups: dict[str, list[Role]] = {
        "Found": [role for role in Role if role in folder_map.roles.values() and role is not Role.OTHER],
        "To be created": list(dict.fromkeys(lacking(folder_map).values())),
        "Not found": [role for role in _EXPECTED if not folder_map.target(role)],
    }
    sentences = [f"{title}: {', '.join(roles)}." for title, roles in groups.items() if roles]
    return " ".join([f"{counted(count, 'folder')}.", *sentences])


def _try_state(account_dir: Path) -> Finding:
    nearest = next(folder for folder in (account_dir, *account_dir.parents) if folder.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise MailfilterError(f"Cannot write in {nearest}. Correct its owner, or choose another `state_dir`.")
    with open_store(account_dir, "read") as store:
        store.db.check()
    return Finding("ok", "state", str(account_dir))


def _try_model(settings: Settings, account_dir: Path) -> Finding:
    with open_store(account_dir, "read") as store:
        load_starter(settings)  # the next fit needs it
        model = model_in_force(settings, store)
    if (account_dir / MODEL_NAME).exists():
        return Finding("ok", "model", f"your own, {counted(len(model.keys), 'token')}")
    first = "none" if settings.starter == "none" else "the starter"
    return Finding("ok", "model", f"{first}, until the first run learns from your folders")
