"""`random` and `np.random` for users' players: each player has draws of its own in each match."""

import contextlib
import random
import re
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np

from gym_matrixgames.support.shared_state import SharedState

from .streams import StreamSeed, key_of

Result = TypeVar("Result")
_NUMPY: Any = np.random  # Its stubs lack the functions that get and set the bit generator.
_NEVER_DRAWS = re.compile(
    r"builtins|math|collections|itertools|functools|operator|copy|numpy(?!\.random).*"
    r"|gym_matrixgames_agents\..*|gym_matrixgames\.(engine|games|benchmark)\..*"
)
_ANY_STATE = random.Random(0).getstate()


def may_draw(code: SharedState) -> bool:
    """Whether code may draw from `random` or `np.random`.

    It is worth asking, since installing their states takes longer than most moves.
    """
    return "random" in code.names or not all(map(_NEVER_DRAWS.fullmatch, code.libraries))


def seed_globals(key: int, index: int = 0) -> None:
    random.seed(key_of("random", key, index))
    np.random.seed(divmod(key_of("numpy", key, index), 2**32))


def seed_for_match(seed: StreamSeed) -> None:
    """Seed `random` and `np.random` for the match and the side that a stream belongs to."""
    seed_globals(seed.key + seed.purpose, seed.index)


class GlobalGenerators:
    """One owner's states of `random` and `np.random`."""

    def __init__(self) -> None:
        self.of_random, self.of_numpy = _ANY_STATE, np.random.MT19937(0)

    def seed(self, rng: np.random.Generator) -> None:
        self.call(seed_for_match, rng.bit_generator.seed_seq)

    def were_used(self, rng: np.random.Generator) -> bool:
        """Whether anything was drawn since `seed(rng)`. Finding out draws from them."""
        (unused := GlobalGenerators()).seed(rng)
        draws = [each.call(lambda: (random.random(), np.random.rand())) for each in (self, unused)]
        return draws[0] != draws[1]

    def call(self, function: Callable[..., Result], *arguments: object) -> Result:
        """Call a function that draws from these states, and not from the caller's."""
        _install(self)
        try:
            return function(*arguments)
        finally:
            if not _loans:
                _install(_CALLERS)


_installed = _CALLERS = GlobalGenerators()
_loans = 0


def _install(wanted: GlobalGenerators) -> None:
    global _installed
    _installed.of_numpy = _NUMPY.get_bit_generator()
    if wanted is not _installed:
        _installed.of_random = random.getstate()
        random.setstate(wanted.of_random)
        _installed = wanted
    # This also drops a spare normal deviate, so it must not depend on who drew last.
    _NUMPY.set_bit_generator(wanted.of_numpy)


@contextlib.contextmanager
def generators_lent() -> Iterator[None]:
    """Let players' states stay installed between calls, and restore the caller's at the end.

    This saves time over many calls.
    """
    global _loans
    lender, of_numpy = _installed, np.random.get_state(legacy=False)
    _loans += 1
    try:
        yield
    finally:
        _loans -= 1
        _install(lender)
        np.random.set_state(of_numpy)


def call_seeded(key: int, function: Callable[..., Result], *arguments: object) -> Result:
    """Call a function whose draws from the global generators depend on `key` alone."""
    generators = GlobalGenerators()
    with generators_lent():
        generators.call(seed_globals, key)
        return generators.call(function, *arguments)
