"""The one operation on observations that compiled code must do in its own way."""

from typing import Any


def push_one_hot(values: Any, start: int, count: int, width: int, index: int) -> None:
    """Put a one-hot block in front of the `count` blocks at `start`, and drop the last of them."""
    second, last = start + width, start + (count - 1) * width
    values[second : last + width] = values[start:last]
    place = start
    while place < second:
        values[place] = 0.0
        place += 1
    values[start + index] = 1.0
