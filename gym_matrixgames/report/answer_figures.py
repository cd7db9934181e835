"""The pictures that answer the benchmark's question."""

import itertools

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.text import Text

from gym_matrixgames.benchmark.analysis import AcrossGames, learning_rows, rules_of
from gym_matrixgames.benchmark.leaderboard import Leaderboard, Row
from gym_matrixgames.benchmark.lineups import CONTROL, DILEMMA_CONTROLS, SHORT_NAMES
from gym_matrixgames.benchmark.records import ARGMAX, MEAN
from gym_matrixgames.benchmark.verdicts import BETTER, LEVEL, UNDECIDED, WORSE, Verdict
from gym_matrixgames.display.document import Picture
from gym_matrixgames.display.style import (
    COLOURS,
    MARKERS,
    compress_far_ends,
    legend_of_lines,
    panels,
    shorten,
)

from .findings import CLASSIC, group_of, how_to_read, scale_of, verdict_word

LOOKS = {
    BETTER: {"color": COLOURS[0], "marker": ">"},
    WORSE: {"color": COLOURS[1], "marker": "<"},
    LEVEL: {"color": COLOURS[2], "marker": "s"},
    UNDECIDED: {"color": "#777777", "marker": "o"},
}
MOST_RULES, MOST_NETWORKS = 8, 4


def _side_label(axes: Axes, height: float, text: str, colour: str) -> Text:
    return axes.text(
        1.035, height, text, color=colour, transform=axes.get_yaxis_transform(), va="center"
    )


def verdict_figure(verdicts: list[Verdict]) -> Picture:
    games = [list(found) for _, found in itertools.groupby(verdicts, lambda v: v.table.game)]
    heights = [len(found) + 0.5 for found in games]
    height = 0.42 * sum(heights) + 0.85 * len(games)
    figure, grid = panels(7.2, height, len(games), 1, height_ratios=heights)
    for axes, found in zip(grid, games, strict=True):
        table, scale = found[0].table, scale_of(found[0].table)
        axes.axvspan(-scale * found[0].margin, scale * found[0].margin, color="#E4E4E4", lw=0)
        axes.axvline(0, color="#444444", lw=0.8)
        names = []
        for place, verdict in enumerate(found):
            mean, low, high = (scale * end for end in verdict.difference)
            look = LOOKS[verdict.verdict]
            _, *ends = (scale * end for end in verdict.over_opponents)
            axes.plot(ends, [place + 0.22] * 2, color=look["color"], lw=0.8, marker="|", ms=4)
            axes.plot([low, high], [place, place], color=look["color"], lw=2)
            axes.plot(mean, place, ms=7, color=look["color"], marker=look["marker"])
            _side_label(axes, place, verdict_word(verdict), look["color"]).set_fontweight("bold")
            pair = (shorten(row.label, 24) for row in (verdict.row, verdict.other))
            names.append(f"{verdict.table.protocol}\n{' − '.join(pair)}")
        compress_far_ends(axes, "x", scale * table.span)
        axes.set_yticks(range(len(found)), names, size=9)
        axes.set(ylim=(len(found) - 0.4, -0.6), xlabel=f"difference in {table.metric.unit}")
        axes.set_title(shorten(table.game), weight="bold")
        axes.grid(axis="y", color="#EEEEEE")
    figure.supxlabel(
        "Thick bars: intervals over the seeds, which hold together with 95% confidence.\n"
        "Thin bars: a 95% interval over the opponents. "
        "Grey band: so small a difference is level.",
        size=9,
    )
    caption = (
        f"Right of 0, the first agent is ahead. {how_to_read(verdicts)} That is the grey band."
    )
    return Picture("verdicts", caption, figure)


def crossover_figure(table: Leaderboard, name: str) -> Picture | None:
    networks, scale = _networks_to_draw(table), scale_of(table)
    if not networks:
        return None
    figure, (axes,) = panels(7.4, 4.8)
    checkpoints: set[float] = set()
    for row, colour, marker in zip(networks, COLOURS[1:], MARKERS, strict=False):
        curves = table.curve(row, MEAN)
        played, line = curves[0, :, 0], "-." if row.sees_forecasts else "-"
        ends = scale * np.array([table.estimate_of(seeds, MEAN) for seeds in curves[:, :, 1].T])
        label = _curve_label(table, row)
        axes.plot(played, ends[:, 0], line, color=colour, marker=marker, ms=4, label=label)
        axes.fill_between(played, ends[:, 1], ends[:, 2], color=colour, alpha=0.18, lw=0)
        checkpoints.update(played)
    legend_of_lines(
        figure,
        axes,
        loc="outside lower center",
        ncols=2,
        title="Bands: a 95% interval over the seeds.",
    )
    # Logarithmic, but for one straight stretch that lets it start at 0.
    first, last = min(checkpoints - {0}, default=1), max(checkpoints)
    axes.set_xscale("symlog", linthresh=first, linscale=0.4)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.minorticks_off()
    axes.set_xticks([0, *(10**n for n in range(13) if first <= 10**n <= 1.1 * last)])
    axes.set(xlim=(0, 1.1 * last), xlabel=f"{table.curve_unit} (log scale)")
    axes.set(
        ylabel=table.metric.unit, title=f"{shorten(table.game)}: opponents held out from training"
    )
    _draw_rules(axes, table)
    caption = (
        "The mean over the held-out opponents, with a 95% interval over the seeds. Flat lines are "
        "the scores of agents that are not trained here."
    )
    if any(row.family == "supervised" for row in table.rows):
        caption += " neural came trained: it is a supervised forecaster that knows the payoffs."
    if any(row.agent == CONTROL for row in table.rows):
        caption += f" {CONTROL} shows what the features of contexts give with no training."
    return Picture(f"{name}-crossover", caption, figure)


def _networks_to_draw(table: Leaderboard) -> list[Row]:
    """The learners to draw: those of the verdicts, the best on features, then the best others."""
    rows, asked = learning_rows(table), {question.agent for question in table.plan.questions}
    on_features = [row for row in rows if row.sees_forecasts][:1]
    rows.sort(key=lambda row: (row.agent not in asked, row not in on_features))
    return rows[:MOST_NETWORKS]


def _curve_label(table: Leaderboard, row: Row) -> str:
    if table.metric.percent:
        return shorten(row.label)
    name = row.agent.partition("(")[0] if row.agent in SHORT_NAMES else shorten(row.label, 28)
    seen = "our features" if row.sees_forecasts else "raw moves"
    return f"{name} on {seen}, {row.training_steps or 0:,} steps"


def _draw_rules(axes: Axes, table: Leaderboard) -> None:
    asked = {agent for q in table.plan.questions for agent in (q.agent, q.other_agent)}
    first = {*asked, CONTROL, *DILEMMA_CONTROLS}
    standard = {*table.task.lineup.always, *first}
    rules = rules_of(table)
    # The champion need not be the best classic rule here, and the figure must not hide that one.
    best = next((row for row in rules if group_of(row) == CLASSIC), None)
    rules.sort(key=lambda row: (row != best, row.agent not in first, row.agent not in standard))
    levels = {row: scale_of(table) * table.ranking(row).mean() for row in rules[:MOST_RULES]}
    colours = {row: COLOURS[0] if group_of(row) == CLASSIC else "#333333" for row in levels}
    for row, level in levels.items():
        axes.axhline(level, color=colours[row], lw=1, ls="--")
    compress_far_ends(axes, "y", scale_of(table) * (abs(table.plan.value or 0) + table.span))
    # Names are moved down where they would overlap, so a stroke joins each to its line.
    place, gap = np.inf, 0.05 * np.ptp(axes.get_ylim())
    for row in sorted(levels, key=levels.__getitem__, reverse=True):
        place = min(levels[row], place - gap)
        _side_label(axes, place, shorten(row.label, 24), colours[row]).set_fontsize(9)
        stroke = Line2D([1, 1.03], [levels[row], place], color=colours[row], lw=0.6, clip_on=False)
        axes.add_artist(stroke).set_transform(axes.get_yaxis_transform())


def profile_figure(summaries: list[AcrossGames]) -> Picture:
    figure, (axes,) = panels(6.4, 4.4)
    thresholds, protocol = np.linspace(-0.5, 1, 61), summaries[0].protocol
    for summary, colour in zip(summaries, COLOURS, strict=False):
        shares = summary.profile(thresholds)
        line = "--" if summary.row.mode == ARGMAX else "-"
        axes.plot(thresholds, shares, color=colour, ls=line, label=shorten(summary.row.name))
    axes.set(xlabel="normalised score", ylabel="share of the scores above it")
    axes.set_title(f"{protocol}, across {len(summaries[0].games)} games")
    legend_of_lines(figure, axes, loc="outside lower center", ncols=3)
    caption = "The performance profile, over all seeds. A higher curve is better."
    return Picture(f"{protocol}-profile", caption, figure)
