"""Bytes and text from a user's file."""

import logging
import re
from pathlib import Path

from gym_matrixgames.support.limits import LARGEST_FILE_BYTES
from gym_matrixgames_agents import checks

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
