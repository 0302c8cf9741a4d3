"""Message to decision. The only way to a verdict, for the daemon and for every command."""
