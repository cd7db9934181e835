"""A game with its solution as one picture, for a slide."""

from pathlib import Path

import numpy as np

from gym_matrixgames.display.style import (
    COLOURS,
    check_letters,
    drawing,
    encoded,
    format_of,
    panels,
    shorten,
)
from gym_matrixgames.games.matrix import Game
from gym_matrixgames.support.files import write_atomically

from .games import exact_text, payoff_text

MOST_LABELLED = 12


def write_game_figure(game: Game, path: Path) -> None:
    kind = format_of(path)
    rows, columns = game.seat(0), game.seat(1)
    labelled = max(game.payoffs.shape) <= MOST_LABELLED
    width = 7.5 + 0.5 * max(columns.moves - 4, 0) * labelled
    with drawing():
        ratios = {"width_ratios": [4, 1], "height_ratios": [1, 3]}
        figure, (top, corner, table, side) = panels(
            width, 0.7 * width, 2, 2, sharex="col", sharey="row", **ratios
        )
        table.imshow(rows.scaled, cmap="Blues", vmin=0, vmax=1.8, aspect="auto")
        bars = (
            (top, top.bar(range(columns.moves), columns.maximin, color=COLOURS[1])),
            (side, side.barh(range(rows.moves), rows.maximin, color=COLOURS[0])),
        )
        if labelled:
            table.set_xticks(range(columns.moves), [shorten(name, 16) for name in columns.labels])
            table.set_yticks(range(rows.moves), [shorten(name, 16) for name in rows.labels])
            for i, j in np.ndindex(game.payoffs.shape):
                table.text(j, i, payoff_text(game, 0, i, j, 4), ha="center", va="center", size=12)
            for axes, drawn in bars:
                axes.bar_label(drawn, fmt="{:.1%}", padding=3)
        else:
            table.locator_params(integer=True)
        top.set_title("the column player's maximin mix")
        corner.text(
            0.5, 0, "the row player's\nmaximin mix", ha="center", transform=corner.transAxes
        )
        top.set_ylim(0, 1.3 * columns.maximin.max())
        side.set_xlim(0, 1.6 * rows.maximin.max())
        for axes in (top, corner, side):
            axes.set_axis_off()
        figure.suptitle(
            f"{shorten(game.name)}: the row player can guarantee {exact_text(game.value)}", size=13
        )
    check_letters([figure])
    write_atomically(path, encoded(figure, kind))
