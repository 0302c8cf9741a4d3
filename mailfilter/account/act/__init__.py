"""Decisions to moves, intent first."""
