"""Every handwritten player of gym-matrixgames, one family a file.

The names below are public. The modules that hold them may be rearranged.
"""

from .changing import Drifting, Markov, Switching
from .chaves import MB1, MB2, MB3
from .fixed import Minimax, Mixed, RandomMix, Uniform
from .player import Player, Seat, StonePlayer, Stones
from .reactive import BeatLast, Copycat, Gullible, WinStayLoseShift
from .scripted import Blocks, MoveSequence, RandomBlocks
from .stone_learners import MoveNumber, StonesLeft
from .stone_opponents import Perfect, RandomTake, Take
from .wrappers import Noisy, Population, StonePopulation

__all__ = [
    "MB1", "MB2", "MB3", "BeatLast", "Blocks", "Copycat", "Drifting", "Gullible", "Markov", "Minimax", "Mixed", "MoveNumber", "MoveSequence", "Noisy", "Perfect", "Player", "Population", "RandomBlocks", "RandomMix", "RandomTake", "Seat", "StonePlayer", "StonePopulation", "Stones", "StonesLeft", "Switching", "Take", "Uniform", "WinStayLoseShift",
]
