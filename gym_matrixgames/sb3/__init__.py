"""Stable-baselines3: a native `VecEnv`, training presets, and trained policies as players.

Importing this module does not load PyTorch; calling its functions does.
"""

from .api import as_player, native_vec_env, train
from .storage import load_model, save_model

__all__ = ["as_player", "load_model", "native_vec_env", "save_model", "train"]
