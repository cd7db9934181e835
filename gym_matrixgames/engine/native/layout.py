"""Where a player's attributes, or a game's, lie in a block of memory."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gym_matrixgames.games.stones import StoneGame
from gym_matrixgames_agents import Seat, Stones

Bytes = NDArray[np.uint8]


class NotCompilable(ValueError):
    """Says what keeps a player from being compiled."""


class Field(NamedTuple):
    offset: int
    dtype: np.dtype[Any]
    shape: tuple[int, ...]

    @property
    def end(self) -> int:
        """The next free offset, on a word boundary."""
        size = self.dtype.itemsize * math.prod(self.shape)
        return self.offset + -(-size // 8) * 8

    def within(self, memory: Bytes) -> NDArray[Any]:
        """This field in one block, or in each row of a table of blocks."""
        size = self.dtype.itemsize * math.prod(self.shape)
        view = memory[..., self.offset : self.offset + size].view(self.dtype)
        return view.reshape(memory.shape[:-1] + self.shape)


def as_numbers(value: object) -> NDArray[Any] | None:
    """A number, or a rectangular list or array of them, as an array. Anything else is None."""
    if not isinstance(value, int | float | list | tuple | np.ndarray | np.generic):
        return None
    try:
        numbers = np.asarray(value)
    except (ValueError, OverflowError):
        return None
    return numbers if numbers.dtype.kind in "biuf" and numbers.size else None


def lay_out(values: Iterable[tuple[str, NDArray[Any]]], start: int) -> dict[str, Field]:
    """Give each named array a field, one after another from the offset `start`."""
    fields = {}
    for name, numbers in values:
        fields[name] = Field(start, numbers.dtype, numbers.shape)
        start = fields[name].end
    return fields


def blank(*shape: int) -> Bytes:
    """Zeroed memory that is aligned for 64-bit numbers; the last length is a multiple of 8."""
    return np.zeros((*shape[:-1], shape[-1] // 8), dtype=np.int64).view(np.uint8)


def write_fields(fields: dict[str, Field], source: object, memory: Bytes) -> None:
    for name, field in fields.items():
        numbers = as_numbers(getattr(source, name, None))
        if (
            numbers is None
            or numbers.shape != field.shape
            or not np.can_cast(numbers.dtype, field.dtype)
        ):
            raise NotCompilable(
                f"self.{name} does not have the same size and type after every reset. Give it one."
            )
        field.within(memory)[...] = numbers


def read_fields(fields: dict[str, Field], memory: Bytes, target: object) -> None:
    for name, field in fields.items():
        old, numbers = getattr(target, name), field.within(memory)
        if not np.array_equal(old, numbers):
            setattr(target, name, refilled(old, numbers))


def refilled(old: Any, numbers: NDArray[Any]) -> Any:
    """`old` with other numbers in it. Lists and arrays are changed in place, as a player does."""
    if isinstance(old, np.ndarray):
        if old.flags.writeable:
            old[...] = numbers
        return old
    if isinstance(old, list | tuple):
        nested = numbers.ndim > 1
        items = list(map(refilled, old, numbers)) if nested else numbers.tolist()
        if isinstance(old, list):
            old[:] = items
        return old
    return numbers.item()


class PackedGame:
    """Everything that `Seat` or `Stones` promises, in one block of memory."""

    def __init__(self, game: Any) -> None:
        self.game = game
        self.is_stones = isinstance(game, StoneGame)
        promised = vars(Stones if self.is_stones else Seat)
        values = {
            name: np.asarray(getattr(game, name))
            for name, member in promised.items()
            if isinstance(member, property)
        }
        self.moves = len(game.takes) if self.is_stones else game.moves
        self.fields = lay_out(values.items(), 0)
        self.memory = blank(max(field.end for field in self.fields.values()))
        for name, field in self.fields.items():
            field.within(self.memory)[...] = values[name]
