"""Tables as CSV, Markdown and LaTeX. Whatever a user has named things, it stays text."""

import csv
import io
import math
import re
import unicodedata
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from gym_matrixgames.display.document import Cell, Table

_GREEK = {
    # Unicode spells lambda without its b.
    letter: "\\" + unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδζηθικλμνξπρστυχψω"
}
_GREEK |= {letter: "\\" + _GREEK[letter.lower()][1:].title() for letter in "ΓΔΘΛΞΠΣΥΨΩ"}
_GREEK |= {"ε": r"\varepsilon", "φ": r"\varphi", "Φ": r"\Phi", "ο": "o"}
_SIGNS = {"±": r"\pm", "≤": r"\leq", "≥": r"\geq", "≠": r"\neq", "≈": r"\approx", "−": "-"}
_SIGNS |= {"†": r"\dagger", "∞": r"\infty", "→": r"\to", "√": r"\surd", "ϵ": r"\epsilon"}
_LATEX = {
    **{sign: f"${command}$" for sign, command in (_GREEK | _SIGNS).items()},
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # After a line break, LaTeX would read these two as its arguments.
    "[": "{[}",
    "*": "{*}",
    "–": "--",
    "\n": " ",
    "\r": " ",
}


def as_csv(records: Iterable[Mapping[str, Any]], columns: list[str] | None = None) -> str:
    records = list(records)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns := columns or list(records[0]))
    writer.writerows([_csv_value(record[name]) for name in columns] for record in records)
    # Without this mark, Excel on Windows reads "José" as "JosÃ©".
    return text.getvalue() if text.getvalue().isascii() else "\ufeff" + text.getvalue()


def _csv_value(value: Any) -> Any:
    if isinstance(value, float):
        return "" if math.isnan(value) else repr(float(value) + 0.0)
    # A spreadsheet would run text that starts like a formula.
    return (
        f"'{value}" if isinstance(value, str) and re.match(r"\s*[=+\-@]|[\t\r]", value) else value
    )


def as_markdown(table: Table) -> str:
    def escape(text: str) -> str:
        text = re.sub(r"([\\`*_\[\]|])", r"\\\1", " ".join(text.split()))
        return text.replace("&", "&amp;").replace("<", "&lt;")

    def line(cells: list[Cell]) -> str:
        shown = (f"**{escape(c.text)}**" if c.marked else escape(c.text) for c in cells)
        return f"| {' | '.join(shown)} |"

    rule = "|".join("---:" if table.is_numeric(i) else "---" for i in range(len(table.header)))
    body = [
        line([Cell(name) for name in table.header]),
        f"|{rule}|",
        *map(line, table.rows + table.footer),
    ]
    return "\n".join([f"## {escape(table.title)}", "", *body, "", escape(table.note), ""])


def as_latex(table: Table) -> str:
    """The table as LaTeX, which needs the packages booktabs and adjustbox."""

    def escape(text: str) -> str:
        text = "".join(_LATEX.get(letter, letter) for letter in unicodedata.normalize("NFC", text))
        # pdfLaTeX knows accented Latin letters and common punctuation.
        if unknown := re.findall(r"[^\x00-\u017f—‘’“”…]", text):
            warnings.warn(
                f"pdfLaTeX cannot set {''.join(unknown)} in the LaTeX tables. Use other labels, "
                "or compile with XeLaTeX or LuaLaTeX and a font that has these letters.",
                stacklevel=1,
            )
        return text

    def line(cells: list[Cell]) -> str:
        shown = (rf"\textbf{{{escape(c.text)}}}" if c.marked else escape(c.text) for c in cells)
        return " & ".join(shown) + r" \\"

    columns = "".join("r" if table.is_numeric(i) else "l" for i in range(len(table.header)))
    return "\n".join(
        [
            r"\begin{table}[htbp]\centering",
            rf"\caption{{{escape(table.title)}. {escape(table.note)}}}",
            rf"\label{{tab:{'-'.join(re.findall('[a-z0-9]+', table.title.lower()))}}}",
            r"\smallskip",
            r"\begin{adjustbox}{max width=\linewidth, max totalheight=0.8\textheight}",
            rf"\begin{{tabular}}{{{columns}}}\toprule",
            line([Cell(name) for name in table.header]) + r" \midrule",
            *map(line, table.rows),
            *([r"\midrule", *map(line, table.footer)] if table.footer else []),
            r"\bottomrule\end{tabular}\end{adjustbox}\end{table}",
            "",
        ]
    )
