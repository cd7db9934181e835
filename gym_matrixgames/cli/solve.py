"""matrixgames solve"""

import json
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from typer import Argument, Option

from gym_matrixgames.display.terminal import make_console, print_table
from gym_matrixgames.games.matrix import Game, game_data
from gym_matrixgames.games.stones import StoneGame
from gym_matrixgames.report.games import exact_text, payoff_table, strategy_table

from .options import GAME_HELP, load_and_describe, with_reading_flags

SHOWN_PILES = 60


@with_reading_flags
def solve(
    game: Annotated[str, Argument(help=GAME_HELP)],
    as_json: Annotated[bool, Option("--json", help="Print JSON instead.")] = False,
    figure: Annotated[
        Path | None, Option(help="Also draw the solved matrix in this .png, .pdf or .svg file.")
    ] = None,
    **reading: Any,
) -> None:
    """Print a game as it was read, its value, and both players' optimal strategies."""
    solved = load_and_describe(game, reading)
    if figure is not None:
        from gym_matrixgames.report.game_figure import write_game_figure

        if isinstance(solved, StoneGame):
            raise ValueError("--figure draws matrix games only. Leave it out.")
        write_game_figure(solved, figure)
    if isinstance(solved, StoneGame):
        _print_stones(solved, as_json)
    elif as_json:
        print(json.dumps(_solution(solved)))
    else:
        _print_matrix(solved)


def _print_stones(game: StoneGame, as_json: bool) -> None:
    lost = [pile for pile, wins in enumerate(game.winning) if not wins]
    shown = ", ".join(map(str, lost[:SHOWN_PILES])) + (", ..." if lost[SHOWN_PILES:] else "")
    if as_json:
        print(json.dumps(game.options() | {"losing_piles": lost}))
    else:
        print(f"With perfect play, the player to move loses from these piles: {shown}")


def _solution(game: Game) -> dict[str, Any]:
    rows, columns = game.seat(0), game.seat(1)
    return game_data(game) | {
        "opponent_payoffs": game.opponent_payoffs.tolist(),
        "zero_sum": game.zero_sum,
        "value": rows.value,
        "maximin": rows.maximin.tolist(),
        "opponent_value": columns.value,
        "opponent_maximin": columns.maximin.tolist(),
        "duality_gap": max(rows.duality_gap, columns.duality_gap),
    }


def _print_matrix(game: Game) -> None:
    console = make_console()
    print_table(console, payoff_table(game, 0))
    for view, who in ((game.seat(0), "Row"), (game.seat(1), "Column")):
        title = f"{who} player's maximin strategy"
        print_table(console, strategy_table(title, view.labels, view.maximin))
    console.print(_value_text(game))
    console.print(f"Verified: the duality gap is {_solution(game)['duality_gap']:.1g}")


def _value_text(game: Game) -> str:
    if game.zero_sum:
        return f"Value: {exact_text(game.value)} to the row player"
    values = (
        f"Value: {exact_text(game.value)} for the row player, and "
        f"{exact_text(game.seat(1).value)} for the column player."
    )
    if np.ptp(game.payoffs + game.opponent_payoffs) <= 1e-12 * game.seat(0).span:
        return f"{values} The game is constant-sum, so these strategies are an equilibrium."
    return (
        f"{values} The game is not zero-sum, so these are security levels, and the strategies "
        "need not be a Nash equilibrium."
    )
