"""Sort characters in bulk. A table for `bytes.translate` does that many times faster than a pattern."""

from collections.abc import Callable
from functools import lru_cache

_PLAIN = bytes(range(ord(" "), ord("~") + 1)) + b"\t\n\v\f\r"


def byte_table(replacement_for: Callable[[str], str]) -> bytes:
    """A table for `bytes.translate`. The function is shown each byte as its Latin-1 character."""
    return bytes(ord(replacement_for(chr(byte))) for byte in range(256))


def translated(text: str, table: bytes) -> str:
    """The table must keep, or else replace, all of the bytes that are not ASCII."""
    return text.encode(errors="replace").translate(table).decode()


@lru_cache(maxsize=1)  # several steps ask in turn, and most of them leave the text as it is
def special_characters(text: str) -> str:
    """The text without its printable ASCII and its line breaks.

    That is short in most mail, so a search in it quickly rules out a pattern of special characters.
    """
    encoded = text.encode(errors="surrogatepass")
    return encoded.translate(None, delete=_PLAIN).decode(errors="surrogatepass")
