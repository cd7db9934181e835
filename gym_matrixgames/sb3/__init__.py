"""Stable-baselines3: a native `VecEnv`, training presets, and trained policies as players.

Importing this module does not load PyTorch; calling its functions does.
"""

from .api import as_player, make_vec_env, train
from .storage import load_model, load_policy, save_policy

__all__ = ["as_player", "load_model", "load_policy", "make_vec_env", "save_policy", "train"]
