"""MatrixGame-v0."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gym_matrixgames.engine.drawing import BAD_STRATEGY, draw_move
from gym_matrixgames.engine.lanes import PlainLanes
from gym_matrixgames.games.loading import GameLike
from gym_matrixgames.players.registry import PlayerLike
from gym_matrixgames.support.types import Floats, Wholes
from gym_matrixgames_agents import Player

from .base import Dynamics, OpponentEnv, Step, checked_action, reset_needed
from .config import MATRIX_OBSERVED, Config, MatrixConfig
from .observations import FAULTY, MINE, NO_ACTION, OPEN, THEIRS, TURNS, note_round
from .opponents import MatrixOpponent, MatrixOpponents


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
        super().__init__(config, MatrixOpponents(config), opponent, render_mode)
        self._running = False
        self._moves, self._rounds = config.layout.moves, config.layout.rounds

    def step(self, action: Any) -> Step:
        state, opponent, observer = self._state, self._opponent, self._observer
        if not self._running:
            raise reset_needed(state[TURNS] > 0)
        if type(action) is not int or not 0 <= action < self._moves:
            action = checked_action(action, self._moves)

        theirs = opponent.coming.pop() if opponent.coming else opponent.move(action, state[TURNS])
        reward = self._payoffs[action][theirs]

        # `note_round` and `observer.update` are written out: calling them would add a tenth to a
        # step, and calling `play_round` would more than double it.
        state[TURNS] = played = state[TURNS] + 1
        state[MINE], state[THEIRS] = action, theirs
        for update, view, memory in observer.updates:
            update(observer.layout, view, memory, state, reward)

        self._running = running = played < self._rounds
        info = {"opponent_action": theirs}
        if self._member is not None:
            info["member"] = self._member
        if self.render_mode:
            self._renderer.note(action, reward, info, self.render_mode)
        return observer.observation.copy(), reward, False, not running, info

    def _chosen(self, options: dict[str, Any]) -> tuple[Config, MatrixOpponent]:
        if options.get("game") is None:
            return super()._chosen(options)
        config, spec = self.game_config.with_game(options["game"]), options.get("opponent")
        return config, MatrixOpponents(config)(
            self._usual_opponent.bare_player(0) if spec is None else spec
        )

    def _play_by(self, config: Config) -> None:
        assert isinstance(config, MatrixConfig)
        super()._play_by(config)
        self._payoffs = config.game.payoffs.tolist()

    def _start(self, opponent: MatrixOpponent, key: int) -> dict[str, int]:
        """`reset`, once the opponent is chosen. Returns the info."""
        opponent.begin(0, key, self._episode)
        self._face(opponent)
        self._state[TURNS], self._running = 0, True
        return {"opponent_action": NO_ACTION}

    def _dynamics(self) -> Dynamics:
        rules = _Rules(np.array(self.game_config.game.payoffs), self._rounds)
        return Dynamics(rules, start_match, play_round, {"opponent_action": THEIRS}, True)


# The same rules for the vector envs, which compile them. Each match has a lane of `opponents`.


class _Rules(NamedTuple):
    payoffs: Floats
    rounds: int


def start_match(
    rules: _Rules, opponents: PlainLanes[Player], lane: int, state: Wholes, key: int, episode: int
) -> None:
    opponents.begin(lane, key, episode)
    state[TURNS], state[THEIRS], state[FAULTY] = 0, NO_ACTION, 0


def play_round(
    rules: _Rules, opponents: PlainLanes[Player], lane: int, state: Wholes, action: int
) -> float:
    opponent = opponents.player(lane)
    theirs = draw_move(opponent, rules.payoffs.shape[1], opponents.moves(lane).random())
    if theirs == BAD_STRATEGY:
        state[FAULTY] = 1
        return 0.0
    opponent.observe(opponents.game, theirs, action)
    note_round(state, action, theirs)
    state[OPEN] = state[TURNS] < rules.rounds
    return float(rules.payoffs[action, theirs])
