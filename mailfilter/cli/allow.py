"""`mailfilter allow`"""

from mailfilter.cli.lists import list_command

command = list_command(
    "allow",
    """Keep all new mail from these senders, or list who is allowed.

    An ENTRY is an address, or a domain with its subdomains. A message that looks forged gains nothing by it.

    \b
    Examples:
      mailfilter allow friend@example.org school.example
      mailfilter allow --remove school.example
      mailfilter allow
    """,
)
