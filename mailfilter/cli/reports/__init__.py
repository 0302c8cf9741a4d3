"""Commands that only tell."""
