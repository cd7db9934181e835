"""Every handwritten player of gym-matrixgames, one family a file.

The names below are public. The modules that hold them may be rearranged.
"""

from .changing import Drifting, Markov, Switching
from .chaves import MB1, MB2, MB3
from .fixed import Minimax, Mixed, RandomMix, Uniform
from .ensemble import Ensemble
from .ngram import NGram
from .no_regret import Exp3, Hedge, OptimisticHedge, RegretMatching, RegretMatchingPlus, SmoothFictitiousPlay
from .reinforcement import RewardInaction, RewardPenalty, RothErev, WolfPhc
from .safe import Safe
from .stone_q_learning import StoneQLearning
from .player import Player, Seat, StonePlayer, Stones
from .reactive import BeatLast, Copycat, Gullible, WinStayLoseShift
from .scripted import Blocks, MoveSequence, RandomBlocks
from .stone_learners import MoveNumber, StonesLeft
from .stone_opponents import Perfect, RandomTake, Take, TakeSequence
from .wrappers import Noisy, Population, StonePopulation

__all__ = [
    "MB1", "MB2", "MB3", "BeatLast", "Blocks", "Copycat", "Drifting", "Gullible", "Markov", "Minimax", "Mixed", "MoveNumber", "MoveSequence", "Noisy", "Perfect", "Player", "Population", "RandomBlocks", "RandomMix", "RandomTake", "Seat", "StonePlayer", "StonePopulation", "Stones", "StonesLeft", "Switching", "Take", "Uniform", "Ensemble", "NGram", "Exp3", "Hedge", "OptimisticHedge", "RegretMatching", "RegretMatchingPlus", "SmoothFictitiousPlay", "RewardInaction", "RewardPenalty", "RothErev", "WolfPhc", "Safe", "StoneQLearning", "TakeSequence",  "WinStayLoseShift",
]
