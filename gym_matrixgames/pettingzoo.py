"""Both games as PettingZoo envs, in which both players are yours. Needs the extra `pettingzoo`."""

from .support.errors import require

require("pettingzoo", "pettingzoo", "gym_matrixgames.pettingzoo")

from .envs.multi_agent import MatrixGameParallelEnv, StoneGameAECEnv  # noqa: E402

__all__ = ["MatrixGameParallelEnv", "StoneGameAECEnv"]
