"""Logs of people's moves: writing, reading and replaying them, and scoring agents on them."""
