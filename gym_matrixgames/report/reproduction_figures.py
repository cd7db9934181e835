"""The figures of the reproduction."""

from typing import Any

import numpy as np

from gym_matrixgames.display.document import Picture
from gym_matrixgames.display.style import COLOURS, GUIDE, LINES, MARKERS, panels
from gym_matrixgames.players.paper import MODELS, MODIFICATIONS, STONE_LEARNERS, STONE_OPPONENTS
from gym_matrixgames.reproduction.comparison import Record
from gym_matrixgames.reproduction.runs import ROUNDS, Runs

CORNERS = np.array([[0.0, 0.0], [1.0, 0.0], [0.5, np.sqrt(3) / 2]])
CHANGES = {"none": "no modification", "m1": "with M1", "m2": "with M2"}
PAYOFF_RANGES = {2: (1.0, 4.0), 3: (1.5, 6.1), 4: (1.4, 3.3)}


def where(records: list[Record], **wanted: Any) -> list[Record]:
    return [r for r in records if all(r[key] == value for key, value in wanted.items())]


def column(records: list[Record], name: str) -> list[Any]:
    return [record[name] for record in records]


def payoff_figure(runs: Runs, test: int, change: str, table: list[Record]) -> Picture:
    number = 3 * (test - 1) + list(MODIFICATIONS).index(change)
    figure, (axes,) = panels(4.2, 3.7)
    rounds = np.arange(1, ROUNDS + 1)
    handles: list[Any] = []
    for model, colour, marker, line in zip(MODELS, COLOURS, MARKERS, LINES, strict=False):
        averages = runs.course(test, model, change).averages
        axes.fill_between(
            rounds, *np.percentile(averages, [2.5, 97.5], axis=0), color=colour, alpha=0.14, lw=0
        )
        (mean,) = axes.plot(rounds, averages.mean(axis=0), line, color=colour)
        paper = where(table, model=model, modification=change, quantity="average_payoff")
        (points,) = axes.plot(
            column(paper, "n"), column(paper, "printed"), marker, color=colour, mfc="white", ms=5
        )
        handles.append((mean, points))
    value = axes.axhline(runs.game.value, **GUIDE)
    axes.set(
        xlabel="round", ylabel="average payoff so far", xlim=(0, 205), ylim=PAYOFF_RANGES[test]
    )
    axes.set_title(f"Figure {number}: Test {test}, {CHANGES[change]}")
    names = [*(model.upper() for model in MODELS), "value"]
    caption = "Lines: our mean. Points: the paper.\nBands: 95% of single matches."
    figure.legend(
        [*handles, value],
        names,
        loc="outside lower center",
        ncols=4,
        columnspacing=1,
        title=caption,
    )
    return Picture(f"figure{number:02}", caption, figure, narrow=True)


def simplex_figure(runs: Runs) -> Picture:
    figure, grid = panels(10.5, 6.4, 2, 3)
    for index, axes in enumerate(grid):
        seat, model = index // 3, MODELS[index % 3]
        path = runs.self_play(model, "none")[seat] @ CORNERS
        axes.fill(*CORNERS.T, fill=False, color="#888888")
        axes.plot(*path[:101].T, color="#BBBBBB", lw=0.9, label="plays 1 to 100")
        axes.plot(*path[100:].T, color=COLOURS[0], lw=1.4, label="plays 101 to 200")
        target = runs.game.seat(seat).maximin @ CORNERS
        axes.plot(*target, "*", color=COLOURS[1], ms=11, mfc="none", label="minimax solution")
        for move, (x, y) in enumerate(CORNERS):
            name = f"{('row', 'column')[seat]} {move}"
            axes.text(x, y + (0.03 if y else -0.07), name, ha="center", size=9)
        axes.set(
            aspect="equal",
            xlim=(-0.12, 1.12),
            ylim=(-0.1, 0.95),
            title=f"{model.upper()}: {'XY'[seat]}(n)",
        )
        axes.set_axis_off()
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return Picture(
        "simplex", "The paths of both strategies in self-play. Each corner is a pure move.", figure
    )


def stone_figure(rates: list[Record]) -> Picture:
    figure, grid = panels(11, 3.7, 1, 4, sharey=True)
    for axes, opponent in zip(grid, STONE_OPPONENTS, strict=True):
        for learner, colour, marker in zip(STONE_LEARNERS, COLOURS, MARKERS, strict=False):
            found = where(rates, learner=learner, opponent=opponent)
            games, mean, low, high = (
                np.array(column(found, key)) for key in ("games", "mean", "low", "high")
            )
            axes.fill_between(games, 100 * low, 100 * high, color=colour, alpha=0.15, lw=0)
            axes.plot(games, 100 * mean, marker=marker, ms=4, color=colour, label=learner)
        axes.axhline(100 * found[0]["ceiling"], label="best possible", **GUIDE)
        blind = "best possible seeing only the turn"
        axes.axhline(
            100 * found[0]["turn_only_ceiling"], color=COLOURS[0], lw=1, ls="--", label=blind
        )
        axes.set(title=f"against {opponent}", xlabel="games played", ylim=(-3, 104))
    grid[0].set_ylabel("% won of the last 100")
    caption = "Lines: the mean. Bands: 95% of single runs."
    figure.legend(
        *grid[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, title=caption
    )
    return Picture("stone_win_rates", caption, figure)


def stone_table_figure(tables: list[Record]) -> Picture:
    figure, grid = panels(11, 3.7, 1, 2, sharey=True)
    for axes, opponent in zip(grid, ("random", "perfect"), strict=True):
        found = where(tables, opponent=opponent)
        axes.bar(
            column(found, "pile"),
            column(found, "take_1_mean"),
            color=COLOURS[5],
            label="learned (mean)",
        )
        decided = [record for record in found if record["winning_take"]]
        perfect = [record["winning_take"] == 1 for record in decided]
        axes.plot(
            column(decided, "pile"),
            perfect,
            "D",
            color="black",
            ms=5,
            label="perfect play (none where the pile is lost)",
        )
        axes.set(title=f"stones_left after 1,000 games against {opponent}", xlabel="stones left")
        axes.set(xticks=column(found, "pile"), ylim=(-0.04, 1.04))
    grid[0].set_ylabel("probability of taking 1")
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    caption = "The learned table beside perfect play. A pile that is never met stays at 0.5."
    return Picture("stone_table", caption, figure)
