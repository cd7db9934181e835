"""matrixgames match"""

from typing import Annotated, Any

from typer import Argument, Option

from gym_matrixgames.engine.simulation import simulate, simulate_stones
from gym_matrixgames.experiments.statistics import estimate
from gym_matrixgames.games.stones import StoneGame
from gym_matrixgames.report.document import Cell, Table, interval_text
from gym_matrixgames.report.terminal import make_console, print_table

from .shared import GameFor, Seed, game_for


def match(
    player: Annotated[str, Argument(help="The row player, or the stone game's agent.")],
    opponent: Annotated[str, Argument(help="The other player.")],
    game: GameFor = None,
    rounds: Annotated[int, Option(help="Rounds in a match, or stone games in a run.")] = 200,
    matches: Annotated[int, Option(help="Independent matches or runs.")] = 1000,
    seed: Seed = 0,
) -> None:
    """Play two players, and report payoff, regret and exploitability."""
    loaded = game_for(game, player)

    def cell(units: Any, span: float) -> Cell:
        return Cell(interval_text(estimate(units), span), 0)

    if isinstance(loaded, StoneGame):
        wins = (
            100
            * simulate_stones(
                player,
                opponent,
                **loaded.options(),
                games=rounds,
                runs=matches,
                seed=seed,
                threads=-1,
            ).wins
        )
        parts = wins.mean(axis=1), wins[:, -max(rounds // 10, 1) :].mean(axis=1)
        rows = [
            [Cell(player), *(cell(p, 100) for p in parts)],
            [Cell(opponent), *(cell(100 - p, 100) for p in parts)],
        ]
        table = Table(
            f"Stones: {matches:,} runs of {rounds:,} games",
            ["Player", "% won", "% won in the last tenth"],
            rows,
            "With 95% intervals.",
        )
    else:
        run = simulate(
            player,
            opponent,
            loaded,
            rounds=rounds,
            matches=matches,
            seed=seed,
            exact=True,
            threads=-1,
        )
        rows = []
        for seat, (name, side) in enumerate(((player, ""), (opponent, "opponent_"))):
            view = loaded.seat(seat)
            payoffs, *others = (
                getattr(run, side + part)
                for part in ("expected_payoffs", "regrets", "exploitabilities")
            )
            rows.append(
                [
                    Cell(name),
                    *(
                        cell(units, view.span)
                        for units in (payoffs, [view.value], payoffs - view.value, *others)
                    ),
                ]
            )
        table = Table(
            f"{loaded.name}: {matches:,} matches of {rounds:,} rounds",
            ["Player", "Payoff", "Value", "Gain", "Regret", "Exploitability"],
            rows,
            "Expected means a round, with 95% intervals. Regret: what the best reply to each "
            "round's strategy would have added. Exploitability: how far below its value the "
            "player could have been pushed by an opponent who saw its strategy.",
        )
    print_table(make_console(), table)
