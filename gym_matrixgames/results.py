"""The benchmark and the tournament from Python. The commands are thin layers over this."""

from __future__ import annotations

import base64
import html
import warnings
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import fields
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gym_matrixgames_agents import checks

from .games.files.options import ReadOptions
from .games.loading import GameLike
from .support.processes import worker_count
from .support.types import File

if TYPE_CHECKING:
    import pandas

    from .benchmark.job import Job
    from .benchmark.leaderboard import Leaderboard
    from .benchmark.plan import Plan
    from .benchmark.store import Store


class Results:
    """The results in one folder. Each table is a pandas DataFrame with the CSV file's columns.

    Attributes:
        folder: Where the results and `report.html` are.
        failures: One line for each player that a tournament left out, and for each kind of job
            that failed in the call that returned this.
    """

    def __init__(self, folder: Path, failures: Sequence[str] = ()) -> None:
        from .benchmark.store import Store
        from .report.findings import left_out

        self._tables: list[Leaderboard] = Store(folder).leaderboards()
        self.folder, self.failures = folder, [*left_out(self._tables), *failures]

    def _frame(self, name: str) -> pandas.DataFrame:
        import pandas

        from .report.csv_files import FILES, SIZES

        records_of, columns = FILES[name]
        frame = pandas.DataFrame(list(records_of(self._tables)), columns=columns)
        return frame.astype(dict.fromkeys(SIZES, "Int64"))

    @cached_property
    def verdicts(self) -> pandas.DataFrame:
        """One row for each question, as in `verdicts.csv`."""
        return self._frame("verdicts")

    @cached_property
    def summary(self) -> pandas.DataFrame:
        """The means over the seeds with their intervals, as in `summary.csv`."""
        return self._frame("summary")

    @cached_property
    def scores(self) -> pandas.DataFrame:
        """Every seed's scores, as in `results.csv`."""
        return self._frame("results")

    @cached_property
    def curves(self) -> pandas.DataFrame:
        """The learning curves, as in `curves.csv`."""
        return self._frame("curves")

    @cached_property
    def ranking(self) -> pandas.DataFrame:
        """A tournament's players, best first, and then those left out, as in `ranking.csv`."""
        return self._frame("ranking").astype({"rank": "Int64"})

    def __repr__(self) -> str:
        from .display.terminal import as_text
        from .report.summary import print_summary

        return as_text(lambda console: print_summary(console, self._tables))

    def _repr_html_(self) -> str:
        from .benchmark.verdicts import all_verdicts
        from .display.style import drawing, encoded
        from .report.answer_figures import verdict_figure

        shown = f"<pre>{html.escape(repr(self))}</pre>"
        if verdicts := all_verdicts(self._tables):
            with drawing():
                png = base64.b64encode(encoded(verdict_figure(verdicts).figure, "png")).decode()
            shown += f'<img alt="The verdicts" width="640" src="data:image/png;base64,{png}">'
        return shown


def load_results(folder: File) -> Results:
    """Open the results of a benchmark or tournament, of this release or an earlier one.

    Args:
        folder: The folder that it wrote. Nothing in it is changed.

    Returns:
        Its verdicts and tables. If jobs are missing, there is a warning.

    Raises:
        ValueError: The folder holds no results, or some are damaged or from a newer release.

    Example:
        >>> import gym_matrixgames as mg
        >>> small = {"protocols": ["online"], "seeds": 2, "rounds": 10, "jobs": 1}
        >>> results = mg.run_benchmark(
        ...     ["mb2", "minimax"], games=["rps"], opponents=["blocks"], out="mine", **small
        ... )
        >>> mg.load_results("mine").scores.equals(results.scores)
        True
    """
    from .benchmark.store import Store

    results = Results(Path(folder).expanduser())
    if count := sum(table.missing for table in results._tables):
        missing = Store(results.folder).unfinished()
        warnings.warn(
            f"{results.folder} is incomplete: {count:,} of its jobs failed or have not run, "
            f"such as {missing[0]}. Run the same benchmark again to finish it.",
            stacklevel=2,
        )
    return results


def run_benchmark(
    agents: Sequence[Any] | Mapping[str, Any] | None = None,
    *,
    games: Sequence[Any] | Mapping[str, Any] | None = None,
    protocols: Sequence[str] | None = None,
    opponents: Sequence[Any] | Mapping[str, Any] | None = None,
    seeds: int | None = None,
    jobs: int | None = None,
    out: File | None = None,
    reuse: File | None = None,
    resume: bool = False,
    dask: str | None = None,
    **options: Any,
) -> Results:
    """Train and compare agents, and write the report.

    The same call again keeps the finished jobs of built-in players, and runs again those that
    involve your own code or files. The earlier results are kept too.

    Args:
        agents: Specs, instances or classes; in a dict, under their labels. By default, the
            standard line-up.
        games: Names, files or `Game` objects. By default, "chaves" and "stones".
        protocols: Any of "generalist", "specialist", "online" and "exploiter".
        opponents: The players to be scored against, given as the agents are.
        seeds: How many independent seeds.
        jobs: Worker processes. By default one for each core, and at most 8.
        out: The results folder. By default, one in `results/` that is named for the experiment.
        reuse: Another results folder, whose identical jobs are taken over.
        resume: Your code and files are unchanged, so keep their finished jobs as well.
        dask: The address of a Dask scheduler to run the jobs on.
        **options: The other flags of `matrixgames benchmark`, such as `preset`, `train_steps`,
            `train_opponents`, `observe` or `champions`.

    Returns:
        The verdicts and tables. An agent that fails loses its rows, with a warning.

    Raises:
        ValueError: A setting is wrong, or `out` holds another experiment.
        ImportError: An agent or an option needs an extra that is not installed.

    Example:
        >>> import gym_matrixgames as mg
        >>> small = {"protocols": ["online"], "seeds": 2, "rounds": 10, "jobs": 1}
        >>> results = mg.run_benchmark(
        ...     ["mb2", "minimax"], games=["rps"], opponents=["blocks"], out="mine", **small
        ... )
        >>> len(results.verdicts), (results.folder / "report.html").exists()
        (1, True)
    """
    from .benchmark.cluster import connect_to_dask
    from .benchmark.experiment import make_experiments, setting_name
    from .benchmark.plan import make_plan
    from .benchmark.run import run_jobs
    from .report.progress import show_verdicts

    named = {"agents": agents, "games": games, "protocols": protocols, "opponents": opponents}
    given = (named | {"seeds": seeds} | options).items()
    settings = {setting_name(name): value for name, value in given if value is not None}
    processes, resume = worker_count(jobs), checks.flag("resume", resume)
    plan = make_plan(*make_experiments(settings))
    with nullcontext() if dask is None else connect_to_dask(dask) as client:
        play = partial(run_jobs, processes=processes, client=client, show_verdicts=show_verdicts)
        return _run("Benchmark", plan, play, processes, out, reuse, resume)


def run_tournament(
    players: Sequence[Any] | Mapping[str, Any] | File,
    game: GameLike | None = None,
    *,
    seeds: int = 10,
    matches: int | None = None,
    rounds: int | None = None,
    runs: int | None = None,
    games: int | None = None,
    seed: int = 0,
    time_limit: float = 20,
    memory_limit: float = 2,
    jobs: int | None = None,
    out: File | None = None,
    resume: bool = False,
    **reading: Any,
) -> Results:
    """Play a round robin, with every player in both seats, and write the report.

    Submissions run with your rights: they can read and change whatever you can.

    Args:
        players: Specs, instances, classes and folders of submissions; in a dict, under labels.
        game: A name, a file or a `Game`. By default "chaves", or "stones" for stone players.
        seeds: How many independent seeds.
        matches: For each pair, seat and seed. By default 200, or 5 with submissions.
        rounds: In each match. By default 200.
        runs: For each pair, seat and seed in the stone game. By default 10, or 1 with submissions.
        games: Stone games in each run. By default 1,000.
        seed: The seed that every random draw comes from.
        time_limit: The seconds that a user's player may take to load, or to play one match.
        memory_limit: The gigabytes that a user's player may use. Only Linux has such a limit.
        jobs: Worker processes. By default one for each core, and at most 8.
        out: The results folder. By default, one in `results/` that is named for the tournament.
        resume: Keep the finished jobs of users' players whose files have not changed.
        **reading: The options of `load_game`, for a game file.

    Returns:
        The tables, and the `ranking`. A user's player that does not load, crashes, states a bad
        strategy or passes a limit is left out, with a warning.

    Raises:
        ValueError: A setting is wrong, or fewer than two players can play.

    Example:
        >>> import gym_matrixgames as mg
        >>> results = mg.run_tournament(["sequence([0])", "mb2"], "rps", seeds=2, matches=1, jobs=1)
        >>> results.ranking.agent_label.tolist()
        ['mb2', 'sequence([0])']
    """
    from .tournament.host import Conditions
    from .tournament.planning import plan_tournament
    from .tournament.playing import play_tournament

    processes, resume = worker_count(jobs), checks.flag("resume", resume)
    conditions = Conditions(
        seconds=checks.number("time_limit", time_limit, 0.1, 1e6),
        gigabytes=checks.number("memory_limit", memory_limit, 0.2, 1e6),
    )
    sizes = {"rounds": rounds, "matches": matches, "games": games, "runs": runs}
    settings = {"games": [] if game is None else [game], "seeds": seeds, "seed": seed}
    options = {f.name for f in fields(ReadOptions)}
    settings |= {checks.one_of("setting", name, options): v for name, v in reading.items()}
    plan, recipes = plan_tournament(players, sizes, settings, processes, conditions)
    play = partial(play_tournament, recipes=recipes, processes=processes, conditions=conditions)
    results = _run("Tournament", plan, play, processes, out, None, resume)
    if names := ", ".join(results._tables[0].left_out):
        warnings.warn(f"Left out: {names}. The results say why.", stacklevel=2)
    return results


def _run(
    what: str,
    plan: Plan,
    play: Callable[[Plan, list[Job], Store, Callable[[int, int], None]], list[tuple[Job, str]]],
    processes: int,
    out: File | None,
    reuse: File | None,
    resume: bool,
) -> Results:
    """Hold the plan's folder, `play` the jobs that it lacks, and write the report."""
    from .benchmark.store import Store, default_store
    from .display.document import counted
    from .report.benchmark import write_report
    from .report.progress import progress_bar

    store, earlier = (Store(Path(out).expanduser()), None) if out else default_store(plan, resume)
    if earlier := Store(Path(reuse).expanduser()) if reuse else earlier:
        earlier.check_versions()
    try:
        with progress_bar(what) as show, store.claimed(plan, resume):
            failed = play(plan, store.jobs_left(plan, earlier, resume), store, show)
            store.write_manifest(plan, store.manifest())
            write_report(store, processes)
    except (KeyboardInterrupt, OSError):
        if (store.folder / "jobs").is_dir():
            flag = " with --resume" if any(job.from_user for job in plan.jobs) else ""
            safe = (
                f"The finished jobs are safe in {store.folder}, and the same command{flag} resumes."
            )
            warnings.warn(f"Stopped. {safe}", stacklevel=3)
        raise
    counts = Counter((job.description, error) for job, error in failed)
    failures = [f"{who} failed in {counted(n, 'job')}. {why}" for (who, why), n in counts.items()]
    for failure in failures:
        warnings.warn(failure, stacklevel=3)
    return Results(store.folder, failures)
