"""Writing a file so that it is either whole or as it was before."""

import os
import secrets
import warnings
from pathlib import Path


def readable(text: str) -> str:
    """Text that can be written or drawn, even from a file name that the locale could not decode."""
    try:
        return text.encode(errors="surrogateescape").decode(errors="replace")
    except UnicodeEncodeError:
        return text.encode(errors="replace").decode()


class Locked(PermissionError):
    """Windows will not replace a file that Excel or a PDF viewer has open."""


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
    """For one file of a report, whose other files must still be written."""
    try:
        write_atomically(path, content)
    except Locked:
        warnings.warn(
            f"{path} could not be replaced, and is out of date. Close the program that has it "
            "open, and run the same command again, or `matrixgames report` on a results folder.",
            stacklevel=2,
        )
