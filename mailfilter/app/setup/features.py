"""Find out, without changing anything, which of the things that we rely on a server really does."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from mailfilter.account.meaning.policy import Policy, usual_server
from mailfilter.app.reports.stamp import is_believed
from mailfilter.app.setup.finding import Finding
from mailfilter.domain.places import Role
from mailfilter.imap.errors import RefusedError, UnreachableError
from mailfilter.imap.folders import FolderMap
from mailfilter.imap.server import fetch
from mailfilter.imap.session import Session
from mailfilter.imap.wire import idle
from mailfilter.mail.envelope import Envelope, read_envelope
from mailfilter.text import counted, printable

SAMPLED = 50  # of the newest messages, for their stamps
_PLAIN_CAPABILITY = re.compile(r"[A-Z][A-Z0-9+-]{1,24}(=[A-Z0-9+-]{1,24})?")
_WITHOUT_STAMPS = (
    "Without a believable stamp, forged senders are not recognised.\n"
    "Mail comes back from your provider's Junk only if it answers a message of yours."
)


def try_features(
    session: Session, folder_map: FolderMap, policy: Policy, poll_seconds: float
) -> Iterator[Finding]:
    yield _moving(session)
    yield _keywords(session, folder_map)
    yield from _stamps(_newest_mail(session, folder_map), policy)
    yield _idle(session, poll_seconds)  # last, since a server that fails at it may hang up


def capabilities(session: Session) -> str:
    """For a bug report, so without any that could hold a name."""
    return " ".join(name for name in session.capabilities() if _PLAIN_CAPABILITY.fullmatch(name))


def _folders_with(roles: Sequence[Role], folder_map: FolderMap) -> list[str]:
    """The first folder of each role that has one."""
    names = [folder_map.first(role) for role in roles]
    return [name for name in names if name]


def _moving(session: Session) -> Finding:
    """By what the server announces. To try a move would change the mailbox."""
    if session.can("MOVE"):
        return Finding.impersonal("ok", "moving", "The server offers MOVE, which moves mail in one step.")
    if session.can("UIDPLUS"):
        detail = (
            "The server has no MOVE, so mail is copied, and then its original is removed. That is as safe."
        )
        return Finding.impersonal("ok", "moving", detail)
    detail = (
        "The server has neither MOVE nor UIDPLUS, so mail is copied and its original only marked as deleted. "
        "Some mail apps go on showing it in the inbox until they tidy up."
    )
    return Finding.impersonal("warn", "moving", detail)


def _keywords(session: Session, folder_map: FolderMap) -> Finding:
    roles = (Role.INBOX, Role.JUNK, Role.TRASH, Role.SENT, Role.ARCHIVE, Role.OTHER)
    for name in _folders_with(roles, folder_map):
        with suppress(RefusedError):
            is_kept = session.keeps_keywords(name)
            if is_kept:
                detail = "The server keeps them, so a Junk button that only tags a message teaches too."
                return Finding.impersonal("ok", "keywords", detail)
            if is_kept is not None:
                detail = (
                    "The server keeps none, so a Junk button that only tags a message will not teach. "
                    "Move the message to Junk instead."
                )
                return Finding.impersonal("note", "keywords", detail)
    detail = "This cannot be told now without changing the mailbox. Moving mail to Junk teaches in any case."
    return Finding.impersonal("note", "keywords", detail)


def _idle(session: Session, poll_seconds: float) -> Finding:
    delay = f"New mail will wait for up to {poll_seconds:g} seconds before it is sorted."
    if not session.can("IDLE"):
        return Finding.impersonal("note", "idle", f"The server has no IDLE, so it announces no mail. {delay}")
    session.open("INBOX")
    try:
        idle(session.link, lambda: True)
    except RefusedError:
        return Finding.impersonal("note", "idle", f"The server offers IDLE, but refuses it. {delay}")
    except UnreachableError:
        detail = "The server offers IDLE, but broke off. If that lasts, mailfilter will keep reconnecting."
        return Finding.impersonal("warn", "idle", detail)
    return Finding.impersonal("ok", "idle", "The server accepts IDLE, so new mail is sorted at once.")


def _newest_mail(session: Session, folder_map: FolderMap) -> list[Envelope]:
    """Delivered mail from the inbox, and from elsewhere if the owner keeps that empty."""
    mail: dict[bytes, Envelope] = {}  # by identity, since a message can lie in several folders
    roles = (Role.INBOX, Role.ARCHIVE, Role.ALL, Role.LATER, Role.TRASH, Role.JUNK)
    for name in _folders_with(roles, folder_map):
        if len(mail) >= SAMPLED / 2:
            break
        try:
            uids = session.newest_uids(session.open(name), 0, SAMPLED - len(mail))
            haul = fetch(session, uids, "header")
            if haul.failed and not haul.found:
                raise RefusedError(f"{session.host} hands over none of the mail in {printable(name)}.")
        except RefusedError:
            if name == "INBOX":  # then nothing can be sorted
                raise
            continue
        envelopes = [read_envelope(fetched.data or b"") for fetched in haul.found.values()]
        mail |= {envelope.identity: envelope for envelope in envelopes if envelope.delivered}
    return list(mail.values())


def _stamps(mail: Sequence[Envelope], policy: Policy) -> Iterator[Finding]:
    """A stamp is the provider's Authentication-Results header, which says whether a sender is real."""
    if not mail:
        yield Finding.impersonal(
            "note", "stamps", "There is no mail to look at yet. Check again once some has come."
        )
        return
    if not policy.own_server:
        ways = [envelope.author.way for envelope in mail]
        policy = policy._replace(own_server=usual_server(ways))
    believed = sum(_has_believed_stamp(envelope, policy) for envelope in mail)
    sample = counted(len(mail), "recent message")
    share = f"Your provider says whether the sender is real in {believed} of {sample}."
    if believed >= len(mail) / 2:
        yield Finding.impersonal("ok", "stamps", share)
        return
    yield Finding.impersonal("warn", "stamps", f"{share}\n{_WITHOUT_STAMPS}")
    names = Counter(envelope.origin.stamped_by.partition("=")[0] for envelope in mail)
    [(name, count)] = names.most_common(1)
    if name and count > len(mail) / 2:
        detail = f"Most are stamped by {name}. If that is your provider's server, set `authserv_id: {name}`."
        yield Finding("note", "stamps", detail, "Most bear a stamp under a name that is not believed.")


def _has_believed_stamp(envelope: Envelope, policy: Policy) -> bool:
    origin = envelope.origin
    is_strange = "=" in origin.stamped_by  # then its results are left out: see Origin.stamped_by
    is_readable = is_strange or bool(origin.results)
    return is_readable and is_believed(envelope.author.way, policy)
