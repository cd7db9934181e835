"""Observations; single, vector and PettingZoo environments; rendering."""
