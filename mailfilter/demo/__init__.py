"""The real daemon on an embedded server, with made-up mail."""
