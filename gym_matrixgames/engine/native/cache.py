"""A disk cache of machine code that cannot serve the wrong code.

Numba's own cache misses edits to helpers, and two writers can mix up its index. Here each entry
is one file, named by a digest of all that went into it, written atomically and checksummed.
Any trouble with the disk just means compiling again.
"""

import contextlib
import functools
import hashlib
import multiprocessing
import os
import sys
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
import platformdirs

from gym_matrixgames.support.files import write_atomically

from . import internals

CHECKSUM_BYTES = 32


def cache_folder() -> Path:
    chosen = os.environ.get("MATRIXGAMES_CACHE")
    return Path(chosen) if chosen else platformdirs.user_cache_path("gym-matrixgames")


@functools.cache
def _toolchain() -> object:
    here = Path(__file__).parent
    sources = [
        path.read_bytes() for path in [*sorted(here.rglob("*.py")), here.parent / "streams.py"]
    ]
    settings = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    return hashlib.sha256(b"".join(sources)).hexdigest(), settings, versions


class Cache(internals.NullCache):  # type: ignore[misc]
    """Stands in for the cache of one Numba function."""

    def __init__(self, digest: str) -> None:
        self.stem = hashlib.sha256(repr((digest, _toolchain())).encode()).hexdigest()[:24]

    def has_code(self) -> bool:
        return any(cache_folder().glob(f"{self.stem}-*.bin"))

    def _path(self, signature: Any, codegen: Any) -> Path:
        # A named tuple's type does not spell out its fields, but their order is in the code.
        fields = [getattr(kind, "fields", ()) for kind in getattr(signature, "args", signature)]
        described = repr((str(signature), fields, codegen.magic_tuple())).encode()
        return cache_folder() / f"{self.stem}-{hashlib.sha256(described).hexdigest()[:16]}.bin"

    def load_overload(self, signature: Any, context: Any) -> Any:
        with contextlib.suppress(Exception):
            path = self._path(signature, context.codegen())
            stored = path.read_bytes()
            checksum, code = stored[:CHECKSUM_BYTES], stored[CHECKSUM_BYTES:]
            if checksum == _checksum(path, code):
                return internals.load_machine_code(code, context)
        _announce_compiling()
        internals.use_random_symbols()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with contextlib.suppress(Exception):
            if code := internals.machine_code_of(result):
                path = self._path(signature, result.codegen)
                write_atomically(path, _checksum(path, code) + code)


@functools.cache
def _announce_compiling() -> None:
    """Tell a user at a terminal that compiling has begun.

    It is said once in a process, and not by workers, who would all say it.
    """
    if sys.stderr and sys.stderr.isatty() and multiprocessing.parent_process() is None:
        print("Compiling, which takes some seconds. Later runs reuse the result.", file=sys.stderr)


def _checksum(path: Path, body: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + body).digest()
