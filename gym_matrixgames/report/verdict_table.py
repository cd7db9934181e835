"""The verdicts as a table of figures."""

from gym_matrixgames.benchmark.verdicts import UNDECIDED, Verdict
from gym_matrixgames.display.document import Cell, Table

from .findings import (
    agent_text,
    bounds_text,
    how_to_read,
    number_text,
    reversal_text,
    seeds_needed_text,
    verdict_word,
)


def verdict_table(verdicts: list[Verdict]) -> Table:
    header = ["Table", "Agent", "Against", "Verdict", "Difference"]
    header += ["Over the seeds", "Over the opponents", "Agreeing"]
    note = (
        "A difference is the agent's score less the other's: in payoff per round, or in points of "
        f"win rate. {how_to_read(verdicts)} Each interval over the opponents is 95%, and takes the "
        "seeds as given. An agent that is typically ahead is still undecided if failed trainings, "
        "too rare to show in these seeds, could undo its lead."
    )
    return Table("The verdicts", header, list(map(_verdict_row, verdicts)), note, folded=True)


def _verdict_row(verdict: Verdict) -> list[Cell]:
    table, word, mean = verdict.table, verdict_word(verdict), verdict.difference.mean
    if verdict.verdict == UNDECIDED and len(table.seeds) > 1:
        if verdict.typical_verdict != UNDECIDED:
            word += f", typically {verdict.typical_verdict}"
        word += f", needs {seeds_needed_text(verdict)}"
    names = f"{table.game}, {table.protocol}", agent_text(verdict.row), agent_text(verdict.other)
    intervals = (bounds_text(table, each) for each in (verdict.difference, verdict.over_opponents))
    agreeing = f"({verdict.opponents_agreeing} of {len(verdict.gaps)}) {reversal_text(verdict)}"
    difference = Cell(number_text(table, mean), mean)
    return [*map(Cell, (*names, word)), difference, *map(Cell, (*intervals, agreeing.strip()))]
