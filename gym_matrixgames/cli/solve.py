"""matrixgames solve"""

import json
from typing import Annotated, Any

from typer import Argument, Option

from gym_matrixgames.games.loading import load_either
from gym_matrixgames.games.matrix import Game, game_data
from gym_matrixgames.games.stones import StoneGame
from gym_matrixgames.report.games import exact_text, payoff_table, strategy_table
from gym_matrixgames.report.terminal import make_console, print_table

from .shared import GAME_HELP

SHOWN_PILES = 60


def solve(
    game: Annotated[str, Argument(help=GAME_HELP)],
    as_json: Annotated[bool, Option("--json", help="Print JSON instead.")] = False,
) -> None:
    """Print a game as it was read, its value, and both players' optimal strategies."""
    loaded = load_either(game)
    if as_json:
        print(json.dumps(_solution(loaded)))
    elif isinstance(loaded, StoneGame):
        lost = _solution(loaded)["losing_piles"]
        shown = ", ".join(map(str, lost[:SHOWN_PILES])) + (", ..." if lost[SHOWN_PILES:] else "")
        print(f"With perfect play, the player to move loses from these piles: {shown}")
    else:
        _print_solution(loaded)


def _solution(game: Game | StoneGame) -> dict[str, Any]:
    if isinstance(game, StoneGame):
        return game.options() | {
            "losing_piles": [n for n, wins in enumerate(game.winning) if not wins]
        }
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


def _print_solution(game: Game) -> None:
    console = make_console()
    print_table(console, payoff_table(game, 0))
    for seat, who in enumerate(("Row", "Column")):
        print_table(
            console,
            strategy_table(
                f"{who} player's maximin strategy", game.seat(seat).labels, game.seat(seat).maximin
            ),
        )
    if game.zero_sum:
        console.print(f"Value: {exact_text(game.value)} to the row player")
    else:
        console.print(
            f"Value: {exact_text(game.value)} for the row player, and "
            f"{exact_text(game.seat(1).value)} for the column player. The game is not zero-sum, "
            "so these are security levels."
        )
    console.print(f"Verified: the duality gap is {_solution(game)['duality_gap']:.1g}")
