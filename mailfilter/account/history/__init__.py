"""What happened to each message: the stays that a look adds to its record, and the owner's commands."""
