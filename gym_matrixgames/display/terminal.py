"""Tables in the terminal."""

import codecs
import io
import re
import sys
from collections.abc import Callable
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from gym_matrixgames.support.files import readable

from .document import Table

WIDEST_NAME = 44
MARK = "*"
PLAIN_LETTERS = "matrixgames"


def make_console(stderr: bool = False) -> Console:
    """A console that prints users' text as it is. Piped output is not cut to 80 columns."""
    console = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = max(console.width, 120)
    return console


def as_text(show: Callable[[Console], None]) -> str:
    """What `show` prints, with no colours even in a notebook, in signs that stdout can write."""
    file = io.StringIO()
    plain: Any = {"markup": False, "highlight": False, "emoji": False, "color_system": None}
    width = make_console().width
    show(Console(file=file, width=width, force_terminal=False, force_jupyter=False, **plain))
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return file.getvalue().encode(encoding, PLAIN_LETTERS).decode(encoding)


def _in_plain_letters(error: UnicodeError) -> tuple[str, int]:
    """Spell out the signs that a console's encoding lacks."""
    assert isinstance(error, UnicodeEncodeError)
    spelt = {"±": "+-", "≤": "<=", "−": "-", "─": "-", "†": "~"}
    return spelt.get(error.object[error.start], "?"), error.start + 1


codecs.register_error(PLAIN_LETTERS, _in_plain_letters)


def printable(text: str) -> str:
    """Text from a user's file, without the control codes that a terminal would obey."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", readable(text))


def print_table(console: Console, table: Table) -> None:
    """Print a table in as many parts as the width needs, so that no number is ever cut."""
    rows = table.rows + table.footer
    marks = [any(row[i].marked for row in rows) for i in range(len(table.header))]
    texts = [
        [
            printable(cell.text) + (MARK if cell.marked else " " if mark else "")
            for cell, mark in zip(row, marks, strict=True)
        ]
        for row in rows
    ]
    widths = [
        min(max(map(cell_len, ["", *name.split(), *(row[i] for row in texts)])), WIDEST_NAME) + 2
        for i, name in enumerate(table.header)
    ]
    roomy = [
        max(width, cell_len(name) + 2) for width, name in zip(widths, table.header, strict=True)
    ]
    widths = roomy if sum(roomy) <= console.width else widths
    parts: list[list[int]] = [[0]]
    for column in range(1, len(widths)):
        if len(parts[-1]) > 1 and sum(widths[i] for i in [*parts[-1], column]) > console.width:
            parts.append([0])
        parts[-1].append(column)

    console.print(Text(printable(table.title), style="bold"))
    for part in parts:
        shown = RichTable(
            box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
        )
        for i in part:
            side: Any = "right" if table.is_numeric(i) else "left"
            shown.add_column(
                Text(printable(table.header[i])), justify=side, overflow="fold", width=widths[i] - 2
            )
        for index, (row, text) in enumerate(zip(rows, texts, strict=True)):
            cells = (Text(text[i], style="bold" if row[i].marked else "") for i in part)
            shown.add_row(*cells, style="italic" if index >= len(table.rows) else None)
        console.print(shown)
        console.print()
    if table.note:
        console.print(Text(printable(table.note).replace("Bold", MARK) + "\n", style="dim"))
