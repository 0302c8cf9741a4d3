"""How long to wait after a failure. Pure, but for the jitter."""

import random

from mailfilter.app.notes.alerts import needs_the_owner
from mailfilter.imap.errors import LoginRefusedError, ThrottledError

FIRST_SECONDS = 1.0
LONGEST_SECONDS = 120.0
# Servers lock an account after as few as five wrong passwords in half an hour.
LOGIN_FIRST_SECONDS = 300.0
LOGIN_LONGEST_SECONDS = 3600.0


def pause_after(error: Exception, failures: int) -> float:
    """`failures` counts those of this kind in a row, from 1."""
    growth = 2.0 ** min(failures - 1, 16)
    if isinstance(error, LoginRefusedError):
        seconds = min(LOGIN_FIRST_SECONDS * growth, LOGIN_LONGEST_SECONDS)
    elif needs_the_owner(error):
        seconds = min(10 * FIRST_SECONDS * growth, LOGIN_FIRST_SECONDS)
    else:
        seconds = min(FIRST_SECONDS * growth, LONGEST_SECONDS)
    if isinstance(error, ThrottledError):
        seconds = max(seconds, error.seconds)
    return seconds * random.uniform(1, 1.25)
