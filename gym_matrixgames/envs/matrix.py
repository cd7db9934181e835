"""The matrix game's setting, and MatrixGame-v0."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gym_matrixgames.engine.drawing import BAD_STRATEGY, bad_strategy, choose_many, draw_move
from gym_matrixgames.engine.inspecting import own_methods
from gym_matrixgames.engine.lanes import PlainLanes
from gym_matrixgames.engine.streams import OPPONENT
from gym_matrixgames.engine.switching import SwitchingLanes, SwitchingPlayer, is_heavy
from gym_matrixgames.games.loading import GameLike, load_game
from gym_matrixgames.games.matrix import game_data
from gym_matrixgames.players.registry import PlayerLike
from gym_matrixgames.support.limits import LONGEST_HISTORY, LONGEST_RUN
from gym_matrixgames.support.types import Floats
from gym_matrixgames_agents import Player, checks
from gym_matrixgames_agents.mixes import TIE

from .base import Observation, OpponentEnv, checked_action, reset_needed
from .base_setting import Setting
from .followers import MatrixFollower
from .lane_loops import LaneLoops, lane_loops
from .matrix_rounds import MatrixRules, play_round, start_match
from .observations import Layout, joined_update
from .options import warn_of_unknown
from .parts import MATRIX_PARTS
from .policy_players import MatrixPolicy
from .scenes import MatrixScene
from .state import MINE, NO_ACTION, THEIRS, TURNS

MATRIX_OBSERVED = ("history", "frequencies")
SHAPED_RANGE = 6.0
"""That of Chaves's game, on which the presets were tuned."""
DEEPEST_LOSS = 1000 * SHAPED_RANGE
"""A larger one would teach nothing more, and could overflow a network's floats."""
MOVES_AHEAD = 256
"""An opponent that ignores the play has its moves drawn in batches, which is faster."""
HEAVY_OPPONENTS_KEPT = 8


class MatrixSetting(Setting):
    kind, parts = "matrix", MATRIX_PARTS
    info = {"opponent_action": THEIRS}  # noqa: RUF012
    truncates = simultaneous = shapes_rewards = True
    policy_class, follower_class = MatrixPolicy, MatrixFollower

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
        self._arrange(observe, layout)

    def options(self) -> dict[str, Any]:
        rules = {"game": self.whole_game, "seat": self.seat, "rounds": self.layout.rounds}
        return rules | super().options()

    def describe(self) -> dict[str, Any]:
        return self.options() | {"game": game_data(self.whole_game)}

    def shaped(self, rewards: Floats) -> Floats:
        """Centred on the value, and scaled. What a forbidden move pays must not swamp the rest."""
        origin, span, _, worst = self.game.scale
        centre, unit = min(max(self.game.value, origin), origin + span), SHAPED_RANGE / span
        gains = (np.maximum(rewards, min(origin, worst)) - centre) * unit
        # Only the opponent's forbidden move pays more than the top of the range.
        top = (origin + span - centre) * unit
        gains = np.where(gains > top + TIE, top + np.log1p(np.abs(gains - top)), gains)
        # Rounding must not decide whether a reward that equals the value is above or below it.
        return np.where(np.abs(gains) < TIE, 0.0, np.maximum(gains, -DEEPEST_LOSS))

    def is_general_sum(self) -> bool:
        mine = self.game
        near = np.unravel_index(np.abs(mine.payoffs - mine.value).argmin(), mine.payoffs.shape)
        gains, losses = mine.payoffs, -mine.opponent_payoffs
        gains, losses = ((table - table[near]) / (np.ptp(table) or 1) for table in (gains, losses))
        return not np.allclose(gains, losses, rtol=1e-6, atol=0)

    def env(self, opponent: PlayerLike) -> MatrixGameEnv:
        return MatrixGameEnv(opponent=opponent, **self.options())

    def scene(self) -> MatrixScene:
        return MatrixScene(self.game, self.whole_game.name, self.layout.rounds)

    def loops(self) -> LaneLoops:
        update = joined_update(self.parts, self.layout.observed)
        return lane_loops(start_match, play_round, update, shows_start=False)

    def compiled_rules(self) -> Any:
        return MatrixRules(np.array(self.game.payoffs, order="C"), self.layout.rounds)

    def legal(self, states: NDArray[np.int64]) -> NDArray[np.bool_]:
        return np.ones((len(states), self.layout.moves), dtype=np.bool_)

    def moment(self, state: Any, episode: int) -> str:
        return f"round {state[TURNS] + 1}"

    def check_same_game(self, game: Any) -> None:
        if game is not self.game and not (
            np.array_equal(game.payoffs, self.game.payoffs)
            and np.array_equal(game.opponent_payoffs, self.game.opponent_payoffs)
        ):
            raise ValueError(
                f"This policy was trained in seat {self.seat} of "
                f"{self.whole_game.name}, and the payoffs here are different. "
                "Pass that game (the default is chaves), or train another policy (with seat=1 "
                "for the column player)."
            )


class MatrixGameEnv(OpponentEnv):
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

    ## Rewards
    The agent's payoff in that round, as the matrix gives it.

    ## Starting State
    No round has been played, and the observation is all zeros. The opponent has no memory of
    earlier episodes. `reset(options={"opponent": spec})` chooses another for one episode.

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

    _player_class = Player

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
        setting = MatrixSetting(game, rounds, history, observe, seat)
        self._heavy: dict[bytes, SwitchingLanes] = {}
        super().__init__(setting, opponent, render_mode)
        self._face(self._opponents)
        self._running = False
        self._coming_moves: list[int] = []
        # A named tuple's fields are slow to read at every step.
        self._moves, self._rounds = setting.layout.moves, setting.layout.rounds
        self._payoffs = setting.game.payoffs.tolist()

    def _lanes_for(self, opponent: Any) -> PlainLanes:
        game = self._setting.opponent_game
        if not is_heavy(opponent, game):
            return super()._lanes_for(opponent)
        import cloudpickle

        # One episode is too short to start compiling, so an equal opponent is used again.
        key = cloudpickle.dumps(opponent)
        if key not in self._heavy:
            if len(self._heavy) == HEAVY_OPPONENTS_KEPT:
                del self._heavy[next(iter(self._heavy))]
            self._heavy[key] = SwitchingLanes(SwitchingPlayer(opponent), game, OPPONENT)
        return self._heavy[key]

    def _reseed(self, generator: np.random.Generator) -> None:
        super()._reseed(generator)
        self._coming_moves = []

    def _face(self, opponents: PlainLanes) -> None:
        # The lane's own player is the one to step: a SwitchingPlayer, if the opponent is heavy.
        self._opponents, self._opponent = opponents, PlainLanes.player(opponents, 0)
        self._never_changes = "observe" not in own_methods(self._opponent)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        warn_of_unknown(options, known=["opponent"])
        opponents, key = self._opponents_in(options), self._next_episode(seed)
        if opponents is not self._opponents:
            self._face(opponents)
        opponents.begin(0, key, self._episode)
        self._note_member()
        self._coming_moves = []
        self._state[TURNS] = 0
        self._running = True
        self._observer.clear()
        info = self._with_member({"opponent_action": NO_ACTION})
        if self.render_mode:
            self._scene.start(info, self.render_mode)
        return self._observer.observation.copy(), info

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        state, observer, coming = self._state, self._observer, self._coming_moves
        if not self._running:
            raise reset_needed(self._state[TURNS] > 0)
        if type(action) is not int or not 0 <= action < self._moves:
            action = checked_action(action, self._moves)
        theirs = coming.pop() if coming else self._opponents_move(action)
        state[TURNS] = played = state[TURNS] + 1
        state[MINE], state[THEIRS] = action, theirs
        reward, info = self._payoffs[action][theirs], {"opponent_action": theirs}
        if self._member is not None:
            info["member"] = self._member
        # Calling the observer's own loop would add a twentieth to a step.
        for update, view, memory in observer.updates:
            update(observer.layout, view, memory, state, reward)

        self._running = running = played < self._rounds
        if self.render_mode:
            self._scene.note(action, reward, info, self.render_mode)
        return observer.observation.copy(), reward, False, not running, info

    def _opponents_move(self, action: int) -> int:
        opponent, moves, rng = self._opponent, self._layout.opponent_moves, self._opponents.moves(0)
        theirs = draw_move(opponent, moves, rng.random())
        if theirs == BAD_STRATEGY:
            raise bad_strategy(
                self._opponents.player(0), moves, self._setting.moment(self._state, self._episode)
            )
        if not self._never_changes:
            opponent.observe(self._opponents.game, theirs, action)
        elif ahead := min(MOVES_AHEAD, self._rounds - self._state[TURNS] - 1):
            self._coming_moves = choose_many(opponent.strategy, rng.random(ahead))[::-1]
        return theirs
