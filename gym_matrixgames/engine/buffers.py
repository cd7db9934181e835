"""The one operation on observations that compiled code must do in its own way."""

from gym_matrixgames.support.types import FloatVector


def push_one_hot(values: FloatVector, width: int, index: int) -> None:
    """Put a one-hot block in front of the blocks that fill `values`, and drop the last of them."""
    values[width:] = values[:-width]
    while width:
        width -= 1
        values[width] = 0.0
    values[index] = 1.0
