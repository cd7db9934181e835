"""A stone learner's table as versioned JSON."""

import json
import os
from collections.abc import Callable
from pathlib import Path

from gym_matrixgames.support import specs
from gym_matrixgames.support.files import parse_versioned, read_text, stamp, write_atomically
from gym_matrixgames_agents import MoveNumber, StonePlayer, StoneQLearning, StonesLeft, checks
from gym_matrixgames_agents.stone_learners import TableLearner

FORMAT, VERSION = "gym-matrixgames stone learner", 1
LEARNERS: dict[str, Callable[..., TableLearner]] = {
    "move_number": MoveNumber,
    "stones_left": StonesLeft,
    "q_learning": StoneQLearning,
}


def save_player(player: StonePlayer, path: str | os.PathLike[str]) -> None:
    """Save the table and the options of a stone learner, as JSON.

    Args:
        player: A `move_number`, `stones_left` or `q_learning` player that has played. Take it
            from `simulate_stones(..., keep_players=True).players`.
        path: The file to write. An existing file is replaced.

    Raises:
        ValueError: The player is of another kind, or has not played.
        OSError: The file cannot be written.

    Example:
        >>> import gym_matrixgames as mg
        >>> run = mg.simulate_stones("stones_left", "random", games=20, runs=1, keep_players=True)
        >>> mg.save_player(run.players[0], "learner.json")
    """
    names = [name for name, cls in LEARNERS.items() if type(player) is cls]
    if not names or not hasattr(player, "table"):
        raise ValueError(
            f"Only {', '.join(LEARNERS)} can be saved, after they have played. "
            "Take one from simulate_stones(..., keep_players=True).players."
        )
    state = vars(player)
    options = {option.name: state[option.name] for option in specs.options_of(type(player))}
    data = {"player": names[0], "rules": state["rules"], "options": options}
    write_atomically(Path(path), json.dumps(stamp(FORMAT, VERSION) | data) + "\n")


def load_player(path: str | os.PathLike[str], *, learn: bool = True) -> StonePlayer:
    """A stone learner saved by save_player. It starts each run from its table.

    Args:
        path: The JSON file.
        learn: Whether the player goes on learning. With False, its table stays as it is.

    Returns:
        The player.

    Raises:
        ValueError: The file is missing, is damaged, or comes from a newer release.

    Example:
        >>> import gym_matrixgames as mg
        >>> run = mg.simulate_stones("stones_left", "random", games=20, runs=1, keep_players=True)
        >>> mg.save_player(run.players[0], "learner.json")
        >>> frozen = mg.load_player("learner.json", learn=False)
        >>> mg.simulate_stones(frozen, "perfect", games=5, runs=2).wins.shape
        (2, 5)
    """
    path = Path(path)
    data = parse_versioned(read_text(path).encode(), path, FORMAT, VERSION)
    try:
        player = LEARNERS[checks.one_of("learner", data["player"], LEARNERS)](**data["options"])
        player.learned_on = {"takes": data["rules"]["takes"], "misere": data["rules"]["misere"]}
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path} has been edited or damaged. Save it again. ({error})") from None
    if not checks.flag("learn", learn):
        player.stop_learning()
    return player
