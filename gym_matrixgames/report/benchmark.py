"""Writes a benchmark's CSV files, tables, figures and page, from its results folder alone."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import Any

from gym_matrixgames.benchmark.analysis import across_games, generalist_tables
from gym_matrixgames.benchmark.leaderboard import Leaderboard
from gym_matrixgames.benchmark.leaderboard_kinds import RoundRobin
from gym_matrixgames.benchmark.lineups import GROUPS
from gym_matrixgames.benchmark.store import Store
from gym_matrixgames.benchmark.verdicts import Verdict, all_verdicts
from gym_matrixgames.display.document import Cell, Document, Picture, Section, Table
from gym_matrixgames.display.style import drawing
from gym_matrixgames.support.files import write_unless_locked

from . import csv_files, findings, leaderboards
from .answer import answer_figure, answer_table, tests_in
from .answer_figures import crossover_figure, profile_figure, verdict_figure
from .leaderboards import across_games_table
from .page import write_page
from .table_figures import figures_of
from .text_tables import as_csv, as_latex, as_markdown
from .verdict_table import verdict_table


def write_report(store: Store, processes: int = 1) -> None:
    manifest, tables, folder = store.manifest(), store.leaderboards(), store.folder
    for name, (records_of, columns) in csv_files.FILES.items():
        write_unless_locked(folder / f"{name}.csv", as_csv(records_of(tables), columns))
    slugs = _slugs(tables)
    with drawing():
        sections = [*_answer(tables, slugs), *(_section(t, slugs[t.game], tables) for t in tables)]
    title = "Tournament" if isinstance(tables[0], RoundRobin) else "Classic rules against deep RL"
    document = Document(title, findings.caveats(tables), sections)
    details_last = sorted(document.tables(), key=lambda table: table.folded)
    write_unless_locked(folder / "tables.md", "\n".join(map(as_markdown, details_last)))
    packages = "% Needs \\usepackage{booktabs,adjustbox}\n"
    write_unless_locked(folder / "tables.tex", packages + "\n".join(map(as_latex, details_last)))
    document.sections.append(_method(manifest))
    write_page(document, folder, processes)


def _slugs(tables: list[Leaderboard]) -> dict[str, str]:
    """Each game's name in the names of files."""
    games = dict.fromkeys(table.game for table in tables)
    slugs = [re.sub(r"[^a-z0-9]+", "_", game.lower())[:40].strip("_") for game in games]
    return {
        game: f"{slug}{number}" if slugs.count(slug) > 1 or not slug else slug
        for number, (game, slug) in enumerate(zip(games, slugs, strict=True), start=1)
    }


def _answer(tables: list[Leaderboard], slugs: dict[str, str]) -> Iterator[Section]:
    if tests := tests_in(tables):
        yield Section("The answer", [answer_figure(tests), answer_table(tests)])
    if verdicts := all_verdicts(tables):
        sentences = filter(None, map(_who_carries_it, verdicts))
        yield Section("Verdicts", [verdict_figure(verdicts), *sentences, verdict_table(verdicts)])
    held_out = generalist_tables(tables)
    if pictures := [p for table in held_out if (p := crossover_figure(table, slugs[table.game]))]:
        passes = (findings.crossover_text(table) for table in held_out)
        yield Section("When deep RL passes the rules", [*pictures, *itertools.chain(*passes)])
    for protocol, summaries in across_games(tables).items():
        blocks: list[str | Table | Picture] = [
            across_games_table(summaries),
            profile_figure(summaries),
        ]
        yield Section(f"Across games, {protocol}", blocks)


def _who_carries_it(verdict: Verdict) -> str:
    """The verdict in words, if there are opponents to name with it."""
    named = findings.main_opponent_text(verdict), findings.largest_gaps_text(verdict)
    if not (any(named) or verdict.reversed_without):
        return ""
    where = f"{verdict.table.game}, {verdict.table.protocol}:"
    return " ".join(filter(None, (where, findings.verdict_text(verdict), *named)))


def _section(table: Leaderboard, slug: str, tables: list[Leaderboard]) -> Section:
    about = f"{table.protocol_info.about} {findings.rules_text(table)}".strip()
    if table.plan.population:
        about += f" The population: {', '.join(table.plan.population)}."
    for column in (name for name in table.summaries if name in GROUPS):
        members = table.summaries[column]
        listed = ", ".join(map(table.label, members))
        about += f" {GROUPS[column]}: {len(members) if table.has_many_opponents else listed}."
    pictures = figures_of(table, f"{slug}-{table.protocol}", tables) if table.rows else []
    blocks: list[str | Table | Picture] = [about, *leaderboards.tables_of(table), *pictures]
    return Section(f"{table.game}, {table.protocol}", blocks)


def _method(manifest: dict[str, Any]) -> Section:
    def listing(title: str, header: list[str], rows: Iterable[Iterable[object]]) -> Table:
        return Table(
            title, header, [[Cell(str(cell)) for cell in row] for row in rows], folded=True
        )

    tables = manifest["boards"]
    opponents = {
        (table["game"], about["label"], spec, about["ceiling"]["method"]): None
        for table in tables
        for spec, about in table["opponents"].items()
    }
    settings = [
        (table["game"], table["protocol"], agent, ", ".join(f"{k}={v}" for k, v in chosen.items()))
        for table in tables
        for agent, chosen in table["agents"].items()
        if chosen
    ]
    return Section(
        "Method",
        [
            "A payoff is the expected payoff of the two strategies of each round, which has the "
            "mean of the rewards and less noise. Against random_mix it is the best possible "
            "payoff less the agent's regret, which has the same mean and still less noise. All "
            "agents meet the same opponents with the same random draws, and training never uses "
            "those.",
            "The questions and each family's champion were fixed before the run. The manual's "
            "section on tuning says which choices had reported opponents in view. "
            "A verdict rests on Student's t interval of the differences "
            "between paired seeds, with Bonferroni's correction for the number of questions. A "
            "trained agent is called better only if its lead would survive the failures of "
            "training that so few seeds cannot rule out. Where a verdict says typically, the seeds "
            "support no claim about the mean.",
            listing("Opponents and ceilings", ["Game", "Name", "Spec", "Ceiling"], opponents),
            listing("Hyperparameters", ["Game", "Protocol", "Agent", "Settings"], settings),
            listing(
                "Configuration",
                ["Setting", "Value"],
                ((k, v) for k, v in manifest["experiment"].items() if v != []),
            ),
            listing("Versions", ["Library", "Version"], manifest["versions"].items()),
        ],
    )
