"""A benchmark's answer on one screen."""

import itertools
import textwrap

from rich.console import Console

from gym_matrixgames.benchmark.analysis import across_games, generalist_tables
from gym_matrixgames.benchmark.leaderboard import Leaderboard
from gym_matrixgames.benchmark.verdicts import all_verdicts
from gym_matrixgames.display.terminal import print_table, printable

from . import findings
from .answer import answer_table, tests_in
from .leaderboards import across_games_table, overview, tables_of

WIDTH = 80


def print_summary(console: Console, tables: list[Leaderboard], everything: bool = False) -> None:
    def say(text: str, indent: str = "") -> None:
        width = min(console.width, WIDTH)
        console.print(
            textwrap.fill(
                printable(text),
                width,
                initial_indent=indent,
                subsequent_indent=2 * indent,
                break_on_hyphens=False,
            )
        )

    verdicts = all_verdicts(tables)
    if everything or not verdicts:
        for shown in itertools.chain(*map(tables_of, tables)):
            if everything or not shown.folded:
                print_table(console, shown)
        for table in generalist_tables(tables) if everything else ():
            for sentence in findings.crossover_text(table):
                say(sentence)
    else:
        for _, of_one_game in itertools.groupby(tables, lambda table: table.game):
            print_table(console, overview(list(of_one_game)))
    for summaries in across_games(tables).values():
        print_table(console, across_games_table(summaries))
    for table, found in itertools.groupby(verdicts, lambda verdict: verdict.table):
        say(f"{findings.heading(table)}:")
        for verdict in sorted(found, key=lambda verdict: verdict.question != "yours"):
            sentences = [findings.verdict_text(verdict)]
            if everything:
                sentences.append(findings.main_opponent_text(verdict))
            if everything or table.has_many_opponents:
                sentences.append(findings.over_opponents_text(verdict))
                sentences.append(findings.largest_gaps_text(verdict))
            say(" ".join(filter(None, sentences)), " ")
    if verdicts:
        say(findings.how_to_read(verdicts))
    if tests := tests_in(tables):
        print_table(console, answer_table(tests))
    for caveat in findings.caveats(tables):
        say(caveat)
