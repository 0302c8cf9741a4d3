"""Whom to trust with a secret: the same rules for IMAP and OAuth, on every version of Python."""

import ssl
from pathlib import Path


def tls_context(ca_file: Path | str | None) -> ssl.SSLContext:
    """Trust `ca_file`, or else the system's authorities. Chain, dates and host name are always verified."""
    context = ssl.create_default_context(cafile=ca_file)
    if ca_file:
        # Python 3.13 also demands extensions that a home-made authority seldom has, such as keyUsage.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # the file may hold the server's own
    return context
