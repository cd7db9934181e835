"""The number, or pair of numbers, in one cell."""

import functools
import math
import re
import unicodedata
from fractions import Fraction

Cell = str | float
Payoff = tuple[float, ...]

POINT, COMMA = ".", ","
_SIGNS = str.maketrans(
    dict.fromkeys("−–—‐‑‒﹣－", "-")
    | dict.fromkeys("\xa0\u202f\u2009", " ")
    | {"⁄": "/", "＋": "+", "’": "'", "．": ".", "，": ","}
)
_BRACKETED = re.compile(r"\((.*)\)|\[(.*)\]|\{(.*)\}|<(.*)>", re.DOTALL)
_NUMPY_NUMBER = re.compile(r"np\.(?:u?int|float)\d+\(([^()]*)\)")
"""How pandas saves the numbers in a pair, under NumPy 2."""
_CURRENCY = re.compile(r"(?:R\$|US\$|[$€£¥₹]) ?| ?(?:[$€£¥₹])$")
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
FRACTION = re.compile(r"([+-]?)(?:(\d+) +)?(\d+) ?/ ?(\d+)")
_MISSING = re.compile(
    r"[+-]?(nan|inf|infinity|∞)|n/?a|null|#[a-z/0]+[!?]?|#+|\?+|-+", re.IGNORECASE
)


def _grouped(group: str, mark: str) -> re.Pattern[str]:
    return re.compile(rf"[+-]?[1-9]\d{{0,2}}([{group} '])\d{{3}}(\1\d{{3}})*([{mark}]\d+)?")


GROUPED = {POINT: _grouped(COMMA, POINT), COMMA: _grouped(POINT, COMMA)}


def filled(cells: list[Cell]) -> list[Cell]:
    return [cell for cell in cells if cell != ""]


def text_of(cell: Cell) -> str:
    return cell if isinstance(cell, str) else f"{cell:.15g}"


def tidy(text: str) -> str:
    """The text with plain signs, and without a spreadsheet's mark for text: `'` or `="…"`."""
    text = text.translate(_SIGNS).strip().removeprefix("'")
    return text[2:-1] if text.startswith('="') and text.endswith('"') else text


def number(text: str, mark: str) -> float | None:
    """The number that `text` is when `mark` is the decimal mark, or None."""
    text = re.sub(r"^([+-]) ", r"\1", _CURRENCY.sub("", text.strip(), count=1))
    if len(text) > 400:
        return None
    percent = text.endswith("%")
    text = text.removesuffix("%").rstrip()
    if grouped := GROUPED[mark].fullmatch(text):
        text = text.replace(grouped[1], "")
    if mark == COMMA:
        text = text.translate({ord(COMMA): POINT, ord(POINT): COMMA})
    if text and unicodedata.name(text[-1], "").startswith("VULGAR FRACTION"):
        whole, part = text[:-1].rstrip(), unicodedata.normalize("NFKC", text[-1]).replace("⁄", "/")
        text = f"{whole} {part}" if whole.strip("+-") else whole + part
    if _PLAIN.fullmatch(text):
        # Moving the point gives the nearest float, which dividing by 100 may not.
        digits, _, exponent = text.lower().partition("e")
        value = float(f"{digits}e{int(exponent or 0) - 2 * percent}")
    elif (parts := FRACTION.fullmatch(text)) and int(parts[4]) and len(text) < 300:
        size = int(parts[2] or 0) + Fraction(int(parts[3]), int(parts[4]))
        value = float(size / (100 if percent else 1)) * (-1 if parts[1] == "-" else 1)
    else:
        return None
    return value if math.isfinite(value) else None


@functools.lru_cache(maxsize=2**14)
def payoff(cell: Cell, mark: str) -> Payoff | None:
    """The number or pair of numbers in a cell, or None.

    Without brackets, `3,3` is a pair only if `mark`, the decimal mark, is the point.
    """
    if not isinstance(cell, str):
        return (cell,)
    if mark == POINT and _PLAIN.fullmatch(cell):
        return (float(cell),) if math.isfinite(float(cell)) else None
    text = _NUMPY_NUMBER.sub(r"\1", tidy(cell))
    if bracketed := _BRACKETED.fullmatch(text):
        text = bracketed[bracketed.lastindex or 0].strip()
    elif (single := number(text, mark)) is not None:
        return (single,)
    for separator in (";", "|", ", ", COMMA, *([None] if bracketed else [])):
        halves = [number(half, mark) for half in text.split(separator)]
        if len(halves) == 2 and halves[0] is not None and halves[1] is not None:
            return halves[0], halves[1]
    return None


def is_payoff(cell: Cell) -> bool:
    return payoff(cell, POINT) is not None or payoff(cell, COMMA) is not None


def looks_like_label(cell: Cell) -> bool:
    """Whether the cell holds words, as opposed to a number that has gone wrong or is missing."""
    if not isinstance(cell, str) or is_payoff(cell) or _MISSING.fullmatch(tidy(cell)):
        return False
    return not re.fullmatch(r"[\d\s.,;/()+\-eE]*\d[\d\s.,;/()+\-eE]*", tidy(cell)) or bool(
        re.fullmatch(r"[eE]\d+", cell)
    )


def is_missing(cell: Cell) -> bool:
    """Whether the cell marks a missing value, such as NaN or #REF!: no digits, and no word."""
    return cell != "" and not (
        looks_like_label(cell) or is_payoff(cell) or re.search(r"\d", str(cell))
    )
