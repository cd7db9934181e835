"""How much is played. The flags have the names of `simulate`'s and `simulate_stones`'s options."""

from gym_matrixgames.support.limits import LONGEST_MATCH
from gym_matrixgames_agents import checks


def sizes_for(
    kind: str, flags: dict[str, str], defaults: dict[str, int], given: dict[str, int | None]
) -> dict[str, int]:
    """The sizes of one kind of game. `flags` maps its own to the other's, which are refused."""
    sizes = {}
    for right, wrong in flags.items():
        if given.get(wrong) is not None:
            raise ValueError(f"--{wrong} does not apply to {kind}. Use --{right}.")
        if right in defaults:
            size = defaults[right] if given[right] is None else given[right]
            sizes[right] = checks.whole(f"--{right}", size, 1, LONGEST_MATCH)
    return sizes
