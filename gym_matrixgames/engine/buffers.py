"""The one operation on observations that compiled code must do in its own way."""

from typing import Any


def shift(values: Any, start: int, stop: int, step: int) -> None:
    """Move `values[start:stop]` up by `step` places, dropping what passes `stop`."""
    values[start + step : stop] = values[start : stop - step]
