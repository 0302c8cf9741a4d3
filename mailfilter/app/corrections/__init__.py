"""What an owner asks to have moved, forgotten, blocked or allowed."""
