"""Random streams. Each depends on the seed, the match's index and its purpose, and nothing else."""

import hashlib
import secrets
from typing import Any

import numpy as np
from numpy.random import SFC64, Generator, SeedSequence
from numpy.random.bit_generator import ISpawnableSeedSequence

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


class StreamSeed(ISpawnableSeedSequence):
    """Seeds SFC64 with three words, as `native.generator.seed_stream` does."""

    def __init__(self, key: int, index: int, purpose: int) -> None:
        self.key, self.index, self.purpose = key, index, purpose
        self.children = 0

    def generate_state(self, n_words: int, dtype: Any = np.uint64) -> Any:
        words = self.key, self.index * INDEX_SPREAD, self.purpose * PURPOSE_SPREAD
        return np.array([word % 2**64 for word in words], dtype=np.uint64)

    def spawn(self, n_children: int) -> Any:
        parent = SeedSequence(self.generate_state(3), n_children_spawned=self.children)
        self.children += n_children
        return parent.spawn(n_children)


def stream(key: int, index: int, purpose: int) -> Generator:
    seed: Any = StreamSeed(key, index, purpose)
    return Generator(SFC64(seed))


def lane_seeds(seed: int, count: int) -> list[int | None]:
    """Seeds for the envs of a vector. With `seed + i`, the seeds 0 and 1 would share streams."""
    return [key_of("lane", seed, lane) for lane in range(count)]
