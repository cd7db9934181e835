"""Many matches between two players."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from gym_matrixgames.engine.inspecting import all_players_in, keep_members, refuse_mind_readers
from gym_matrixgames.engine.matrix_loop import (
    EXPECTED,
    EXPLOITABILITY,
    MIXES,
    PAYOFF,
    REGRET,
    play_rounds,
)
from gym_matrixgames.engine.running import run
from gym_matrixgames.engine.stone_loop import compiled_rules, play_games
from gym_matrixgames.engine.streams import AGENT, OPPONENT, checked_seed, key_of
from gym_matrixgames.engine.workers import MOST_LANES, Work
from gym_matrixgames.games.loading import GameLike, load_game
from gym_matrixgames.games.matrix import GameSeat
from gym_matrixgames.games.stones import NOBODY, StoneGame
from gym_matrixgames.support.limits import LONGEST_RUN, check_fits
from gym_matrixgames.support.types import Floats
from gym_matrixgames_agents import MindReader, Player, StonePlayer, checks

from .registry import Kind, PlayerLike, own_player
from .results import SIDES, Matches, StoneRuns


def simulate(
    player: PlayerLike,
    opponent: PlayerLike,
    game: GameLike = "chaves",
    *,
    rounds: int = 200,
    matches: int = 1000,
    seat: int = 0,
    seed: int | None = None,
    record: bool = False,
    strategies: bool = False,
    exact: bool = False,
    keep_players: bool = False,
    compiled: bool | None = None,
    threads: int = 1,
) -> Matches:
    """Play independent matches of a matrix game. Each depends only on `seed` and its index.

    Args:
        player: The agent, as a player or a spec. It is copied, so your object does not change.
        opponent: The other player, given in the same way.
        game: Anything that `load_game` takes.
        rounds: The length of each match.
        matches: How many matches.
        seat: Whether `player` chooses rows (0) or columns (1).
        seed: By default a new one, which the result keeps.
        record: Keep every round's moves and rewards, and how often each pair of moves came.
        strategies: Also keep what each side meant to play in each round, which `plot` draws.
        exact: Also compute expected payoff, regrets, exploitability and average strategies.
        keep_players: Keep `player` as each match left it.
        compiled: True compiles every player that can be, and False none. By default, only large
            jobs are compiled. The result is the same.
        threads: How many cores compiled players may use, or -1 for all.

    Returns:
        The scores of both sides, with one entry for each match. Printing it says who earned what.

    Raises:
        ValueError: An argument is wrong, a player does not fit the game, or a player gives a
            strategy that is not probabilities.
        MemoryError: The result would not fit in the memory.

    Example:
        >>> import gym_matrixgames as mg
        >>> result = mg.simulate("sequence([1])", "sequence([0, 1])", "rps", rounds=10, matches=2)
        >>> result.mean_payoffs.tolist()  # Paper beats rock in every second round.
        [0.5, 0.5]
    """
    game = load_game(game)
    seats = game.seat(seat), game.seat(1 - seat)
    seed = checked_seed(seed)
    key = key_of(seed)
    players = _own_players(player, opponent, Player, key)
    rounds = checks.whole("rounds", rounds, 1, LONGEST_RUN)
    matches = checks.whole("matches", matches, 1, LONGEST_RUN)
    exact, strategies = checks.flag("exact", exact), checks.flag("strategies", strategies)
    record, moves = checks.flag("record", record) or strategies, (seats[0].moves, seats[1].moves)
    sums = MIXES + sum(moves) if exact else 2
    check_fits(
        matches * (16 * sums + rounds * (record * 24 + strategies * 8 * sum(moves))),
        f"{'Recording' if record else 'Scoring'} {matches:,} matches of {rounds:,} rounds",
        "Ask for fewer, or leave record and strategies off."
        if record
        else "Ask for fewer matches.",
    )
    totals = np.empty((sums, matches))
    actions = np.empty((2, matches, rounds if record else 0), dtype=np.int32)
    mixes = np.empty((matches, rounds if strategies else 0, sum(moves)))

    reader, objective = _mind_reading(players, seats)

    def arguments(native: bool) -> tuple[Any, ...]:
        tables = [np.array(s.payoffs, order="C") if native else s.payoffs.tolist() for s in seats]
        drawn = np.zeros((2, min(matches, MOST_LANES)), np.int64)
        return (
            key,
            rounds,
            *tables,
            reader,
            np.array(objective) if native else objective,
            exact,
            totals,
            actions,
            mixes,
            drawn if native else drawn.tolist(),
        )

    work = Work(play_rounds, players, seats, arguments, matches, rounds, moves, "round")
    kept = run(work, compiled, threads, checks.flag("keep_players", keep_players))

    found: dict[str, Any] = {"seed": seed} | ({"players": kept} if keep_players else {})
    for side, prefix in enumerate(SIDES):
        found[prefix + "mean_payoffs"] = totals[PAYOFF + side] / rounds
        if exact:
            found[prefix + "expected_payoffs"] = totals[EXPECTED + side] / rounds
            found[prefix + "regrets"] = np.maximum(totals[REGRET + side] / rounds, 0.0)
            exploitability = seats[side].value + totals[EXPLOITABILITY + side] / rounds
            found[prefix + "exploitabilities"] = np.maximum(exploitability, 0.0)
        if record:
            found[prefix + "actions"] = actions[side]
            found[prefix + "rewards"] = seats[side].payoffs[actions[side], actions[1 - side]]
        if strategies:
            found[prefix + "strategies"] = np.split(mixes, [moves[0]], axis=2)[side]
    if exact:
        found |= _measures_of_averages(seats, totals / rounds)
    return Matches(_names(player, opponent), game, seat, rounds, **found)


def _measures_of_averages(seats: tuple[GameSeat, GameSeat], means: Floats) -> dict[str, Floats]:
    """Each side's average strategy and external regret, and the NashConv of the two averages."""
    averages = np.split(means[MIXES:].T, [seats[0].moves], axis=1)
    found, nash_convs = {}, np.zeros(means.shape[1])
    for side, prefix in enumerate(SIDES):
        earns = np.einsum("ij,nj->ni", seats[side].payoffs, averages[1 - side])
        found[prefix + "average_strategies"] = averages[side]
        found[prefix + "external_regrets"] = earns.max(axis=1) - means[EXPECTED + side]
        nash_convs += np.maximum(earns.max(axis=1) - (earns * averages[side]).sum(axis=1), 0.0)
    return found | {"nash_convs": nash_convs}


def _own_players(
    player: PlayerLike, opponent: PlayerLike, kind: type[Kind], key: int
) -> tuple[Kind, Kind]:
    return own_player(player, kind, key_of(key, AGENT)), own_player(
        opponent, kind, key_of(key, OPPONENT)
    )


def _names(*players: PlayerLike) -> list[str]:
    return [each if isinstance(each, str) else type(each).__name__ for each in players]


def _mind_reading(
    players: tuple[Player, Player], seats: tuple[GameSeat, GameSeat]
) -> tuple[int, list[list[float]]]:
    """Return the one side that is a `MindReader`, or NOBODY, and the payoffs that it maximises."""
    refuse_mind_readers(part for player in players for part in list(all_players_in(player))[1:])
    for side, player in enumerate(players):
        if isinstance(player, MindReader) and not isinstance(players[1 - side], MindReader):
            return side, player.objective(seats[side], seats[1 - side])
    return NOBODY, [[0.0]]


def simulate_stones(
    player: PlayerLike,
    opponent: PlayerLike,
    *,
    stones: int | Sequence[int] = 20,
    takes: Sequence[int] = (1, 2),
    first: str = "agent",
    misere: bool = False,
    games: int = 1000,
    runs: int = 500,
    seed: int | None = None,
    keep_players: bool = False,
    compiled: bool | None = None,
    threads: int = 1,
) -> StoneRuns:
    """Play independent runs of stone games. Players keep what they learn through a run.

    Args:
        player: The agent, as a stone player or a spec. It is copied.
        opponent: The other player, given in the same way.
        stones: The starting pile, or `(smallest, largest)` to draw it for each stone game.
        takes: The numbers of stones that a move may take.
        first: Who moves first: "agent", "opponent" or "random".
        misere: Whether the player who moves last loses.
        games: How many stone games each run has.
        runs: How many runs.
        seed: By default a new one, which the result keeps.
        keep_players: Keep `player` as each run left it.
        compiled: True compiles every player that can be, and False none. By default, only large
            jobs are compiled. The result is the same.
        threads: How many cores compiled players may use, or -1 for all.

    Returns:
        Who won each stone game of each run.

    Raises:
        ValueError: An argument is wrong, a player does not fit the game, or a player gives a
            strategy that is not probabilities.
        MemoryError: The result would not fit in the memory.

    Example:
        >>> import gym_matrixgames as mg
        >>> result = mg.simulate_stones("perfect", "random", games=10, runs=2, seed=0)
        >>> result.wins.shape, float(result.wins.mean())
        ((2, 10), 1.0)
    """
    game = StoneGame(stones, takes, first, misere)
    return play_stones(player, opponent, game, games, runs, seed, keep_players, compiled, threads)


def play_stones(
    player: PlayerLike,
    opponent: PlayerLike,
    game: StoneGame,
    games: int,
    runs: int,
    seed: int | None,
    keep_players: bool = False,
    compiled: bool | None = None,
    threads: int = 1,
    match_length: int = 1,
) -> StoneRuns:
    """Play as `simulate_stones` does or, with a `match_length` above 1, as an env of matches.

    Then each match has one opponent, which starts afresh, while the player goes on learning.
    """
    seed = checked_seed(seed)
    key = key_of(seed)
    players = _own_players(player, opponent, StonePlayer, key)
    if match_length > 1:
        keep_members(players[1])
    games = checks.whole("games", games, 1, LONGEST_RUN)
    runs = checks.whole("runs", runs, 1, LONGEST_RUN)
    check_fits(runs * games, f"Scoring {runs:,} runs of {games:,} games", "Ask for fewer.")
    wins = np.empty((runs, games), dtype=np.bool_)

    def arguments(native: bool) -> tuple[Any, ...]:
        return key, compiled_rules(game) if native else game, wins, match_length

    moves = len(game.takes), len(game.takes)
    length = games * game.most_turns
    work = Work(play_games, players, (game, game), arguments, runs, length, moves, "game")
    kept = run(work, compiled, threads, checks.flag("keep_players", keep_players))
    found = {"seed": seed, "wins": wins} | ({"players": kept} if keep_players else {})
    return StoneRuns(_names(player, opponent), game, **found)
