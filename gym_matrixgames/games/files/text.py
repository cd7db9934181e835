"""Bytes and text from a user's file."""

import codecs
import re
from pathlib import Path

from gym_matrixgames.support.limits import LARGEST_FILE_BYTES
from gym_matrixgames_agents import checks

# UTF-32's mark begins with UTF-16's, so it comes first.
_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
)
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060"))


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
    encodings = [name for marks, name in _MARKS if content.startswith(marks)][:1]
    if not encodings and b"\0" in content[:200].rstrip(b"\0"):
        encodings = ["utf-16-be" if content[::2].count(0) > content[1::2].count(0) else "utf-16-le"]
    for encoding in encodings or ["utf-8", "cp1252", "latin-1"]:
        try:
            text = content.decode(encoding).rstrip("\0\x1a")
        except UnicodeError:
            continue
        if not re.search(r"[\x00-\x08\x0e-\x1f]", text):
            return re.sub(r"\r+\n?", "\n", text).translate(_INVISIBLE)
    raise ValueError("it is not text or an .xlsx workbook. Save it as CSV or .xlsx.")


def read_text(path: Path) -> str:
    content = read_bytes(path)
    try:
        return decode(content)
    except ValueError:
        raise ValueError(f"{path} is not a text file. Save it as UTF-8 text.") from None
