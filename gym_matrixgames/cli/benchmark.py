"""matrixgames benchmark, tournament and report"""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from gym_matrixgames.display.terminal import make_console, printable
from gym_matrixgames.results import Results, load_results, run_benchmark, run_tournament
from gym_matrixgames.support.processes import worker_count

from .options import (
    GAME_HELP,
    GameFor,
    Jobs,
    Rounds,
    Seed,
    StoneGames,
    load_and_describe,
    with_reading_flags,
)

Specs = list[str] | None
Everything = Annotated[bool, Option("--all", help="Print every table, and not just the means.")]


@with_reading_flags
def benchmark(
    config: Annotated[
        Path | None, Argument(help="A TOML file with any of these options. Flags win.")
    ] = None,
    preset: Annotated[
        str | None,
        Option(help="default (a few agents), or full (all agents, more seeds and games)."),
    ] = None,
    game: Annotated[
        Specs, Option(help=f"{GAME_HELP} Repeatable. Default: chaves and stones.")
    ] = None,
    agent: Annotated[
        Specs,
        Option(
            help="A player, or ppo, a2c, dqn, recurrent_ppo, maskable_ppo or q_table, with any "
            'settings: "ppo(gamma=0.9)". "Ours=spec" labels its rows. Repeatable.'
        ),
    ] = None,
    champions: Annotated[
        bool | None, Option(help="Also run each family's champion, and compare --agent with them.")
    ] = None,
    opponent: Annotated[
        Specs,
        Option(help="A player to score against; roshambo or axelrod for all of those. Repeatable."),
    ] = None,
    train_opponent: Annotated[
        Specs, Option(help="A member of the generalists' training population. Repeatable.")
    ] = None,
    protocol: Annotated[
        Specs, Option(help="generalist, specialist, online; or, if named, exploiter. Repeatable.")
    ] = None,
    seeds: Annotated[int | None, Option(help="How many independent seeds.")] = None,
    seed: Annotated[
        int | None, Option(help="The seed that those are derived from. Default: 0.")
    ] = None,
    train_steps: Annotated[
        int | None, Option(help="The budget in a matrix game, rounded up to a multiple of 32.")
    ] = None,
    train_games: Annotated[
        int | None,
        Option(
            help="The budget in the stone game. Default: the protocol's, or --train-steps / 16."
        ),
    ] = None,
    rounds: Rounds = None,
    matches: Annotated[
        int | None, Option(help="Matches or stone games scored for each opponent and seed.")
    ] = None,
    online_matches: Annotated[
        int | None,
        Option(
            help="The same, online in a matrix game. Default: a few, and many for cheap agents."
        ),
    ] = None,
    online_games: Annotated[int | None, Option(help="Stone games in an online run.")] = None,
    history: Annotated[
        int | None,
        Option(help="Last moves that a network sees of a matrix game. Default: 10, and 2 online."),
    ] = None,
    observe: Annotated[
        Specs, Option(help="A part that the networks observe, such as contexts. Repeatable.")
    ] = None,
    jobs: Jobs = None,
    dask: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run the jobs on this Dask scheduler.")
    ] = None,
    reuse: Annotated[
        Path | None, Option(help="Take over the identical jobs of another results folder.")
    ] = None,
    out: Annotated[
        Path | None,
        Option(help="The results folder. Default: one in results/ named for this experiment."),
    ] = None,
    resume: Annotated[
        bool,
        Option("--resume", help="Your own code and files are unchanged: keep their finished jobs."),
    ] = False,
    everything: Everything = False,
    **reading: Any,
) -> None:
    """Train SB3 policies, and compare them with the handwritten agents.

    Run the same command again to resume. Jobs of your own players run again, unless you add
    --resume.
    """
    flags = {
        name: value for name, value in locals().items() if name not in ("config", "everything")
    }
    from gym_matrixgames.benchmark.experiment import make_experiment, read_settings, setting_name

    flags |= flags.pop("reading") | {"resume": resume or None}
    settings = {} if config is None else read_settings(config)
    settings |= {
        setting_name(name): value for name, value in flags.items() if value not in (None, [])
    }
    names = "out", "reuse", "resume", "dask", "jobs"
    where = {name: settings.pop(name) for name in names if name in settings}
    experiment = make_experiment(settings)
    for spec in experiment.games:
        if isinstance(given := experiment.objects.get(("games", spec), spec), str):
            load_and_describe(given, dict(experiment.reading))
    finish(run_benchmark(**settings | where), everything)


@with_reading_flags
def tournament(
    players: Annotated[
        list[str], Argument(help="Players, each as spec or Label=spec, and folders of submissions.")
    ],
    game: GameFor = None,
    rounds: Rounds = None,
    matches: Annotated[
        int | None,
        Option(help="Matches for each pair and seed. Default: 200, or 5 with submissions."),
    ] = None,
    games: StoneGames = None,
    runs: Annotated[
        int | None,
        Option(help="Stone runs for each pair and seed. Default: 10, or 1 with submissions."),
    ] = None,
    seeds: Annotated[int, Option(help="How many independent seeds.")] = 10,
    seed: Seed = 0,
    time_limit: Annotated[
        float, Option(help="Seconds that a user's player may take to load, or to play one match.")
    ] = 20,
    memory_limit: Annotated[
        float, Option(help="Gigabytes that a user's player may use. Only Linux has such a limit.")
    ] = 2,
    jobs: Jobs = None,
    out: Annotated[
        Path | None,
        Option(help="The results folder. Default: one in results/ named for this tournament."),
    ] = None,
    resume: Annotated[
        bool, Option("--resume", help="Play only the pairs of new players, and of changed ones.")
    ] = False,
    **reading: Any,
) -> None:
    """Play a round robin, with every player in both seats.

    In a folder, each .py file or subfolder is one submission. A faulty one is left out and named.
    Submissions run with your rights: they can read and change whatever you can.
    """
    if game is not None:
        load_and_describe(game, reading)
    sizes: dict[str, Any] = {"rounds": rounds, "matches": matches, "games": games, "runs": runs}
    how: dict[str, Any] = {
        "seeds": seeds,
        "seed": seed,
        "time_limit": time_limit,
        "memory_limit": memory_limit,
        "jobs": jobs,
        "out": out,
    }
    finish(run_tournament(players, game, resume=resume, **sizes | how | reading))


def report(
    folder: Annotated[Path, Argument(help="The folder of a benchmark or tournament.")],
    everything: Everything = False,
) -> None:
    """Rebuild the tables, figures and HTML page from stored results."""
    from gym_matrixgames.benchmark.store import Store
    from gym_matrixgames.report.benchmark import write_report

    write_report(Store(folder), worker_count(None))
    print_results(load_results(folder), everything)


def finish(results: Results, everything: bool = False) -> None:
    print_results(results, everything)
    if results.failures:
        raise typer.Exit(1)


def print_results(results: Results, everything: bool) -> None:
    from gym_matrixgames.report.summary import print_summary

    print_summary(console := make_console(), results._tables, everything)
    console.print(printable(f"The report is {results.folder / 'report.html'}"), soft_wrap=True)
