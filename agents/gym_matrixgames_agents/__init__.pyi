"""Every handwritten player of gym-matrixgames, one family a file."""

from .changing import Drifting, Markov, Switching
from .chaves import MB1, MB2, MB3
from .dilemma import AlwaysDefect, Grim, MemoryOne, Pavlov, TitForTat
from .ensemble import Ensemble
from .fixed import Minimax, Mixed, RandomMix, Uniform
from .flawed import Flawed
from .from_rewards import MB1FromRewards
from .habits import Rotator, Tally
from .long_memory import DelayedReply, HoldOrCycle, Overdue
from .mind_reader import MindReader
from .ngram import NGram
from .no_regret import (
    Exp3,
    Hedge,
    OptimisticHedge,
    RegretMatching,
    RegretMatchingPlus,
    SmoothFictitiousPlay,
)
from .opponent_model import OpponentModel
from .planner import Planner
from .player import Player, Seat, StonePlayer, Stones
from .procedural import Procedural
from .q_table import QTable
from .reactive import BeatLast, Copycat, Gullible, WinStayLoseShift
from .reciprocator import Reciprocator
from .reinforcement import RewardInaction, RewardPenalty, RothErev, WolfPhc
from .safe import Safe
from .scripted import Blocks, MoveSequence, RandomBlocks
from .stone_learners import MoveNumber, StonesLeft
from .stone_opponents import Perfect, RandomTake, Take, TakeSequence
from .stone_q_learning import StoneQLearning
from .wrappers import Noisy, Population, StonePopulation

__all__ = [
    "MB1",
    "MB2",
    "MB3",
    "AlwaysDefect",
    "BeatLast",
    "Blocks",
    "Copycat",
    "DelayedReply",
    "Drifting",
    "Ensemble",
    "Exp3",
    "Flawed",
    "Grim",
    "Gullible",
    "Hedge",
    "HoldOrCycle",
    "MB1FromRewards",
    "Markov",
    "MemoryOne",
    "MindReader",
    "Minimax",
    "Mixed",
    "MoveNumber",
    "MoveSequence",
    "NGram",
    "Noisy",
    "OpponentModel",
    "OptimisticHedge",
    "Overdue",
    "Pavlov",
    "Perfect",
    "Planner",
    "Player",
    "Population",
    "Procedural",
    "QTable",
    "RandomBlocks",
    "RandomMix",
    "RandomTake",
    "Reciprocator",
    "RegretMatching",
    "RegretMatchingPlus",
    "RewardInaction",
    "RewardPenalty",
    "Rotator",
    "RothErev",
    "Safe",
    "Seat",
    "SmoothFictitiousPlay",
    "StonePlayer",
    "StonePopulation",
    "StoneQLearning",
    "Stones",
    "StonesLeft",
    "Switching",
    "Take",
    "TakeSequence",
    "Tally",
    "TitForTat",
    "Uniform",
    "WinStayLoseShift",
    "WolfPhc",
]
