"""The look of every figure.

The colours are Okabe and Ito's, with grey for yellow. Each also has a marker of its own.
"""

import contextlib
import io
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.text import Text

from gym_matrixgames.support.files import readable

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#888888")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
LINES = ("-", "--", "-.")
GUIDE: dict[str, Any] = {"color": "#444444", "linewidth": 1, "linestyle": ":"}

_SETTINGS: Any = {
    "font.size": 10,
    "axes.titlesize": 10.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "pdf.fonttype": 42,
    "text.parse_math": False,  # A $ in a user's name is just a $.
    "text.usetex": False,
}


@contextlib.contextmanager
def drawing() -> Iterator[None]:
    """Apply our Matplotlib settings within the block."""
    with mpl.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # `check_letters` says it once.
        yield


def check_letters(figures: Iterable[Figure]) -> None:
    """Warn of letters that none of the chosen fonts has."""
    texts = (text.get_text() for figure in figures for text in figure.findobj(Text))
    missing = {letter for letter in "".join(texts) if not letter.isascii()}
    for family in mpl.rcParams["font.family"]:
        font = get_font(findfont(FontProperties(family=[family])))
        missing = {letter for letter in missing if not font.get_char_index(ord(letter))}
    if missing:
        warnings.warn(
            f"The figures' font lacks {shorten(''.join(sorted(missing)))}, so these are drawn as "
            "boxes. Use other labels, or add an installed font that has them to a file named "
            "matplotlibrc in this folder, as in `font.family: DejaVu Sans, Noto Sans CJK JP`.",
            stacklevel=2,
        )


def legend_of_lines(figure: Figure, axes: Axes, **options: Any) -> None:
    """Give the figure a legend of all the lines in `axes`.

    The names go in afterwards, since Matplotlib leaves out any that starts with `_`.
    """
    lines = axes.get_lines()
    legend = figure.legend(lines, ["name"] * len(lines), **options)
    for text, line in zip(legend.get_texts(), lines, strict=True):
        text.set_text(line.get_label())


def compress_far_ends(axes: Axes, axis: str, ordinary: float) -> None:
    """Make an axis logarithmic beyond ±`ordinary`, if a huge penalty would flatten all the rest."""
    if max(map(abs, getattr(axes.dataLim, f"interval{axis}"))) > 20 * ordinary:
        getattr(axes, f"set_{axis}scale")("symlog", linthresh=ordinary, linscale=5)
        ticks = getattr(axes, f"{axis}axis")
        ticks.get_major_locator().set_params(numticks=5)
        ticks.set_major_formatter("{x:g}")  # The default needs math text, which is off.


def panels(
    width: float, height: float, rows: int = 1, columns: int = 1, **options: Any
) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False, **options).flat)


def shorten(text: str, most: int = 36) -> str:
    text = readable(text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def encoded(figure: Figure, kind: str) -> bytes:
    content = io.BytesIO()
    with drawing():
        # Without a date, the same results give the same file.
        figure.savefig(
            content, format=kind, dpi=130, metadata={"CreationDate": None} if kind == "pdf" else {}
        )
    figure.set_layout_engine("none")  # The second format need not work the layout out again.
    return content.getvalue()


def format_of(path: Path) -> str:
    if (kind := path.suffix.lower().removeprefix(".")) not in ("png", "pdf", "svg"):
        raise ValueError(
            f"Cannot tell which format {path} should have. End it in .png, .pdf or .svg."
        )
    return kind
