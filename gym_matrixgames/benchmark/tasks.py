"""A game of either kind. Both tasks have the same methods, so a protocol works with either."""

from collections.abc import Sequence
from typing import Any

from gym_matrixgames.envs.config import Config
from gym_matrixgames.games.loading import GameLike, load_either, load_game
from gym_matrixgames.games.stones import StoneGame

from .lineups import Lineup
from .matrix_task import MatrixTask
from .stone_tasks import StoneTask

Task = MatrixTask | StoneTask
TASKS: dict[str, type[Task]] = {"matrix": MatrixTask, "stones": StoneTask}


def make_task(
    name: str,
    given: GameLike,
    rounds: int,
    history: int,
    reading: dict[str, Any],
    lineup: Lineup | None = None,
) -> Task:
    """Load a game as a task. A `lineup` replaces the usual one of a matrix game."""
    game = load_either(given, **reading) if isinstance(given, str) else load_game(given, **reading)
    if isinstance(game, StoneGame):
        return StoneTask(name, game)
    return MatrixTask(name, game, rounds, history, lineup)


def observing(task: Task, observe: Sequence[str], history: int | None = None) -> Config:
    """The task's game with another observation."""
    options: dict[str, Any] = task.config.options() | {"observe": observe}
    if history is not None:
        options["history"] = history
    return type(task.config)(**options)
