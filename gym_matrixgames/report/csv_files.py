"""Results as the rows of CSV files. They all join on game, protocol, agent, mode and opponent."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from gym_matrixgames.benchmark.analysis import across_games
from gym_matrixgames.benchmark.leaderboard import SCORE_COLUMNS, Leaderboard, Row
from gym_matrixgames.benchmark.leaderboard_kinds import RoundRobin
from gym_matrixgames.benchmark.records import MEAN
from gym_matrixgames.benchmark.verdicts import all_verdicts

Record = dict[str, Any]
RecordsOf = Callable[[list[Leaderboard]], Iterable[Record]]

_KEYS = ["game", "protocol", "agent", "mode", "opponent"]
SIZES = ["rounds", "history"]
_COST = ["training_steps", "knows_payoffs"]
SUMMARY_COLUMNS = [*_KEYS, "metric", "mean", "low", "high", "seeds", "ceiling", "ceiling_kind"]
SUMMARY_COLUMNS += [*_COST, "cpu_seconds", "agent_label", "opponent_label", "observed"]
SUMMARY_COLUMNS += ["worst_case"]
DIFFERENCE_COLUMNS = [*_KEYS, "other_agent", "other_mode", "metric", "difference"]
DIFFERENCE_COLUMNS += ["uncorrected_low", "uncorrected_high", "holm_p", "verdict"]
CURVE_COLUMNS = [*_KEYS, "seed", "played", "metric", "score", "cpu_seconds"]
VERDICT_COLUMNS = ["game", "protocol", "question", "agent", "other_agent", "difference", "low"]
VERDICT_COLUMNS += ["high", "verdict", "margin", "seeds", "seeds_needed", "metric", "mode"]
VERDICT_COLUMNS += ["other_mode", "agent_label", "other_agent_label", "driver", "driver_share"]
VERDICT_COLUMNS += [
    "opponents",
    "opponents_agreeing",
    "reversed_without",
    "about",
    "typical_verdict",
]
RANKING_COLUMNS = ["rank", "agent_label", "mean", "low", "high", "metric", "left_out", "agent"]
RANKING_COLUMNS += ["note"]
ACROSS_GAMES_COLUMNS = ["protocol", "agent", "mode", "iqm", "low", "high", "games", "agent_label"]


def _keys(table: Leaderboard, row: Row, opponent: str) -> Record:
    values = table.game, table.protocol, row.agent, row.mode, opponent
    return dict(zip(_KEYS, values, strict=True)) | table.sizes(row.agent)


def _results(tables: list[Leaderboard]) -> list[Record]:
    """The rows of results.csv: one score each, sorted, with nothing that depends on CPU speed."""
    records: list[Any] = [
        line | table.sizes(line["agent"])
        for table in tables
        for line in table.scores.to_dict("records")
    ]
    return sorted(records, key=lambda record: [record[name] for name in SCORE_COLUMNS[:7]])


def _summary(table: Leaderboard) -> Iterator[Record]:
    for row, column in itertools.product(table.rows, table.columns):
        for metric in table.task.metrics:
            best = table.ceiling(column) if metric == table.metric else None
            yield _keys(table, row, column) | {
                "metric": metric.name,
                **table.estimate(row, column, metric)._asdict(),
                "seeds": len(table.seeds),
                "ceiling": best and best[0],
                "ceiling_kind": best and ("exact" if best[1] else "bound"),
                "training_steps": row.training_steps,
                "knows_payoffs": row.knows_payoffs,
                "cpu_seconds": round(row.cpu_seconds, 3),
                "agent_label": row.label,
                "opponent_label": table.label(column),
                "observed": row.observed,
                "worst_case": row.worst_case,
            }


def _differences(table: Leaderboard) -> Iterator[Record]:
    for column in table.ranked_columns:
        for pair in table.differences(column):
            yield _keys(table, pair.first, column) | {
                "other_agent": pair.second.agent,
                "other_mode": pair.second.mode,
                "metric": table.ranking_metric.name,
                "difference": pair.estimate.mean,
                "uncorrected_low": pair.estimate.low,
                "uncorrected_high": pair.estimate.high,
                "holm_p": pair.p,
                "verdict": "better" if pair.significant else "tie",
            }


def _curves(table: Leaderboard) -> Iterator[Record]:
    for row in table.rows:
        means = zip(table.seeds, table.curve(row, MEAN).tolist(), strict=False)
        for (opponent, seed), curve in (row.curves | {(MEAN, s): c for s, c in means}).items():
            for played, score, seconds in curve:
                point = {"played": round(played), "score": score, "cpu_seconds": seconds}
                yield (
                    _keys(table, row, opponent)
                    | {"seed": seed, "metric": table.curve_metric}
                    | point
                )


def _verdicts(tables: list[Leaderboard]) -> Iterator[Record]:
    for found in all_verdicts(tables):
        driver, share = found.main_opponent or (None, None)
        yield _keys(found.table, found.row, MEAN) | {
            "question": found.question,
            "other_agent": found.other.agent,
            "difference": found.difference.mean,
            "low": found.difference.low,
            "high": found.difference.high,
            "verdict": found.verdict,
            "margin": found.margin,
            "seeds": len(found.table.seeds),
            "seeds_needed": found.seeds_needed,
            "metric": found.table.metric.name,
            "other_mode": found.other.mode,
            "agent_label": found.row.label,
            "other_agent_label": found.other.label,
            "driver": driver,
            "driver_share": share,
            "opponents": len(found.gaps),
            "opponents_agreeing": found.opponents_agreeing,
            "reversed_without": "; ".join(found.reversed_without) or None,
            "about": found.about,
            "opponents_low": found.over_opponents.low,
            "opponents_high": found.over_opponents.high,
            "typical_verdict": found.typical_verdict,
        }


def _across_games(tables: list[Leaderboard]) -> Iterator[Record]:
    for summary in itertools.chain(*across_games(tables).values()):
        row, found = summary.row, summary.interquartile_mean()
        values = summary.protocol, row.agent, row.mode, *found, len(summary.games), row.label
        table = next(table for table in tables if row in table.rows)
        yield dict(zip(ACROSS_GAMES_COLUMNS, values, strict=True)) | table.sizes(row.agent)


def _ranking(table: Leaderboard) -> Iterator[Record]:
    """A tournament's ranking over both seats. The players that were left out come last."""
    if not isinstance(table, RoundRobin):
        return
    found = {row: table.estimate_of(table.ranking(row), MEAN) for row in table.rows}
    for row, own in found.items():
        rank = 1 + sum(other.mean > own.mean + table.resolution for other in found.values())
        about = {"agent": row.agent, "agent_label": row.label, "metric": table.ranking_metric.name}
        place = {"rank": rank, "note": table.notes.get(row.label)}
        yield (
            dict.fromkeys(RANKING_COLUMNS) | about | own._asdict() | place | table.sizes(row.agent)
        )
    for agent, (label, reason) in zip(table.plan.left_out, table.left_out.items(), strict=True):
        about = {"agent": agent, "agent_label": label, "left_out": reason}
        yield dict.fromkeys(RANKING_COLUMNS) | about | table.sizes(agent)


def _of_each(records_of: Callable[[Leaderboard], Iterable[Record]]) -> RecordsOf:
    return lambda tables: (record for table in tables for record in records_of(table))


FILES: dict[str, tuple[RecordsOf, list[str]]] = {
    "verdicts": (_verdicts, [*VERDICT_COLUMNS, *SIZES, "opponents_low", "opponents_high"]),
    "results": (_results, SCORE_COLUMNS + SIZES),
    "summary": (_of_each(_summary), SUMMARY_COLUMNS + SIZES),
    "differences": (_of_each(_differences), DIFFERENCE_COLUMNS + SIZES),
    "curves": (_of_each(_curves), CURVE_COLUMNS + SIZES),
    "across_games": (_across_games, ACROSS_GAMES_COLUMNS + SIZES),
    "ranking": (_of_each(_ranking), RANKING_COLUMNS + SIZES),
}
