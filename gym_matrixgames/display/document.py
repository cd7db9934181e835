"""What a report is made of. Text here is plain: each writer escapes it in its own way."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from gym_matrixgames.support.statistics import Estimate

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Cell(NamedTuple):
    text: str
    number: float | None = None
    """What the column is sorted by."""
    marked: bool = False


@dataclass
class Table:
    title: str
    header: list[str]
    rows: list[list[Cell]]
    note: str = ""
    footer: list[list[Cell]] = field(default_factory=list)
    folded: bool = False
    """Whether it is detail that a page shows only on request."""

    def is_numeric(self, column: int) -> bool:
        return any(row[column].number is not None for row in self.rows)


@dataclass
class Picture:
    name: str
    caption: str
    figure: "Figure"
    narrow: bool = False
    png: bytes = b""


@dataclass
class Section:
    title: str
    blocks: list[str | Table | Picture]


@dataclass
class Document:
    title: str
    lead: list[str]
    sections: list[Section]

    def tables(self) -> list[Table]:
        return [b for section in self.sections for b in section.blocks if isinstance(b, Table)]

    def pictures(self) -> list[Picture]:
        return [b for section in self.sections for b in section.blocks if isinstance(b, Picture)]


def counted(count: int, noun: str) -> str:
    ending = "es" if noun.endswith("ch") else "s"
    return f"{count:,} {noun}{ending * (count != 1)}"


def figure_text(value: float, span: float = 1.0) -> str:
    """A number to about a thousandth of the range that it moves in, and never as −0."""
    if span >= 1000:  # A range this wide may be one penalty's, and must not hide a small score.
        span = min(span, max(abs(value), 1))
    digits = max(3 - math.floor(math.log10(span) + 1e-9), 0)
    if abs(value) >= 10.0 ** (16 - digits):  # More digits than a float holds.
        return f"{value:.6e}"
    return f"{round(value, digits) + 0.0:.{digits}f}"


def interval_text(found: Estimate, span: float = 1.0) -> str:
    mean = figure_text(found.mean, span)
    return mean if math.isnan(found.low) else f"{mean} ± {figure_text(found.margin, span)}"


def percent_text(found: Estimate) -> str:
    """A win rate, with both ends of its interval, since that need not be symmetric."""
    mean, low, high = (figure_text(100 * share, 100) for share in found)
    return mean if math.isnan(found.low) else f"{mean} [{low}, {high}]"
