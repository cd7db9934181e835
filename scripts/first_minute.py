"""Measure what the first use costs, with nothing compiled yet: python scripts/first_minute.py"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile

from timing import Work, best_times, compared, report, start_table

COMMAND = "-m", "gym_matrixgames"
MATCHES, REPEATS = 100, 3
FOUR_AGENTS = """
import gym_matrixgames as mg
for agent in ("minimax", "mb1", "mb2", "ensemble"):
    mg.simulate(agent, "blocks", rounds=200, matches={matches}, seed=0, compiled={compiled})
"""


def new_process(cache: str, *arguments: str) -> Work:
    environment = os.environ | {"MATRIXGAMES_CACHE": cache}
    command = [sys.executable, *arguments]
    return lambda: subprocess.run(command, env=environment, check=True, capture_output=True)


def on_empty_cache(*arguments: str) -> Work:
    def run() -> None:
        with tempfile.TemporaryDirectory() as cache:
            new_process(cache, *arguments)()

    return run


def empty_against_warm(work: str, arguments: list[str], warming: str) -> None:
    with tempfile.TemporaryDirectory() as cache:
        new_process(cache, "-c", warming)()
        a, b = best_times(
            on_empty_cache(*arguments), new_process(cache, *arguments), repeats=REPEATS
        )
    report(work, f"{a:.1f} s", f"warm: {b:.1f} s", compared(a, b))


def first_runs() -> None:
    empty_against_warm(
        "`matrixgames match mb1 random_mix`, empty cache",
        [*COMMAND, "match", "mb1", "random_mix", f"--matches={10 * MATCHES}"],
        f"import gym_matrixgames as mg; mg.simulate('mb1', 'random_mix', compiled={MATCHES > 1})",
    )
    empty_against_warm(
        "100 matches of four agents, empty cache",
        ["-c", FOUR_AGENTS.format(matches=MATCHES, compiled=None)],
        FOUR_AGENTS.format(matches=MATCHES, compiled=MATCHES > 1),
    )


def small_heavy_match() -> None:
    match = shlex.split("match ensemble random_mix --game random(30) --matches 1 --rounds 20")
    never_compiling = (
        "import sys; sys.modules['numba'] = None; from gym_matrixgames.cli import main; main()"
    )
    a, b = best_times(
        on_empty_cache(*COMMAND, *match),
        on_empty_cache("-c", never_compiling, *match),
        repeats=REPEATS,
    )
    report(
        "20 rounds of `ensemble` on 30×30, empty cache",
        f"{a:.1f} s",
        f"without Numba: {b:.1f} s",
        compared(a, b),
    )


def reporting(folder: str) -> None:
    (took,) = best_times(on_empty_cache(*COMMAND, "report", folder), repeats=REPEATS)
    report("`matrixgames report` on a default run", f"{took:.1f} s", "", "")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", metavar="FOLDER", help="a default benchmark run to report on")
    parser.add_argument("--quick", action="store_true", help="only check that everything runs")
    options = parser.parse_args()
    if options.quick:
        MATCHES, REPEATS = 1, 1
    start_table()
    small_heavy_match()
    first_runs()
    if options.results:
        reporting(options.results)
