"""Describing an error in one line that points at the user's own code."""

import sysconfig
import traceback
from pathlib import Path

import gym_matrixgames_agents


def place_in_users_code(error: BaseException) -> str:
    """The innermost line of a traceback that is neither ours nor a library's, if there is one."""
    ours = Path(__file__).parents[1], Path(gym_matrixgames_agents.__file__).parent
    libraries = [
        Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib", "scripts")
    ]
    frames = traceback.extract_tb(error.__traceback__)
    for frame in reversed(frames):
        path = Path(frame.filename)
        if path.suffix == ".py" and not any(map(path.is_relative_to, (*ours, *libraries))):
            return f"{path}, line {frame.lineno}, in {frame.name}"
    if isinstance(error, SyntaxError) and error.filename:
        return f"{error.filename}, line {error.lineno}"
    return "" if error.__cause__ is None else place_in_users_code(error.__cause__)


def describe_error(error: BaseException) -> str:
    if place := place_in_users_code(error):
        return f"{type(error).__name__}: {error} ({place})"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    expected = isinstance(error, ValueError | MemoryError | ImportError | OSError)
    return str(error) if expected else f"{type(error).__name__}: {error}"
