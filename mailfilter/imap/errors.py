"""What can go wrong with a server, told apart by what to do about it."""

import imaplib
import re
from collections.abc import Iterator
from contextlib import contextmanager

from mailfilter.errors import MailfilterError
from mailfilter.text import printable

THROTTLE_SECONDS = 300
LONGEST_THROTTLE_SECONDS = 3600

_THROTTLED = re.compile(
    r"throttl|too many (simultaneous|conn|req|sess)|maximum number of conn|bandwidth|rate limit", re.I
)
_BACKOFF = re.compile(r"backoff time: *(\d{1,9}) *milliseconds", re.I)
_SESSION_OVER = re.compile(r"AccessTokenExpired|session (invalidated|expired)", re.I)
_LIBRARY_WRAPPING = re.compile(r"^command: \w+ => |^b['\"]|['\".]+$")  # around the server's own words
TURN_IMAP_ON = "in Outlook.com at Settings, Mail, Forwarding and IMAP; in Microsoft 365, ask your admin"
_NO_MAILBOX = (
    f"If this lasts, turn IMAP on: {TURN_IMAP_ON}. "
    "If it is on, run mailfilter login and sign in as this mailbox's own user."
)


class ImapError(MailfilterError):
    pass


class UnreachableError(ImapError):
    """There is no connection, or no more. A new one may work."""


class NoMailboxError(UnreachableError):
    """Microsoft took the token, but IMAP is off, the token is another user's, or it has a passing fault."""


class CertificateError(ImapError):
    """The connection could not be made safe, so no secret was sent."""


class LoginRefusedError(ImapError):
    pass


class ThrottledError(ImapError):
    """The server asks us to stay away for `seconds`."""

    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


class RefusedError(ImapError):
    """The server refused one command. The connection still works."""


class RenumberedError(ImapError):
    """A folder's UIDVALIDITY changed in the middle of a pass."""


@contextmanager
def translated(host: str, action: str, secret: str = "") -> Iterator[None]:
    """Raise our own errors, with no cause attached: the libraries' errors can quote mail or a password."""
    try:
        yield
    except (imaplib.IMAP4.error, OSError, ValueError) as error:
        raise _translate(error, host, action, secret) from None


def _translate(error: Exception, host: str, action: str, secret: str) -> ImapError:
    said = _without_secret(str(error), secret)
    # These errors quote what could not be parsed, which may be mail.
    if isinstance(error, ValueError) or type(error).__name__ == "ProtocolError":
        return RefusedError(f"{host} gave an answer that is not IMAP when asked to {action}.")
    if re.search(r"unexpected (tagged )?response|unterminated line", said):
        return UnreachableError(f"The connection to {host} broke off when trying to {action}.")
    said = printable(_LIBRARY_WRAPPING.sub("", said), 300)
    if _THROTTLED.search(said):
        seconds = _throttle_seconds(said)
        return ThrottledError(f"{host} asks us to slow down: {said}. Try again later.", seconds)
    if "authenticated but not connected" in said.lower():  # Microsoft says so in passing, or for good
        return NoMailboxError(f"{host} took the login but opens no mailbox: {said}. {_NO_MAILBOX}")
    is_lost = isinstance(error, OSError) or type(error) is imaplib.IMAP4.abort
    if is_lost or _SESSION_OVER.search(said):
        return UnreachableError(f"The connection to {host} was lost when trying to {action}: {said}.")
    return RefusedError(f"{host} refused to {action}: {said}.")


def _throttle_seconds(said: str) -> float:
    backoff = _BACKOFF.search(said)
    if not backoff:
        return THROTTLE_SECONDS
    milliseconds = int(backoff[1])
    return min(milliseconds / 1000, LONGEST_THROTTLE_SECONDS)


def _without_secret(text: str, secret: str) -> str:
    """A server may echo the command that it refuses: quoted, in base64, or as it is."""
    if not secret:
        return text
    # Quoting changes backslashes and quotes, so only the pieces between them are sure to be echoed.
    pieces = [piece for piece in re.split(r"[\\\"']", secret) if piece]
    for piece in sorted(pieces, key=len, reverse=True):
        text = re.sub(rf"(?<![A-Za-z]){re.escape(piece)}(?![A-Za-z])", "***", text)
    base64_run = r"(?=[A-Za-z+/]*\d)[A-Za-z0-9+/]{20,}=*"
    return re.sub(base64_run, "***", text)
