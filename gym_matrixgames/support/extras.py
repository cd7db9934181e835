"""Importing what an optional extra provides."""

import importlib.util


def require(module: str, extra: str, purpose: str) -> None:
    """Say what to install if `module` is missing, without paying for its import."""
    if importlib.util.find_spec(module) is None:
        raise ModuleNotFoundError(
            f"{purpose} needs the {extra} extra. In a clone of gym-matrixgames, run: "
            f'pip install ".[{extra}]"',
            name=module,
        )
