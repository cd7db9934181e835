"""An agent's turn and the opponent's answer, for the single and the compiled vector stone env."""

from typing import Any

from gym_matrixgames.engine.drawing import BAD_STRATEGY, draw_move
from gym_matrixgames.engine.streams import AGENT, OPPONENT
from gym_matrixgames.games.stones import (
    MOVER,
    MOVES,
    NOBODY,
    PILE,
    POSITION_SIZE,
    StoneGame,
    deal,
    take_stones,
    turn_of_mover,
    winner,
)

from .base import NO_ACTION
from .observations import Layout, clear, note_position, note_take

# The state of a game is its position, and then these.
PLAYED, ANSWER, OWN_TURNS, OPEN, FAULTY = range(POSITION_SIZE, POSITION_SIZE + 5)
STATE_SIZE = POSITION_SIZE + 5


def start_game(
    game: StoneGame, layout: Layout, opponents: Any, lane: int, state: Any, view: Any
) -> None:
    """Deal, and let the opponent open if it moves first. A game left unfinished is its win."""
    if state[OPEN] and state[MOVES]:
        opponents.player(lane).finish(opponents.game, True)
    clear(state)
    clear(view)
    deal(game, state, opponents.dealing(lane))
    state[PLAYED], state[OPEN] = NO_ACTION, 1
    answer(game, layout, opponents, lane, state, view)


def play_turn(
    game: StoneGame, layout: Layout, opponents: Any, lane: int, state: Any, view: Any, wish: int
) -> float:
    """Play the agent's move and the answer to it. The reward is 0 until the game ends."""
    state[PLAYED] = NO_ACTION
    if winner(game, state) == NOBODY:
        stones = state[PILE]
        state[PLAYED] = take_stones(game, state, wish)
        state[OWN_TURNS] += 1
        opponents.player(lane).observe(opponents.game, stones, state[PLAYED], False)
        note_take(layout, view, state[PLAYED], True)
    answer(game, layout, opponents, lane, state, view)
    if winner(game, state) == NOBODY:
        return 0.0
    state[OPEN] = 0
    opponents.player(lane).finish(opponents.game, winner(game, state) == OPPONENT)
    return 1.0 if winner(game, state) == AGENT else -1.0


def answer(
    game: StoneGame, layout: Layout, opponents: Any, lane: int, state: Any, view: Any
) -> None:
    state[ANSWER] = NO_ACTION
    if state[MOVER] == OPPONENT and winner(game, state) == NOBODY:
        opponent, stones = opponents.player(lane), state[PILE]
        opponent.plan(opponents.game, stones, turn_of_mover(state))
        wish = draw_move(opponent, len(game.takes), opponents.moves(lane).random())
        if wish == BAD_STRATEGY:
            state[FAULTY] = 1
            return
        state[ANSWER] = take_stones(game, state, wish)
        opponent.observe(opponents.game, stones, state[ANSWER], True)
        note_take(layout, view, state[ANSWER], False)
    note_position(layout, view, state[PILE], state[OWN_TURNS])
