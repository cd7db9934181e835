"""An agent's turn and the opponent's reply, for the single and the compiled vector stone env."""

from typing import Any

from gym_matrixgames.engine.drawing import BAD_STRATEGY, draw_move
from gym_matrixgames.engine.streams import AGENT, OPPONENT
from gym_matrixgames.games.stones import (
    MOVER,
    NOBODY,
    PILE,
    StoneGame,
    deal,
    take_stones,
    turn_of_mover,
    winner,
)

from .observations import clear
from .state import FAULTY, MINE, NO_ACTION, OPEN, THEIRS, TURNS


def start_game(
    game: StoneGame, opponents: Any, lane: int, state: Any, key: int, episode: int
) -> None:
    if episode == 0:
        opponents.begin(lane, key, 0)
    else:
        abandon_game(game, opponents, lane, state)
    open_game(game, opponents, lane, state, opponents.dealing(lane))


def abandon_game(game: StoneGame, opponents: Any, lane: int, state: Any) -> None:
    """The opponent's opening may have decided a game. Any other open one has no winner."""
    if state[OPEN] and winner(game, state) == NOBODY:
        opponents.player(lane).abandon(opponents.game)
    elif state[OPEN]:
        opponents.player(lane).finish(opponents.game, winner(game, state) == OPPONENT)


def open_game(game: StoneGame, opponents: Any, lane: int, state: Any, dealing: Any) -> None:
    """Deal, and let the opponent open if it moves first."""
    clear(state)
    deal(game, state, dealing)
    state[MINE], state[OPEN] = NO_ACTION, 1
    let_opponent_move(game, opponents, lane, state)


def play_turn(game: StoneGame, opponents: Any, lane: int, state: Any, action: int) -> float:
    """Play the agent's move and the reply to it. The reward is 0 until the game ends."""
    state[MINE] = NO_ACTION
    if winner(game, state) == NOBODY:
        stones = state[PILE]
        state[MINE] = take_stones(game, state, action)
        state[TURNS] += 1
        opponents.player(lane).observe(opponents.game, stones, state[MINE], False)
    let_opponent_move(game, opponents, lane, state)
    if winner(game, state) == NOBODY:
        return 0.0
    state[OPEN] = 0
    opponents.player(lane).finish(opponents.game, winner(game, state) == OPPONENT)
    return 1.0 if winner(game, state) == AGENT else -1.0


def let_opponent_move(game: StoneGame, opponents: Any, lane: int, state: Any) -> None:
    state[THEIRS] = NO_ACTION
    if state[MOVER] == OPPONENT and winner(game, state) == NOBODY:
        opponent, stones = opponents.player(lane), state[PILE]
        opponent.plan(opponents.game, stones, turn_of_mover(state))
        drawn = draw_move(opponent, len(game.takes), opponents.moves(lane).random())
        if drawn == BAD_STRATEGY:
            state[FAULTY] = 1
            return
        state[THEIRS] = take_stones(game, state, drawn)
        opponent.observe(opponents.game, stones, state[THEIRS], True)
