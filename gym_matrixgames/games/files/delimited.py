"""Splitting text into rows of cells, whatever separates them."""

import csv
import io
import re

from .cells import Cell, filled, is_payoff, looks_like_label

Row = tuple[int, list[Cell]]
"""A line's number, and its cells."""

SPACES = " "
DELIMITERS = ("\t", ";", "|", ",", SPACES)
COMMENT = re.compile(r"^[ \t]*(#(?![\w/]*[!?]|N/A|#* *[,;\t]|\d)|//|```).*", re.MULTILINE)
_DECLARED = re.compile(r'"?sep=(.)"?[ \t]*(?=\n)', re.IGNORECASE)
_WORD = re.compile(r'"([^"]*)"|([(\[][^()\[\]]*[)\]]|[^\s,]*\d, [^\s,]*\d\S*|\S+)')
_CAPTION = re.compile(r"\s*(player|matrix) [12]\s*", re.IGNORECASE)
_OPEN_PAIR = re.compile(r"[(\[]\s*[^()\[\]a-df-zA-DF-Z]*")
SAMPLE_LINES, SAMPLE_CELLS, SAMPLE_LETTERS = 12, 40, 5000


def choose_delimiter(text: str) -> str:
    """The delimiter that the text declares, or else the one that best fits its last lines.

    It is chosen before any parsing, so that a broken file cannot pass as another game.
    """
    if declared := _DECLARED.match(text):
        return declared[1]
    # The end is enough, unless a spreadsheet has filled it with empty rows.
    lines = written_lines(text[-1_000_000:]) or written_lines(text)
    sample = "\n".join(map(clipped, lines[-SAMPLE_LINES:]))
    delimiter = max(DELIMITERS, key=lambda candidate: _fit(sample, candidate))
    if delimiter in (";", "|") and _commas_separate_pairs(sample, delimiter):
        return ","
    return delimiter


def written_lines(text: str) -> list[str]:
    return [line for line in _uncommented(text).split("\n") if line.strip(' \t,;|"')]


def clipped(line: str) -> str:
    """The start of a long line, with no quotation left open."""
    start = line[:SAMPLE_LETTERS]
    return start + '"' if start != line and start.count('"') % 2 else start


def _uncommented(text: str) -> str:
    return COMMENT.sub("", text) if any(sign in text for sign in ("#", "//", "`")) else text


def _commas_separate_pairs(sample: str, inner: str) -> bool:
    """Whether commas separate the cells, and `inner` the two payoffs in each.

    `3;3,0;5` is two pairs between commas, or three numbers. Labels show which, and without them
    this raises.
    """
    if _fit(sample, ",")[0] < max(_fit(sample, inner)[0], 1):
        return False
    lines = [list(map(str, filled(cells))) for _, cells in split_rows(sample, ",")]
    rows = [row for row in lines if any(inner in cell for cell in row)]
    labelled = all(looks_like_label(row[0]) and inner not in row[0] for row in rows)
    pairs = [row[1:] if labelled else row for row in rows]
    if not all(inner in cell and is_payoff(cell) for row in pairs for cell in row):
        return False
    headings = lines[: lines.index(rows[0])][-1:]
    if labelled or any(len(h) == len(pairs[0]) and all(map(looks_like_label, h)) for h in headings):
        return True
    raise ValueError(
        f"the row {','.join(rows[0])!r} is ambiguous: its commas could separate pairs, or be "
        "decimal marks. Name the sign between cells with delimiter= (--delimiter)."
    )


def _fit(sample: str, delimiter: str) -> tuple[int, int, int]:
    """How many lines are rows of payoffs: with a wordy label or none, with any label, or nearly."""
    try:
        rows = [filled(cells)[:SAMPLE_CELLS] for _, cells in split_rows(sample, delimiter)]
    except ValueError:
        return -1, -1, -1
    for moves_end in (2, 1):  # A line for one cell starts with two moves, perhaps after an index.
        rows = [
            row[moves_end:]
            if len(row) - moves_end in (2, 3) and looks_like_label(row[moves_end])
            else row
            for row in rows
        ]
    rows = [row for row in rows if len(row) > 1]
    full = [row for row in rows if all(map(is_payoff, row[1:]))]
    clean = [row for row in full if is_payoff(row[0]) or looks_like_label(row[0])]
    if delimiter == SPACES:
        # A title such as "Table 1" must not outvote a table that has a real delimiter.
        clean = full = [
            row for row in clean if len(row) > 2 or is_payoff(row[0]) or len(rows) == len(full)
        ]
    return len(clean), len(full), sum(any(map(is_payoff, row)) for row in rows)


def split_rows(text: str, delimiter: str, comments: bool = True) -> list[Row]:
    """A row for each line. Empty lines and comments give rows with no cells."""
    if declared := _DECLARED.match(text):
        text = text[declared.end() :]
    lines = (_uncommented(text) if comments else text).split("\n")
    if delimiter == SPACES:
        rows = list(map(_words, lines))
        _mark_a_middle_gap(rows, lines)
        return list(enumerate(rows, start=1))
    return _csv_rows(lines, delimiter)


def _csv_rows(lines: list[str], delimiter: str) -> list[Row]:
    source = io.StringIO("\n".join(line.strip(" ") for line in lines))
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            if reader.line_num > line and any(
                re.search(r"\d\n", c) for c in cells if delimiter in c
            ):
                raise csv.Error("a quotation mark is never closed")
            rule = delimiter == "|" and re.fullmatch(r"[-:+\s]*", "".join(cells))
            rows.append((line, [] if rule else _rejoin_pairs(cells, delimiter)))
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {line} cannot be split into cells: {error}.") from None
    return rows


def _mark_a_middle_gap(rows: list[list[Cell]], lines: list[str]) -> None:
    """Insert an empty column into `rows` if a wide space runs down the middle of the table."""
    width = next((len(row) for row in reversed(rows) if row and is_payoff(row[-1])), 0)
    full = [(row, line) for row, line in zip(rows, lines, strict=True) if len(row) == width]
    for _, line in full:
        spaces = list(map(len, re.findall(r"\s+", line.strip())))
        even = width >= 4 and width % 2 == 0 and len(spaces) == width - 1
        # Lining numbers up in columns makes smaller differences.
        if not even or spaces.pop(width // 2 - 1) <= 2 * max(spaces):
            return
    for row, _ in full:
        row.insert(width // 2, "")


def _words(line: str) -> list[Cell]:
    if _CAPTION.fullmatch(line):
        return [line.strip()]
    words: list[Cell] = [quoted or word for quoted, word in _WORD.findall(line)]
    words = ["" if word == "|" else word for word in words]
    wordy = (word == "#" or (word != "" and looks_like_label(word)) for word in words)
    labels = next((i for i, is_label in enumerate(wordy) if not is_label), 0)
    if labels > 1 and all(map(is_payoff, words[labels:])):
        return [" ".join(map(str, words[:labels])), *words[labels:]]
    return words


def _rejoin_pairs(cells: list[str], delimiter: str) -> list[Cell]:
    """Mend `(3, 3)` where it was typed without quotes."""
    if not re.search(r"[)\]]", "".join(cells)):
        return list(map(str.strip, cells))
    joined: list[str] = []
    for cell in map(str.strip, cells):
        if cell.endswith((")", "]")) and joined and _OPEN_PAIR.fullmatch(joined[-1]):
            joined[-1] += f"{delimiter} {cell}"
        else:
            joined.append(cell)
    return list(joined)
