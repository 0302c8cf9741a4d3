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
    said = printable(re.sub(r"^command: \w+ => |^b['\"]|['\".]+$", "", said), 300)
    if _THROTTLED.search(said):
        asked = _BACKOFF.search(said)
        seconds = min(int(asked[1]) / 1000, LONGEST_THROTTLE_SECONDS) if asked else THROTTLE_SECONDS
        return ThrottledError(f"{host} asks us to slow down: {said}. Try again later.", seconds)
    if "authenticated but not connected" in said.lower():  # Microsoft says so in passing, or for good
        return NoMailboxError(f"{host} took the login but opens no mailbox: {said}. {_NO_MAILBOX}")
    is_lost = isinstance(error, OSError) or type(error) is imaplib.IMAP4.abort
    if is_lost or _SESSION_OVER.search(said):
        return UnreachableError(f"The connection to {host} was lost when trying to {action}: {said}.")
    return RefusedError(f"{host} refused to {action}: {said}.")


def _without_secret(text: str, secret: str) -> str:
    """A server may echo the command that it refuses: quoted, in base64, or as it is."""
    if not secret:
        return text
    for piece in sorted(re.split(r"[\\\"']", secret), key=len, reverse=True):
        text = re.sub(rf"(?<![A-Za-z]){re.escape(piece)}(?![A-Za-z])", "***", text) if piece else text
    return re.sub(r"(?=[A-Za-z+/]*\d)[A-Za-z0-9+/]{20,}=*", "***", text)
