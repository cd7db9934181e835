"""The computed values beside the printed ones, as rows for CSV files."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from gym_matrixgames.players.paper import MODELS, MODIFICATIONS, STONE_LEARNERS, STONE_OPPONENTS
from gym_matrixgames.support.types import Floats

from . import printed
from .claims import Claim
from .runs import BLOCK, CHECKPOINTS, Runs

Record = dict[str, Any]
NINE = list(itertools.product(MODELS, MODIFICATIONS))
TABLE_1_TOLERANCE, ESTIMATE_TOLERANCE, TOTAL_TOLERANCE = 0.001, 0.0125, 10


def spread(values: Floats) -> Record:
    """The mean, and the range that holds 95% of single matches or stone runs."""
    low, high = np.percentile(values, [2.5, 97.5])
    return {"mean": float(values.mean()), "low": float(low), "high": float(high)}


def table_1(runs: Runs) -> Iterator[Record]:
    paper = printed.self_play_table()
    for (model, change), n in itertools.product(NINE, CHECKPOINTS):
        path = runs.self_play(model, change)
        values = [*path.x[n - 1], path.upper[n - 1], *path.y[n - 1], path.lower[n - 1]]
        for (quantity, shown), value in zip(paper[model, n].items(), values, strict=True):
            yield {
                "model": model,
                "modification": change,
                "n": n,
                "quantity": quantity,
                "computed": float(value),
                "printed": shown if change == "none" else None,
                "matches": bool(abs(value - shown) <= TABLE_1_TOLERANCE + 1e-9)
                if change == "none"
                else None,
            }


def match_table(runs: Runs, test: int) -> Iterator[Record]:
    """Table 2, 3 or 4: each printed value with its place among our matches."""
    paper = printed.match_tables()
    for (model, change), (index, n) in itertools.product(NINE, enumerate(CHECKPOINTS)):
        course = runs.course(test, model, change)
        samples = [*course.estimates[index].T, course.averages[:, n - 1]]
        for (quantity, shown), values in zip(
            paper[test, model, change, n].items(), samples, strict=True
        ):
            is_payoff = quantity == "average_payoff"
            record = {"model": model, "modification": change, "n": n, "quantity": quantity}
            record |= spread(values) | {"printed": shown}
            if test == 3:
                tolerance = TOTAL_TOLERANCE / n if is_payoff else ESTIMATE_TOLERANCE
                yield record | {"matches": bool(abs(values.mean() - shown) <= tolerance + 1e-9)}
            else:
                # Matches that would have been printed as the same number count half.
                rounding = (0.0005 if is_payoff else 0.005) + 1e-9
                below = (values < shown - rounding).mean() + (values <= shown + rounding).mean()
                yield record | {"percentile": float(50 * below)}


def distances(runs: Runs) -> Iterator[Record]:
    """Test 2's own question: the total variation distance from X(n) to X*."""
    for model, change in NINE:
        for n, mixes in runs.apparent_strategies(model, change).items():
            distance = np.abs(mixes - runs.game.maximin).sum(axis=1) / 2
            yield {"model": model, "modification": change, "n": n} | spread(distance)


def stone_rates(runs: Runs) -> Iterator[Record]:
    for learner, opponent in itertools.product(STONE_LEARNERS, STONE_OPPONENTS):
        ceilings = {
            "ceiling": runs.ceiling(opponent, False),
            "turn_only_ceiling": runs.ceiling(opponent, True),
        }
        for block, rates in enumerate(runs.win_rates(learner, opponent).T, start=1):
            yield (
                {"learner": learner, "opponent": opponent, "games": block * BLOCK}
                | spread(rates)
                | ceilings
            )


def stone_tables(runs: Runs) -> Iterator[Record]:
    game = runs.stone_game
    for opponent in ("random", "perfect"):
        table = runs.learned_table(opponent)
        for pile in range(1, game.largest_pile + 1):
            winning = [
                take for take in game.takes if take <= pile and not game.winning[pile - take]
            ]
            yield {
                "opponent": opponent,
                "pile": pile,
                "winning_take": winning[0] if winning else None,
            } | {f"take_1_{name}": value for name, value in spread(table[:, pile]).items()}


def claim_records(claims: list[Claim]) -> Iterator[Record]:
    for claim in claims:
        effect = claim.telling.effect
        yield {
            "claim": claim.name,
            "reading": claim.reading,
            "statement": claim.statement,
            "test": claim.test,
            "effect_of": claim.telling.name,
            "effect": effect.mean,
            "low": effect.low,
            "high": effect.high,
            "parts_passed": sum(part.passed for part in claim.parts),
            "parts": len(claim.parts),
            "verdict": claim.verdict,
        }


def part_records(claims: list[Claim]) -> Iterator[Record]:
    for claim in claims:
        for name, (mean, low, high), passed in claim.parts:
            about = {"claim": claim.name, "reading": claim.reading, "part": name}
            yield about | {"effect": mean, "low": low, "high": high, "passed": passed}


def all_records(runs: Runs, claims: list[Claim]) -> dict[str, list[Record]]:
    """The rows of every CSV file, by the file's name."""
    return {
        "table1": list(table_1(runs)),
        **{f"table{test}": list(match_table(runs, test)) for test in (2, 3, 4)},
        "test2_distances": list(distances(runs)),
        "stone_win_rates": list(stone_rates(runs)),
        "stone_tables": list(stone_tables(runs)),
        "claims": list(claim_records(claims)),
        "claim_parts": list(part_records(claims)),
    }
