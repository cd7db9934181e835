"""The environments. `matrix.py` and `stones.py` have the rules, and `parts.py` the observations."""
