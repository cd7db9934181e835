"""A handwritten player with SB3's `predict`, so that it can be driven through an env."""

from __future__ import annotations

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import Autoreset

from gym_matrixgames.engine.drawing import BAD_STRATEGY, bad_strategy, draw_move
from gym_matrixgames.engine.inspecting import all_players_in, own_methods, refuse_mind_readers
from gym_matrixgames.engine.lanes import PlainLanes
from gym_matrixgames.engine.proxy import try_reset
from gym_matrixgames.engine.streams import AGENT, checked_seed, key_of
from gym_matrixgames.envs.config import Config, MatrixConfig, StoneConfig, configs_of
from gym_matrixgames.envs.wrapper_check import check_wrappers, layers
from gym_matrixgames.games.stones import playable
from gym_matrixgames.players.registry import PlayerLike, own_player
from gym_matrixgames.support.types import Observations
from gym_matrixgames_agents import Player, StonePlayer
from gym_matrixgames_agents.copying import copy_of
from gym_matrixgames_agents.player import AnyPlayer


def _resets_a_step_late(env: object) -> bool:
    mode = getattr(getattr(env, "unwrapped", env), "autoreset_mode", None)
    if mode is None:
        return any(isinstance(layer, Autoreset) for layer in layers(env))
    return mode is AutoresetMode.NEXT_STEP


class PlayerPolicy:
    """A player with SB3's `predict`, as `as_policy` returns it."""

    def __init__(self, player: PlayerLike, env: object, seed: int | None) -> None:
        self._configs, self._seed = configs_of(env), checked_seed(seed)
        self._env, self._config = env, self._configs[0]
        check_wrappers(env)
        if self._config.layout.games > 1:
            raise ValueError(
                "A player cannot follow a match of several games from the observations alone. "
                "Score it with simulate_stones, and give any population per_run=True."
            )
        self._sees_endings = _resets_a_step_late(env)
        stones = isinstance(self._config, StoneConfig)
        self._kind: type[_Reader] = _StoneReader if stones else _MatrixReader
        self._player = own_player(player, StonePlayer) if stones else own_player(player, Player)
        refuse_mind_readers(all_players_in(self._player))
        for config in self._configs:
            try_reset(self._player, config.game)
            for part in self._kind.needed_parts(self._player, config):
                if part not in config.slices:
                    raise ValueError(
                        f"A player follows this game through {part!r}. Add it to observe=, and "
                        "keep history above 0."
                    )
        self._readers: list[_Reader] = []

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = False,
    ) -> tuple[Any, None]:
        """Choose the next action. Call this once for every step.

        Args:
            observation: One observation, or a batch with one row for each env.
            state: Ignored. The player keeps its own memory.
            episode_start: Whether an episode has just started, for each env.
            deterministic: Ignored. A player's mixing is part of its rule.

        Returns:
            The action, or the actions for a batch, and then None in place of SB3's state.

        Raises:
            ValueError: The observation is not one that the env could give.
        """
        batch = np.atleast_2d(observation)
        if batch.shape[1:] != (self._config.layout.size,):
            raise ValueError(
                f"This policy expects observations of {self._config.layout.size} numbers, not of "
                f"shape {np.shape(observation)}. Call as_policy with the env that it will play."
            )
        while len(self._readers) < len(batch):
            index = len(self._readers)
            config, seed = self._configs[index % len(self._configs)], self._seed + index
            self._readers.append(self._kind(self._player, config, seed, self._sees_endings))
        if not all(f.config.could_show(row) for f, row in zip(self._readers, batch, strict=False)):
            raise not_the_envs()
        self._follow_chosen_games(batch)
        starts = np.broadcast_to(episode_start, len(batch))
        actions = np.array([self._readers[i].act(row, starts[i]) for i, row in enumerate(batch)])
        return actions.reshape(np.shape(observation)[:-1]), None

    def _follow_chosen_games(self, batch: Observations) -> None:
        """Give each reader whose match is starting the game of that episode.

        A matrix env's `reset` may choose another game for one episode.
        """
        readers = enumerate(zip(self._readers, batch, strict=False))
        starting = [i for i, (reader, row) in readers if not reader.shows(row, "history")]
        if starting and self._kind is _MatrixReader:
            configs = configs_of(self._env, now=True)
            for index in starting:
                reader = self._readers[index]
                reader.config = configs[index % len(configs)]
                reader.lanes.game = reader.config.game


def as_policy(player: PlayerLike, env: object, *, seed: int | None = None) -> PlayerPolicy:
    """Give a player SB3's `predict`, so that `evaluate_policy` can score it on an env.

    Args:
        player: A player or a spec. It is copied.
        env: The env or vector env in which it will play. The player follows the game through
            the observations, so they must not be transformed.
        seed: For the player's random draws. By default, a new one.

    Returns:
        An object with the method `predict`. Call that once for every step.

    Raises:
        ValueError: The player does not fit the game, the observation lacks a part that it needs,
            or a wrapper of `env` is not supported.

    Example:
        >>> import gymnasium as gym
        >>> import gym_matrixgames as mg
        >>> env = gym.make("MatrixGame-v0", game="rps", opponent="sequence([0])")
        >>> policy = mg.as_policy("beat_last", env, seed=0)
        >>> observation, info = env.reset(seed=0)
        >>> for _ in range(3):
        ...     action, _ = policy.predict(observation)
        ...     observation, reward, *_ = env.step(action)
        >>> reward
        1.0
    """
    return PlayerPolicy(player, env, seed)


def not_the_envs() -> ValueError:
    return ValueError(
        "The env could not give this observation. A player needs the env's own, so do not "
        "normalise or sample them."
    )


class _Reader:
    """One env's copy of the player, which learns what happened from the observations alone."""

    def __init__(self, player: AnyPlayer, config: Config, seed: int, sees_endings: bool) -> None:
        self.lanes = PlainLanes(copy_of(player), config.game, AGENT)
        self.player, self.config, self.key = self.lanes.player(0), config, key_of(seed)
        self.episodes = self.turn = 0
        self.sees_endings = sees_endings
        """Whether it is also asked to act on each episode's last observation, to no effect."""

    @staticmethod
    def needed_parts(player: AnyPlayer, config: Config) -> list[str]:
        return ["history"]

    def shows(self, observation: Observations, part: str) -> bool:
        return part in self.config.slices and bool(observation[self.config.slices[part]].any())

    def read(self, observation: Observations, part: str) -> int:
        values = observation[self.config.slices[part]]
        newest = values[: self.config.layout.opponent_moves] if part == "history" else values
        if newest.sum() != 1:
            raise not_the_envs()
        return int(newest.argmax())

    def draw(self) -> int:
        moves = self.config.layout.moves
        move = draw_move(self.player, moves, self.lanes.moves(0).random())
        self.turn += 1
        if move == BAD_STRATEGY:
            raise bad_strategy(self.lanes.bare_player(0), moves, f"round {self.turn}")
        return move

    def act(self, observation: Observations, starting: bool | None) -> int:
        raise NotImplementedError


class _MatrixReader(_Reader):
    player: Player
    config: MatrixConfig
    move = 0

    def act(self, observation: Observations, starting: bool | None) -> int:
        # Only a reset empties the history, whereas `starting` may come with a last observation.
        if not self.episodes or not self.shows(observation, "history"):
            self.lanes.begin(0, self.key, self.episodes)
            self.episodes, self.turn = self.episodes + 1, 0
        else:
            self.player.observe(self.config.game, self.move, self.read(observation, "history"))
        self.move = self.draw()
        return self.move


class _StoneReader(_Reader):
    player: StonePlayer
    config: StoneConfig
    playing = False
    left = 0
    """The pile after this player's last move, or as it found it if there was none to make."""

    @staticmethod
    def needed_parts(player: AnyPlayer, config: Config) -> list[str]:
        """The parts of the observation that the player needs to follow the game.

        Only the history shows the take with which the opponent opened.
        """
        watches = any("observe" in own_methods(part) for part in all_players_in(player))
        opened = config.options()["first"] != "agent"
        return ["pile", "history"] if watches and opened else ["pile"]

    def act(self, observation: Observations, starting: bool | None) -> int:
        game, stones = self.config.game, self.read(observation, "pile")
        if not self.episodes:
            self.lanes.begin(0, self.key, 0)
        if self.playing:
            if self.is_ending(observation, stones):
                self.finish([a for a in self.last_takes() if self.left - game.takes[a] == stones])
                return 0
            if not self.is_opening(observation, stones, starting):
                self.player.observe(game, self.left, game.takes.index(self.left - stones), False)
                return self.move_from(stones)
            self.finish(self.last_takes())
        self.episodes, self.turn, self.playing = self.episodes + 1, 0, True
        if self.shows(observation, "history"):
            opening = self.read(observation, "history")
            self.player.observe(game, stones + game.takes[opening], opening, False)
        return self.move_from(stones)

    def has_moved(self, observation: Observations) -> bool | None:
        """Whether the agent has moved in the observed game, or None if that is not shown."""
        if "turn" in self.config.slices:
            return self.read(observation, "turn") > 0
        if "own_history" in self.config.slices:
            return self.shows(observation, "own_history")
        return None

    def is_ending(self, observation: Observations, stones: int) -> bool:
        """Whether this is the last observation of the game being played.

        A pile that allows no take ends this game, unless it opens one that is already over.
        """
        if stones >= self.config.game.smallest_take:
            return False
        moved = self.has_moved(observation)
        return self.sees_endings if moved is None or not self.turn else moved

    def is_opening(self, observation: Observations, stones: int, starting: bool | None) -> bool:
        """Whether this is a new game's first observation. Raise if that cannot be told."""
        game, taken = self.config.game, self.left - stones
        if starting or taken not in game.takes or stones < game.smallest_take:
            return True
        if (moved := self.has_moved(observation)) is not None:
            return not moved
        rules = game.options()
        opens_first = rules["first"] == "agent"
        if "history" in self.config.slices:
            shown = observation[self.config.slices["history"]]
            if not shown[game.takes.index(taken)]:
                return True
            if opens_first or shown.sum() > 1:
                return False
        lowest_opening = np.min(rules["stones"]) - (0 if opens_first else max(game.takes))
        told = starting is not None or self.sees_endings
        if not told and self.last_takes() and stones >= lowest_opening:
            raise ValueError(
                f"A pile of {stones} could be this game or the next. Pass episode_start to "
                "predict, or add 'turn' to observe=."
            )
        return False

    def last_takes(self) -> list[int]:
        """The actions with which the opponent could have ended the game."""
        game = self.config.game
        rests = [self.left - take for take in game.takes]
        return [action for action, rest in enumerate(rests) if 0 <= rest < game.smallest_take]

    def finish(self, last_takes: list[int]) -> None:
        game = self.config.game
        if len(last_takes) == 1:
            self.player.observe(game, self.left, last_takes[0], False)
        stuck = self.left < game.smallest_take
        if stuck or last_takes:
            self.player.finish(game, (stuck and self.turn > 0) != game.misere)
        else:
            self.player.abandon(game)
        self.playing = False

    def move_from(self, stones: int) -> int:
        game, self.left = self.config.game, stones
        if stones < game.smallest_take:
            return 0
        self.player.plan(game, stones, self.turn)
        action = playable(game, stones, self.draw())
        self.player.observe(game, stones, action, True)
        self.left -= game.takes[action]
        return action
