"""Keeping a game as it was made. Both players and all their matches are shown the same object."""

from typing import TYPE_CHECKING, Any

import numpy as np

from gym_matrixgames.support.types import Floats


def read_only(array: Floats) -> Floats:
    """Copy an array into bytes, which not even `setflags` can make writeable."""
    return np.frombuffer(array.tobytes("A")).reshape(
        array.shape, order="F" if np.isfortran(array) else "C"
    )


class ReadOnly:
    """Refuses every assignment, once `__init__` has set `_made`."""

    _made = False

    if not TYPE_CHECKING:  # Type checkers would accept any name.

        def __setattr__(self, name, value):
            if self._made:
                raise _refusal(name)
            super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        raise _refusal(name)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Lock the arrays again, since pickling makes them writeable."""
        for name, value in state.items():
            vars(self)[name] = read_only(value) if isinstance(value, np.ndarray) else value
        vars(self)["_made"] = True


def _refusal(name: str) -> AttributeError:
    return AttributeError(
        f"game.{name} cannot be changed. In a player, keep your own version as self.{name}. "
        "For other rules, make another game."
    )
