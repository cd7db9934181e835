"""The figures that go with one table."""

import itertools
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from gym_matrixgames.benchmark.analysis import generalist_tables
from gym_matrixgames.benchmark.leaderboard import Leaderboard, Row
from gym_matrixgames.benchmark.leaderboard_kinds import Exploited, RoundRobin
from gym_matrixgames.benchmark.records import EXPLOITABILITY, GAIN, MEAN
from gym_matrixgames.display.document import Picture, figure_text
from gym_matrixgames.display.style import (
    COLOURS,
    GUIDE,
    LINES,
    MARKERS,
    compress_far_ends,
    legend_of_lines,
    panels,
    shorten,
)

from .findings import YOURS, group_of, scale_of

MOST_CURVES, MOST_LEVELS = 8, 2


def _best_of_each_kind(rows: list[Row], most: int) -> list[Row]:
    """Pick up to `most` rows, from each kind of agent in turn, so that every kind is shown.

    `rows` must be sorted best first. Each of the user's agents counts as the best of its kind.
    """
    ranks = {row: [r for r in rows if group_of(r) == group_of(row)].index(row) for row in rows}
    ranks |= {row: 0 for row in rows if group_of(row) == YOURS}
    return sorted(sorted(rows, key=ranks.__getitem__)[:most], key=rows.index)


def curves_figure(table: Leaderboard, name: str) -> list[Picture]:
    learners = [row for row in table.rows if table.curve(row, MEAN).size]
    if not (rows := _best_of_each_kind(learners, MOST_CURVES)):
        return []
    opponents, scale, value = table.summaries[MEAN], scale_of(table), table.plan.value
    levels = _best_of_each_kind(
        [r for r in table.rows if not r.curves and r.training_steps == 0], MOST_LEVELS
    )
    across = min(len(opponents), 3 if len(opponents) != 4 else 2)
    down = -(-len(opponents) // across)
    figure, grid = panels(max(3.5 * across, 7.5), 2.5 * down + 1, down, across)
    for axes, opponent in zip(grid, opponents, strict=False):
        for row, colour, marker in zip(rows, COLOURS, MARKERS, strict=False):
            curves = table.curve(row, opponent)
            x, y = curves[0, :, 0], scale * curves[:, :, 1]
            axes.plot(
                x, y.mean(axis=0), label=shorten(row.name), c=colour, marker=marker, ms=4, lw=1.2
            )
            axes.fill_between(x, y.min(axis=0), y.max(axis=0), color=colour, alpha=0.08, lw=0)
        for row, line in zip(levels, LINES[1:], strict=False):
            level, label = table.estimate(row, opponent).mean, f"{shorten(row.name)}, untrained"
            axes.axhline(scale * level, color="black", lw=1, ls=line, label=label)
        if value is not None:
            compress_far_ends(axes, "y", abs(value) + table.span)
            axes.axhline(value, label="the game's value", **GUIDE)
        axes.set(title=f"against {shorten(table.label(opponent))}", xlabel=table.curve_unit)
        axes.locator_params(nbins=5)
    for axes in grid[::across]:
        axes.set_ylabel(table.metric.unit)
    for axes in grid[len(opponents) :]:
        axes.set_axis_off()
    bands = "Lines: the mean over the seeds. Bands: from the worst seed to the best."
    legend_of_lines(figure, grid[0], loc="outside lower center", ncols=3, title=bands)
    figure.suptitle(f"{shorten(table.game)}, {table.protocol}")
    caption = f"Learning curves. {bands}"
    if len(rows) < len(learners):
        caption += " Only the best few of each kind are drawn; curves.csv has them all."
    return [Picture(f"{name}-curves", caption, figure)]


def cross_play_figure(table: Leaderboard, name: str) -> list[Picture]:
    """A heat map of the specialists' scores against every opponent, if there are any.

    A specialist has a row for each opponent that it was trained on.
    """
    scores = {
        f"{shorten(row.name, 26)} trained on {shorten(table.label(own), 20)}": [
            table.estimate(row, own).mean if other == own else np.mean(row.cross_play[own, other])
            for other in table.opponents
        ]
        for row in table.rows
        for own in (table.opponents if row.cross_play else ())
    }
    more = " Each specialist also meets the opponents that it was not trained on."
    return [_heat_map(table, name, scores, list(table.opponents), more)] if scores else []


def _heat_map(
    table: Leaderboard, name: str, rows: dict[str, Any], opponents: list[str], more: str = ""
) -> Picture:
    scale, scores = scale_of(table), np.array(list(rows.values()))
    centre = 0.5 if table.plan.value is None else table.plan.value
    reach = float(np.clip(np.abs(scores - centre).max(), 1e-6 * table.span, table.span))
    figure, (axes,) = panels(4.6 + 0.62 * len(opponents), 1.9 + 0.24 * len(rows))
    low, high = scale * (centre - reach), scale * (centre + reach)
    image = axes.imshow(scale * scores, cmap="RdBu", aspect="auto", vmin=low, vmax=high)
    for (i, j), score in np.ndenumerate(scores):
        text = figure_text(scale * score, 10 * scale * table.span)
        colour = "white" if abs(score - centre) > 0.6 * reach else "black"
        axes.text(j, i, text, ha="center", va="center", size=8, color=colour)
    labels = [shorten(table.label(opponent), 24) for opponent in opponents]
    axes.set_xticks(range(len(opponents)), labels, rotation=35, ha="right", size=9)
    axes.set_yticks(range(len(rows)), [shorten(name, 60) for name in rows], size=9)
    axes.set(xlabel="opponent", title=f"{shorten(table.game)}, {table.protocol}: cross-play")
    figure.colorbar(image, ax=axes, label=table.metric.unit, aspect=30)
    caption = f"Blue is above {scale * centre:.4g}, and red below.{more}"
    return Picture(f"{name}-cross-play", caption, figure)


def spread_figure(table: Leaderboard, name: str) -> Picture:
    """Each agent's scores against all the opponents, from its lowest to its highest."""
    figure, (axes,) = panels(7.4, 4.8)
    rows, opponents = _best_of_each_kind(table.judged_rows, MOST_CURVES), table.summaries[MEAN]
    shares = np.linspace(0, 100, len(opponents))
    for row, colour, line in zip(rows, COLOURS, itertools.cycle(LINES)):
        scores = np.sort([table.by_seed(row, opponent).mean() for opponent in opponents])
        axes.plot(shares, scale_of(table) * scores, c=colour, ls=line, label=shorten(row.name))
    if table.plan.value is not None:
        axes.axhline(table.plan.value, label="the game's value", **GUIDE)
    axes.set(xlabel="percent of the opponents, from the agent's worst", ylabel=table.metric.unit)
    axes.set_title(f"{shorten(table.game)}, {table.protocol}: {len(opponents)} opponents")
    legend_of_lines(figure, axes, loc="outside lower center", ncols=3)
    caption = "Each agent's mean against each opponent, sorted for that agent. Higher is better."
    return Picture(f"{name}-spread", caption, figure)


def worst_cases(table: Leaderboard, tables: list[Leaderboard]) -> dict[Row, float]:
    """Each row's payoff against `mind_reader`, or in the game's exploiter table if lower."""
    exploited = {
        (row.agent, row.mode): float(other.ranking(row).mean())
        for other in tables
        if other.game == table.game and isinstance(other, Exploited)
        for row in other.rows
    }
    return {
        row: min(row.worst_case, exploited.get((row.agent, row.mode), np.inf))
        for row in table.rows
        if row.worst_case is not None
    }


def trade_off_figure(table: Leaderboard, name: str, worst: dict[Row, float]) -> Picture:
    ends = {row: (worst[row], table.estimate(row, MEAN).mean) for row in table.rows}
    words = "what it keeps in the worst case", "what it earns from held-out opponents"
    figure = _range_figure(table, ends, words, table.plan.value or 0.0, "payoff per round")
    caption = (
        "What each agent earns, and what it keeps from mind_reader, or from a trained exploiter if "
        "one was run and did better. No worst case can pass the game's value."
    )
    return Picture(f"{name}-worst-case", caption, figure)


def risk_figure(table: Leaderboard, name: str) -> list[Picture]:
    if EXPLOITABILITY not in table.task.metrics:
        return []
    ends = {
        row: (-table.estimate(row, MEAN, EXPLOITABILITY).mean, table.estimate(row, MEAN, GAIN).mean)
        for row in table.rows
    }
    words = "what it risks: its exploitability", "what it gains"
    figure = _range_figure(table, ends, words, 0.0, f"{GAIN.unit}, choosing rows")
    caption = "What each agent gains, and what it would lose to an opponent who saw its strategy."
    return [Picture(f"{name}-risk", caption, figure)]


def _range_figure(
    table: Leaderboard,
    ends: dict[Row, tuple[float, float]],
    words: tuple[str, str],
    value: float,
    unit: str,
) -> Figure:
    """A line for each row, from its worst case to its score. `words` name those two ends."""
    figure, (axes,) = panels(7.4, 1.7 + 0.21 * len(ends))
    places, (worst, scores) = range(len(ends)), np.transpose(list(ends.values()))
    axes.hlines(places, worst, scores, color="#BBBBBB", lw=2)
    axes.plot(worst, places, "<", color=COLOURS[1], label=words[0])
    axes.plot(scores, places, "o", color=COLOURS[0], label=words[1])
    axes.axvline(value, label="the game's value", **GUIDE)
    compress_far_ends(axes, "x", abs(value) + table.span)
    axes.set_yticks(places, [shorten(row.name) for row in ends], size=9)
    axes.set(xlabel=unit, ylim=(len(ends) - 0.4, -0.6))
    axes.set_title(f"{shorten(table.game)}, {table.protocol}")
    axes.grid(axis="y", color="#F0F0F0")
    axes.set_axisbelow(True)
    legend_of_lines(figure, axes, loc="outside lower center", ncols=3)
    return figure


def figures_of(table: Leaderboard, name: str, tables: list[Leaderboard]) -> list[Picture]:
    if isinstance(table, RoundRobin):
        players = [row.agent for row in table.rows]
        scores = {row.name: [table.estimate(row, o).mean for o in players] for row in table.rows}
        return [_heat_map(table, name, scores, players), *risk_figure(table, name)]
    if table.has_many_opponents:
        return [spread_figure(table, name)]
    if table in generalist_tables(tables):
        # Folders of versions 1 and 2 have no worst case.
        worst = worst_cases(table, tables)
        return [trade_off_figure(table, name, worst)] if worst else risk_figure(table, name)
    return curves_figure(table, name) + cross_play_figure(table, name)
