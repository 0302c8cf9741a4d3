"""Message to clues: a file for each group, and the version of their meaning."""
