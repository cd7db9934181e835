"""Leaderboards as tables."""

import numpy as np

from gym_matrixgames.benchmark.analysis import AcrossGames
from gym_matrixgames.benchmark.leaderboard import Leaderboard, Row
from gym_matrixgames.benchmark.leaderboard_kinds import RoundRobin
from gym_matrixgames.benchmark.lineups import GROUPS
from gym_matrixgames.benchmark.records import MEAN, REGRET
from gym_matrixgames.display.document import Cell, Table, counted, figure_text
from gym_matrixgames.support.statistics import Estimate

from .findings import ceiling_text, group_of, idle_text, number_text, rules_text, score_text

HEADINGS = {REGRET: "Best-reply regret"}
SCALE = (
    "A normalised score of 0 is the game's value, which minimax guarantees. 1 is the best possible "
    "payoff against that opponent. For one that reacts, that is the game's largest payoff, which "
    "no agent may be able to reach."
)


def _cell(table: Leaderboard, found: Estimate) -> Cell:
    return Cell(score_text(table, found), found.mean)


def _ranked_cells(
    table: Leaderboard, column: str, rows: list[Row], with_intervals: bool = True
) -> dict[Row, Cell]:
    """Each row's cell in one column, with the top mean among `rows` marked."""
    found = {row: table.estimate_of(table.ranking(row, column), column) for row in rows}
    top = max((each.mean for each in found.values()), default=0.0) - table.resolution
    cells = {}
    for row, each in found.items():
        text = score_text(table, each) if with_intervals else number_text(table, each.mean)
        cells[row] = Cell(text, each.mean, each.mean >= top)
    return cells


def _intervals_text(table: Leaderboard) -> str:
    if len(table.seeds) == 1:
        return "With one seed there are no intervals."
    if table.metric.percent:
        return f"In brackets: a 95% interval over {len(table.seeds)} seeds."
    return f"± is a 95% Student's t interval over {len(table.seeds)} seeds."


def _budget_text(table: Leaderboard) -> str:
    budget = table.plan.budget
    sizes = {
        "match": budget.matches,
        "round": budget.rounds,
        "run": budget.runs,
        "game": budget.games,
    }
    text = " of ".join(counted(size, noun) for noun, size in sizes.items() if size)
    text += " for each opponent and seed"
    if table.anyone_trained:
        text += f", after {budget.training:,} {table.curve_unit}"
    if budget.repeats > 1:
        text += f"; handwritten agents play that {budget.repeats} times over"
    return f"{text}."


def _leaderboard(table: Leaderboard) -> Table:
    shown = list(table.summaries) if table.has_many_opponents else table.columns
    columns = [_ranked_cells(table, column, table.rows) for column in shown]
    rows = []
    for row in table.rows:
        steps, seconds = row.training_steps, row.cpu_seconds
        cost = (
            Cell("unknown" if steps is None else f"{steps:,}", steps),
            Cell(f"{seconds:.2f}", seconds),
        )
        scores = [cells[row] for cells in columns]
        if row.worst_case is not None:
            scores.append(Cell(number_text(table, row.worst_case), row.worst_case))
        rows.append([Cell(row.name), *scores, *cost, Cell(row.knows_payoffs), Cell(row.observed)])
    about = ["Training steps", "CPU seconds", "Knows payoffs", "Observes"]
    has_worst_case = any(row.worst_case is not None for row in table.rows)
    if has_worst_case:
        about.insert(0, "Against mind_reader")
    best = ["best possible", *(ceiling_text(table, c) for c in shown), *[""] * len(about)]
    notes = [
        _budget_text(table),
        rules_text(table),
        idle_text(table),
        _intervals_text(table),
        "Bold: the top mean.",
    ]
    if table.plan.value is not None:
        notes.insert(1, f"The game's value is {table.plan.value:.6g}.")
    for opponent in table.same_for_all:
        notes.append(f"{table.label(opponent)} pays every agent the same, so no mean counts it.")
    if table.has_many_opponents:
        notes.append(f"summary.csv has each of the {len(table.opponents)} opponents.")
        notes += [f"{GROUPS[column]}." for column in shown if column in GROUPS]
    if has_worst_case:
        notes.append("mind_reader sees the agent's strategy in each round.")
    notes.append("≤ marks a bound on the best possible score.")
    if table.anyone_trained:
        notes.append("Training steps are for one policy.")
    notes.append("CPU seconds are for one seed of the whole row.")
    return Table(
        f"{table.game}, {table.protocol}: {table.metric.unit}",
        ["Agent", *map(table.label, shown), *about],
        rows,
        " ".join(filter(None, notes)),
        footer=[list(map(Cell, best))],
    )


def tables_of(table: Leaderboard) -> list[Table]:
    if isinstance(table, RoundRobin):
        return _tables_of_a_tournament(table)
    if not (metrics := table.task.metrics[1:]):
        return [_leaderboard(table)]
    rows = [
        [Cell(row.name), *(_cell(table, table.estimate(row, MEAN, m)) for m in metrics)]
        for row in table.rows
    ]
    note = (
        "Means per round over the opponents. Gain is payoff less the game's value. Best-reply "
        "regret is what the best reply in each round would have added; it is never less than the "
        "external regret that no-regret learners bound. Exploitability is how far below the value "
        "an opponent who saw the agent's strategy could have pushed it in that one round. "
        f"{_intervals_text(table)}"
    )
    title = f"{table.game}, {table.protocol}: gain, best-reply regret and exploitability"
    header = ["Agent", *(HEADINGS.get(m, m.name.capitalize()) for m in metrics)]
    return [_leaderboard(table), Table(title, header, rows, note, folded=True)]


def _tables_of_a_tournament(table: RoundRobin) -> list[Table]:
    both, names = _ranked_cells(table, MEAN, table.rows), [row.name for row in table.rows]
    ranking, cross = [], []
    for row in table.rows:
        seats = (_cell(table, table.estimate_of(seeds, MEAN)) for seeds in table.seats(row))
        ranking.append([Cell(row.name), both[row], *seats])
        cross.append(
            [Cell(row.name), *(_cell(table, table.estimate(row, o.agent)) for o in table.rows)]
        )
    return [
        Table(
            f"{table.game}, a round robin of {len(names)}: {table.ranking_metric.unit}",
            ["Player", "Both seats", *table.task.seats],
            ranking,
            f"{_budget_text(table)} {_intervals_text(table)} Bold: the top mean.",
        ),
        Table(
            f"{table.game}, cross-play: the row's {table.metric.unit} against the column",
            ["Player", *names],
            cross,
            _intervals_text(table),
            folded=len(names) > 8,
        ),
    ]


def _judged_cells(table: Leaderboard) -> dict[str, Cell]:
    """Each agent's mean. Its name says the mode only if both modes are shown."""
    rows = table.judged_rows
    twice = {row.agent for row in rows if sum(other.agent == row.agent for other in rows) > 1}
    return {
        row.name if row.agent in twice else row.label: cell
        for row, cell in _ranked_cells(table, MEAN, rows, with_intervals=False).items()
    }


def overview(tables: list[Leaderboard]) -> Table:
    """The means of one game, with a column for each protocol. Compare within a column only."""
    columns = [_judged_cells(table) for table in tables]
    kinds = {
        name: group_of(row) for t in tables for row in t.rows for name in (row.name, row.label)
    }
    rows = [
        [Cell(name), Cell(kinds[name]), *(column.get(name, Cell("")) for column in columns)]
        for name in dict.fromkeys(name for column in columns for name in column)
    ]
    value = tables[0].plan.value
    title = f"{tables[0].game}: {tables[0].metric.unit}"
    title += "" if value is None else f" (the game's value is {value:.4g})"
    return Table(title, ["Agent", "Kind", *(table.protocol for table in tables)], rows)


def across_games_table(summaries: list[AcrossGames]) -> Table:
    rows: list[list[Cell]] = []
    for summary in summaries:
        found = summary.interquartile_mean()
        mean, low, high = map(figure_text, np.nan_to_num(found))
        text = mean if np.isnan(found.low) else f"{mean} [{low}, {high}]"
        means = (Cell(figure_text(game.mean()), game.mean()) for game in summary.scores)
        rows.append([Cell(summary.row.name), Cell(text, found.mean, not rows), *means])
    note = (
        f"{SCALE} The interquartile mean (IQM) is over all games, opponents and seeds. Its 95% "
        "interval is Student's t on the jackknife over the seeds."
    )
    title = f"{summaries[0].protocol}, across games: normalised scores"
    return Table(title, ["Agent", "IQM", *summaries[0].games], rows, note)
