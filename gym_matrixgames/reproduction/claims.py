"""The sources' conclusions as tests. Every verdict is computed from our own results."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from gym_matrixgames.players.paper import MODELS, MODIFICATIONS, TESTS
from gym_matrixgames.support.statistics import ALPHA, Estimate, estimate
from gym_matrixgames.support.types import Floats

from .runs import DEFAULT, LONG_RUN, TEXT, Runs
from .self_play import self_play

PAYOFF_MARGIN = 0.05
"""The least change in average payoff that counts: about one match's standard deviation."""
WIN_MARGIN = 0.02
CONVERGED_GAP = 0.3
"""A twentieth of the payoff range."""

Rule = Callable[[Estimate], bool]


class Part(NamedTuple):
    name: str
    effect: Estimate
    passed: bool


@dataclass(frozen=True)
class Claim:
    name: str
    statement: str
    test: str
    reading: str
    parts: list[Part]
    denies: bool = False
    """Whether it claims that there is no effect. Such a claim falls to a single counterexample."""

    @property
    def verdict(self) -> str:
        passed = [part.passed for part in self.parts]
        if all(passed):
            return "holds"
        return "holds in part" if any(passed) and not self.denies else "does not hold"

    @property
    def telling(self) -> Part:
        """The part with the largest effect; for a refuted claim, the largest counterexample."""
        against = [p for p in self.parts if not p.passed] if self.verdict == "does not hold" else []
        return max(against or self.parts, key=lambda part: abs(part.effect.mean))


def _parts(samples: dict[str, Floats], rule: Rule) -> list[Part]:
    """Estimate each sample's effect, and test it by `rule`.

    Bonferroni's correction makes the intervals of one claim hold together at 95%.
    """
    effects = {name: estimate(units, ALPHA / len(samples)) for name, units in samples.items()}
    return [Part(name, effect, rule(effect)) for name, effect in effects.items()]


def _above(margin: float) -> Rule:
    return lambda effect: effect.low > margin


def _within(margin: float) -> Rule:
    return lambda effect: -margin < effect.low and effect.high < margin


def name_of(model: str, modification: str) -> str:
    return model.upper() + ("" if modification == "none" else f"/{modification.upper()}")


def _convergence(reading: str) -> Iterator[Part]:
    for model in MODELS:
        paths = [
            self_play(model, rounds=LONG_RUN, opening=s, simultaneous=reading == TEXT)
            for s in range(3)
        ]
        gaps = [float((path.upper - path.lower)[-100:].max()) for path in paths]
        gap = Estimate(sum(gaps) / len(gaps), min(gaps), max(gaps))
        passed = gap.low > CONVERGED_GAP if model == "mb1" else gap.high < CONVERGED_GAP
        yield Part(f"{model.upper()}'s gap", gap, passed)


def _papers_claims(runs: Runs, reading: str) -> Iterator[Claim]:
    def final(test: int, model: str, modification: str) -> Floats:
        return runs.course(test, model, modification, reading).averages[:, -1]

    def effects_of(change: str) -> dict[str, Floats]:
        return {
            f"{name_of(model, change)} − {model.upper()}, Test {test}": final(test, model, change)
            - final(test, model, "none")
            for test in TESTS
            for model in MODELS
        }

    yield Claim(
        "Chaves (a)",
        "In self-play MB2 and MB3 converge to the minimax solution, and MB1 does not.",
        f"The widest gap between the two bounds in the last 100 of {LONG_RUN:,} rounds is below "
        f"{CONVERGED_GAP}, but above it for MB1. The interval is the range over the three "
        "openings.",
        reading,
        list(_convergence(reading)),
    )
    gains = {
        f"{name_of(model, change)} − value": final(2, model, change) - runs.game.value
        for model in MODELS
        for change in MODIFICATIONS
    }
    yield Claim(
        "Chaves (b)",
        "Against the minimax opponent, every model's average payoff converges to the value.",
        f"In Test 2, each mean after 200 rounds is within {PAYOFF_MARGIN} of the value.",
        reading,
        _parts(gains, _within(PAYOFF_MARGIN)),
    )
    leads = {
        f"{name_of('mb1', change)} − {name_of(rival, change)}": final(3, "mb1", change)
        - final(3, rival, change)
        for change in MODIFICATIONS
        for rival in ("mb2", "mb3")
    }
    leads["MB1 − X*"] = final(3, "mb1", "none") - final(3, "minimax", "none")
    yield Claim(
        "Chaves (c)",
        "In Test 3, MB1 earns appreciably more than MB2 and MB3, and more than X*.",
        f"Each paired lead after 200 rounds is above {PAYOFF_MARGIN}.",
        reading,
        _parts(leads, _above(PAYOFF_MARGIN)),
    )
    yield Claim(
        "Chaves (d)",
        "M1 appreciably increases the payoff.",
        f"For each model in Tests 2 to 4, the paired increase is above {PAYOFF_MARGIN}.",
        reading,
        _parts(effects_of("m1"), _above(PAYOFF_MARGIN)),
    )
    yield Claim(
        "Chaves (e)",
        "M2 has no effect on the average payoff.",
        f"For every model in Tests 2 to 4, the paired change is within {PAYOFF_MARGIN} of 0.",
        reading,
        _parts(effects_of("m2"), _within(PAYOFF_MARGIN)),
        denies=True,
    )


def _stone_study_claims(runs: Runs, reading: str) -> Iterator[Claim]:
    def last(learner: str, opponent: str) -> Floats:
        return runs.win_rates(learner, opponent, reading)[:, -1]

    def progress(learner: str, opponent: str) -> dict[str, Floats]:
        first = runs.win_rates(learner, opponent, reading)[:, 0]
        return {f"{learner}'s progress against {opponent}": last(learner, opponent) - first}

    change = "the win rate of the last 100 games, minus that of the first 100,"
    yield Claim(
        "Stones 1",
        "Rewarding moves by their number learns to beat an opponent with a pattern.",
        f"Against take(1) and take(2), {change} is above {WIN_MARGIN}.",
        reading,
        _parts(
            progress("move_number", "take(1)") | progress("move_number", "take(2)"),
            _above(WIN_MARGIN),
        ),
    )
    yield Claim(
        "Stones 2",
        "Rewarding moves by their number does not improve against a random opponent.",
        f"Against random, {change} is below {WIN_MARGIN}.",
        reading,
        _parts(progress("move_number", "random"), lambda effect: effect.high < WIN_MARGIN),
        denies=True,
    )
    better = progress("stones_left", "random") | {
        "stones_left − 0.5": last("stones_left", "random") - 0.5,
        "stones_left − move_number": last("stones_left", "random") - last("move_number", "random"),
    }
    yield Claim(
        "Stones 3",
        "Rewarding moves by the stones left improves against a random opponent, to over 50%.",
        "Its progress, and its last 100 games' leads over 0.5 and move_number, are above "
        f"{WIN_MARGIN}.",
        reading,
        _parts(better, _above(WIN_MARGIN)),
    )


def judge(runs: Runs) -> list[Claim]:
    """Eight claims, each under the default rules and then under the text's reading."""
    by_reading = [
        [*_papers_claims(runs, r), *_stone_study_claims(runs, r)] for r in (DEFAULT, TEXT)
    ]
    return [claim for pair in zip(*by_reading, strict=True) for claim in pair]
