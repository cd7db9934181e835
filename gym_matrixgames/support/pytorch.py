"""Giving a user's PyTorch code the terms that SB3's has, without importing PyTorch for nothing."""

import contextlib
import importlib
import sys
from collections.abc import Iterator


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    """Limit PyTorch to one thread inside the block, if it has been imported.

    Further threads slow a small network down, and their waiting counts as CPU time.
    """
    if (torch := sys.modules.get("torch")) is None:
        yield
        return
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def warm_up() -> None:
    """Step a throwaway optimiser, since the first one takes seconds to import what it needs."""
    with contextlib.suppress(ImportError):
        torch = importlib.import_module("torch")
        torch.optim.Adam([torch.zeros(1, requires_grad=True)]).step()
