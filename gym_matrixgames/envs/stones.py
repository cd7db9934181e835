"""The stone game's setting, and StoneGame-v0."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gym_matrixgames.engine.drawing import bad_strategy
from gym_matrixgames.engine.stone_loop import compiled_rules
from gym_matrixgames.games.stones import PILE, StoneGame
from gym_matrixgames.players.registry import PlayerLike
from gym_matrixgames.support.limits import LONGEST_HISTORY
from gym_matrixgames_agents import StonePlayer, checks

from .base import Observation, OpponentEnv, checked_action, reset_needed
from .base_setting import Setting
from .followers import StoneFollower
from .lane_loops import LaneLoops, lane_loops
from .observations import Layout, joined_update
from .options import warn_of_unknown
from .parts import STONE_PARTS
from .policy_players import StonePolicy
from .scenes import StoneScene
from .state import FAULTY, MINE, OPEN, THEIRS
from .stone_turns import abandon_game, open_game, play_turn, start_game

STONE_OBSERVED = ("history", "pile", "turn")
STONE_HISTORY = 4


class StoneSetting(Setting):
    kind, parts = "stones", STONE_PARTS
    info = {"opponent_action": THEIRS, "played_action": MINE, "stones": PILE}  # noqa: RUF012
    truncates = simultaneous = False
    policy_class, follower_class = StonePolicy, StoneFollower

    def __init__(
        self,
        stones: int | Sequence[int] = 20,
        takes: Sequence[int] = (1, 2),
        first: str = "agent",
        misere: bool = False,
        history: int = STONE_HISTORY,
        observe: Sequence[str] = STONE_OBSERVED,
    ) -> None:
        self.game = self.opponent_game = game = StoneGame(stones, takes, first, misere)
        history = checks.whole("history", history, 0, LONGEST_HISTORY)
        moves = len(game.takes)
        layout = Layout(
            history, moves, moves, largest_pile=game.largest_pile, most_turns=game.most_turns
        )
        self._arrange(observe, layout)
        self.step_limit = game.most_turns + 1

    def options(self) -> dict[str, Any]:
        return dict(self.game.options()) | super().options()

    def env(self, opponent: PlayerLike) -> StoneGameEnv:
        return StoneGameEnv(opponent=opponent, **self.options())

    def scene(self) -> StoneScene:
        return StoneScene(self.game)

    def loops(self) -> LaneLoops:
        update = joined_update(self.parts, self.layout.observed)
        return lane_loops(start_game, play_turn, update, shows_start=True)

    def compiled_rules(self) -> Any:
        return compiled_rules(self.game)

    def legal(self, states: NDArray[np.int64]) -> NDArray[np.bool_]:
        return np.asarray(states[:, PILE, None] >= self.game.takes)

    def moment(self, state: Any, episode: int) -> str:
        return f"game {episode}"

    def check_same_game(self, game: Any) -> None:
        trained = self.game
        same_rules = (tuple(game.takes), game.misere) == (trained.takes, trained.misere)
        if not same_rules or game.largest_pile > trained.largest_pile:
            raise ValueError(
                f"This policy was trained with takes={trained.takes}, misere={trained.misere} and "
                f"at most {trained.largest_pile} stones. Use those rules, or train another policy."
            )


class StoneGameEnv(OpponentEnv):
    """The stone game against one opponent: `gym.make("StoneGame-v0")`.

    ## Description
    Two players take stones from a pile in turn. One with no legal take loses, or wins in misère
    play. One step is the agent's take and the opponent's reply. One episode is one stone game.

    ## Action Space
    `Discrete(len(takes))`: action i takes `takes[i]` stones. A take that is too large is played
    as the largest legal one. `action_masks()` says which are legal.

    ## Observation Space
    A flat float32 `Box` in [0, 1]. It holds the parts that `observe` names, all one-hot and
    always in this order. `observation_slices` says where each one is.

    | Part | Holds |
    |---|---|
    | `history` | The opponent's last `history` actions, newest first |
    | `pile` | How many stones are left |
    | `turn` | How many moves the agent has made |
    | `own_history` | The agent's last `history` actions |

    ## Rewards
    +1 for a win, -1 for a loss, and 0 until then.

    ## Starting State
    The pile is full, unless the opponent starts: then it has already made its first take. An
    opponent that learns keeps what it has learned, until a reset with a seed.
    `reset(options={"opponent": spec})` chooses another for one episode, with no memory.

    ## Episode End
    The episode terminates when the stone game is over. If that happens before the agent's first
    move, the first step says so. It is never truncated.

    ## Arguments
    | Argument | Default | Meaning |
    |---|---|---|
    | `stones` | 20 | The pile, or `(smallest, largest)` to draw it for each episode |
    | `takes` | `(1, 2)` | The numbers of stones that a move may take |
    | `opponent` | `"random"` | A stone player or a spec |
    | `first` | `"agent"` | Who starts: `"agent"`, `"opponent"` or `"random"` |
    | `misere` | `False` | Whether the player who moves last loses |
    | `history` | 4 | How many last actions are observed |
    | `observe` | `("history", "pile", "turn")` | The parts of the observation |
    | `render_mode` | `None` | `"ansi"`, `"human"` or `"rgb_array"` |

    ## Info
    "stones" is the pile. "played_action" and "opponent_action" are the actions that were really
    played, or -1 where there was none. Against a population, "member" is the index of the one
    that plays this episode.
    """

    _player_class = StonePlayer

    def __init__(
        self,
        stones: int | Sequence[int] = 20,
        takes: Sequence[int] = (1, 2),
        opponent: PlayerLike = "random",
        *,
        first: str = "agent",
        misere: bool = False,
        history: int = STONE_HISTORY,
        observe: Sequence[str] = STONE_OBSERVED,
        render_mode: str | None = None,
    ) -> None:
        setting = StoneSetting(stones, takes, first, misere, history, observe)
        super().__init__(setting, opponent, render_mode)
        self._game = setting.game

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        warn_of_unknown(options, known=["opponent"])
        opponents, usual = self._opponents_in(options), self._usual_opponents
        key = self._next_episode(seed)
        if self._episode == 0:
            usual.begin(0, key, 0)
        else:
            abandon_game(self._game, self._opponents, 0, self._state)
        if opponents is not usual:
            opponents.begin(0, key, self._episode)
        self._opponents = opponents
        self._note_member()
        # The piles come in the same order, whoever plays.
        open_game(self._game, opponents, 0, self._state, usual.dealing(0))
        self._observer.clear()
        info = self._take_in(0.0)
        if self.render_mode:
            self._scene.start(info, self.render_mode)
        return self._observer.observation.copy(), info

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not self._state[OPEN]:
            raise reset_needed(self._key is not None)
        action = checked_action(action, self._layout.moves)
        reward = play_turn(self._game, self._opponents, 0, self._state, action)
        info = self._take_in(reward)
        if self.render_mode:
            self._scene.note(action, reward, info, self.render_mode)
        return self._observer.observation.copy(), reward, reward != 0, False, info

    def _take_in(self, reward: float) -> dict[str, Any]:
        """Update the observation after a deal or a turn, and return the info."""
        if self._state[FAULTY]:
            self._state[OPEN] = 0
            when = self._setting.moment(self._state, self._episode + 1)
            raise bad_strategy(self._opponents.player(0), self._layout.moves, when)
        self._observer.update(self._state, reward)
        info = {name: self._state[place] for name, place in self._setting.info.items()}
        return self._with_member(info)
