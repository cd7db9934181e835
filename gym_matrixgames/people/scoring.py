"""How well an agent predicts people whose games were recorded."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

import gym_matrixgames_agents as agents
from gym_matrixgames.engine.drawing import bad_strategy, draw_move
from gym_matrixgames.engine.global_generators import generators_lent
from gym_matrixgames.engine.inspecting import all_players_in, is_built_in, refuse_mind_readers
from gym_matrixgames.engine.lanes import Lanes, PlainLanes, decide_batch
from gym_matrixgames.engine.proxy import try_reset
from gym_matrixgames.engine.running import open_lanes, should_compile
from gym_matrixgames.engine.streams import AGENT, checked_seed, key_of
from gym_matrixgames.games.loading import GameLike, load_game
from gym_matrixgames.games.matrix import GameSeat
from gym_matrixgames.players.registry import PlayerLike, own_player
from gym_matrixgames.support.types import File, Floats, Ints
from gym_matrixgames_agents import Player, checks

from .recordings import LogReader, Recording, read_recordings

OWN_MOVES = (
    "learns as if it had chosen the moves that the real opponent made, so this score does not "
    "show how it learns in a real match."
)
_TRIAL_AND_ERROR = (
    agents.Exp3,
    agents.WolfPhc,
    agents.RewardInaction,
    agents.RewardPenalty,
    agents.RothErev,
)
_START, _FINE = -1, -1


@dataclass(frozen=True)
class RecordedScores:
    """What `score_recorded` returns. All but `seed` and `notes` have one entry per person.

    Attributes:
        people: Their names, in order of first appearance.
        groups: The group of each person.
        expected_payoffs: The agent's mean per round.
        real_payoffs: What the person's real opponent earned per round.
        rounds: How many rounds were scored.
        left_out: How many rounds were not scored, because they lack a move.
        seed: The seed that repeats these scores.
        notes: Which columns were ignored, and what each code was read as.
    """

    people: list[str]
    groups: list[str]
    expected_payoffs: Floats
    real_payoffs: Floats
    rounds: NDArray[np.int64]
    left_out: NDArray[np.int64]
    seed: int
    notes: tuple[str, ...] = ()


def score_recorded(
    agent: PlayerLike,
    path: File | Iterable[File],
    game: GameLike = "rps",
    *,
    person_seat: int = 0,
    seed: int | None = None,
    columns: Mapping[str, str] | None = None,
    codes: Mapping[Any, Any] | None = None,
    opponent_codes: Mapping[Any, Any] | None = None,
) -> RecordedScores:
    """Score how well an agent predicts recorded people, from the seat of whoever faced them.

    The agent starts afresh in each game. Before each round it has seen the game as it really
    went, and it scores the expected payoff of its strategy against the person's next move. A
    recording cannot react, so this is not what the agent would win from these people.

    Args:
        agent: Any player of matrix games, or a spec.
        path: A CSV file or workbook, or several, with the columns `move` (the person's) and
            `opponent_move` or `pair`. `person`, `game`, `round` and `group` are optional. Without
            `person`, a file is one person.
        game: The game that was played.
        person_seat: Whether the people chose rows (0) or columns (1), as `--seat` in
            `matrixgames play`. The agent has the other seat.
        seed: For agents that make random choices of their own. No move is drawn.
        columns: The file's own headings for those columns, as in `{"person": "student"}`. If
            each round has its own, write * for its number: `{"move": "choice.*"}`.
        codes: The move that each code stands for, as in `{1: "rock"}`, or None for no move.
        opponent_codes: The same for `opponent_move`, if its codes differ.

    Returns:
        The agent's mean payoff per round against each person, beside the real opponent's.

    Raises:
        ValueError: If a file cannot be read, or it or the agent does not fit the game.

    Example:
        >>> import pathlib, tempfile
        >>> import gym_matrixgames as mg
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "ana.csv")
        ...     _ = path.write_text("move,opponent_move\\nrock,rock\\nrock,scissors\\n")
        ...     scores = mg.score_recorded("beat_last", path, game="rps")
        >>> scores.expected_payoffs.round(3).tolist(), scores.real_payoffs.tolist()
        ([0.5], [-0.5])
    """
    game, seat = load_game(game), checks.whole("person_seat", person_seat, 0, 1)
    seed = checked_seed(seed)
    player = own_player(agent, Player, key_of(seed))
    reader = LogReader(game.seat(seat), columns, codes, opponent_codes)
    recordings = read_recordings(path, reader)
    for doubt in reader.doubts:
        warnings.warn(doubt, stacklevel=2)
    if assumes_own_moves(player):
        name = agent if isinstance(agent, str) else type(agent).__name__
        warnings.warn(f"{name} {OWN_MOVES}", stacklevel=2)
    return replace(score(player, recordings, game.seat(1 - seat), seed), notes=tuple(reader.notes))


def assumes_own_moves(player: Player) -> bool:
    """Whether it learns from the rewards of its own moves, as a user's class may declare."""
    return any(
        isinstance(inner, _TRIAL_AND_ERROR) or not (is_built_in(type(inner)) or inner.knows_payoffs)
        for inner in all_players_in(player)
    )


def score(player: Player, recordings: list[Recording], game: GameSeat, seed: int) -> RecordedScores:
    """Score `player` against each person's recorded moves.

    `game` is seen from the agent's seat. All games advance together, so a policy is batched.
    """
    rounds = np.array([len(recording.rounds) for recording in recordings], dtype=np.int64)
    starts = rounds.cumsum() - rounds
    theirs, mine = np.array([pair for each in recordings for pair in each.rounds]).T.copy()
    totals = np.zeros(len(recordings))
    lanes = _lanes(player, game, len(recordings), len(mine))
    arguments = key_of(seed), np.array(game.payoffs, order="C"), starts, mine, theirs
    playing = np.arange(len(recordings))
    with generators_lent():
        for n in range(_START, rounds.max()):
            playing = playing[rounds[playing] > n]
            if (lane := lanes.run(_score_round, n, playing, *arguments, totals)) != _FINE:
                when = f"round {n + 1} of {recordings[lane].person!r}"
                raise bad_strategy(lanes.snapshot(lane), game.moves, when)
            decide_batch(lanes)
    groups = {recording.person: recording.group for recording in recordings}
    numbers = {person: number for number, person in enumerate(groups)}
    owners = np.array([numbers[recording.person] for recording in recordings])

    def by_person(of_each_game: ArrayLike) -> Floats:
        return np.bincount(owners, np.asarray(of_each_game)).astype(np.float64)

    played = by_person(rounds)
    return RecordedScores(
        people=list(groups),
        groups=list(groups.values()),
        expected_payoffs=by_person(totals) / played,
        real_payoffs=np.bincount(owners.repeat(rounds), game.payoffs[mine, theirs]) / played,
        rounds=played.astype(np.int64),
        left_out=by_person([recording.left_out for recording in recordings]).astype(np.int64),
        seed=seed,
    )


def _lanes(player: Player, game: GameSeat, people: int, rounds: int) -> Lanes:
    refuse_mind_readers(all_players_in(player))
    try_reset(player, game)
    compiled = should_compile([(player, game)], rounds, _score_round)
    return (open_lanes if compiled else PlainLanes)(player, game, AGENT, people, batch=True)


def _score_round(
    lanes: PlainLanes[Player],
    n: int,
    playing: Ints,
    key: int,
    payoffs: Floats,
    starts: Ints,
    mine: Ints,
    theirs: Ints,
    totals: Floats,
) -> int:
    """Score and then show round `n` of each person. Returns a lane with a bad strategy, if any."""
    for lane in playing:
        if n == _START:
            lanes.begin(lane, key, lane)
        else:
            player, now = lanes.player(lane), starts[lane] + n
            if draw_move(player, len(payoffs), 0.0) < 0:
                return int(lane)
            for move in range(len(payoffs)):
                totals[lane] += player.strategy[move] * payoffs[move, theirs[now]]
            player.observe(lanes.game, int(mine[now]), int(theirs[now]))
    return _FINE
