"""What the filter did, why, and what it would do. Nothing here changes mail or lessons."""
