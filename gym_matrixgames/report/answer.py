"""The full preset's answer: each family's best agent beside its control, in every test."""

from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.patches import Patch

from gym_matrixgames.benchmark.leaderboard import Leaderboard
from gym_matrixgames.benchmark.outside import POPULATIONS
from gym_matrixgames.benchmark.records import MEAN
from gym_matrixgames.display.document import Cell, Picture, Table, figure_text
from gym_matrixgames.display.style import COLOURS, panels, shorten

from .findings import scale_of

FAMILIES = {
    "classic": "The best classic rule",
    "deep": "Deep RL on raw moves",
    "modern": "The best modern handwritten learner",
}
NOTE = (
    "Nobody trained against these opponents, but settings were chosen on half of each outside "
    "population. Under each family's best agent stands its control: a simple agent that could "
    "explain its score."
)


class Entry(NamedTuple):
    label: str
    score: float
    training_steps: int | None = 0


class Test(NamedTuple):
    """One column of the answer."""

    title: str
    unit: str
    span: float
    entries: dict[tuple[str, bool], Entry]
    """By family, and by whether it is the control. An agent that did not run has none."""


ROWS = [(family, is_control) for family in FAMILIES for is_control in (False, True)]


def tests_in(tables: list[Leaderboard]) -> list[Test]:
    """A test for each table that has an answer, with the matrix games first."""
    answering = [table for table in tables if table.plan.answer and table.rows]
    return [_test_of(table) for table in sorted(answering, key=lambda table: table.plan.kind)]


def _test_of(table: Leaderboard) -> Test:
    rows, scale, entries = {row.agent: row for row in table.judged_rows}, scale_of(table), {}
    for family, is_control in ROWS:
        contender = table.plan.answer[family]
        if row := rows.get(contender.control if is_control else contender.agent):
            score = scale * table.estimate(row, MEAN).mean
            entries[family, is_control] = Entry(row.label, score, row.training_steps)
    count = len(table.summaries[MEAN])
    title = f"{table.game}, {count} opponents"
    if table.plan.outside:
        title = f"{table.game}, {count} {POPULATIONS[table.plan.outside].title}"
    unit = table.metric.unit.removeprefix("mean ")
    return Test(title, unit, scale * table.span, entries)


def _score_text(test: Test, entry: Entry) -> str:
    return figure_text(entry.score, test.span)


def answer_table(tests: list[Test]) -> Table:
    def cell(test: Test, entry: Entry | None) -> Cell:
        if entry is None:
            return Cell("")
        steps = f", {entry.training_steps:,} steps" if entry.training_steps else ""
        return Cell(f"{_score_text(test, entry)} ({entry.label}{steps})", entry.score)

    rows = [
        [
            Cell("its control" if is_control else FAMILIES[family]),
            *(cell(test, test.entries.get((family, is_control))) for test in tests),
        ]
        for family, is_control in ROWS
    ]
    return Table("The answer", ["", *(f"{t.title}: {t.unit}" for t in tests)], rows, NOTE)


def answer_figure(tests: list[Test]) -> Picture:
    """A panel for each test, with a pair of bars for each family."""
    across = min(len(tests), 2 if len(tests) == 4 else 3)
    down = -(-len(tests) // across)
    figure, grid = panels(max(3.7 * across, 6), 2.3 * down + 0.5, down, across)
    for axes, test in zip(grid, tests, strict=False):
        _draw(axes, test)
    for axes in grid[len(tests) :]:
        axes.set_axis_off()
    keys = [Patch(color=colour) for colour in COLOURS[: len(FAMILIES)]]
    keys.append(Patch(facecolor="white", edgecolor="#444444"))
    names = *FAMILIES.values(), "The control of the bar above"
    figure.legend(keys, names, loc="outside lower center", ncols=4 if across > 2 else 2)
    return Picture("answer", f"Further right is better. {NOTE}", figure)


def _draw(axes: Axes, test: Test) -> None:
    places, labels = [], []
    for (family, is_control), entry in test.entries.items():
        rank = list(FAMILIES).index(family)
        place, colour, score = 2.4 * rank + is_control, COLOURS[rank], entry.score
        axes.barh(place, score, color="white" if is_control else colour, edgecolor=colour)
        number = f" {_score_text(test, entry)}"
        axes.text(max(score, 0), place, number, va="center", size=9)
        places.append(place)
        labels.append(shorten(entry.label, 24))
    axes.axvline(0, color="#444444", lw=0.8)
    axes.set_yticks(places, labels, size=9)
    axes.invert_yaxis()
    axes.margins(x=0.3)
    axes.set_xlabel(test.unit)
    axes.set_title(shorten(test.title, 44), loc="right", weight="bold", size=10)
