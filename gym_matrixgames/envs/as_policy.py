"""A handwritten player with SB3's `predict`, so that it can be driven through an env."""

import copy
from typing import Any

import numpy as np

from gym_matrixgames.engine.drawing import BAD_STRATEGY, bad_strategy, draw_move
from gym_matrixgames.engine.lanes import PlainLanes
from gym_matrixgames.engine.registry import PlayerLike, own_player
from gym_matrixgames.engine.streams import AGENT, checked_seed, key_of
from gym_matrixgames.games.stones import playable
from gym_matrixgames_agents import Player, StonePlayer

from .settings import MatrixSetting, Setting, setting_of


class _Follower:
    """One env's copy of the player, which learns what happened from the observations alone."""

    def __init__(self, player: Any, setting: Setting, seed: int) -> None:
        self.player, self.setting, self.key = copy.deepcopy(player), setting, key_of(seed)
        self.lanes = PlainLanes(self.player, setting.game, AGENT)
        self.episodes = self.turn = 0

    def read(self, observation: Any, part: str) -> int:
        return int(observation[self.setting.slices[part]].argmax())

    def draw(self) -> int:
        moves = self.setting.layout.moves
        move = draw_move(self.player, moves, self.lanes.moves(0).random())
        self.turn += 1
        if move == BAD_STRATEGY:
            raise bad_strategy(self.player, moves, f"round {self.turn}")
        return move

    def act(self, observation: Any, starting: bool) -> int:
        raise NotImplementedError


class _MatrixFollower(_Follower):
    move = 0

    def act(self, observation: Any, starting: bool) -> int:
        if starting or not self.episodes or not observation[self.setting.slices["history"]].any():
            self.lanes.begin(0, self.key, self.episodes)
            self.episodes, self.turn = self.episodes + 1, 0
        else:
            self.player.observe(self.setting.game, self.move, self.read(observation, "history"))
        self.move = self.draw()
        return self.move


class _StoneFollower(_Follower):
    left = 0
    """The pile after this player's last move."""

    def act(self, observation: Any, starting: bool) -> int:
        game, stones = self.setting.game, self.read(observation, "pile")
        if not self.episodes:
            self.lanes.begin(0, self.key, 0)
        elif starting or stones >= self.left:
            # Whoever moved last is known: only the opponent could have taken from a live pile.
            self.player.finish(game, (self.left < game.smallest_take) != game.misere)
        else:
            self.player.observe(game, self.left, game.takes.index(self.left - stones), False)
            return self.move_from(stones)
        self.episodes, self.turn = self.episodes + 1, 0
        layout = self.setting.layout
        if "history" in self.setting.slices and observation[self.setting.slices["history"]].any():
            opening = self.read(observation, "history") % layout.moves
            self.player.observe(game, stones + game.takes[opening], opening, False)
        return self.move_from(stones)

    def move_from(self, stones: int) -> int:
        game = self.setting.game
        if stones < game.smallest_take:
            self.left = game.largest_pile + game.smallest_take  # The opponent moved last.
            return 0
        self.player.plan(game, stones, self.turn)
        action = playable(game, stones, self.draw())
        self.player.observe(game, stones, action, True)
        self.left = stones - game.takes[action]
        return action


class PlayerPolicy:
    def __init__(self, player: PlayerLike, env: Any, seed: int | None) -> None:
        self._setting, self._seed = setting_of(env), checked_seed(seed)
        matrix = isinstance(self._setting, MatrixSetting)
        self._player = own_player(player, Player) if matrix else own_player(player, StonePlayer)
        self._player.reset(self._setting.game, np.random.default_rng(0))
        self._kind: type[_Follower] = _MatrixFollower if matrix else _StoneFollower
        needed = "history" if matrix else "pile"
        if needed not in self._setting.slices:
            raise ValueError(f"A player follows this game through {needed!r}. Add it to observe=.")
        self._followers: list[_Follower] = []

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = False,
    ) -> tuple[Any, None]:
        """The action for one observation, or the actions for a batch, once for every step.

        `deterministic` is ignored: a player's mixing is part of its rule.
        """
        batch = np.atleast_2d(observation)
        if batch.shape[1:] != (self._setting.layout.size,):
            raise ValueError(
                f"This policy expects observations of {self._setting.layout.size} numbers, not of "
                f"shape {np.shape(observation)}. Call as_policy with the env that it will play."
            )
        if batch.min() < 0 or batch.max() > 1:
            raise ValueError("A player needs the env's own observations. Do not normalise them.")
        while len(self._followers) < len(batch):
            seed = self._seed + len(self._followers)
            self._followers.append(self._kind(self._player, self._setting, seed))
        starts = np.broadcast_to(False if episode_start is None else episode_start, len(batch))
        actions = np.array([self._followers[i].act(row, starts[i]) for i, row in enumerate(batch)])
        return actions.reshape(np.shape(observation)[:-1]), None


def as_policy(player: PlayerLike, env: Any, *, seed: int | None = None) -> PlayerPolicy:
    """Give a player SB3's `predict`, so that `evaluate_policy` can score it on `env`."""
    return PlayerPolicy(player, env, seed)
