"""A disk cache of machine code that cannot serve the wrong code.

Numba's own cache misses edits to helpers, and two writers can mix up its index. Here each entry
is one file, named by a digest of all that went into it, written atomically and checksummed.
Any trouble with the disk just means compiling again.
"""

import contextlib
import functools
import hashlib
import itertools
import os
import pickle
import secrets
import sys
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
import platformdirs
from numba.core import bytecode, caching, compiler, serialize

from gym_matrixgames.support.writing import write_atomically

CHECKSUM_BYTES = 32


def cache_folder() -> Path:
    chosen = os.environ.get("MATRIXGAMES_CACHE")
    return Path(chosen) if chosen else platformdirs.user_cache_path("gym-matrixgames")


@functools.cache
def _toolchain() -> object:
    here = Path(__file__).parent
    sources = [
        path.read_bytes() for path in [*sorted(here.glob("*.py")), here.parent / "streams.py"]
    ]
    settings = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    return hashlib.sha256(b"".join(sources)).hexdigest(), settings, versions


NumbaCache: Any = caching.NullCache


class Cache(NumbaCache):  # type: ignore[misc]
    """Stands in for the cache of one Numba function. `check` may refuse new code by raising."""

    def __init__(self, digest: str, check: Any = None) -> None:
        self.digest, self.check = digest, check

    def _path(self, signature: Any, codegen: Any) -> Path:
        # A named tuple's type does not spell out its fields, but their order is in the code.
        fields = [getattr(kind, "fields", ()) for kind in getattr(signature, "args", signature)]
        described = repr((self.digest, str(signature), fields, codegen.magic_tuple(), _toolchain()))
        return cache_folder() / f"{hashlib.sha256(described.encode()).hexdigest()[:40]}.bin"

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        with contextlib.suppress(Exception):
            path = self._path(signature, context.codegen())
            stored = path.read_bytes()
            checksum, body = stored[:CHECKSUM_BYTES], stored[CHECKSUM_BYTES:]
            if checksum == _checksum(path, body):
                return compiler.CompileResult._rebuild(context, *pickle.loads(body))
        # Numba numbers its symbols from 1 in every process, so code cached by two processes
        # could be linked to each other's helpers. Random numbers keep the symbols apart.
        bytecode.FunctionIdentity._unique_ids = itertools.count(secrets.randbits(62))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if self.check is not None:
            self.check()
        with contextlib.suppress(Exception):
            if not result.library.has_dynamic_globals:
                path = self._path(signature, result.codegen)
                body = serialize.dumps(result._reduce())
                write_atomically(path, _checksum(path, body) + body)


def _checksum(path: Path, body: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + body).digest()
