"""Sizes beyond which a request is refused at once. Each is far above real use."""

MOST_MOVES = 2_000
MOST_CELL_LINES = 250_000
LARGEST_PAYOFF = 1e100
LARGEST_FILE_BYTES = 100_000_000
LARGEST_PILE = 100_000
MOST_TAKES = 1_000
LONGEST_HISTORY = 10_000
DEEPEST_SPEC = 20
LONGEST_SPEC = 1_000_000
LONGEST_RUN = 10**15
LONGEST_MATCH = 10**9
"""The most rounds, games or matches that the commands and the benchmark accept.

A larger size there is a slip that would run for days.
"""


def check_fits(size: int, request: str, remedy: str) -> None:
    """Refuse a request of `size` bytes that this machine's free memory cannot hold."""
    if size < 2**27:
        return
    import psutil

    free = psutil.virtual_memory().available
    if size > free:
        raise MemoryError(
            f"{request} needs {size / 1e9:,.1f} GB, but {free / 1e9:,.1f} GB are free. {remedy}"
        )
