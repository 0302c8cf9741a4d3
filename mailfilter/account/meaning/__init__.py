"""What the history means: a lesson for each message, and one standing for each author."""
