"""The number, or pair of numbers, in one cell."""

import functools
import math
import re
import unicodedata
from collections.abc import Iterable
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
_CURRENCY = re.compile(r"(?:R\$|US\$|[$€£¥₹]) ?| ?(?:[$€£¥₹])$")
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_FRACTION = re.compile(r"([+-]?)(?:(\d+) +)?(\d+) ?/ ?(\d+)")
_MISSING = re.compile(
    r"[+-]?(nan|inf|infinity|∞)|n/?a|null|#[a-z/0]+[!?]?|#+|\?+|-+", re.IGNORECASE
)


def _grouped(group: str, mark: str) -> re.Pattern[str]:
    return re.compile(rf"[+-]?[1-9]\d{{0,2}}([{group} '])\d{{3}}(\1\d{{3}})*([{mark}]\d+)?")


_GROUPED = {POINT: _grouped(COMMA, POINT), COMMA: _grouped(POINT, COMMA)}


def filled(cells: list[Cell]) -> list[Cell]:
    return [cell for cell in cells if cell != ""]


def tidy(text: str) -> str:
    """Plain signs, without the apostrophe or `="…"` that makes a spreadsheet keep text."""
    text = text.translate(_SIGNS).strip().removeprefix("'")
    return text[2:-1] if text.startswith('="') and text.endswith('"') else text


def number(text: str, mark: str) -> float | None:
    """The number that `text` is when `mark` is the decimal mark, or None."""
    text = re.sub(r"^([+-]) ", r"\1", _CURRENCY.sub("", text.strip(), count=1))
    if len(text) > 400:
        return None
    percent = text.endswith("%")
    text = text.removesuffix("%").rstrip()
    if grouped := _GROUPED[mark].fullmatch(text):
        text = text.replace(grouped[1], "")
    if mark == COMMA:
        text = text.translate({ord(COMMA): POINT, ord(POINT): COMMA})
    if text and unicodedata.name(text[-1], "").startswith("VULGAR FRACTION"):
        whole, part = text[:-1].rstrip(), unicodedata.normalize("NFKC", text[-1]).replace("⁄", "/")
        text = f"{whole} {part}" if whole.strip("+-") else whole + part
    if _PLAIN.fullmatch(text):
        value = (
            float(f"{text}e-2")
            if percent and "e" not in text.lower()
            else float(text) / (100 if percent else 1)
        )
    elif (parts := _FRACTION.fullmatch(text)) and int(parts[4]) and len(text) < 300:
        size = int(parts[2] or 0) + Fraction(int(parts[3]), int(parts[4]))
        value = float(size / (100 if percent else 1)) * (-1 if parts[1] == "-" else 1)
    else:
        return None
    return value if math.isfinite(value) else None


@functools.lru_cache(maxsize=2**14)
def payoff(cell: Cell, mark: str) -> Payoff | None:
    """One number or two, or None. Without brackets, `3,3` is a pair only if `mark` is the point."""
    if not isinstance(cell, str):
        return (cell,)
    if mark == POINT and _PLAIN.fullmatch(cell):
        return (float(cell),) if math.isfinite(float(cell)) else None
    text = tidy(cell)
    if bracketed := _BRACKETED.fullmatch(text):
        text = bracketed[bracketed.lastindex or 0].strip()
    elif (single := number(text, mark)) is not None:
        return (single,)
    for separator in (";", "|", ", ", COMMA, *([" "] if bracketed else [])):
        halves = [number(half, mark) for half in text.split(separator)]
        if len(halves) == 2 and halves[0] is not None and halves[1] is not None:
            return halves[0], halves[1]
    return None


def is_payoff(cell: Cell) -> bool:
    return payoff(cell, POINT) is not None or payoff(cell, COMMA) is not None


def looks_like_label(cell: Cell) -> bool:
    """Words, as opposed to a number that has gone wrong or is missing."""
    if not isinstance(cell, str) or is_payoff(cell) or _MISSING.fullmatch(tidy(cell)):
        return False
    return not re.fullmatch(r"[\d\s.,;/()+\-eE]*\d[\d\s.,;/()+\-eE]*", tidy(cell)) or bool(
        re.fullmatch(r"[eE]\d+", cell)
    )


def decimal_mark(cells: Iterable[Cell], separator: str) -> tuple[str, Cell | None]:
    """The mark that makes sense of all the cells, and a cell that is ambiguous, if there is one."""
    cells = list(cells)
    texts = [cell for cell in cells if isinstance(cell, str)]
    if len(texts) == len(cells) and (pair := _pair_with_a_slash(texts)):
        return POINT, pair
    if not any(COMMA in text or "，" in text for text in texts) and separator != ";":
        return POINT, None
    # Tested first, because the pair 100,100 would pass for a number with its thousands marked.
    bare = [tidy(text) for text in texts]
    if len(texts) == len(cells) and all(re.fullmatch(r"-?\d+,\d+", text) for text in bare):
        if all(_GROUPED[POINT].fullmatch(text) for text in bare) or not _are_decimals(
            bare, separator
        ):
            return POINT, texts[0]
        return COMMA, None
    readings = {mark: [payoff(cell, mark) for cell in cells] for mark in (POINT, COMMA)}

    def faults(mark: str) -> int:
        sizes = [len(found or ()) for found in readings[mark]]
        return len(sizes) - max(sizes.count(1), sizes.count(2))

    if faults(POINT) != faults(COMMA):
        return min((POINT, COMMA), key=faults), None
    pairs = zip(cells, *readings.values(), strict=True)
    unclear = next((cell for cell, one, other in pairs if one != other), None)
    if unclear is None or faults(POINT):
        return POINT, None
    if len(readings[POINT][0] or ()) == 2 and _are_decimals(bare, separator):
        return COMMA, None
    return POINT, unclear


def _pair_with_a_slash(texts: list[str]) -> str | None:
    """Nobody writes a fraction as 3/3 or 5/1, but some write every pair that way."""
    found = [fraction for text in texts if "/" in text and (fraction := _FRACTION.fullmatch(text))]
    if len(found) < len(texts) or len({fraction[4] for fraction in found}) == 1:
        return None
    return next((f[0] for f in found if f[4] in ("1", f[3])), None)


def _are_decimals(texts: list[str], separator: str) -> bool:
    """Whether cells that all look like `3,5` show signs of being decimals, and not pairs."""
    wholes, parts = zip(*(text.partition(COMMA)[::2] for text in texts), strict=True)
    if any(re.fullmatch(r"0\d+", part) for part in parts) or "-0" in wholes:
        return True
    if set(parts) == {"0"} or set(wholes) == {"0"}:
        return True
    # Spreadsheets with decimal commas separate with these two. But they drop a final zero unless
    # every cell has as many digits. And games in which both players have the same payoffs, a
    # constant sum, one digit or round numbers are textbook pairs.
    if separator not in (";", "\t") or "0" in parts or sorted(wholes) == sorted(parts):
        return False
    widths, round_ones = set(map(len, parts)), [text.endswith("0") for text in parts + wholes]
    if (len(set(parts)) > 1 and widths == {1}) or all(round_ones):
        return False
    if len(widths) > 1 and any(round_ones[: len(parts)]):
        return False
    digits = all(re.fullmatch(r"-?\d+", text) for text in wholes + parts)
    return not digits or len({int(a) + int(b) for a, b in zip(wholes, parts, strict=True)}) > 1
