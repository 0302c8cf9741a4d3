"""What changed on the server, and who did it."""
