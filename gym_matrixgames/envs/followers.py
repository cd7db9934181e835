"""Handwritten players that follow an env's game from its observations."""

import copy
from typing import Any

import numpy as np

from gym_matrixgames.engine.drawing import BAD_STRATEGY, bad_strategy, draw_move
from gym_matrixgames.engine.inspecting import all_players_in, own_methods
from gym_matrixgames.engine.lanes import PlainLanes
from gym_matrixgames.engine.streams import AGENT, key_of
from gym_matrixgames.games.stones import playable
from gym_matrixgames_agents import Player, StonePlayer

from .base_setting import Setting


def not_the_envs() -> ValueError:
    return ValueError(
        "The env could not give this observation. A player needs the env's own, so do not "
        "normalise or sample them."
    )


class Follower:
    """One env's copy of the player, which learns what happened from the observations alone."""

    def __init__(self, player: Any, setting: Setting, seed: int, sees_endings: bool) -> None:
        self.player, self.setting, self.key = copy.deepcopy(player), setting, key_of(seed)
        self.lanes = PlainLanes(self.player, setting.game, AGENT)
        self.episodes = self.turn = 0
        self.sees_endings = sees_endings
        """Whether it is also asked to act on each episode's last observation, to no effect."""

    def shows(self, observation: Any, part: str) -> bool:
        return part in self.setting.slices and bool(observation[self.setting.slices[part]].any())

    def read(self, observation: Any, part: str) -> int:
        values = observation[self.setting.slices[part]]
        newest = values[: self.setting.layout.opponent_moves] if part == "history" else values
        if newest.sum() != 1:
            raise not_the_envs()
        return int(newest.argmax())

    def draw(self) -> int:
        moves = self.setting.layout.moves
        move = draw_move(self.player, moves, self.lanes.moves(0).random())
        self.turn += 1
        if move == BAD_STRATEGY:
            raise bad_strategy(self.player, moves, f"round {self.turn}")
        return move

    def act(self, observation: Any, starting: bool | None) -> int:
        raise NotImplementedError


class MatrixFollower(Follower):
    player_class = Player
    move = 0

    @staticmethod
    def needed_parts(player: Player, setting: Setting) -> list[str]:
        return ["history"]

    def act(self, observation: Any, starting: bool | None) -> int:
        # Only a reset empties the history, whereas `starting` may come with a last observation.
        if not self.episodes or not self.shows(observation, "history"):
            self.lanes.begin(0, self.key, self.episodes)
            self.episodes, self.turn = self.episodes + 1, 0
        else:
            self.player.observe(self.setting.game, self.move, self.read(observation, "history"))
        self.move = self.draw()
        return self.move


class StoneFollower(Follower):
    player_class = StonePlayer
    playing = False
    left = 0
    """The pile after this player's last move, or as it found it if there was none to make."""

    @staticmethod
    def needed_parts(player: StonePlayer, setting: Setting) -> list[str]:
        """Only the history shows the take with which the opponent opened."""
        watches = any("observe" in own_methods(part) for part in all_players_in(player))
        opened = setting.options()["first"] != "agent"
        return ["pile", "history"] if watches and opened else ["pile"]

    def act(self, observation: Any, starting: bool | None) -> int:
        game, stones = self.setting.game, self.read(observation, "pile")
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

    def has_moved(self, observation: Any) -> bool | None:
        """Whether the agent has moved in the observed game, or None if that is not shown."""
        if "turn" in self.setting.slices:
            return self.read(observation, "turn") > 0
        if "own_history" in self.setting.slices:
            return self.shows(observation, "own_history")
        return None

    def is_ending(self, observation: Any, stones: int) -> bool:
        """A pile that allows no take ends this game, unless it opens one that is already over."""
        if stones >= self.setting.game.smallest_take:
            return False
        moved = self.has_moved(observation)
        return self.sees_endings if moved is None or not self.turn else moved

    def is_opening(self, observation: Any, stones: int, starting: bool | None) -> bool:
        game, taken = self.setting.game, self.left - stones
        if starting or taken not in game.takes or stones < game.smallest_take:
            return True
        if (moved := self.has_moved(observation)) is not None:
            return not moved
        rules = game.options()
        opens_first = rules["first"] == "agent"
        if "history" in self.setting.slices:
            shown = observation[self.setting.slices["history"]]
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
        game = self.setting.game
        rests = [self.left - take for take in game.takes]
        return [action for action, rest in enumerate(rests) if 0 <= rest < game.smallest_take]

    def finish(self, last_takes: list[int]) -> None:
        game = self.setting.game
        if len(last_takes) == 1:
            self.player.observe(game, self.left, last_takes[0], False)
        stuck = self.left < game.smallest_take
        if stuck or last_takes:
            self.player.finish(game, (stuck and self.turn > 0) != game.misere)
        else:
            self.player.abandon(game)
        self.playing = False

    def move_from(self, stones: int) -> int:
        game, self.left = self.setting.game, stones
        if stones < game.smallest_take:
            return 0
        self.player.plan(game, stones, self.turn)
        action = playable(game, stones, self.draw())
        self.player.observe(game, stones, action, True)
        self.left -= game.takes[action]
        return action
