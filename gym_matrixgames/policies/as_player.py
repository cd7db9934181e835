"""A policy over observations, such as a trained network, as a player in either seat."""

import functools
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator

from gym_matrixgames.engine.lanes import BatchedPlayer
from gym_matrixgames.envs.config import Config, MatrixConfig, StoneConfig
from gym_matrixgames.envs.observations import (
    GAMES,
    MINE,
    NO_ACTION,
    STATE_SIZE,
    THEIR_PILE,
    THEIRS,
    TURNS,
    Layout,
    Part,
    clear,
    first_observation,
    joined_update,
    note_round,
)
from gym_matrixgames.envs.parts import MATRIX_PARTS, STONE_PARTS
from gym_matrixgames.games.matrix import Game
from gym_matrixgames.games.stones import PILE
from gym_matrixgames.support.types import Floats, FloatVector, Ints, IntVector, Mask, Observations
from gym_matrixgames_agents import Player, Seat, StonePlayer, Stones, checks
from gym_matrixgames_agents.mixes import TIE, uniform
from gym_matrixgames_agents.player import AnyPlayer


class Policy:
    """Maps a batch of observations to strategies. Copies of a player share one."""

    memory_size = 0

    def evaluate(
        self, observations: Observations, legal: Mask, memory: Observations
    ) -> tuple[Floats, Floats]:
        """The sampled strategies and the scores whose argmax is greedy. May change `memory`."""
        raise NotImplementedError

    def __deepcopy__(self, memo: dict[int, object]) -> "Policy":
        return self


def policy_player(policy: Policy, config: Config, deterministic: bool) -> AnyPlayer:
    kind = MatrixPolicy if isinstance(config, MatrixConfig) else StonePolicy
    return kind(policy, config, checks.flag("deterministic", deterministic))


class Observing:
    """Keeps the observation that an env would give in a player's place. It chooses no moves."""

    parts: ClassVar[tuple[Part, ...]]

    def __init__(self, layout: Layout) -> None:
        vars(self).update(layout._asdict())  # Compiled code reads `self` as the layout.
        self.layout = layout
        self.start()
        self.due = False
        """Whether the observation has changed since somebody last set `strategy` from it."""

    def start(self) -> None:
        self.strategy = uniform(self.layout.moves)
        self.observation: Any = np.zeros(self.layout.size, dtype=np.float32)
        self.memory: Any = np.zeros(self.layout.memory_size)
        self.state = [0] * STATE_SIZE
        self.state[MINE] = self.state[THEIRS] = NO_ACTION

    def note(self, view: FloatVector, memory: FloatVector, state: IntVector, reward: float) -> None:
        joined_update(self.parts, self.layout.observed)(self, view, memory, state, reward)


class ObservingRounds(Observing, Player):
    parts = MATRIX_PARTS

    def reset(self, game: Seat, rng: Generator) -> None:
        self.start()
        self.origin, self.span = float(game.origin), float(game.span)
        self.observation = first_observation(self.parts, self.layout, game)
        self.due = True

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        note_round(self.state, mine, theirs)
        self.note(self.observation, self.memory, self.state, game.payoffs[mine, theirs])
        self.due = True


class ObservingStones(Observing, StonePlayer):
    parts = STONE_PARTS
    games: int

    def reset(self, game: Stones, rng: Generator) -> None:
        self.start()
        self.due = self.has_moved = False

    def plan(self, game: Stones, stones: int, turn: int) -> None:
        self.state[PILE], self.state[TURNS], self.due = stones, turn, True
        self.note_takes()

    def observe(self, game: Stones, stones: int, action: int, mine: bool) -> None:
        if mine:
            self.state[MINE], self.has_moved = action, True
        else:
            self.state[THEIRS], self.state[THEIR_PILE] = action, stones

    def finish(self, game: Stones, won: bool) -> None:
        self.abandon(game)

    def abandon(self, game: Stones) -> None:
        """End a game. What was trained on matches keeps its observation through the whole run."""
        self.note_takes()
        if self.games > 1:
            self.state[GAMES] += 1 if self.has_moved else 0
        else:
            clear(self.observation)
            clear(self.memory)

    def note_takes(self) -> None:
        self.note(self.observation, self.memory, self.state, 0.0)
        self.state[MINE] = self.state[THEIRS] = NO_ACTION


class PolicyPlayer(Observing, BatchedPlayer):
    """A player whose strategy is a policy's answer to its observation.

    By itself it asks the policy about one observation. In lanes, a `Batch` asks about many.
    """

    knows_payoffs = False

    def __init__(self, policy: Policy, config: Config, deterministic: bool) -> None:
        super().__init__(config.layout)
        self.policy, self.config, self.deterministic = policy, config, deterministic
        self.policy_memory = np.zeros((1, policy.memory_size), dtype=np.float32)

    def strategies(self, observations: Observations, states: Ints, memory: Observations) -> Floats:
        memory[states[:, TURNS] + states[:, GAMES] == 0] = 0.0  # The episode's first move.
        sampled, scores = self.policy.evaluate(observations, self.config.legal(states), memory)
        if self.deterministic:
            return np.asarray(np.eye(self.layout.moves)[scores.argmax(axis=1)])
        return np.asarray(sampled / sampled.sum(axis=1, keepdims=True))

    def decide(self) -> None:
        now = self.observation[None], np.array([self.state]), self.policy_memory
        self.strategy = self.strategies(*now)[0].tolist()

    def stand_in(self) -> AnyPlayer:
        return _stand_in(
            ObservingRounds if isinstance(self, Player) else ObservingStones, self.layout
        )


class MatrixPolicy(PolicyPlayer, ObservingRounds):
    config: MatrixConfig

    def reset(self, game: Seat, rng: Generator) -> None:
        trained = self.config.game
        if "payoffs" in self.config.slices:  # It is shown which game it is in.
            if game.payoffs.shape != trained.payoffs.shape:
                raise ValueError(
                    f"This policy is for {trained.moves} moves against {trained.opponent_moves}, "
                    f"and here it has {game.moves} against {game.opponent_moves}. Train another."
                )
        elif game is not trained and not (
            np.array_equal(game.payoffs, trained.payoffs)
            and np.array_equal(game.opponent_payoffs, trained.opponent_payoffs)
        ):
            raise ValueError(
                f"This policy was trained in seat {self.config.seat} of "
                f"{self.config.whole_game.name}, and the payoffs here are different. "
                "Pass that game (the default is chaves), or train another policy (with seat=1 "
                "for the column player)."
            )
        super().reset(game, rng)
        self.decide()

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        super().observe(game, mine, theirs)
        self.decide()


class AnyGamePolicy(MatrixPolicy):
    """A built-in player that makes its policy and observation for the game that it is given."""

    knows_payoffs = True

    def __init__(self) -> None:
        self._game: Seat | None = None

    def fit(self, game: Game) -> tuple[Policy, MatrixConfig]:
        """Return the policy and the config with which to play `game` as the row player."""
        raise NotImplementedError

    def reset(self, game: Seat, rng: Generator) -> None:
        if game is not self._game:
            super().__init__(*self.fit(Game(game.payoffs, game.opponent_payoffs)), False)
            self._game = game
        super().reset(game, rng)


def best_replies(game: Seat, forecasts: Floats) -> Floats:
    """For each forecast of the opponent's move, the pure strategy of the first best reply."""
    payoffs = forecasts @ np.transpose(game.relative)
    best = (payoffs >= payoffs.max(axis=1, keepdims=True) - TIE).argmax(axis=1)
    return np.asarray(np.eye(game.moves)[best])


class StonePolicy(PolicyPlayer, ObservingStones):
    config: StoneConfig

    def reset(self, game: Stones, rng: Generator) -> None:
        trained = self.config.game
        same_rules = (tuple(game.takes), game.misere) == (trained.takes, trained.misere)
        if not same_rules or game.largest_pile > trained.largest_pile:
            raise ValueError(
                f"This policy was trained with takes={trained.takes}, misere={trained.misere} and "
                f"at most {trained.largest_pile} stones. Use those rules, or train another policy."
            )
        super().reset(game, rng)

    def plan(self, game: Stones, stones: int, turn: int) -> None:
        super().plan(game, stones, turn)
        self.decide()


def _stand_in(kind: type, layout: Layout) -> AnyPlayer:
    player: AnyPlayer = _compiled_class(kind, layout.observed)(layout)
    return player


@functools.cache
def _compiled_class(kind: type[Observing], observed: tuple[int, ...]) -> type:
    """A subclass that compiles, since it has the update of just these parts as a method."""

    def reduce(self: Observing) -> tuple[object, ...]:  # Pickle cannot find this class by name.
        return _stand_in, (kind, self.layout), vars(self)

    members = {"compiled": True, "note": joined_update(kind.parts, observed), "__reduce__": reduce}
    return type(kind.__name__, (kind,), members)
