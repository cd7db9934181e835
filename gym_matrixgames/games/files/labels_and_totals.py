"""Rows of numbers that may be labels or summaries. Columns are tested by transposing."""

import re

import numpy as np

from gym_matrixgames.support.types import Floats

CORNER = re.compile(
    r".*[\\/].*|rows?|id|index|#|moves?|actions?|strateg(y|ies)|players?|unnamed.*", re.IGNORECASE
)
_QUANTITY = re.compile(
    r"(price|bid|offer|dose|quantity|amount|level|effort|demand|size|rate|year)s?\b.*|.+\(.+\)",
    re.IGNORECASE,
)
_MOVE = re.compile(r"(left|up|top|low|high|small|rock|heads|hawk|cooperate)\b", re.IGNORECASE)
_SUMMARY = re.compile(
    r"(grand |sub|rows? |col\.? |columns? )?(total(s|e|es)?|sum(s|me|a)?|som(a|me|ma)|gesamt|Σ"
    r"|averages?|avg|means?|m[eé]dia|moyenne|mittelwert|(m[ií]n|m[aá]x)(im(um|a|o))?|maximin"
    r"|minimax|worst case)[.:]?",
    re.IGNORECASE,
)
MOST_SUMMARIES = 4


def _one_series(names: list[str]) -> bool:
    """Whether the names form one series, such as A, B, C or plan 1, plan 2, so none stands out."""
    return len({re.sub(r"\d+|\b\w\b", "?", name) for name in names}) < 2


def _only_first(signs: list[bool]) -> bool:
    return bool(signs) and signs[0] and not any(signs[1:])


def could_be_labels(payoffs: Floats, names: list[str], across: bool) -> bool:
    """Whether the first row runs in order, and something sets it apart from the other rows.

    `names` are the rows' own labels, if any. `across` says that they are rows in the file too.
    """
    (rows, columns), first, others = payoffs.shape, payoffs[0], payoffs[1:]
    steps = np.diff(first)
    if rows < 2 or columns < 2 or not steps.all():
        return False
    if all(abs(first - 2000) <= 100) and all(first % 1 == 0):
        return bool((abs(others - 2000) > 500).any())  # Years, unless all payoffs are like them.
    if _only_first([bool(CORNER.fullmatch(name) or _QUANTITY.fullmatch(name)) for name in names]):
        return payoffs.size > 4 and (all(steps > 0) or all(steps < 0))
    if rows < 3 or first[0] < 0 or any(steps < 0):
        return False
    capitals = [name[:1].isupper() for name in names]
    if _only_first(capitals) or _only_first([not capital for capital in capitals]):
        return True
    if first[0] in (0, 1) and all(steps == 1):
        # Games do start with 1, 2, 3 or 1, 2, 3, 4: those of Chaves are two.
        plain = _one_series(names)
        like_chaves = rows == columns == 3 or (across and plain and rows <= columns == 4)
        return not (first[0] == 1 and like_chaves) and (across or columns > 2 or not plain)
    if _one_series(names) or _MOVE.match(names[0]):
        return bool(first[0] > 5 * abs(others).max() > 0)
    # Headings are round numbers. So are the digits of a textbook game, which prove nothing.
    short = all(float(f"{number:.2g}") == number or number % 5 == 0 for number in first)
    alone = not (np.diff(others) > 0).all(axis=1).any()
    fives = all(first % 5 == 0) and first[0] > 0 and bool((others % 5).any())
    digits, far = set(first) <= set(range(10)), first[0] >= 2 * abs(others).max()
    return bool(fives or far or (columns > 2 and short and alone and not digits))


def summary_rows(payoffs: Floats, names: list[str]) -> tuple[list[int], bool]:
    """The rows that seem to summarise the others, and whether names and numbers both say so."""
    count = len(payoffs)
    named = [i for i, name in enumerate(names) if _SUMMARY.fullmatch(name)]
    if count < 3 or {0, count - 1} <= set(named):
        named = []  # Moves such as min, half and max.
    named = [i for i in named if i == 0 or set(range(i, count)) <= set(named)]
    if named and count - len(named) > 1 and _are_summaries(payoffs, named, sums_only=False):
        return named, True
    # Small games meet a minimum or a mean by chance, so it takes a label that stands out.
    for start in range(max(count - MOST_SUMMARIES, 2), count):
        ending = list(range(start, count))
        telling = payoffs.shape[1] > 1 and np.count_nonzero(payoffs[:start]) > 2
        if telling and _are_summaries(payoffs, ending, _one_series(names)):
            return ending, False
    return (named if count - 1 in named else []), False


def _are_summaries(payoffs: Floats, suspects: list[int], sums_only: bool) -> bool:
    """Whether each suspect row is the sum of the other rows, or their mean, minimum or maximum."""
    moves, rows = np.delete(payoffs, suspects, axis=0), payoffs[suspects]
    summaries = [moves.sum(0)] + ([] if sums_only else [moves.mean(0), moves.min(0), moves.max(0)])
    for row in rows:
        tolerance = min(0.0051, 0.01 * np.abs(row).max())  # Means are rounded to two decimals.
        if all(np.abs(row - summary).max() > tolerance for summary in summaries):
            return False
    return not sums_only or all(np.count_nonzero(row) > 1 for row in rows)
