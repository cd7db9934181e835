"""Games and strategies as tables."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from gym_matrixgames.display.document import Cell, Table
from gym_matrixgames.games.matrix import Game

MOST_SHOWN = 30


def exact_text(value: float) -> str:
    """A number, and the simple fraction that it is, if it is one."""
    fraction = Fraction(value).limit_denominator(1000)
    if fraction.denominator > 1 and abs(fraction - value) < 1e-12 and abs(value) < 1000:
        return f"{value:.6g} = {fraction}"
    return f"{value:.15g}" if abs(value) >= 1000 else f"{value:.6g}"


def payoff_text(game: Game, seat: int, i: int, j: int, digits: int = 15) -> str:
    view = game.seat(seat)
    mine, theirs = (f"{table[i, j]:.{digits}g}" for table in (view.payoffs, view.opponent_payoffs))
    return mine if game.zero_sum else f"({mine}, {theirs})"


def payoff_table(game: Game, seat: int, numbered: bool = False) -> Table:
    """The game with the moves of `seat` as its rows."""
    view = game.seat(seat)

    def cell(i: int, j: int) -> Cell:
        return Cell(payoff_text(game, seat, i, j), view.payoffs[i, j])

    rows, columns = (range(min(n, n if numbered else MOST_SHOWN)) for n in view.payoffs.shape)
    names = [
        f"{i} {name}" if numbered and name != str(i) else name for i, name in enumerate(view.labels)
    ]
    kind = "zero-sum, the row's payoffs" if game.zero_sum else "payoffs as (row, column)"
    cut = (len(rows), len(columns)) != view.payoffs.shape
    return Table(
        f"{game.name}: {view.moves}x{view.opponent_moves}, {kind}",
        ["", *view.opponent_labels[: len(columns)]],
        [[Cell(names[i]), *(cell(i, j) for j in columns)] for i in rows],
        f"Only the first {MOST_SHOWN} moves are shown; --json has them all." if cut else "",
    )


def strategy_table(title: str, labels: Sequence[str], mix: Iterable[float]) -> Table:
    shares = [(label, float(p)) for label, p in zip(labels, mix, strict=True)]
    long = len(shares) > MOST_SHOWN
    rows = [[Cell(label), Cell(exact_text(p), p)] for label, p in shares if p or not long]
    return Table(title, ["Move", "Probability"], rows, "Unused moves are left out." if long else "")


def equilibria_table(game: Game, cells: Sequence[Sequence[int]]) -> Table:
    rows = [
        list(map(Cell, (game.row_labels[i], game.column_labels[j], payoff_text(game, 0, i, j))))
        for i, j in cells[:MOST_SHOWN]
    ]
    note = "Neither player gains by changing alone. There may be mixed equilibria too."
    if len(cells) > MOST_SHOWN:
        note += f" Only {MOST_SHOWN} of {len(cells):,} are shown; --json has them all."
    return Table("Nash equilibria in pure strategies", ["Row", "Column", "Payoffs"], rows, note)
