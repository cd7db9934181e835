"""The moves of the stone game. This code runs both as plain Python and compiled."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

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
from gym_matrixgames.support.types import Ints, IntVector, Mask
from gym_matrixgames_agents import StonePlayer, Stones

from .drawing import BAD_STRATEGY, draw_move
from .lanes import PlainLanes
from .streams import AGENT, OPPONENT
from .workers import FAULT, FAULTY_SIDE, PLAYED, STARTED


class CompiledRules(NamedTuple):
    """The part of a `StoneGame` that its rules read, in a form that compiled code accepts."""

    takes: Ints
    smallest_take: int
    smallest_pile: int
    largest_pile: int
    first_index: int
    misere: bool


def compiled_rules(game: StoneGame) -> CompiledRules:
    rules = CompiledRules(*(getattr(game, name) for name in CompiledRules._fields))
    return rules._replace(takes=np.array(game.takes, dtype=np.int64))


def plan_take(position: IntVector, mover: StonePlayer, seen: Stones) -> None:
    mover.plan(seen, position[PILE], turn_of_mover(position))


def play_take(
    game: StoneGame,
    position: IntVector,
    chosen: int,
    agent: StonePlayer | None,
    opponent: StonePlayer,
    seen: Stones,
) -> int:
    """Make the mover's take, show it to both sides, and return the action that was played.

    `seen` is the game as players are shown it. An env's agent is no player, and is None here.
    """
    side, stones = position[MOVER], position[PILE]
    action = take_stones(game, position, chosen)
    if agent is not None:
        agent.observe(seen, stones, action, side == AGENT)
    opponent.observe(seen, stones, action, side == OPPONENT)
    return action


def finish_game(
    game: StoneGame,
    position: IntVector,
    agent: StonePlayer | None,
    opponent: StonePlayer,
    seen: Stones,
) -> bool:
    """Tell both sides who has won, and return whether the agent has."""
    won = winner(game, position) == AGENT
    if agent is not None:
        agent.finish(seen, won)
    opponent.finish(seen, not won)
    return won


def prepare_move(
    game: StoneGame,
    position: IntVector,
    agents: PlainLanes[StonePlayer],
    opponents: PlainLanes[StonePlayer],
    lane: int,
    wins: Mask,
    key: int,
    match_length: int,
) -> None:
    """If the game is over, score it and deal the next. Then let the mover plan its take."""
    agent, opponent, seen = agents.player(lane), opponents.player(lane), agents.game
    # A loop, since a new game's pile may be too small for any take.
    while position[PLAYED] < len(wins) and winner(game, position) != NOBODY:
        wins[position[PLAYED]] = finish_game(game, position, agent, opponent, seen)
        position[PLAYED] += 1
        if match_length > 1 and position[PLAYED] % match_length == 0:
            opponents.begin(lane, key, position[PLAYED] // match_length)
        deal(game, position, opponents.dealing(lane))
    if position[PLAYED] < len(wins):
        plan_take(position, opponent if position[MOVER] else agent, seen)


def play_games(
    agents: PlainLanes[StonePlayer],
    opponents: PlainLanes[StonePlayer],
    progress: Sequence[IntVector],
    first: int,
    most_moves: int,
    key: int,
    game: StoneGame,
    wins: Mask,
    match_length: int,
) -> int:
    """Play up to `most_moves` more moves in each lane, and leave the next mover ready to move.

    With a `match_length` above 1, the opponent of a single run starts afresh for each match.
    """
    games = wins.shape[1]
    unfinished, seen, takes = 0, agents.game, len(game.takes)
    for lane in range(len(progress)):
        run, position = first + lane, progress[lane]
        agent, opponent = agents.player(lane), opponents.player(lane)
        if not position[STARTED]:
            position[STARTED] = 1
            agents.begin(lane, key, run)
            opponents.begin(lane, key, run)
            deal(game, position, opponents.dealing(lane))
            prepare_move(game, position, agents, opponents, lane, wins[run], key, match_length)

        for _ in range(most_moves):
            if position[PLAYED] == games:
                break
            side = position[MOVER]
            rng = opponents.moves(lane) if side else agents.moves(lane)
            drawn = draw_move(opponent if side else agent, takes, rng.random())
            if drawn == BAD_STRATEGY:
                position[FAULTY_SIDE] = 1 + side
                return FAULT
            play_take(game, position, drawn, agent, opponent, seen)
            prepare_move(game, position, agents, opponents, lane, wins[run], key, match_length)
        unfinished += 1 if position[PLAYED] < games else 0
    return unfinished
