"""The random streams of `engine.streams`, for compiled code."""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from .. import streams
from .instructions import INLINE, declare, peek, poke

STREAM_BYTES = 32
INDEX_SPREAD, PURPOSE_SPREAD = np.uint64(streams.INDEX_SPREAD), np.uint64(streams.PURPOSE_SPREAD)


class Stream(NamedTuple):
    """The state of an SFC64 generator. Its `random()` matches NumPy's draw for draw."""

    address: int


def next_word(address: int) -> Any:
    """One step of Chris Doty-Humphrey's SFC64."""
    a, b = np.uint64(peek(address)), np.uint64(peek(address + 8))
    c, counter = np.uint64(peek(address + 16)), np.uint64(peek(address + 24))
    word = a + b + counter
    poke(address, np.int64(b ^ (b >> np.uint64(11))))
    poke(address + 8, np.int64(c + (c << np.uint64(3))))
    poke(address + 16, np.int64(((c << np.uint64(24)) | (c >> np.uint64(40))) + word))
    poke(address + 24, np.int64(counter + np.uint64(1)))
    return word


def seed_stream(address: int, key: int, index: int, purpose: int) -> None:
    poke(address, key)
    poke(address + 8, np.int64(np.uint64(index) * INDEX_SPREAD))
    poke(address + 16, np.int64(np.uint64(purpose) * PURPOSE_SPREAD))
    poke(address + 24, 1)
    for _ in range(12):
        next_word(address)


def _random(self: Any) -> Any:
    return np.int64(next_word(self.address) >> np.uint64(11)) * (1.0 / 2**53)


register_jitable(**INLINE)(next_word)
register_jitable(**INLINE)(seed_stream)
# Cached code finds this class by name.
StreamType, as_stream = declare(Stream, {"random": _random})
