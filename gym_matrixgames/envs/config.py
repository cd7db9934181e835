"""A game together with what an agent observes of it: an env's arguments, less its opponent."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from gym_matrixgames.games.loading import GameLike, load_game
from gym_matrixgames.games.matrix import Game, GameSeat, game_data
from gym_matrixgames.games.stones import PILE, StoneGame
from gym_matrixgames.support.limits import LONGEST_HISTORY, LONGEST_RUN
from gym_matrixgames.support.types import Ints, Mask, Observations
from gym_matrixgames_agents import Seat, Stones, checks

from .observations import Layout, Observer, Part, first_observation
from .parts import MATRIX_PARTS, PART_NAMES, STONE_PARTS

MATRIX_OBSERVED = ("history", "frequencies")
STONE_OBSERVED, STONE_HISTORY = ("history", "pile", "turn"), 4


class _Config:
    """The base of both configs: it checks `observe`, and lays out the observed parts."""

    parts: ClassVar[tuple[Part, ...]]
    game: Seat | Stones

    def __init__(self, rules: dict[str, Any], observe: Sequence[str], layout: Layout) -> None:
        names = [part.name for part in self.parts]
        asked = [observe] if isinstance(observe, str) else checks.listed("observe", observe)
        if foreign := [name for name in asked if name in PART_NAMES and name not in names]:
            raise ValueError(
                f"{foreign[0]!r} is a part to observe only in the other kind of game. "
                f"Choose from {', '.join(names)}."
            )
        chosen = {checks.one_of("part to observe", name, names) for name in asked}
        sizes = [part.size(layout) if part.name in chosen else 0 for part in self.parts]
        memories = [part.memory_size(layout) if part.name in chosen else 0 for part in self.parts]
        if not any(sizes):
            raise ValueError("With history=0 nothing is left to observe. Add a part to observe=.")
        self.layout = layout._replace(
            starts=(0, *accumulate(sizes)), memory_starts=(0, *accumulate(memories))
        )
        places = zip(names, pairwise(self.layout.starts), strict=True)
        self.slices = {name: slice(start, end) for name, (start, end) in places if start < end}
        self._rules = rules

    def options(self) -> dict[str, Any]:
        """The arguments from which an equal config can be made."""
        return self._rules | {"history": self.layout.history, "observe": list(self.slices)}

    def observer(self) -> Observer:
        first = first_observation(self.parts, self.layout, self.game)
        return Observer(self.parts, self.layout, first)

    def observation_space(self) -> "spaces.Space[Any]":
        return spaces.Box(0.0, 1.0, (self.layout.size,), np.float32)

    def action_space(self) -> "spaces.Discrete[np.int64]":
        return spaces.Discrete(self.layout.moves)

    def could_show(self, observation: Observations) -> bool:
        """Whether an observation has the form of the env's own."""
        if np.shape(observation) != (self.layout.size,):
            return False
        shown = [part for part in self.parts if part.name in self.slices]
        in_range = bool(np.min(observation) >= 0 and np.max(observation) <= 1)
        return in_range and all(p.could_show(observation[self.slices[p.name]]) for p in shown)


class MatrixConfig(_Config):
    kind, parts = "matrix", MATRIX_PARTS
    game: GameSeat

    def __init__(
        self,
        game: GameLike = "chaves",
        rounds: int = 200,
        history: int = 10,
        observe: Sequence[str] = MATRIX_OBSERVED,
        seat: int = 0,
    ) -> None:
        self.whole_game = load_game(game)
        self.game, self.opponent_game = self.whole_game.seat(seat), self.whole_game.seat(1 - seat)
        self.seat = int(seat)
        history = checks.whole("history", history, 0, LONGEST_HISTORY)
        self.step_limit = rounds = checks.whole("rounds", rounds, 1, LONGEST_RUN)
        scale = float(self.game.origin), float(self.game.span)
        layout = Layout(history, self.game.moves, self.game.opponent_moves, rounds, *scale)
        rules = {"game": self.whole_game, "seat": self.seat, "rounds": rounds}
        super().__init__(rules, observe, layout)

    def with_game(self, game: GameLike) -> "MatrixConfig":
        """The same seat and observation, in another game of the same shape."""
        other = load_game(game)
        if other.payoffs.shape != (shape := self.whole_game.payoffs.shape):
            raise ValueError(
                f"The spaces are those of a game of shape {shape}, but {other.name} has the shape "
                f"{other.payoffs.shape}. Make a new env for it."
            )
        options = self.options()
        options["game"] = other
        return MatrixConfig(**options)

    def legal(self, states: Ints) -> Mask:
        """Which actions are legal, with a row for each episode's state."""
        return np.ones((len(states), self.layout.moves), dtype=np.bool_)


class StoneConfig(_Config):
    kind, parts = "stones", STONE_PARTS
    game: StoneGame

    def __init__(
        self,
        stones: int | Sequence[int] = 20,
        takes: Sequence[int] = (1, 2),
        first: str = "agent",
        misere: bool = False,
        history: int = STONE_HISTORY,
        observe: Sequence[str] = STONE_OBSERVED,
        games: int = 1,
    ) -> None:
        self.game = self.opponent_game = game = StoneGame(stones, takes, first, misere)
        history = checks.whole("history", history, 0, LONGEST_HISTORY)
        moves = len(game.takes)
        games = checks.whole("games", games, 1, LONGEST_RUN)
        layout = Layout(
            history,
            moves,
            moves,
            largest_pile=game.largest_pile,
            most_turns=game.most_turns,
            games=games,
        )
        # Left out when it is 1, so that such a policy also opens in releases that have no matches.
        super().__init__(game.options() | ({"games": games} if games > 1 else {}), observe, layout)
        self.step_limit = games * (game.most_turns + 1)
        """A time limit that would change nothing."""

    def legal(self, states: Ints) -> Mask:
        return np.asarray(states[:, PILE, None] >= self.game.takes)


Config = MatrixConfig | StoneConfig


def config_as_data(config: Config) -> dict[str, Any]:
    game = {"game": game_data(config.whole_game)} if isinstance(config, MatrixConfig) else {}
    return config.options() | game


def config_from_data(data: dict[str, Any]) -> Config:
    if "game" in data:
        options: dict[str, Any] = data | {"game": Game(**data["game"])}
        return MatrixConfig(**options)
    return StoneConfig(**data)


def configs_of(env: object, now: bool = False) -> list[Config]:
    """The config of one of this package's envs, or of each sub-env, however it is wrapped.

    With `now`, that of the present episode, for which `reset` may have chosen another game.
    """
    name = "episode_config" if now else "game_config"
    inner: Any = getattr(env, "unwrapped", env)
    try:
        own = getattr(inner, name, None) or getattr(inner, "game_config", None)
        found = [own] if own else inner.get_attr(name)
    except AttributeError:
        found = [None]
    if not all(isinstance(config, Config) for config in found):
        raise ValueError(f"env must be a MatrixGame-v0 or StoneGame-v0 environment, not {env!r}.")
    return list(found)
