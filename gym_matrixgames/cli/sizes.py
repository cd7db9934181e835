"""How much is played. The flags have the names of `simulate`'s and `simulate_stones`'s options."""

from gym_matrixgames.games.matrix import Game
from gym_matrixgames.games.stones import StoneGame
from gym_matrixgames.support.limits import LONGEST_RUN
from gym_matrixgames_agents import checks

FOR_STONES = {"rounds": "games", "matches": "runs"}


def sizes_for(
    game: Game | StoneGame, defaults: dict[str, int], **given: int | None
) -> dict[str, int]:
    """The sizes that belong to this kind of game. A flag of the other kind is refused."""
    stones = isinstance(game, StoneGame)
    sizes = {}
    for pair in FOR_STONES.items():
        wrong, right = pair if stones else pair[::-1]
        if given.get(wrong) is not None:
            kind = "the stone game" if stones else "a matrix game"
            raise ValueError(f"--{wrong} does not apply to {kind}. Use --{right}.")
        if right in defaults:
            size = defaults[right] if given[right] is None else given[right]
            sizes[right] = checks.whole(f"--{right}", size, 1, LONGEST_RUN)
    return sizes
