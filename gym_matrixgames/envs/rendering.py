"""What an env shows of itself: the game, the recent moves and the score."""

from __future__ import annotations

import abc
import sys
from collections import deque
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from gym_matrixgames.games.stones import StoneGame
from gym_matrixgames_agents import checks

from .config import Config, MatrixConfig

if TYPE_CHECKING:
    from matplotlib.axes import Axes

RENDER_MODES = ("ansi", "human", "rgb_array")
METADATA: dict[str, Any] = {"render_modes": list(RENDER_MODES), "render_fps": 4}
RECENT = 8
SHOWN_MOVES = 8
SHOWN_STONES = 60
STONES_PER_ROW, MOST_STONES = 20, 200


def checked_render_mode(mode: str | None) -> str | None:
    return None if mode is None else checks.one_of("render_mode", mode, RENDER_MODES)


def renderer_for(config: Config) -> Renderer:
    return (
        MatrixRenderer(config)
        if isinstance(config, MatrixConfig)
        else StoneRenderer(config.game, config.layout.games)
    )


class Renderer(abc.ABC):
    """Follows an episode from what `reset` and `step` return. In "human" mode it prints itself."""

    def start(self, info: dict[str, int], mode: str) -> None:
        self._start(info)
        if mode == "human":
            self.render(mode)

    def note(self, action: int, reward: float, info: dict[str, int], mode: str) -> None:
        self._note(action, reward, info)
        if mode == "human":
            self.render(mode)

    def render(self, mode: str | None) -> str | NDArray[np.uint8] | None:
        if mode is None:
            gym.logger.warn("render() draws nothing without a render_mode. Pass one to gym.make.")
        elif mode == "rgb_array":
            return self.picture()
        elif mode == "ansi":
            return self.text()
        else:
            # A label must not crash a console that lacks its letters.
            encoding = sys.stdout.encoding or "utf-8"
            print(self.text().encode(encoding, "replace").decode(encoding))
        return None

    def text(self) -> str:
        return "\n".join([self.title(), *self.board(), *self.moves(), self.score(), ""])

    def picture(self) -> NDArray[np.uint8]:
        import matplotlib as mpl
        from matplotlib.backends.backend_agg import FigureCanvasAgg
        from matplotlib.figure import Figure

        with mpl.rc_context({"text.parse_math": False}):
            # Video encoders want sides that are multiples of 16.
            figure = Figure(figsize=(6.4, 4.8), dpi=100)
            canvas: Any = FigureCanvasAgg(figure)
            self.draw_board(figure.add_axes((0.2, 0.3, 0.6, 0.5)))
            figure.text(0.5, 0.94, self.title(), ha="center", size=13, weight="bold")
            moves = self.moves()
            size = min(11.0, 660 / max(map(len, moves), default=1))
            figure.text(
                0.5, 0.13, "\n".join(moves), ha="center", ma="left", family="monospace", size=size
            )
            figure.text(0.5, 0.04, self.score(), ha="center", size=12)
            canvas.draw()
        return np.array(canvas.buffer_rgba())[..., :3].copy()

    @abc.abstractmethod
    def _start(self, info: dict[str, int]) -> None: ...

    @abc.abstractmethod
    def _note(self, action: int, reward: float, info: dict[str, int]) -> None: ...

    @abc.abstractmethod
    def title(self) -> str: ...

    @abc.abstractmethod
    def board(self) -> list[str]: ...

    @abc.abstractmethod
    def draw_board(self, axes: Axes) -> None: ...

    @abc.abstractmethod
    def moves(self) -> list[str]: ...

    @abc.abstractmethod
    def score(self) -> str: ...


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.rjust, row, widths)) for row in rows]


class MatrixRenderer(Renderer):
    def __init__(self, config: MatrixConfig) -> None:
        self.game, self.name, self.rounds = (
            config.game,
            config.whole_game.name,
            config.layout.rounds,
        )
        self._start({})

    def _start(self, info: dict[str, int]) -> None:
        self.recent: deque[tuple[int, int]] = deque(maxlen=RECENT)
        self.round, self.total = 0, 0.0

    def _note(self, action: int, reward: float, info: dict[str, int]) -> None:
        self.recent.append((action, info["opponent_action"]))
        self.round += 1
        self.total += reward

    def title(self) -> str:
        return f"{self.name}, round {self.round} of {self.rounds}"

    def score(self) -> str:
        if not self.round:
            return f"The game's value is {self.game.value:.4g} per round"
        mean = self.total / self.round
        return (
            f"Mean payoff {mean:.4g} against a value of {self.game.value:.4g} "
            f"({mean - self.game.value:+.3g})"
        )

    def moves(self) -> list[str]:
        if not self.recent:
            return []
        rounds = [
            [self.game.labels[i], self.game.opponent_labels[j], f"{self.game.payoffs[i, j]:.4g}"]
            for i, j in self.recent
        ]
        return _aligned(
            [list(row) for row in zip(["agent", "opponent", "payoff"], *rounds, strict=True)]
        )

    def board(self) -> list[str]:
        table = [["", *self.game.opponent_labels[:SHOWN_MOVES]]]
        for i, row in enumerate(self.game.payoffs[:SHOWN_MOVES, :SHOWN_MOVES]):
            last = [bool(self.recent) and self.recent[-1] == (i, j) for j in range(len(row))]
            cells = [f"[{p:.4g}]" if hit else f"{p:.4g} " for p, hit in zip(row, last, strict=True)]
            table.append([self.game.labels[i], *cells])
        table[0] = [f"{label} " if label else "" for label in table[0]]
        cut = max(self.game.payoffs.shape) > SHOWN_MOVES
        note = [f"(a corner of {self.game.moves}x{self.game.opponent_moves})"] if cut else []
        return [*_aligned(table), *note]

    def draw_board(self, axes: Axes) -> None:
        from matplotlib.patches import Rectangle

        game = self.game
        axes.imshow(game.scaled, cmap="Blues", vmin=0, vmax=1.8, aspect="auto")
        axes.xaxis.tick_top()
        axes.xaxis.set_label_position("top")
        axes.set(xlabel="opponent", ylabel="agent")
        if max(game.payoffs.shape) <= SHOWN_MOVES:
            axes.set_xticks(range(game.opponent_moves), game.opponent_labels)
            axes.set_yticks(range(game.moves), game.labels)
            for (i, j), payoff in np.ndenumerate(game.payoffs):
                axes.text(j, i, f"{payoff:.3g}", ha="center", va="center", size=12)
        if self.recent:
            i, j = self.recent[-1]
            axes.add_patch(
                Rectangle(
                    (j - 0.5, i - 0.5),
                    1,
                    1,
                    fill=False,
                    ec="#D55E00",
                    lw=4,
                    clip_on=False,
                    zorder=5,
                )
            )


class StoneRenderer(Renderer):
    def __init__(self, game: StoneGame, match_length: int) -> None:
        self.game, self.match_length = game, match_length
        self.wins = self.games = 0
        self._start({"stones": self.game.largest_pile, "opponent_action": -1})

    def _start(self, info: dict[str, int]) -> None:
        self.recent: deque[tuple[str, int]] = deque(maxlen=RECENT)
        self.result = 0.0
        if self.match_length > 1:
            self.wins = self.games = 0
        self._note(0, 0.0, info)

    def _note(self, action: int, reward: float, info: dict[str, int]) -> None:
        if self.result:  # A match's next game has begun.
            self.recent.clear()
        for who, key in (("agent", "played_action"), ("opponent", "opponent_action")):
            if info.get(key, -1) >= 0:
                self.recent.append((who, self.game.takes[info[key]]))
        self.stones, self.result = info["stones"], reward
        self.games += reward != 0
        self.wins += reward > 0

    def title(self) -> str:
        ending = "loses" if self.game.misere else "wins"
        takes = " or ".join(map(str, self.game.takes))
        return f"Stones left: {self.stones}. Take {takes}; the last to move {ending}"

    def score(self) -> str:
        if self.result:
            outlook = f"The agent {'won' if self.result > 0 else 'lost'}"
        else:
            fate = "wins" if self.game.winning[self.stones] else "loses"
            outlook = f"With perfect play the agent {fate}"
        match = f", in a match of {self.match_length}" if self.match_length > 1 else ""
        return f"{outlook}. Games won: {self.wins} of {self.games}{match}"

    def moves(self) -> list[str]:
        takes = {
            who: [str(n) for by, n in self.recent if by == who] for who in ("agent", "opponent")
        }
        return [f"{who:>8} took {' '.join(taken)}" for who, taken in takes.items() if taken]

    def board(self) -> list[str]:
        return ["o" * self.stones if self.stones <= SHOWN_STONES else "o" * SHOWN_STONES + "..."]

    def draw_board(self, axes: Axes) -> None:
        places = min(self.game.largest_pile, MOST_STONES)
        width = 10 if places <= 50 else STONES_PER_ROW
        row, column = np.divmod(np.arange(places), width)
        colours = ["#0072B2" if place < self.stones else "white" for place in range(places)]
        axes.scatter(column, row, s=(200 / width) ** 2, c=colours, edgecolors="#999999")
        middle = row[-1] / 2
        axes.set(xlim=(-0.5, width - 0.5), ylim=(middle + width / 3.5, middle - width / 3.5))
        axes.set_axis_off()
