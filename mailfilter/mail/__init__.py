"""Bytes to message: MIME, text, links, origin and identity. No I/O."""
