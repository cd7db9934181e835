"""The meeting of two players as a table."""

from numpy.typing import ArrayLike

from gym_matrixgames.display.document import Cell, Table, counted, interval_text, percent_text
from gym_matrixgames.games.matrix import Game
from gym_matrixgames.support.statistics import estimate, win_rate

from .results import Matches, StoneRuns


def _cell(units: ArrayLike, span: float) -> Cell:
    found = estimate(units)
    return Cell(interval_text(found, span), found.mean)


def matches_table(names: tuple[str, str], game: Game, rounds: int, run: Matches) -> Table:
    sides = [
        (run.expected_payoffs, run.regrets, run.exploitabilities),
        (run.opponent_expected_payoffs, run.opponent_regrets, run.opponent_exploitabilities),
    ]
    rows = []
    for seat, (payoffs, regrets, exploitabilities) in enumerate(sides):
        value, span = game.seat(seat).value, game.seat(seat).span
        columns = payoffs, [value], payoffs - value, regrets, exploitabilities
        rows.append([Cell(names[seat]), *(_cell(units, span) for units in columns)])
    return Table(
        f"{game.name}: {counted(len(run.mean_payoffs), 'match')} of {counted(rounds, 'round')}",
        ["Player", "Payoff", "Value", "Gain", "Regret", "Exploitability"],
        rows,
        "Expected means per round, with 95% intervals. Regret: what the best reply to each "
        "round's strategy would have added. Exploitability: how far below its value the "
        "player could have been pushed by an opponent who saw its strategy.",
    )


def stone_runs_table(names: tuple[str, str], run: StoneRuns) -> Table:
    runs, games = run.wins.shape
    rows = []
    for name, wins in zip(names, (run.wins, ~run.wins), strict=True):
        parts = wins, wins[:, -max(games // 10, 1) :]
        rates = [win_rate(part.mean(axis=1), part.shape[1]) for part in parts]
        rows.append([Cell(name), *(Cell(percent_text(rate), 100 * rate.mean) for rate in rates)])
    header = ["Player", "% won", "% won in the last tenth"]
    title = f"Stones: {counted(runs, 'run')} of {counted(games, 'game')}"
    return Table(title, header, rows, "With 95% intervals.")
