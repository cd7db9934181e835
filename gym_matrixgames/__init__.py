"""Repeated games for asking how well a learner exploits an imperfect opponent.

Importing this package registers `MatrixGame-v0` and `StoneGame-v0` with Gymnasium. The names in
`__all__` are public, as are `gym_matrixgames.sb3` and `gym_matrixgames.pettingzoo`.
"""

import importlib
import typing

import gymnasium

from gym_matrixgames_agents import Player, StonePlayer

from .games.loading import load_game, save_game
from .games.matrix import Game
from .players.policy_learner import PolicyLearner
from .players.registry import how_to_name, make_player, register_player
from .support.version import __version__ as __version__

if typing.TYPE_CHECKING:
    from .people.scoring import score_recorded
    from .players.best_replies import best_win_rate
    from .players.checking import check_player
    from .players.saving import load_player, save_player
    from .players.simulation import simulate, simulate_stones
    from .policies.as_policy import as_policy
    from .policies.from_policy import from_policy
    from .reproduction.self_play import self_play
    from .results import load_results, run_benchmark, run_tournament

# An env needs none of these, so each is imported when it is first used.
_MODULE_OF = {
    "as_policy": ".policies.as_policy",
    "best_win_rate": ".players.best_replies",
    "check_player": ".players.checking",
    "from_policy": ".policies.from_policy",
    "load_player": ".players.saving",
    "load_results": ".results",
    "run_benchmark": ".results",
    "run_tournament": ".results",
    "save_player": ".players.saving",
    "score_recorded": ".people.scoring",
    "self_play": ".reproduction.self_play",
    "simulate": ".players.simulation",
    "simulate_stones": ".players.simulation",
}

__all__ = [
    "Game",
    "Player",
    "PolicyLearner",
    "StonePlayer",
    "as_policy",
    "best_win_rate",
    "check_player",
    "from_policy",
    "load_game",
    "load_player",
    "load_results",
    "make_player",
    "register_player",
    "run_benchmark",
    "run_tournament",
    "save_game",
    "save_player",
    "score_recorded",
    "self_play",
    "simulate",
    "simulate_stones",
]

for _name, _module in (("MatrixGame", "matrix"), ("StoneGame", "stones")):
    gymnasium.register(
        f"{_name}-v0",
        entry_point=f"gym_matrixgames.envs.{_module}:{_name}Env",
        vector_entry_point=f"gym_matrixgames.envs.vector:{_name}VectorEnv",
        # The envs check their own use, and each wrapper would cost a tenth of a step.
        order_enforce=False,
        disable_env_checker=True,
    )

if not typing.TYPE_CHECKING:  # Type checkers would accept any name.

    def __dir__():
        return sorted({*globals(), *__all__})

    def __getattr__(name):
        if name in _MODULE_OF:
            return getattr(importlib.import_module(_MODULE_OF[name], __name__), name)
        hint = how_to_name(name)
        if name in ("sb3", "pettingzoo"):
            hint = f"Import it first: from gym_matrixgames import {name}"
        raise AttributeError(f"module 'gym_matrixgames' has no attribute {name!r}. {hint}".strip())
