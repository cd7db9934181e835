"""The environments. `matrix.py` and `stones.py` have the rules, and `parts.py` the observations."""

from gym_matrixgames.players.registry import PlayerLike

from .config import Config, MatrixConfig
from .matrix import MatrixGameEnv
from .stones import StoneGameEnv


def make_env(config: Config, opponent: PlayerLike) -> MatrixGameEnv | StoneGameEnv:
    kind = MatrixGameEnv if isinstance(config, MatrixConfig) else StoneGameEnv
    return kind(opponent=opponent, **config.options())
