"""A match, and a stone learner, as pictures."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from gym_matrixgames.display.style import COLOURS, GUIDE, check_letters, drawing, shorten
from gym_matrixgames.games.matrix import GameSeat
from gym_matrixgames.games.stones import StoneGame, playable
from gym_matrixgames.support.types import Floats, Mask
from gym_matrixgames_agents import MoveNumber, StonePlayer
from gym_matrixgames_agents.copying import rough_copy_of
from gym_matrixgames_agents.mixes import read_strategy

MOST_POINTS, GAMES_IN_A_POINT, MOST_PILES = 1000, 100, 60
CORNERS = np.array([[0, 0], [1, 0], [0.5, 0.75**0.5]])
FILLS = (*COLOURS[:4], "#F0E442", *COLOURS[5:])  # Yellow: areas of two oranges look alike.


class _ShownOnce(Figure):
    def _repr_mimebundle_(self, **_: object) -> None:
        # A notebook would show it as the cell's value, and again as an open figure.
        plt.close(self)


def _new_figure(width: float, height: float) -> Figure:
    """Make a figure through pyplot, so that `plt.show()` shows it."""
    return plt.figure(figsize=(width, height), layout="constrained", FigureClass=_ShownOnce)


def match_figure(
    title: str,
    names: Sequence[str],
    seats: Sequence[GameSeat],
    mixes: Sequence[Floats],
    rewards: Floats,
) -> Figure:
    triangles = sum(seat.moves == 3 for seat in seats)
    figure = _new_figure(11 if triangles else 8, 6.5)
    with drawing():
        widths = [7, 4] if triangles else [1]
        left, *right = figure.subfigures(1, len(widths), squeeze=False, width_ratios=widths)[0]
        *above, below = left.subplots(3, sharex=True)
        beside = iter(right[0].subplots(triangles, squeeze=False).flat if right else ())
        for axes, name, seat, shares in zip(above, map(shorten, names), seats, mixes, strict=True):
            _draw_shares(axes, *_binned(shares, MOST_POINTS), _move_names(seat))
            axes.set_title(f"The strategy of {name}")
            if seat.moves == 3:
                _draw_simplex(next(beside), name, seat, shares)
        _draw_payoff(below, shorten(names[0]), seats[0], rewards)
        figure.suptitle(f"{shorten(names[0])} against {shorten(names[1])}: {shorten(title, 50)}")
    check_letters([figure])
    return figure


def _move_names(seat: GameSeat) -> list[str]:
    return [f"move {label}" if label.isdigit() else label for label in seat.labels]


def _binned(values: Floats, most: int) -> tuple[Floats, Floats]:
    """Average `values` in at most `most` bins. Return the edges, counted from 1, and the means."""
    edges = np.linspace(0, len(values), min(len(values), most) + 1).astype(int)
    return edges + 0.5, (np.add.reduceat(values, edges[:-1]).T / np.diff(edges)).T


def _draw_shares(axes: Axes, edges: Floats, shares: Floats, labels: Sequence[str]) -> None:
    """Draw the moves' probabilities as stacked bars, or as shades if the colours run out."""
    if len(labels) <= len(FILLS):
        layers = axes.stackplot(
            edges, *np.vstack([shares, shares[-1]]).T, step="post", colors=FILLS, lw=0
        )
        legend = axes.legend(
            layers[::-1], ["move"] * len(labels), loc="center left", bbox_to_anchor=(1, 0.5)
        )
        for text, label in zip(legend.get_texts(), reversed(labels), strict=True):
            text.set_text(shorten(label, 16))  # Matplotlib would leave out one that starts with _.
        axes.set(ylabel="probability", ylim=(0, 1))
    else:
        extent = edges[0], edges[-1], -0.5, len(labels) - 0.5
        image = axes.imshow(
            shares.T, cmap="Blues", vmin=0, aspect="auto", origin="lower", extent=extent
        )
        image.set_interpolation("nearest" if len(labels) < 100 else None)
        axes.figure.colorbar(image, cax=axes.inset_axes((1.02, 0, 0.02, 1)), label="probability")
        axes.set_ylabel("move, counted from 0")
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_xlim(edges[0], edges[-1])
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def _means_so_far(values: Floats) -> Floats:
    return np.asarray((values.cumsum(axis=0).T / np.arange(1, len(values) + 1)).T)


def _draw_payoff(axes: Axes, name: str, seat: GameSeat, rewards: Floats) -> None:
    axes.plot(
        np.arange(1, len(rewards) + 1), _means_so_far(rewards), c="black", label="mean so far"
    )
    axes.axhline(seat.value, label="the game's value", **GUIDE)
    axes.set(title=f"The payoff of {name}", xlabel="round", ylabel="payoff per round")
    axes.legend(loc="best", ncols=2)


def _draw_simplex(axes: Axes, name: str, seat: GameSeat, shares: Floats) -> None:
    axes.fill(*CORNERS.T, facecolor="none", edgecolor="#444444", lw=0.8)
    for corner, label, colour in zip(CORNERS, _move_names(seat), COLOURS, strict=False):
        x, y = corner + np.array([0, 0.07 if corner[1] else -0.08])
        axes.text(x, y, shorten(label, 16), ha="center", va="center", color=colour, weight="bold")
    path = shares[:: -(-len(shares) // (10 * MOST_POINTS))] @ CORNERS
    axes.plot(*path.T, c=COLOURS[5], lw=0.8, marker=".", ms=5, label="strategy")
    axes.plot(*(_means_so_far(shares) @ CORNERS).T, c="black", lw=1.2, label="mean so far")
    axes.plot(*path[-1], "o", c="black", mfc="none", ms=9, label="last strategy")
    axes.plot(
        *seat.maximin @ CORNERS, "*", c=COLOURS[4], mec="black", mew=0.5, ms=14, label="minimax"
    )
    axes.set(aspect="equal", xlim=(-0.15, 1.3), ylim=(-0.14, 1), title=f"The path of {name}")
    axes.legend(loc="upper right", fontsize=8, handlelength=1.2)
    axes.set_axis_off()


def stones_figure(
    names: Sequence[str], game: StoneGame, wins: Mask, player: StonePlayer | None, run: int
) -> Figure:
    figure = _new_figure(11, 5)
    with drawing():
        grid = figure.subplot_mosaic("ab\nac", width_ratios=[2, 3])
        edges, rates = _binned(wins.mean(axis=0), min(wins.size // GAMES_IN_A_POINT + 10, 200))
        grid["a"].stairs(rates, edges, baseline=None, color="black", lw=1.5, clip_on=False)
        grid["a"].set(
            title="Learning curve: the mean of all runs",
            xlabel="game",
            ylabel="games won",
            ylim=(0, 1),
        )
        grid["a"].yaxis.set_major_formatter(PercentFormatter(1))

        piles = range(game.smallest_take, max(game.largest_pile, game.smallest_take) + 1)[
            :MOST_PILES
        ]
        takes = [f"take {take}" for take in game.takes]
        by_pile = np.arange(piles.start - 0.5, piles.stop, dtype=np.float64)
        _draw_shares(grid["c"], by_pile, _perfect_play(game, piles), takes)
        grid["c"].set(
            title="Perfect play. Where it is blank, every take loses", xlabel="stones left"
        )
        if player is None or game.largest_pile < game.smallest_take:
            grid["b"].text(0.5, 0.5, "To see what it learned, pass keep_players=True.", ha="center")
            grid["b"].set_axis_off()
        elif isinstance(player, MoveNumber):
            _draw_shares(
                grid["b"], *_binned(np.array(player.table[:MOST_PILES]), MOST_PILES), takes
            )
            grid["b"].set(title=f"Its table after run {run}", xlabel="its move number")
        else:
            _draw_shares(grid["b"], by_pile, _play_by_pile(player, game, piles), takes)
            grid["b"].set(title=f"Its play after run {run}", xlabel="stones left")
        figure.suptitle(f"{shorten(names[0])} against {shorten(names[1])}")
    check_letters([figure])
    return figure


def _perfect_play(game: StoneGame, piles: range) -> Floats:
    """For each pile, even shares for the takes that win."""
    wins = np.array(
        [[t <= pile and not game.winning[pile - t] for t in game.takes] for pile in piles]
    )
    return np.asarray(wins / wins.sum(axis=1, keepdims=True).clip(min=1))


def _play_by_pile(player: StonePlayer, game: StoneGame, piles: range) -> Floats:
    """How likely `player` would really be to make each take, if a game began with each pile."""
    shares = np.zeros((len(piles), len(game.takes)))
    for row, pile in zip(shares, piles, strict=True):
        asked = rough_copy_of(player)  # Planning may teach it something.
        asked.plan(game, pile, 0)
        for action, share in enumerate(read_strategy(asked.strategy)):
            row[playable(game, pile, action)] += share
    return shares
