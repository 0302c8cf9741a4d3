"""`mailfilter block`"""

from mailfilter.cli.lists import list_command

command = list_command(
    "block",
    """Junk all new mail from these senders, or list who is blocked.

    An ENTRY is an address, or a domain with its subdomains. The config is left alone.

    \b
    Examples:
      mailfilter block news@shop.example lottery.example
      mailfilter block --remove lottery.example
      mailfilter block
    """,
)
