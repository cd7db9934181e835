"""Random streams. Each depends on the seed, the match's index and its purpose, and nothing else."""

import contextlib
import hashlib
import random
import secrets
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import SFC64, Generator
from numpy.random.bit_generator import ISeedSequence

from gym_matrixgames_agents import checks

# Purposes. Each is used twice: as it is for the agent, and plus 1 for its opponent.
SETUP, MOVES, DEALING = 0, 2, 4
AGENT, OPPONENT = 0, 1

# Odd multipliers that spread neighbouring indices and purposes over all 64 bits.
INDEX_SPREAD = 0x9E3779B97F4A7C15
PURPOSE_SPREAD = 0xBF58476D1CE4E5B9


def checked_seed(seed: int | None) -> int:
    """The seed itself, or a fresh one for None."""
    return secrets.randbits(63) if seed is None else checks.whole("seed", seed)


def key_of(*parts: object) -> int:
    """A 63-bit number that depends on every part, and is unrelated to that of any other parts."""
    text = "\0".join(map(str, parts)).encode(errors="surrogatepass")  # As in a file's name.
    digest = hashlib.blake2b(text, digest_size=8).digest()
    return int.from_bytes(digest, "little") >> 1


class _Words(ISeedSequence):
    """Seeds SFC64 with three given words, as `native.generator.seed_stream` does."""

    def __init__(self, *words: int) -> None:
        self.words = [word % 2**64 for word in words]

    def generate_state(self, n_words: int, dtype: Any = np.uint64) -> Any:
        return np.array(self.words, dtype=np.uint64)


def stream(key: int, index: int, purpose: int) -> Generator:
    words: Any = _Words(key, index * INDEX_SPREAD, purpose * PURPOSE_SPREAD)
    return Generator(SFC64(words))


def lane_seeds(seed: int, count: int) -> list[int | None]:
    """Seeds for the envs of a vector. With `seed + i`, the seeds 0 and 1 would share streams."""
    return [key_of("lane", seed, lane) for lane in range(count)]


_SEED_RANDOM, _SEED_NUMPY = random.seed, np.random.seed  # A tournament disarms those two names.


def seed_globals(key: int, index: int = 0) -> None:
    """For users' players that call `random` or `np.random`."""
    _SEED_RANDOM(key_of("random", key, index))
    _SEED_NUMPY(divmod(key_of("numpy", key, index), 2**32))


@contextlib.contextmanager
def globals_restored() -> Iterator[None]:
    """So that the caller's own draws go on as if no match had been played."""
    of_random, of_numpy = random.getstate(), np.random.get_state(legacy=False)
    try:
        yield
    finally:
        random.setstate(of_random)
        np.random.set_state(of_numpy)
