"""Wrappers for a handwritten stone learner, which trains by playing before it is scored."""

import random

from numpy.random import Generator, RandomState

from gym_matrixgames_agents import StonePlayer, Stones
from gym_matrixgames_agents.copying import copy_of
from gym_matrixgames_agents.mixes import copy_strategy, play_pure


class Counted(StonePlayer):
    """Plays as `learner` does, and counts its moves."""

    compiled = True

    def __init__(self, learner: StonePlayer) -> None:
        self.learner = learner

    def reset(self, game: Stones, rng: Generator) -> None:
        super().reset(game, rng)
        self.learner.reset(game, rng)
        self.steps = 0

    def plan(self, game: Stones, stones: int, turn: int) -> None:
        self.learner.plan(game, stones, turn)
        copy_strategy(self.strategy, self.learner.strategy)
        self.steps += 1

    def observe(self, game: Stones, stones: int, action: int, mine: bool) -> None:
        self.learner.observe(game, stones, action, mine)

    def finish(self, game: Stones, won: bool) -> None:
        self.learner.finish(game, won)


class Frozen(StonePlayer):
    """Plays one game as a copy of `trained`."""

    compiled = True

    def __init__(self, trained: StonePlayer, deterministic: bool) -> None:
        self.trained, self.deterministic = trained, deterministic

    def reset(self, game: Stones, rng: Generator) -> None:
        super().reset(game, rng)
        copied: dict[int, object] = {}
        self.learner, self.rng = copy_of(self.trained, copied), rng
        # A learner that keeps a generator would otherwise make the same draws in every game.
        for part in copied.values():
            if isinstance(part, Generator):
                bits = part.bit_generator
                bits.state = type(bits)(rng.integers(2**63)).state
            elif isinstance(part, random.Random | RandomState):
                part.seed(int(rng.integers(2**32)))

    def plan(self, game: Stones, stones: int, turn: int) -> None:
        self.learner.plan(game, stones, turn)
        copy_strategy(self.strategy, self.learner.strategy)
        if self.deterministic:
            best = 0
            for action in range(len(self.strategy)):
                best = action if self.strategy[action] > self.strategy[best] else best
            play_pure(self.strategy, best)

    def observe(self, game: Stones, stones: int, action: int, mine: bool) -> None:
        self.learner.observe(game, stones, action, mine)

    def through_a_run(self) -> "Frozen":
        """A frozen player that resets after each game, for an opponent that learns across games."""
        return _Refrozen(self.trained, self.deterministic)


class _Refrozen(Frozen):
    def finish(self, game: Stones, won: bool) -> None:
        self.reset(game, self.rng)


class LearningOn(Frozen):
    """Starts each match as a copy of `trained`, and goes on learning within it."""

    compiled = True

    def finish(self, game: Stones, won: bool) -> None:
        self.learner.finish(game, won)
