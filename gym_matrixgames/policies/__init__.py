"""Adapters between players, who state a strategy, and policies, who act on observations."""
