"""Reading a user's file, writing one of ours safely, and the header of our JSON files."""

import contextlib
import hashlib
import json
import logging
import os
import re
import secrets
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from gym_matrixgames_agents import checks

from .limits import LARGEST_FILE_BYTES

_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u2060]")
_CONTROLS = [chr(code) for code in (*range(9), *range(14, 32))]


def read_bytes(path: Path) -> bytes:
    path = path.expanduser()
    try:
        with path.open("rb") as file:
            too_large = path.stat().st_size > LARGEST_FILE_BYTES
            content = b"" if too_large else file.read(LARGEST_FILE_BYTES + 1)
    except FileNotFoundError:
        near = [other.name for other in path.parent.glob(f"*{path.suffix}")][:200]
        hint = checks.suggestion(path.name, near)
        hint = hint if hint.startswith("Did") else f"The current folder is {Path.cwd()}."
        raise ValueError(f"There is no file {path}. {hint}") from None
    except OSError as error:
        raise ValueError(f"Cannot read {path}: {error.strerror}. Name a readable file.") from None
    if too_large or len(content) > LARGEST_FILE_BYTES:
        raise ValueError(f"{path} is larger than the limit of {LARGEST_FILE_BYTES // 10**6} MB.")
    return content


def decode(content: bytes) -> str:
    """Text with plain newlines. A wrong guess at a legacy encoding can spoil labels, not digits."""
    from bs4 import UnicodeDammit

    logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # Our own message says more.
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"])
    text = (decoded.unicode_markup or "").rstrip("\0\x1a")
    if any(control in text for control in _CONTROLS):
        raise ValueError("it is not text or an .xlsx workbook. Save it as UTF-8 CSV or .xlsx.")
    text = re.sub(r"\r\r*\n?", "\n", text)
    return text if text.isascii() else _INVISIBLE.sub("", text)


def read_text(path: Path) -> str:
    content = read_bytes(path)
    try:
        return decode(content)
    except ValueError:
        raise ValueError(f"{path} is not a text file. Save it as UTF-8 text.") from None


def readable(text: str) -> str:
    """Text that can be written or drawn, even from a file name that the locale could not decode."""
    try:
        return text.encode(errors="surrogateescape").decode(errors="replace")
    except UnicodeEncodeError:
        return text.encode(errors="replace").decode()


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def file_digests(paths: Iterable[str]) -> dict[str, str]:
    """The digest of each file's content. It is empty if there is no such file."""
    digests = dict.fromkeys(paths, "")
    for path in filter(os.path.isfile, digests):
        with contextlib.suppress(OSError), Path(path).open("rb") as file:
            digests[path] = hashlib.file_digest(file, "sha256").hexdigest()
    return digests


class Locked(PermissionError):
    """A file could not be replaced, as on Windows while Excel or a PDF viewer has it open."""


def write_atomically(path: Path, content: bytes | str) -> None:
    path = path.expanduser()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    written = False
    try:
        with draft.open("wb") as file:
            file.write(readable(content).encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        written = True
        draft.replace(path)
    except OSError as error:
        if written and isinstance(error, PermissionError):
            raise Locked(
                error.errno, "It cannot be replaced. Close any program that has it open", str(path)
            ) from None
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def write_unless_locked(path: Path, content: bytes | str) -> None:
    """Write a file atomically, but only warn if it is locked.

    It is for one file of a report, whose other files must still be written.
    """
    try:
        write_atomically(path, content)
    except Locked:
        warnings.warn(
            f"{path} could not be replaced, and is out of date. Close the program that has it "
            "open, and run the same command again, or `matrixgames report` on a results folder.",
            stacklevel=2,
        )


class NewerFormat(ValueError):
    pass


def stamp(kind: str, version: int) -> dict[str, Any]:
    """The header of one of our JSON files, which `parse_versioned` checks."""
    return {"format": kind, "version": version}


def parse_versioned(content: bytes, path: Path, kind: str, newest: int) -> dict[str, Any]:
    try:
        data = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not a {kind} file: its JSON is broken ({error}).") from None
    if not isinstance(data, dict) or data.get("format") != kind:
        raise ValueError(f'{path} is not a {kind} file: it lacks "format": "{kind}".')
    if data.get("version") not in range(1, newest + 1):
        raise NewerFormat(
            f"{path} has format version {data.get('version')!r}, but this release reads up to "
            f"{newest}. Upgrade gym-matrixgames."
        )
    return data
