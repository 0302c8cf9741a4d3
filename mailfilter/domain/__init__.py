"""The words that all packages share, as values."""
