"""The benchmark from Python. The commands are thin layers over this."""

import base64
import html
import os
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gym_matrixgames_agents import checks

if TYPE_CHECKING:
    import pandas

    from .benchmark.leaderboard import Leaderboard


class Results:
    """The results in one folder. Each table is a pandas DataFrame with the CSV file's columns.

    Attributes:
        folder: Where the results and `report.html` are.
        failures: One line for each kind of job that failed in the call that returned this.
    """

    def __init__(self, folder: Path, failures: Sequence[str] = ()) -> None:
        from .benchmark.store import Store

        self.folder, self.failures = folder, list(failures)
        self._tables: list[Leaderboard] = Store(folder).leaderboards()

    def _frame(self, name: str) -> "pandas.DataFrame":
        import pandas

        from .report.csv_files import FILES

        records_of, columns = FILES[name]
        return pandas.DataFrame(list(records_of(self._tables)), columns=columns)

    @cached_property
    def verdicts(self) -> "pandas.DataFrame":
        """One row for each question, as in `verdicts.csv`."""
        return self._frame("verdicts")

    @cached_property
    def summary(self) -> "pandas.DataFrame":
        """The means over the seeds with their intervals, as in `summary.csv`."""
        return self._frame("summary")

    @cached_property
    def scores(self) -> "pandas.DataFrame":
        """Every seed's scores, as in `results.csv`."""
        return self._frame("results")

    @cached_property
    def curves(self) -> "pandas.DataFrame":
        """The learning curves, as in `curves.csv`."""
        return self._frame("curves")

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


def load_results(folder: str | os.PathLike[str]) -> Results:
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
    if missing := Store(results.folder).unfinished():
        warnings.warn(
            f"{results.folder} is incomplete: {len(missing):,} of its jobs failed or have not run, "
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
    out: str | os.PathLike[str] | None = None,
    reuse: str | os.PathLike[str] | None = None,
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
    from .benchmark.experiment import make_experiment, setting_name
    from .benchmark.plan import make_plan
    from .benchmark.run import run_plan
    from .benchmark.store import Store, default_store
    from .display.document import counted
    from .report.benchmark import write_report
    from .report.progress import progress_bar, show_verdicts
    from .support.processes import worker_count

    named = {"agents": agents, "games": games, "protocols": protocols, "opponents": opponents}
    given = (named | {"seeds": seeds} | options).items()
    settings = {setting_name(name): value for name, value in given if value is not None}
    jobs, plan = worker_count(jobs), make_plan(make_experiment(settings))
    resume = checks.flag("resume", resume)
    store, earlier = (Store(Path(out).expanduser()), None) if out else default_store(plan, resume)
    try:
        with progress_bar("Benchmark") as show:
            failed = run_plan(
                plan,
                store,
                processes=jobs,
                dask=dask,
                earlier=Store(Path(reuse).expanduser()) if reuse else earlier,
                resume=resume,
                show_progress=show,
                show_verdicts=show_verdicts,
                write_report=lambda: write_report(store, jobs),
            )
    except (KeyboardInterrupt, OSError):
        if (store.folder / "jobs").is_dir():
            flag = " with --resume" * any(job.from_user for job in plan.jobs)
            safe = (
                f"The finished jobs are safe in {store.folder}, and the same command{flag} resumes."
            )
            warnings.warn(f"Stopped. {safe}", stacklevel=2)
        raise
    counts = Counter((job.description, error) for job, error in failed)
    failures = [f"{who} failed in {counted(n, 'job')}. {why}" for (who, why), n in counts.items()]
    for failure in failures:
        warnings.warn(failure, stacklevel=2)
    return Results(store.folder, failures)
