"""A benchmark's answer in plain words."""

import itertools
import math
from collections import defaultdict

from gym_matrixgames.benchmark.analysis import crossovers
from gym_matrixgames.benchmark.leaderboard import Leaderboard, Row
from gym_matrixgames.benchmark.learners import BY_NAME
from gym_matrixgames.benchmark.records import ARGMAX, Point
from gym_matrixgames.benchmark.verdicts import (
    LEVEL,
    MOST_SEEDS,
    TYPICALLY,
    UNDECIDED,
    WORSE,
    Verdict,
    decide,
)
from gym_matrixgames.display.document import counted, figure_text, interval_text, percent_text
from gym_matrixgames.players.paper import MODELS, STONE_LEARNERS
from gym_matrixgames.players.registry import BUILT_IN
from gym_matrixgames.support.statistics import Estimate

CLASSIC, NETWORK, OTHER, YOURS = "classic rule", "deep RL", "other rule", "yours"
SUPERVISED = "supervised forecaster"
MOST_NAMES, MOST_GAPS = 5, 3


def group_of(row: Row) -> str:
    if row.family == "network":
        return NETWORK
    if row.family == "supervised":
        return SUPERVISED
    name = row.agent.partition("(")[0].strip()
    if name in (*MODELS, "fictitious_play", *STONE_LEARNERS):
        return CLASSIC
    return OTHER if name in (*BUILT_IN, *BY_NAME) else YOURS


def scale_of(table: Leaderboard) -> int:
    """The factor by which scores are shown: 100 for percentages, and otherwise 1."""
    return 100 if table.metric.percent else 1


def number_text(table: Leaderboard, score: float) -> str:
    return figure_text(scale_of(table) * score, scale_of(table) * table.span)


def score_text(table: Leaderboard, found: Estimate) -> str:
    return percent_text(found) if table.metric.percent else interval_text(found, table.span)


def bounds_text(table: Leaderboard, found: Estimate, sign: int = 1) -> str:
    """The interval of `sign` times the estimate, in brackets. One seed or opponent gives none."""
    if math.isnan(found.low):
        return ""
    low, high = sorted((sign * found.low, sign * found.high))
    return f"[{number_text(table, low)}, {number_text(table, high)}]"


def ceiling_text(table: Leaderboard, column: str) -> str:
    if (found := table.ceiling(column)) is None:
        return ""
    value, exact = found
    return f"{'' if exact else '≤ '}{number_text(table, value)}"


def heading(table: Leaderboard) -> str:
    return f"{table.game}, {table.protocol} ({table.plan.rules or table.protocol_info.in_short})"


def rules_text(table: Leaderboard) -> str:
    return table.plan.rules and f"The runs are {table.plan.rules}."


def agent_text(row: Row) -> str:
    """The agent's label, with what it observes if it is a learner that is handed our forecasts."""
    hidden = row.sees_forecasts and row.family != "handwritten" and row.observed not in row.label
    return f"{row.label} on {row.observed}" if hidden else row.label


def verdict_word(verdict: Verdict) -> str:
    typically = verdict.about == TYPICALLY and verdict.verdict != UNDECIDED
    return f"typically {verdict.verdict}" if typically else verdict.verdict


def seeds_needed_text(verdict: Verdict) -> str:
    count = f"about {verdict.seeds_needed}" if verdict.seeds_needed else f"over {MOST_SEEDS:,}"
    return f"{count} seeds"


def _spoken_sign(verdict: Verdict) -> int:
    """A sentence says "worse by 0.2", so its figures are turned round."""
    return -1 if verdict.verdict == WORSE else 1


def verdict_text(verdict: Verdict) -> str:
    table, difference, sign = verdict.table, verdict.difference, _spoken_sign(verdict)
    agent, other = agent_text(verdict.row), agent_text(verdict.other)
    size = number_text(table, sign * difference.mean)
    if not (bounds := bounds_text(table, difference, sign)):
        return f"{agent} against {other} is undecided: {size}. One seed decides nothing."
    size += f" {bounds}"
    if len(verdict.gaps) > 1:
        size += f" ({verdict.opponents_agreeing} of {len(verdict.gaps)})"
    if verdict.verdict == LEVEL:
        return f"{agent} is {verdict_word(verdict)} with {other}: {size}."
    if verdict.verdict != UNDECIDED:
        text = f"{agent} is {verdict_word(verdict)} than {other} by {size}."
    else:
        needed = seeds_needed_text(verdict)
        text = f"{agent} against {other} is undecided: {size}; it needs {needed}."
        if verdict.typical_verdict != UNDECIDED:
            text += f" It is typically {verdict.typical_verdict}, but rare failures of training "
            text += "could undo that."
    return f"{text} {reversal_text(verdict)}".strip()


def reversal_text(verdict: Verdict) -> str:
    decisive = list(map(verdict.table.label, verdict.reversed_without))
    if len(decisive) > MOST_NAMES:
        return f"Without any one of {len(decisive)} opponents, the sign reverses."
    return f"Without {' or '.join(decisive)}, the sign reverses." if decisive else ""


def main_opponent_text(verdict: Verdict) -> str:
    if (found := verdict.main_opponent) is None:
        return ""
    opponent, share = found
    return f"{share:.0%} of the gap is against {verdict.table.label(opponent)}."


def over_opponents_text(verdict: Verdict) -> str:
    """Whether the verdict would hold on other opponents of the same kind."""
    found = verdict.over_opponents
    if not (bounds := bounds_text(verdict.table, found, _spoken_sign(verdict))):
        return ""
    if verdict.verdict == UNDECIDED:
        return f"Over the opponents, with these seeds taken as given: {bounds}."
    holds = decide(found, verdict.margin) == verdict.verdict
    return f"On other such opponents it {'would' if holds else 'might not'} hold: {bounds}."


def largest_gaps_text(verdict: Verdict) -> str:
    """Among many opponents, those against which the two agents differ most."""
    table, gaps, sentences = verdict.table, verdict.gaps, []
    for word, sign in (("ahead", 1), ("behind", -1)) if table.has_many_opponents else ():
        ranked = sorted(gaps, key=gaps.__getitem__, reverse=sign > 0)[:MOST_GAPS]
        if named := [o for o in ranked if sign * gaps[o] > table.resolution]:
            listed = ", ".join(f"{table.label(o)} ({number_text(table, gaps[o])})" for o in named)
            sentences.append(f"{verdict.row.label} is furthest {word} against {listed}.")
    return " ".join(sentences)


def _margin_text(verdict: Verdict, as_share: bool) -> str:
    metric = verdict.table.metric
    if metric.percent:
        return f"{100 * verdict.margin:.3g} points"
    if as_share:
        return f"{metric.margin:.0%} of a game's range of payoffs"
    return f"{verdict.margin:.3g} per round"


def how_to_read(verdicts: list[Verdict]) -> str:
    several = len({v.margin for v in verdicts if not v.table.metric.percent}) > 1
    margins = dict.fromkeys(_margin_text(verdict, several) for verdict in verdicts)
    counts = sorted({len(verdict.table.seeds) for verdict in verdicts})
    seeds = counted(counts[-1], "seed")
    if len(counts) > 1:
        seeds = f"{counts[0]} to {seeds}"
    by_argmax = any(ARGMAX in (v.row.mode, v.other.mode) for v in verdicts)
    sampling = (v.table.game for v in verdicts if v.row.has_two_modes and v.row.mode != ARGMAX)
    modes = "Trained agents play by argmax"
    if games := " and ".join(dict.fromkeys(sampling)):
        modes += f", but the generalists in {games} sample"
    sentences = {
        f"The intervals over {seeds} all hold together with 95% confidence.": True,
        f"Level means within {' or '.join(margins)}.": True,
        "(k of n): k opponents agree. Leaving one out reverses no sign, unless stated.": any(
            len(v.gaps) > 1 for v in verdicts
        ),
        f"{modes}.": by_argmax,
        "neural is supervised, and not RL.": any(v.row.family == "supervised" for v in verdicts),
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def _listed(weakest_first: list[str]) -> str:
    if len(weakest_first) <= MOST_NAMES:
        return ", ".join(weakest_first)
    return f"the {len(weakest_first)} agents from {weakest_first[0]} up to {weakest_first[-1]}"


def crossover_text(table: Leaderboard) -> list[str]:
    """A sentence for each network, on when it passes each rule."""
    sentences = []
    for network, found in itertools.groupby(crossovers(table), lambda each: each.network):
        rules: dict[Point | None, list[str]] = defaultdict(list)
        for each in reversed(list(found)):
            rules[each.point].append(each.rule.label)
        clauses = [
            f"passes {_listed(names)} after {point.played:,} {table.curve_unit} "
            f"({point.cpu_seconds:.1f} CPU-seconds)"
            if point
            else f"does not pass {_listed(names)} within its budget"
            for point, names in rules.items()
        ]
        sentences.append(f"On {table.game}, {agent_text(network)} {'; it '.join(clauses)}.")
    return sentences


def left_out(tables: list[Leaderboard]) -> list[str]:
    return [f"{name} is left out. {why}" for t in tables for name, why in t.left_out.items()]


def caveats(tables: list[Leaderboard]) -> list[str]:
    """What a reader must know before trusting the numbers."""
    found = [
        f"{table.game}, {table.protocol}: {text}" for table in tables if (text := idle_text(table))
    ]
    found += left_out(tables)
    found += [f"{name}: {note}" for table in tables for name, note in table.notes.items()]
    if missing := sum(table.missing for table in tables):
        absent = sorted({agent for table in tables for agent in table.unfinished})
        found.append(
            f"These results are incomplete: {counted(missing, 'job')} failed or did not run, "
            f"so rows are missing for {', '.join(absent)}."
        )
    return found


def idle_text(table: Leaderboard) -> str:
    """A sentence that names the agents whose budget ran out before any update, if there are any."""
    idle = {}
    for row in table.rows:
        if labels := [
            table.label(opponent) for opponent in table.opponents if opponent in row.idle
        ]:
            some = len(labels) < len(table.opponents)
            idle[row.agent] = f"{row.label} against {', '.join(labels)}" if some else row.label
    listed = "; ".join(idle.values())
    return f"The budget ran out before any update, on some or all seeds: {listed}." if idle else ""
