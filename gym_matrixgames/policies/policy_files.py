"""A policy file: a zip with a record of the game and observation, and with what was learned.

That is SB3's own files for a network, and a pickle for a user's `PolicyLearner`.
"""

import io
import json
import os
import pickle
import sys
import zipfile
import zlib
from pathlib import Path
from typing import Any

from gymnasium.vector import VectorEnv

from gym_matrixgames.envs.config import Config, config_as_data, config_from_data
from gym_matrixgames.players.policy_learner import PolicyLearner
from gym_matrixgames.support.files import parse_versioned, stamp
from gym_matrixgames.support.pickling import ByValue, by_value
from gym_matrixgames_agents import checks
from gym_matrixgames_agents.player import AnyPlayer

from .as_player import policy_player
from .from_policy import FunctionPolicy

RECORD = "matrixgames.json"
FORMAT, VERSION = "gym-matrixgames policy", 4
"""Version 2 added three algorithms, "subclass" and "schedules". Version 3 added the algorithm
LEARNER, and "shaped" in the data of a model from `train`. Version 4 added "vec_normalize", and
the stone game's `games` and `frequencies`."""
LEARNER, PICKLE = "PolicyLearner", "learner.pickle"
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
Files = dict[str, bytes]
Record = dict[str, Any]


def zipped(files: Files) -> io.BytesIO:
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as opened:
        for name, content in files.items():
            opened.writestr(name, content)
    return archive


def unzipped(source: Path | io.BytesIO) -> Files:
    with zipfile.ZipFile(source) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def with_record(files: Files, algorithm: str, config: Config, **more: object) -> bytes:
    # A file that needs nothing newer also opens in the releases that read version 3.
    is_new = config.layout.games > 1 or (config.kind == "stones" and "frequencies" in config.slices)
    version = VERSION if is_new or "vec_normalize" in more else 3
    record = stamp(FORMAT, version) | {"algorithm": algorithm, "env": config_as_data(config)} | more
    return zipped(files | {RECORD: json.dumps(record).encode()}).getvalue()


def zip_path(path: str | os.PathLike[str]) -> Path:
    """Like SB3, add .zip to a name that has no ending."""
    found = Path(path).expanduser()
    return found if found.suffix else found.with_name(f"{found.name}.zip")


def open_policy(
    name: str | os.PathLike[str], algorithms: list[str]
) -> tuple[Path, Files, Record | None]:
    """Read a policy file, and return its path, its contents and its checked record.

    The record is None for SB3's own files, which have none of ours.
    """
    path = zip_path(name)
    longer = path.with_name(f"{path.name}.zip")  # The ".5" of "gamma0.5" only looks like an ending.
    if not path.is_file() and longer.is_file():
        path = longer
    try:
        files = unzipped(path)
    except FileNotFoundError:
        raise ValueError(f"There is no policy file {path} (looking from {Path.cwd()}).") from None
    except (zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(
            f"{path} is damaged or not a policy ({error}). Save or copy it again."
        ) from None
    if RECORD not in files:
        return path, files, None
    record = parse_versioned(files[RECORD], path, FORMAT, VERSION)
    try:
        config_from_data(record["env"])
        known = record["algorithm"] in (*algorithms, LEARNER)
    except (KeyError, TypeError):
        known = False
    if not known:
        raise ValueError(f"{path} has a damaged {RECORD}. Save or copy it again.")
    return path, files, record


class _WithoutEnvs(ByValue):
    """A pickler that saves vector envs as None.

    A learner may keep its training envs, which are no part of what it learned.
    """

    def reducer_override(self, thing: object) -> object:
        if isinstance(thing, VectorEnv):
            return type(None), ()
        return super().reducer_override(thing)


def learner_bytes(learner: PolicyLearner, config: Config, memory_size: int) -> bytes:
    files = {PICKLE: by_value(learner, _WithoutEnvs)}
    return with_record(files, LEARNER, config, memory_size=memory_size, python=PYTHON)


def learner_player(
    path: Path, files: Files, record: Record, deterministic: bool, trust: bool
) -> AnyPlayer:
    if not checks.flag("trust", trust):
        raise ValueError(
            f"{path} holds a PolicyLearner with its code, which could do anything on your machine. "
            "If you trust it, add trust=True."
        )
    if record.get("python") != PYTHON:
        raise ValueError(
            f"{path} holds code for Python {record.get('python')}, and this is {PYTHON}. "
            "Open it with that version."
        )
    try:
        policy = FunctionPolicy(pickle.loads(files[PICKLE]).policy, record["memory_size"])
    except (KeyError, EOFError, pickle.UnpicklingError):
        raise ValueError(f"{path} is damaged: it has no learner. Copy it again.") from None
    return policy_player(policy, config_from_data(record["env"]), deterministic)
