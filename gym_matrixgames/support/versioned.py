"""The header that every saved JSON file carries."""

import json
from pathlib import Path
from typing import Any


class NewerFormat(ValueError):
    pass


def stamp(kind: str, version: int) -> dict[str, Any]:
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
