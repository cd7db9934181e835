"""The env StoneGame-v0, and its rules, which the vector envs compile."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from numpy.random import Generator

from gym_matrixgames.engine.drawing import BAD_STRATEGY, bad_strategy, draw_move
from gym_matrixgames.engine.lanes import PlainLanes
from gym_matrixgames.engine.stone_loop import compiled_rules, finish_game, plan_take, play_take
from gym_matrixgames.engine.streams import OPPONENT
from gym_matrixgames.games.stones import MOVER, NOBODY, PILE, StoneGame, deal, winner
from gym_matrixgames.players.registry import PlayerLike
from gym_matrixgames.support.types import IntVector, Observations
from gym_matrixgames_agents import StonePlayer

from .base import Dynamics, OpponentEnv, Step, checked_action, reset_needed
from .config import STONE_HISTORY, STONE_OBSERVED, StoneConfig
from .observations import FAULTY, GAMES, MINE, NO_ACTION, OPEN, THEIR_PILE, THEIRS, TURNS, clear
from .opponents import ONLY_LANE, SingleOpponent, stone_opponent
from .options import refuse_choices, warn_of_unknown

INFO = {"opponent_action": THEIRS, "played_action": MINE, "stones": PILE}
Opponents = PlainLanes[StonePlayer]


class StoneGameEnv(OpponentEnv[SingleOpponent[StonePlayer]]):
    """The stone game against one opponent: `gym.make("StoneGame-v0")`.

    ## Description
    Two players take stones from a pile in turn. One with no legal take loses, or wins in misère
    play. One step is the agent's take and the opponent's reply. One episode is one stone game, or
    a match of `games` against one opponent.

    ## Action Space
    `Discrete(len(takes))`: action i takes `takes[i]` stones. A take that is too large is played
    as the largest legal one. `action_masks()` says which are legal.

    ## Observation Space
    A flat float32 `Box` in [0, 1]. It holds the parts that `observe` names, always in this
    order. `observation_slices` says where each one is. They carry over from game to game.

    | Part | Holds |
    |---|---|
    | `history` | The opponent's last `history` actions, newest first |
    | `pile` | How many stones are left |
    | `turn` | How many moves the agent has made in this game |
    | `own_history` | The agent's last `history` actions |
    | `frequencies` | For each pile, the shares of the opponent's takes there in this episode |

    ## Rewards
    +1 as a game is won, -1 as one is lost, and otherwise 0.

    ## Starting State
    The pile is full, unless the opponent starts: then it has already made its first take. An
    opponent that learns keeps what it has learned, until a reset with a seed. With several
    `games`, it starts afresh in each episode.
    `reset(options={"opponent": spec})` chooses another for one episode, with no memory.

    ## Episode End
    The episode terminates when its last game is over, and is never truncated. The step that ends
    an earlier game shows the start of the next. A game that is over before the agent's first move
    still takes one step.

    ## Arguments
    | Argument | Default | Meaning |
    |---|---|---|
    | `stones` | 20 | The pile, or `(smallest, largest)` to draw it for each game |
    | `takes` | `(1, 2)` | The numbers of stones that a move may take |
    | `opponent` | `"random"` | A stone player or a spec |
    | `first` | `"agent"` | Who starts: `"agent"`, `"opponent"` or `"random"` |
    | `misere` | `False` | Whether the player who moves last loses |
    | `games` | 1 | How many games an episode has |
    | `history` | 4 | How many last actions are observed |
    | `observe` | `("history", "pile", "turn")` | The parts of the observation |
    | `render_mode` | `None` | `"ansi"`, `"human"` or `"rgb_array"` |

    ## Info
    "stones" is the pile. "played_action" and "opponent_action" are the actions that were really
    played in that step's game, or -1 where there was none. Against a population, "member" is the
    index of the one that plays this episode.
    """

    game_config: StoneConfig

    def __init__(
        self,
        stones: int | Sequence[int] = 20,
        takes: Sequence[int] = (1, 2),
        opponent: PlayerLike = "random",
        *,
        first: str = "agent",
        misere: bool = False,
        games: int = 1,
        history: int = STONE_HISTORY,
        observe: Sequence[str] = STONE_OBSERVED,
        render_mode: str | None = None,
    ) -> None:
        config = StoneConfig(stones, takes, first, misere, history, observe, games)
        super().__init__(config, stone_opponent(config, opponent), render_mode)
        self._game, self._games = config.game, config.layout.games

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """Deal the first stone game of an episode."""
        warn_of_unknown(options, known=["opponent", "game"])
        # This comes first, so that a refused option changes nothing.
        opponent, usual = self._opponent_for(options or {}), self._usual_opponent

        key, episode = self._seed_episode(seed)
        if episode == 0 or self._games > 1:  # In single games, it forgets only at a seed.
            usual.begin(ONLY_LANE, key, episode)
        else:
            abandon_game(self._game, self._opponent, ONLY_LANE, self._state)
        if opponent is not usual:
            opponent.begin(ONLY_LANE, key, episode)
        # The member is read now, since a population moves on as soon as a game is over.
        self._opponent, self._member_info = opponent, opponent.member_info()

        # The piles come in the same order, whoever plays.
        dealer = opponent if self._games > 1 else usual
        open_game(self._game, opponent, ONLY_LANE, self._state, dealer.dealing(ONLY_LANE))
        self._check_opponents_strategy()
        self._observer.clear()
        self._observer.update(self._state, reward=0.0)

        info = self._info()
        if self.render_mode:
            self._renderer.start(info, self.render_mode)
        return self._observer.observation.copy(), info

    def step(self, action: Any) -> Step:
        """Play the agent's take, and the opponent's reply."""
        if not self._state[OPEN]:
            raise reset_needed(started=self._key is not None)
        action = checked_action(action, len(self._game.takes))

        reward = play_turn(self._game, self._opponent, ONLY_LANE, self._state, action)
        self._check_opponents_strategy()
        self._observer.update(self._state, reward)
        info = self._info()

        is_over = not self._state[OPEN]
        if is_over and next_game(self._game, self._opponent, ONLY_LANE, self._state, self._games):
            self._check_opponents_strategy()
            self._observer.update(self._state, reward=0.0)
            info["stones"] = self._state[PILE]
        terminated = not self._state[OPEN]

        if self.render_mode:
            self._renderer.note(action, reward, info, self.render_mode)
        return self._observer.observation.copy(), reward, terminated, False, info

    def _opponent_for(self, options: dict[str, Any]) -> SingleOpponent[StonePlayer]:
        """Return the opponent that the options of `reset` ask for, or else the usual one."""
        refuse_choices({"game": options.get("game")}, "Make a new env with the other rules.")
        spec = options.get("opponent")
        return self._usual_opponent if spec is None else stone_opponent(self.game_config, spec)

    def _check_opponents_strategy(self) -> None:
        """Raise the error that the rules below, which must compile, can only flag."""
        if self._state[FAULTY]:
            self._state[OPEN] = False
            player = self._opponent.bare_player(ONLY_LANE)
            when = f"game {(self._state[GAMES] if self._games > 1 else self._episode) + 1}"
            raise bad_strategy(player, len(self._game.takes), when)

    def _info(self) -> dict[str, int]:
        return {name: self._state[place] for name, place in INFO.items()} | self._member_info

    def _dynamics(self) -> Dynamics:
        start = start_match if self._games > 1 else start_game
        rules = compiled_rules(self._game)
        return Dynamics(rules, start, play_turn, INFO, in_rounds=False, next_game=next_game)


# The rules, which the vector envs compile. Each game has a lane of `opponents`.


def play_turn(
    game: StoneGame, opponents: Opponents, lane: int, state: IntVector, action: int
) -> float:
    """Play the agent's take and the reply to it, and return the reward."""
    opponent, state[MINE] = opponents.player(lane), NO_ACTION
    if winner(game, state) == NOBODY:
        state[MINE] = play_take(game, state, action, None, opponent, opponents.game)
        state[TURNS] += 1
    let_opponent_move(game, opponents, lane, state)
    if winner(game, state) == NOBODY:
        return 0.0
    state[OPEN] = 0
    return 1.0 if finish_game(game, state, None, opponent, opponents.game) else -1.0


def let_opponent_move(game: StoneGame, opponents: Opponents, lane: int, state: IntVector) -> None:
    """Draw and play the opponent's take, if it is to move and the game is not over."""
    state[THEIRS] = NO_ACTION
    if state[MOVER] == OPPONENT and winner(game, state) == NOBODY:
        opponent = opponents.player(lane)
        plan_take(state, opponent, opponents.game)
        drawn = draw_move(opponent, len(game.takes), opponents.moves(lane).random())
        if drawn == BAD_STRATEGY:
            state[FAULTY] = 1
        else:
            state[THEIR_PILE] = state[PILE]
            state[THEIRS] = play_take(game, state, drawn, None, opponent, opponents.game)


def start_game(
    game: StoneGame, opponents: Opponents, lane: int, state: IntVector, key: int, episode: int
) -> None:
    """Do for one lane what `reset` does, in episodes of one game."""
    if episode == 0:
        opponents.begin(lane, key, 0)
    else:
        abandon_game(game, opponents, lane, state)
    open_game(game, opponents, lane, state, opponents.dealing(lane))


def start_match(
    game: StoneGame, opponents: Opponents, lane: int, state: IntVector, key: int, episode: int
) -> None:
    """Do for one lane what `reset` does, in episodes of several games."""
    opponents.begin(lane, key, episode)
    open_game(game, opponents, lane, state, opponents.dealing(lane))


def next_game(
    game: StoneGame, opponents: Opponents, lane: int, state: IntVector, games: int
) -> bool:
    """Open the match's next game, and return whether there was one."""
    played = state[GAMES] + 1
    if played < games:
        open_game(game, opponents, lane, state, opponents.dealing(lane))
        state[GAMES] = played
    return played < games


def abandon_game(game: StoneGame, opponents: Opponents, lane: int, state: IntVector) -> None:
    """End a game that `reset` cuts short. Nobody wins, unless the opponent's opening decided it."""
    if state[OPEN] and winner(game, state) == NOBODY:
        opponents.player(lane).abandon(opponents.game)
    elif state[OPEN]:
        finish_game(game, state, None, opponents.player(lane), opponents.game)


def open_game(
    game: StoneGame, opponents: Opponents, lane: int, state: IntVector, dealing: Generator
) -> None:
    """Deal, and let the opponent open if it moves first."""
    clear(state)
    deal(game, state, dealing)
    state[MINE], state[OPEN] = NO_ACTION, 1
    let_opponent_move(game, opponents, lane, state)
