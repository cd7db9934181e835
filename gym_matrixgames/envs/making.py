"""Making the env of a config, whichever its game."""

from gym_matrixgames.players.registry import PlayerLike

from .config import Config, MatrixConfig
from .matrix import MatrixGameEnv
from .stones import StoneGameEnv


def make_env(config: Config, opponent: PlayerLike) -> MatrixGameEnv | StoneGameEnv:
    kind = MatrixGameEnv if isinstance(config, MatrixConfig) else StoneGameEnv
    return kind(opponent=opponent, **config.options())
