"""Errors in one line, which points at the user's own code or says what to install."""

import importlib.util
import sysconfig
import traceback
from pathlib import Path

import gym_matrixgames_agents


def is_users_file(path: Path) -> bool:
    """Whether it is neither ours nor an installed library's."""
    ours = Path(__file__).parents[1], Path(gym_matrixgames_agents.__file__).parent
    libraries = [Path(sysconfig.get_path(name)) for name in ("stdlib", "scripts")]
    installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return not installed and not any(map(path.is_relative_to, (*ours, *libraries)))


def place_in_users_code(error: BaseException) -> str:
    """The innermost line of a traceback that is the user's own, if there is one."""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.filename.endswith(".py") and is_users_file(Path(frame.filename)):
            return f"{frame.filename}, line {frame.lineno}, in {frame.name}"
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


def require(module: str, extra: str, purpose: str) -> None:
    """Say what to install if `module` is missing, without paying for its import."""
    if importlib.util.find_spec(module) is None:
        raise ModuleNotFoundError(
            f"{purpose} needs the {extra} extra. In a clone of gym-matrixgames, run: "
            f'pip install ".[{extra}]"',
            name=module,
        )
