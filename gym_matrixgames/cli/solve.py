"""matrixgames solve"""

import json
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from typer import Argument, Option

from gym_matrixgames.display.terminal import make_console, print_table
from gym_matrixgames.games.matrix import Game, game_data
from gym_matrixgames.games.stones import StoneGame
from gym_matrixgames.report.games import equilibria_table, exact_text, payoff_table, strategy_table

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
    """Print a game as it was read, its value, and both players' maximin strategies."""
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
        "duality_gap": _duality_gap(game),
        "pure_equilibria": _pure_equilibria(game),
    }


def _print_matrix(game: Game) -> None:
    console = make_console()
    print_table(console, payoff_table(game, 0))
    for view, who in ((game.seat(0), "Row"), (game.seat(1), "Column")):
        title = f"{who} player's maximin strategy"
        print_table(console, strategy_table(title, view.labels, view.maximin))
    console.print(_value_text(game))
    if _is_constant_sum(game):
        console.print(f"Verified: the duality gap is {_duality_gap(game):.1g}")
    elif cells := _pure_equilibria(game):
        print_table(console, equilibria_table(game, cells))
    else:
        console.print("There is no Nash equilibrium in pure strategies, so every one is mixed.")


def _duality_gap(game: Game) -> float:
    return max(game.seat(0).duality_gap, game.seat(1).duality_gap)


def _pure_equilibria(game: Game) -> list[list[int]]:
    """Each [row, column] in which both moves are best replies."""
    rows, columns = game.payoffs, game.opponent_payoffs
    stable = (rows == rows.max(axis=0)) & (columns == columns.max(axis=1, keepdims=True))
    return list(np.argwhere(stable).tolist())


def _is_constant_sum(game: Game) -> bool:
    return bool(np.ptp(game.payoffs + game.opponent_payoffs) <= 1e-12 * game.seat(0).span)


def _value_text(game: Game) -> str:
    if game.zero_sum:
        return f"Value: {exact_text(game.value)} to the row player"
    values = (
        f"{exact_text(game.value)} for the row player, and "
        f"{exact_text(game.seat(1).value)} for the column player."
    )
    if _is_constant_sum(game):
        return f"Value: {values} The game is constant-sum, so these strategies are an equilibrium."
    return (
        f"Security levels: {values} Each maximin strategy guarantees that much, even against an "
        "opponent who only wants to hurt. The game is not zero-sum, so these strategies need not "
        "be a Nash equilibrium.\n"
    )
