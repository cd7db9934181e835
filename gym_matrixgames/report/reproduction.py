"""The reproduction's report."""

import itertools
from collections.abc import Callable
from pathlib import Path

from gym_matrixgames.display.document import Cell, Document, Picture, Section, Table
from gym_matrixgames.display.style import drawing
from gym_matrixgames.players.paper import MODIFICATIONS, STONE_LEARNERS, STONE_OPPONENTS
from gym_matrixgames.reproduction.claims import Claim, name_of
from gym_matrixgames.reproduction.comparison import NINE, Record
from gym_matrixgames.reproduction.runs import CHECKPOINTS, DEFAULT, LONG_RUN, ROUNDS, Runs
from gym_matrixgames.support.files import write_atomically
from gym_matrixgames.support.processes import usable_cores

from . import reproduction_figures as figures
from .page import write_page
from .reproduction_figures import column, where
from .text_tables import as_csv

Records = dict[str, list[Record]]
OPPONENTS = {
    2: "The opponent plays its minimax mix, so every player expects exactly the value, 2.306.",
    3: "The opponent plays its columns in blocks. The paper does not print the schedule; ours is "
    "reconstructed from this table. Only the first round is random.",
    4: "The opponent plays (0, 0.25, 0.75), against which the best reply earns 2.75.",
}


def write_reproduction(folder: Path, made: Runs, claims: list[Claim], records: Records) -> Document:
    """Write the CSV files, the figures and the page."""
    for name, rows in records.items():
        write_atomically(folder / f"{name}.csv", as_csv(rows))
    with drawing():
        sections = [
            _claims(claims),
            _self_play(made, records["table1"]),
            *(_test(made, test, records) for test in OPPONENTS),
            _stones(records),
            Section("Sources and method", _method(made)),
        ]
    document = Document(
        "Chaves (1974) and the stone-game study, reproduced", _lead(records, claims), sections
    )
    write_page(document, folder, usable_cores())
    return document


def _lead(records: Records, claims: list[Claim]) -> list[str]:
    plain = where(records["table1"], modification="none")
    exact = [r["matches"] for r in plain if r["model"] != "mb2"]
    drift = max(abs(r["computed"] - r["printed"]) for r in where(plain, model="mb2"))
    payoffs = column(where(records["table3"], quantity="average_payoff"), "matches")
    components = [r for r in records["table3"] if r["quantity"] != "average_payoff"]
    estimates = [
        all(column(components[i : i + 3], "matches")) for i in range(0, len(components), 3)
    ]
    finals = where(records["table2"] + records["table4"], quantity="average_payoff", n=ROUNDS)
    inside = sum(r["low"] <= r["printed"] <= r["high"] for r in finals)
    verdicts = [
        f"{verdict.capitalize()}: {', '.join(names)}."
        for verdict in ("holds", "holds in part", "does not hold")
        if (names := [claim.name for claim in _as_we_read_it(claims) if claim.verdict == verdict])
    ]
    changed = [
        ours.name for ours, text in _in_both_readings(claims) if ours.verdict != text.verdict
    ]
    return [
        f"Table 1: {sum(exact)} of the {len(exact)} values printed for MB1 and MB3 come out to "
        f"0.001. MB2 meets exact ties, and with our rule for them stays within {drift:.2f}.",
        f"Table 3: {sum(estimates)} of {len(estimates)} estimates come out to 0.0125, and "
        f"{sum(payoffs)} of {len(payoffs)} payoff totals to 10 points.",
        f"Tables 2 and 4 show single random matches: {inside} of their {len(finals)} final "
        "payoffs lie in the range that holds 95% of our matches.",
        f"The claims, under the rules that give the printed tables. {' '.join(verdicts)} "
        f"Following the text instead changes the verdict on {', '.join(changed) or 'none'}.",
    ]


def _as_we_read_it(claims: list[Claim]) -> list[Claim]:
    return [claim for claim in claims if claim.reading == DEFAULT]


def _in_both_readings(claims: list[Claim]) -> list[tuple[Claim, Claim]]:
    """Pair each claim, tested on the rules as we read them, with its test on those of the text."""
    as_written = {claim.name: claim for claim in claims if claim.reading != DEFAULT}
    return [(ours, as_written[ours.name]) for ours in _as_we_read_it(claims)]


def _claims(claims: list[Claim]) -> Section:
    verdicts = [
        [Cell(ours.name), Cell(ours.statement), Cell(ours.verdict), Cell(text.verdict)]
        for ours, text in _in_both_readings(claims)
    ]
    tests = [[Cell(claim.name), Cell(claim.test)] for claim in _as_we_read_it(claims)]
    parts = [
        [
            *map(Cell, (claim.name, claim.reading, name)),
            Cell(f"{mean:+.3f} [{low:+.3f}, {high:+.3f}]", mean),
            Cell("passes" if passed else "fails", marked=not passed),
        ]
        for claim in claims
        for name, (mean, low, high), passed in claim.parts
    ]
    return Section(
        "The claims",
        [
            "The paper's text and its tables describe slightly different programs, and the "
            "stone-game study leaves details open. So each claim is judged twice: under our "
            "default rules, which give the printed tables, and under the text's reading.",
            Table("Verdicts", ["Claim", "Statement", "Default rules", "Text's reading"], verdicts),
            Table(
                "How each claim is tested",
                ["Claim", "Test"],
                tests,
                "A claim holds in part if only some of its parts pass. A claim of no effect "
                "falls to one counterexample.",
                folded=True,
            ),
            Table(
                "Every effect",
                ["Claim", "Reading", "Part", "Effect [interval]", "Test"],
                parts,
                "The intervals of one claim hold together at 95%.",
                folded=True,
            ),
        ],
    )


def _grid(
    records: list[Record], cell: Callable[[Record], Cell], models: list[tuple[str, str]]
) -> list[list[Cell]]:
    return [
        [
            Cell(name_of(model, change)),
            Cell(str(n), n),
            *map(cell, where(records, model=model, modification=change, n=n)),
        ]
        for (model, change), n in itertools.product(models, CHECKPOINTS)
    ]


def _self_play(runs: Runs, records: list[Record]) -> Section:
    def cell(record: Record) -> Cell:
        shown = "" if record["printed"] is None else f" ({record['printed']:.3f})"
        return Cell(
            f"{record['computed']:.3f}{shown}", record["computed"], record["matches"] is False
        )

    header = ["Model", "n", "x0", "x1", "x2", "upper bound", "y0", "y1", "y2", "lower bound"]
    plain = [pair for pair in NINE if pair[1] == "none"]
    note = (
        "Computed (printed). Bold: more than 0.001 apart. MB1's and MB3's three are misprints. "
        "MB2's probably come from ties that the 1974 machine settled by rounding."
    )
    return Section(
        "Test 1: self-play",
        [
            "Both sides use the same model, and no move is drawn. The paper's two columns of "
            "average payoffs are really the bounds max(A·Y) and min(X·A) on the value.",
            figures.simplex_figure(runs),
            Table("Table 1", header, _grid(records, cell, plain), note),
            Table(
                "The six modified models, which the paper does not print",
                header,
                _grid(records, cell, [pair for pair in NINE if pair not in plain]),
                folded=True,
            ),
        ],
    )


def _test(runs: Runs, test: int, records: Records) -> Section:
    def cell(record: Record) -> Cell:
        digits = 3 if record["quantity"] == "average_payoff" else 2
        mean, low, high, shown = (
            f"{record[key]:.{digits}f}" for key in ("mean", "low", "high", "printed")
        )
        if test == 3:
            return Cell(f"{mean} ({shown})", record["mean"], not record["matches"])
        outside = not 2.5 <= record["percentile"] <= 97.5
        return Cell(
            f"{mean} [{low}, {high}] ({shown}, p{record['percentile']:.0f})",
            record["mean"],
            outside,
        )

    table = records[f"table{test}"]
    note = (
        "Computed (printed). Bold: an estimate more than 0.0125 off, or a total more than 10 "
        "points."
    )
    if test != 3:
        note = (
            "Mean [95% of matches] (printed, its percentile). Bold: outside the range, as 1 in 20 "
            "should be."
        )
    header = ["Model", "n", "y0", "y1", "y2", "average payoff"]
    rows = _grid(table, cell, NINE)
    blocks: list[str | Table | Picture] = [
        OPPONENTS[test],
        *(figures.payoff_figure(runs, test, change, table) for change in MODIFICATIONS),
        Table(
            f"Table {test} after {ROUNDS} rounds",
            header,
            [row for row in rows if row[1].number == ROUNDS],
            note,
        ),
        Table(f"Table {test} in full", header, rows, note, folded=True),
    ]
    return Section(
        f"Test {test}", blocks + (_distances(records["test2_distances"]) if test == 2 else [])
    )


def _distances(records: list[Record]) -> list[str | Table | Picture]:
    rounds = (10, ROUNDS, LONG_RUN)
    found = {
        name_of(m, c): [where(records, model=m, modification=c, n=n)[0] for n in rounds]
        for m, c in NINE
    }
    approaching = [
        name for name, (_, middle, end) in found.items() if end["mean"] < middle["mean"] / 2
    ]
    closest = min(found, key=lambda name: found[name][-1]["mean"])
    rows = [
        [
            Cell(name),
            *(Cell(f"{r['mean']:.2f} [{r['low']:.2f}, {r['high']:.2f}]", r["mean"]) for r in row),
        ]
        for name, row in found.items()
    ]
    return [
        f"Does X(n) approach X*? From round {ROUNDS} to round {LONG_RUN:,}, the distance halves "
        f"for {', '.join(approaching) or 'none of the nine models'}. The closest at the end is "
        f"{closest}, at {found[closest][-1]['mean']:.2f}. Every row earns the same against this "
        "opponent, so nothing pulls a model towards X*.",
        Table(
            "Distance from X(n) to X*",
            ["Model", *(f"n = {n:,}" for n in rounds)],
            rows,
            "Total variation distance, from 0 to 1: mean [95% of matches].",
        ),
    ]


def _stones(records: Records) -> Section:
    rows = []
    for learner, opponent in itertools.product(STONE_LEARNERS, STONE_OPPONENTS):
        found = where(records["stone_win_rates"], learner=learner, opponent=opponent)
        shares = [*column(found, "mean"), found[0]["ceiling"], found[0]["turn_only_ceiling"]]
        rows.append([Cell(learner), Cell(opponent), *(Cell(f"{100 * s:.1f}", s) for s in shares)])
    header = [
        "Learner",
        "Opponent",
        *(f"{r['games']:,}" for r in found),
        "best possible",
        "best by turn alone",
    ]
    return Section(
        "The stone game",
        [
            "Players take 1 or 2 of 20 stones in turn, and whoever takes the last wins. "
            "move_number learns what to take on each of its turns, and stones_left what to take "
            "from each pile. The stone-game study has no tables, so only its findings can be "
            "checked.",
            figures.stone_figure(records["stone_win_rates"]),
            Table(
                "Percent won in the 100 games up to each count",
                header,
                rows,
                "The two ceilings are exact.",
            ),
            figures.stone_table_figure(records["stone_tables"]),
        ],
    )


def _method(runs: Runs) -> list[str | Table | Picture]:
    return [
        "R. N. M. Chaves, The Use of Learning Algorithms in Non-Minimax Solution of Games, PUC-Rio "
        "Monographs in Computer Science and Computer Applications 2/74, 1974; and the stone-game "
        "study, an unsigned student text.",
        f"Every mean is over {runs.runs:,} matches, or runs of stone games, from seed "
        f"{runs.seed}. Our results are compared with the printed values, and never computed from "
        "them. The CSV files beside this page hold every number.",
        "The text's reading draws every move from X(n), estimates by plain frequency, averages the "
        "last 10 replies for M1, uses a fixed α of 0.5 for M2, and updates both sides at once in "
        "self-play. For the stones, move_number gets no credit for a forced take, and stones_left "
        "rewards only its last move.",
    ]
