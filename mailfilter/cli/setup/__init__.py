"""Commands that connect a mailbox."""
