"""Splitting text into rows of cells, whatever separates them."""

import csv
import io
import re

from .cells import Cell, filled, is_payoff, looks_like_label

Row = tuple[int, list[Cell]]
"""A line's number, and its cells."""

SPACES = " "
SEPARATORS = ("\t", ";", "|", ",", SPACES)
_WORD = re.compile(r'"([^"]*)"|([(\[][^()\[\]]*[)\]]|[^\s,]*\d, [^\s,]*\d\S*|\S+)')
_OPEN_PAIR = re.compile(r"[(\[]\s*[^()\[\]a-df-zA-DF-Z]*")
SAMPLE_LINES = 12


def split_rows(text: str) -> tuple[str, list[Row]]:
    if declared := re.match(r'"?sep=(.)"?\s*?\n', text, re.IGNORECASE):
        return declared[1], _split("\n" + text[declared.end() :], declared[1])
    lines = [line for line in text.split("\n") if line.strip() and not _is_comment(line)]
    sample = "\n".join(lines[-SAMPLE_LINES:])
    # The separator is chosen before any parsing, so a broken file cannot pass as another game.
    separator = max(SEPARATORS, key=lambda candidate: _fit(sample, candidate))
    if separator in (";", "|") and _commas_separate_pairs(sample, separator):
        separator = ","
    return separator, _split(text, separator)


def _commas_separate_pairs(sample: str, inner: str) -> bool:
    """`3;3,0;5` is two pairs between commas, or three numbers. Labels show which."""
    if _fit(sample, ",")[0] < max(_fit(sample, inner)[0], 1):
        return False
    lines = [list(map(str, filled(cells))) for _, cells in _split(sample, ",")]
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
        "decimal marks. Write pairs as (3, 3), or decimals as 1.5."
    )


def _is_comment(line: str) -> bool:
    return bool(re.match(r"\s*(#(?![\w/]*[!?]|N/A|#*\s*[,;\t]|\d)|//|```)", line))


def _fit(sample: str, separator: str) -> tuple[int, int, int]:
    """How many lines are rows of payoffs: with a wordy label or none, with any label, or nearly."""
    try:
        rows = [filled(cells) for _, cells in _split(sample, separator)]
    except ValueError:
        return -1, -1, -1
    rows = [row for row in rows if len(row) > 1]
    full = [row for row in rows if all(map(is_payoff, row[1:]))]
    clean = [row for row in full if is_payoff(row[0]) or looks_like_label(row[0])]
    if separator == SPACES:
        # A title such as "Table 1" must not outvote a table that has a real separator.
        clean = full = [
            row for row in clean if len(row) > 2 or is_payoff(row[0]) or len(rows) == len(full)
        ]
    return len(clean), len(full), sum(any(map(is_payoff, row)) for row in rows)


def _split(text: str, separator: str) -> list[Row]:
    lines = ["" if _is_comment(line) else line for line in text.split("\n")]
    if separator == SPACES:
        return [(number, _words(line)) for number, line in enumerate(lines, start=1)]
    source = io.StringIO("\n".join(line.strip(" ") for line in lines))
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            if any(
                cell.count("\n") and re.search(r"\d\n", cell) and separator in cell
                for cell in cells
            ):
                raise csv.Error("a quotation mark is never closed")
            rule = separator == "|" and re.fullmatch(r"[-:+\s]*", "".join(cells))
            rows.append((line, [] if rule else _rejoin_pairs(cells, separator)))
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {line} cannot be split into cells: {error}.") from None
    return rows


def _words(line: str) -> list[Cell]:
    words: list[Cell] = [quoted or word for quoted, word in _WORD.findall(line)]
    labels = next((i for i, word in enumerate(words) if not looks_like_label(word)), 0)
    if labels > 1 and all(map(is_payoff, words[labels:])):
        return [" ".join(map(str, words[:labels])), *words[labels:]]
    return words


def _rejoin_pairs(cells: list[str], separator: str) -> list[Cell]:
    """Mend `(3, 3)` where it was typed without quotes."""
    joined: list[str] = []
    for cell in map(str.strip, cells):
        if cell.endswith((")", "]")) and joined and _OPEN_PAIR.fullmatch(joined[-1]):
            joined[-1] += f"{separator} {cell}"
        else:
            joined.append(cell)
    return list(joined)
