"""Errors in one line, which points at the user's own code or says what to install."""

import dis
import importlib.util
import platform
import sys
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import CodeType

from .ownership import is_users_file


def users_place(frames: Iterable[tuple[str, object, str]]) -> str:
    """The first (file, line, function) that is the user's own, if there is one."""
    for file, line, function in frames:
        if file.endswith(".py") and is_users_file(Path(file)):
            return f"{file}, line {line}, in {function}"
    return ""


def line_that_sets(attribute: str, method: object) -> str:
    """The place where a user's method sets `attribute`, in brackets, or an empty string.

    Unless exactly one line sets it, the place is the method's first line.
    """
    if not isinstance(code := getattr(method, "__code__", None), CodeType):
        return ""
    stores = (i for i in dis.get_instructions(code) if i.opname == "STORE_ATTR")
    lines = {i.positions.lineno for i in stores if i.argval == attribute and i.positions}
    line = lines.pop() if len(lines) == 1 else code.co_firstlineno
    place = users_place([(code.co_filename, line, code.co_name)])
    return place and f"({place})"


def place_in_users_code(error: BaseException) -> str:
    """The innermost line of a traceback that is the user's own, if there is one."""
    frames = reversed(traceback.extract_tb(error.__traceback__))
    if place := users_place((frame.filename, frame.lineno, frame.name) for frame in frames):
        return place
    if isinstance(error, SyntaxError) and error.filename:
        return f"{error.filename}, line {error.lineno}"
    return "" if error.__cause__ is None else place_in_users_code(error.__cause__)


def describe_error(error: BaseException) -> str:
    if place := place_in_users_code(error):
        message = error.msg if isinstance(error, SyntaxError) else error
        return f"{type(error).__name__}: {message} ({place})"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    expected = isinstance(error, ValueError | MemoryError | ImportError | OSError)
    return str(error) if expected else f"{type(error).__name__}: {error}"


def require(module: str, extra: str, purpose: str) -> None:
    """Say what to install if `module` is missing, without paying for its import."""
    if importlib.util.find_spec(module) is None:
        message = f"{purpose} needs the {extra} extra. {how_to_install(extra)}"
        raise ModuleNotFoundError(message, name=module)


def how_to_install(extra: str) -> str:
    if extra == "sb3" and (sys.platform, platform.machine()) == ("darwin", "x86_64"):
        return "That needs PyTorch, which has no wheels for Intel Macs. Train on another machine."
    return f'In a clone of gym-matrixgames, run: pip install ".[{extra}]"'
