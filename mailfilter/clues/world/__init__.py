"""Clues that mean the same in every mailbox: how a message's domains stand, and what it claims."""
