"""Connect a mailbox: its config, its login and a check of both."""
