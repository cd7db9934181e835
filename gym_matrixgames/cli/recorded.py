"""matrixgames recorded"""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
from typer import Argument, Option

from gym_matrixgames.display.document import Cell, Table, counted, interval_text
from gym_matrixgames.display.terminal import make_console, print_table
from gym_matrixgames.engine.streams import key_of
from gym_matrixgames.games.matrix import Game
from gym_matrixgames.people.recordings import LogReader, read_recordings
from gym_matrixgames.people.scoring import OWN_MOVES, RecordedScores, assumes_own_moves, score
from gym_matrixgames.players.registry import own_player
from gym_matrixgames.support.statistics import estimate
from gym_matrixgames_agents import Player, checks

from .options import Seed, load_and_describe, with_reading_flags


@with_reading_flags
def recorded(
    files: Annotated[
        list[Path], Argument(help="CSV files or workbooks with the columns move and opponent_move.")
    ],
    agent: Annotated[list[str], Option(help="A player to score. Repeatable.")],
    game: Annotated[str, Option(help="The game that was played: a name or a file.")] = "rps",
    person_seat: Annotated[
        int, Option(help="0 if the people chose rows, 1 if columns: the --seat of play.")
    ] = 0,
    column: Annotated[
        list[str] | None,
        Option(help="The heading of a column, as in person=student or move=choice. Repeatable."),
    ] = None,
    code: Annotated[
        list[str] | None, Option(help="What a code stands for, as in 1=rock or 9=none. Repeatable.")
    ] = None,
    opponent_code: Annotated[
        list[str] | None, Option(help="The same for the other side, if its codes differ.")
    ] = None,
    seed: Seed = 0,
    **reading: Any,
) -> None:
    """Score how well agents predict recorded people."""
    played = load_and_describe(game, reading)
    if not isinstance(played, Game):
        raise ValueError("Only matrix games can be scored. Name one with --game, such as rps.")
    seat, seed = checks.whole("--person-seat", person_seat, 0, 1), checks.whole("--seed", seed)
    view = played.seat(1 - seat)
    players = {name: own_player(name, Player, key_of(seed)) for name in agent}
    given = _pairs("--column", column), _pairs("--code", code)
    reader = LogReader(played.seat(seat), *given, _pairs("--opponent-code", opponent_code))
    recordings = read_recordings(files, reader)
    scores = {name: score(player, recordings, view, seed) for name, player in players.items()}

    first = scores[agent[0]]
    notes = [
        "Expected payoffs per round, with 95% intervals over people. "
        f"{counted(int(first.rounds.sum()), 'round')} scored, and {first.left_out.sum():,} left "
        "out for a missing move. A recording cannot react: this is how well an agent predicts "
        "these people, not what it would win from them.",
        *reader.notes,
        *(f"{name} {OWN_MOVES}" for name in players if assumes_own_moves(players[name])),
    ]
    title = f"{played.name}: the people chose {('rows', 'columns')[seat]}"
    header = ["Group", "People", "Real opponent", *scores]
    rows = _rows(list(scores.values()), view.span)
    print_table(make_console(), Table(title, header, rows, "\n".join(notes)))


def _pairs(flag: str, given: list[str] | None) -> dict[Any, str]:
    pairs: dict[Any, str] = {}
    for text in given or ():
        name, sign, value = map(str.strip, text.partition("="))
        if not sign or pairs.setdefault(name, value) != value:
            raise ValueError(f"{flag} {text}: write each name once, as NAME=VALUE.")
    return pairs


def _rows(scores: list[RecordedScores], span: float) -> list[list[Cell]]:
    groups = np.array(scores[0].groups)
    names = sorted(set(scores[0].groups)) if any(scores[0].groups) else []
    parts = [(name or "(no group)", groups == name) for name in names]
    columns = [scores[0].real_payoffs, *(each.expected_payoffs for each in scores)]
    rows = []
    for name, members in [*parts, ("Everybody", np.full(len(groups), True))]:
        means = [estimate(column[members]) for column in columns]
        cells = [Cell(interval_text(found, span), found.mean) for found in means]
        rows.append([Cell(name), Cell(f"{members.sum():,}", members.sum()), *cells])
    return rows
