"""The env MatrixGame-v0, and its rules in the form that the vector envs compile."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gym_matrixgames.engine.drawing import BAD_STRATEGY, draw_move
from gym_matrixgames.engine.lanes import PlainLanes
from gym_matrixgames.games.loading import GameLike
from gym_matrixgames.players.registry import PlayerLike
from gym_matrixgames.support.types import Floats, IntVector, Observations
from gym_matrixgames_agents import Player

from .base import Dynamics, OpponentEnv, Step, checked_action, reset_needed
from .config import MATRIX_OBSERVED, MatrixConfig
from .observations import FAULTY, NO_ACTION, OPEN, THEIRS, TURNS, note_round
from .opponents import ONLY_LANE, MatrixOpponent, MatrixOpponents
from .options import warn_of_unknown
from .rendering import renderer_for


class MatrixGameEnv(OpponentEnv[MatrixOpponent]):
    """A repeated matrix game against one opponent: `gym.make("MatrixGame-v0")`.

    ## Description
    In each round, the agent and the opponent choose a move at the same time. One step is one
    round, and one episode is one match. The agent has m moves, and the opponent has k.

    ## Action Space
    `Discrete(m)`: a row of the matrix, or a column with `seat=1`.

    ## Observation Space
    A flat float32 `Box` in [0, 1]. It holds the parts that `observe` names, always in this
    order. `observation_slices` says where each one is.

    | Part | Holds |
    |---|---|
    | `history` | The opponent's last `history` moves, one-hot, newest first |
    | `frequencies` | The share of the rounds in which it played each of its k moves |
    | `own_history` | The agent's last `history` moves |
    | `clock` | The share of `rounds` that has been played |
    | `contexts` | Forecasts of the opponent's next move, and the last 3 moves of both sides |
    | `blend` | Two weighted averages of many forecasts, with how often each was right |
    | `reward` | The last `history` rewards, scaled, and three moving averages |
    | `payoffs` | The agent's m × k payoffs, scaled to [0, 1], row by row |

    ## Rewards
    The agent's payoff in that round, as the matrix gives it.

    ## Starting State
    No round has been played, and every part but `payoffs` is zero. The opponent has no memory of
    earlier episodes. For one episode, `reset(options={"opponent": spec})` chooses another
    opponent, and `reset(options={"game": game})` another game of the same shape.

    ## Episode End
    The episode is truncated after `rounds` steps. It never terminates.

    ## Arguments
    | Argument | Default | Meaning |
    |---|---|---|
    | `game` | `"chaves"` | Anything that `load_game` takes |
    | `opponent` | `"random_mix"` | A player or a spec |
    | `rounds` | 200 | The length of an episode |
    | `history` | 10 | How many last moves are observed |
    | `observe` | `("history", "frequencies")` | The parts of the observation |
    | `seat` | 0 | The agent chooses rows (0) or columns (1) |
    | `render_mode` | `None` | `"ansi"`, `"human"` or `"rgb_array"` |

    ## Info
    "opponent_action" is the opponent's move, or -1 after a reset. Against a population, "member"
    is the index of the one that plays this episode.
    """

    game_config: MatrixConfig

    def __init__(
        self,
        game: GameLike = "chaves",
        opponent: PlayerLike = "random_mix",
        rounds: int = 200,
        history: int = 10,
        *,
        observe: Sequence[str] = MATRIX_OBSERVED,
        seat: int = 0,
        render_mode: str | None = None,
    ) -> None:
        config = MatrixConfig(game, rounds, history, observe, seat)
        self._make_opponent = MatrixOpponents(config)
        super().__init__(config, self._make_opponent(opponent), render_mode)
        self._payoffs: list[list[float]] = config.game.payoffs.tolist()
        self._moves, self._rounds = config.layout.moves, config.layout.rounds

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """Start a match."""
        warn_of_unknown(options, known=["opponent", "game"])
        # This comes first, so that a refused option changes nothing.
        config, self._opponent = self._game_and_opponent(options or {})
        if config is not self.episode_config:
            self.episode_config, self._payoffs = config, config.game.payoffs.tolist()
            self._observer, self._renderer = config.observer(), renderer_for(config)

        key, episode = self._seed_episode(seed)
        self._opponent.begin(ONLY_LANE, key, episode)
        self._member_info = self._opponent.member_info()
        self._state[TURNS], self._state[OPEN] = 0, True
        self._observer.clear()

        info = {"opponent_action": NO_ACTION, **self._member_info}
        if self.render_mode:
            self._renderer.start(info, self.render_mode)
        return self._observer.observation.copy(), info

    def step(self, action: Any) -> Step:
        """Play one round."""
        state = self._state
        if not state[OPEN]:
            raise reset_needed(started=state[TURNS] > 0)
        action = checked_action(action, self._moves)

        opponent_action = self._opponent.move(round_number=state[TURNS] + 1)
        reward = self._payoffs[action][opponent_action]
        self._opponent.observe(opponent_action, action)

        note_round(state, action, opponent_action)
        self._observer.update(state, reward)
        truncated = state[TURNS] == self._rounds
        state[OPEN] = not truncated

        info = {"opponent_action": opponent_action, **self._member_info}
        if self.render_mode:
            self._renderer.note(action, reward, info, self.render_mode)
        return self._observer.observation.copy(), reward, False, truncated, info

    def _game_and_opponent(self, options: dict[str, Any]) -> tuple[MatrixConfig, MatrixOpponent]:
        """Return the config and opponent that `reset`'s options ask for, or else the usual ones."""
        game, opponent = options.get("game"), options.get("opponent")
        if game is not None:
            config = self.game_config.with_game(game)
            if opponent is None:
                opponent = self._usual_opponent.bare_player(ONLY_LANE)
            return config, MatrixOpponents(config)(opponent)
        if opponent is not None:
            return self.game_config, self._make_opponent(opponent)
        return self.game_config, self._usual_opponent

    def _dynamics(self) -> Dynamics:
        rules = _Rules(np.array(self.game_config.game.payoffs), self._rounds)
        return Dynamics(rules, start_match, play_round, {"opponent_action": THEIRS}, in_rounds=True)


# The same rules for the vector envs, which compile them. Each match has a lane of `opponents`.


class _Rules(NamedTuple):
    payoffs: Floats
    rounds: int


def start_match(
    rules: _Rules,
    opponents: PlainLanes[Player],
    lane: int,
    state: IntVector,
    key: int,
    episode: int,
) -> None:
    """Do for one lane what `reset` does."""
    opponents.begin(lane, key, episode)
    state[TURNS], state[THEIRS], state[FAULTY] = 0, NO_ACTION, 0


def play_round(
    rules: _Rules, opponents: PlainLanes[Player], lane: int, state: IntVector, action: int
) -> float:
    """Do for one lane what `step` does, and return the reward."""
    opponent = opponents.player(lane)
    theirs = draw_move(opponent, rules.payoffs.shape[1], opponents.moves(lane).random())
    if theirs == BAD_STRATEGY:
        state[FAULTY] = 1
        return 0.0
    opponent.observe(opponents.game, theirs, action)
    note_round(state, action, theirs)
    state[OPEN] = state[TURNS] < rules.rounds
    return float(rules.payoffs[action, theirs])
