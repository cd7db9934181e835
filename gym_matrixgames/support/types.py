"""Names for the kinds of array that are passed around."""

import os
from collections.abc import MutableSequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Observations = NDArray[np.float32]
"""One observation, or one in each row."""
# For code that runs both ways: a list in plain Python, and an array when it is compiled.
FloatVector = MutableSequence[float]
IntVector = MutableSequence[int]
File = str | os.PathLike[str]
