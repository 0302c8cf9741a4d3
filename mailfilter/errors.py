"""Errors that users are meant to read."""


class MailfilterError(Exception):
    """Names a cause and its remedy. Shown without a traceback, so it holds no secret and no body."""

    exit_code = 1


class CredentialError(MailfilterError):
    """A secret cannot be had. `temporary` means that trying again soon may work by itself."""

    def __init__(self, message: str, *, temporary: bool = False) -> None:
        super().__init__(message)
        self.temporary = temporary
