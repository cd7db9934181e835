"""A board as tables, and as rows for CSV files."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from gym_matrixgames.experiments.benchmark.boards import MEAN, Board, Row
from gym_matrixgames.experiments.benchmark.config import TOURNAMENT
from gym_matrixgames.experiments.statistics import estimate

from .document import Cell, Table
from .findings import ceiling_text, score_text

RESULT_COLUMNS = [
    "game",
    "protocol",
    "agent",
    "mode",
    "opponent",
    "seed",
    "metric",
    "score",
    "training_steps",
    "knows_payoffs",
]
SUMMARY_COLUMNS = [
    "game",
    "protocol",
    "agent",
    "mode",
    "opponent",
    "metric",
    "mean",
    "low",
    "high",
    "seeds",
    "ceiling",
    "ceiling_kind",
    "training_steps",
    "cpu_seconds",
    "knows_payoffs",
]
DIFFERENCE_COLUMNS = [
    "game",
    "protocol",
    "opponent",
    "first",
    "second",
    "difference",
    "low",
    "high",
    "holm_p",
    "verdict",
]
CURVE_COLUMNS = ["game", "protocol", "agent", "opponent", "seed", "played", "score"]


def _cell(board: Board, units: Any, marked: bool = False, sign: str = "") -> Cell:
    found = estimate(units)
    return Cell(score_text(board, found, sign), found.mean, marked)


def _cpu_seconds(row: Row) -> float:
    return float(np.mean(list(row.cpu_seconds.values())))


def budget_text(board: Board) -> str:
    if not board.stones:
        played = "{matches:,} matches of {rounds:,} rounds"
    else:
        played = "{runs:,} runs of {games:,} games" if "runs" in board.budget else "{games:,} games"
    text = f"{played.format(**board.budget)} for each opponent and seed"
    for unit in ("steps", "games"):
        if count := board.budget.get(f"train_{unit}"):
            text += f", after {count:,} training {unit}"
    return text


def _idle_text(board: Board) -> str:
    idle = {}
    for row in board.rows:
        labels = [board.label(opponent) for opponent in board.opponents if opponent in row.idle]
        if labels:
            some = len(labels) < len(board.opponents)
            idle[row.agent] = f"{row.agent} against {', '.join(labels)}" if some else row.agent
    listed = "; ".join(idle.values())
    return f" The budget ran out before any update, on some or all seeds: {listed}." if idle else ""


def leaderboard(board: Board) -> Table:
    leaders = {column: board.leaders(column) for column in board.columns}
    rows = [
        [
            Cell(row.name),
            *(_cell(board, board.units(row, c), row in leaders[c]) for c in board.columns),
            Cell(
                "unknown" if row.training_steps is None else f"{row.training_steps:,}",
                row.training_steps,
            ),
            Cell(f"{_cpu_seconds(row):.2f}", _cpu_seconds(row)),
            Cell(row.knows_payoffs),
        ]
        for row in board.rows
    ]
    best = [
        Cell("best possible"),
        *(Cell(ceiling_text(board, c)) for c in board.columns),
        *[Cell("")] * 3,
    ]
    what = "percent of games won" if board.stones else "mean payoff a round"
    value = "" if board.stones else f" The game's value is {board.value:.6g}."
    value += _idle_text(board)
    return Table(
        f"{board.game}, {board.protocol}: {what}",
        [
            "Agent",
            *map(board.label, board.columns),
            "Training steps",
            "CPU seconds",
            "Knows payoffs",
        ],
        rows,
        f"{budget_text(board)}.{value} Bold: the best, or tied with it. The best possible is an "
        "expectation, which a sample can pass; ≤ marks a bound. Training steps are for one "
        "policy; CPU seconds are for one seed of the whole row.",
        footer=[best],
    )


def metrics_table(board: Board) -> Table:
    metrics = ("gain", "regret", "exploitability")
    rows = [
        [Cell(row.name), *(_cell(board, board.units(row, MEAN, m)) for m in metrics)]
        for row in board.rows
    ]
    note = (
        "Means a round over the opponents. Gain is payoff less the game's value. Regret is what "
        "the best reply to each round's strategy would have added. Exploitability is how far "
        "below the value an opponent who saw the agent's strategy could have pushed it."
    )
    title = f"{board.game}, {board.protocol}: gain, regret and exploitability"
    return Table(title, ["Agent", "Gain", "Regret", "Exploitability"], rows, note, folded=True)


def tournament_tables(board: Board) -> list[Table]:
    leaders = board.leaders(MEAN)
    what = "percent of games won" if board.stones else "gain over the value"
    ranking = [
        [
            Cell(row.name),
            _cell(board, board.ranking(row), row in leaders),
            *(_cell(board, units) for units in board.seats(row)),
        ]
        for row in board.rows
    ]
    cross = [
        [Cell(row.name), *(_cell(board, board.units(row, o.agent)) for o in board.rows)]
        for row in board.rows
    ]
    seats = (
        ["As the agent", "As the opponent"]
        if board.stones
        else ["Choosing rows", "Choosing columns"]
    )
    return [
        Table(
            f"{board.game}, tournament: {what}",
            ["Player", "Both seats", *seats],
            ranking,
            f"{budget_text(board)}. Bold: the best, or tied with it.",
        ),
        Table(
            f"{board.game}, cross-play: the row's "
            f"{'percent won' if board.stones else 'mean payoff'} against the column",
            ["Player", *(row.name for row in board.rows)],
            cross,
        ),
    ]


def tables_of(board: Board) -> list[Table]:
    if board.protocol == TOURNAMENT:
        return tournament_tables(board)
    return [leaderboard(board)] if board.stones else [leaderboard(board), metrics_table(board)]


def _about(board: Board, row: Row) -> dict[str, Any]:
    return {
        "game": board.game,
        "protocol": board.protocol,
        "agent": row.agent,
        "mode": row.mode,
        "knows_payoffs": row.knows_payoffs,
    }


def result_records(boards: list[Board]) -> list[dict[str, Any]]:
    """One score a row, sorted, with nothing that depends on the machine's speed."""
    records = [
        _about(board, row)
        | {"opponent": opponent, "seed": seed, "metric": metric, "score": score}
        | {"training_steps": row.steps[opponent, seed]}
        for board in boards
        for row in board.all_rows
        for (opponent, metric), scores in row.scores.items()
        for seed, score in scores.items()
    ]
    return sorted(records, key=lambda record: [record[name] for name in RESULT_COLUMNS[:7]])


def summary_records(board: Board) -> Iterator[dict[str, Any]]:
    for row in board.rows:
        cost = {"training_steps": row.training_steps, "cpu_seconds": round(_cpu_seconds(row), 3)}
        for column in board.columns:
            for metric in board.metrics:
                best = board.ceiling(column) if metric == board.metric else None
                yield (
                    _about(board, row)
                    | {"opponent": column, "metric": metric, "seeds": len(board.seeds)}
                    | board.estimate(row, column, metric)._asdict()
                    | {
                        "ceiling": best and best[0],
                        "ceiling_kind": best and ("exact" if best[1] else "bound"),
                    }
                    | cost
                )


def difference_records(board: Board) -> Iterator[dict[str, Any]]:
    for column in [MEAN] if board.protocol == TOURNAMENT else board.columns:
        for pair in board.differences[column]:
            values = (
                board.game,
                board.protocol,
                column,
                pair.first.name,
                pair.second.name,
                *pair.estimate,
                pair.p,
            )
            yield dict(
                zip(
                    DIFFERENCE_COLUMNS,
                    (*values, "better" if pair.significant else "tie"),
                    strict=True,
                )
            )


def curve_records(board: Board) -> Iterator[dict[str, Any]]:
    for row in board.rows:
        for opponent, curves in row.curves.items():
            for seed, curve in zip(board.seeds, curves, strict=True):
                for played, score in curve:
                    yield _about(board, row) | {
                        "opponent": opponent,
                        "seed": seed,
                        "played": played,
                        "score": score,
                    }
