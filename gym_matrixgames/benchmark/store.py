"""A results folder: a manifest, one file a finished job, and the trained policies."""

import contextlib
import dataclasses
import importlib.metadata
import itertools
import json
import platform
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock

from gym_matrixgames.support.files import (
    NewerFormat,
    file_digests,
    parse_versioned,
    stamp,
    write_atomically,
)
from gym_matrixgames.support.version import __version__

from .formats import JOB_FORMAT, RESULTS_FORMAT, VERSION, as_data, result_from, tables_from
from .job import Job
from .leaderboard import Leaderboard
from .leaderboard_kinds import leaderboard_of
from .plan import Plan
from .records import Outcome, Result, TablePlan

MANIFEST, LOCK, EARLIER = "manifest.json", ".lock", "earlier"
CSV_NAMES = ("results", "summary", "differences", "curves", "verdicts", "across_games", "ranking")
REPORT_FILES = ("report.html", "tables.md", "tables.tex", *(f"{name}.csv" for name in CSV_NAMES))
LIBRARIES = (
    "axelrod",
    "gymnasium",
    "numba",
    "numpy",
    "open-spiel",
    "sb3-contrib",
    "scipy",
    "stable-baselines3",
    "torch",
)


def versions() -> dict[str, str]:
    # Our own metadata would be stale in a clone that was installed before the last pull.
    found = {"python": platform.python_version(), "gym-matrixgames": __version__}
    for name in LIBRARIES:
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            found[name] = importlib.metadata.version(name)
    return found


def changed_versions(expected: dict[str, str]) -> list[str]:
    """The expected libraries that are here in another version."""
    now = versions()
    return [f"{name} {was}" for name, was in expected.items() if now.get(name, was) != was]


def _described(plan: Plan) -> dict[str, Any]:
    """The plan's entries in the manifest: its experiment and its tables."""
    experiment = as_data(dataclasses.replace(plan.experiment, objects={}))
    del experiment["objects"]
    # The format calls the tables "boards".
    return {"experiment": experiment, "boards": list(map(as_data, plan.tables))}


class DamagedJob(ValueError):
    pass


def default_store(plan: Plan, resume: bool) -> tuple["Store", "Store | None"]:
    """A folder that is named for the plan's jobs, and the one of the run before, if it is another.

    A run that would repeat finished jobs of a user's players gets the next folder.
    """
    names = itertools.chain([plan.name], (f"{plan.name}-{n}" for n in itertools.count(2)))
    folders = (Path("results", name) for name in names)
    latest = Store(next(folders))
    while (following := Store(next(folders))).folder.exists():
        latest = following
    if resume or not latest.users_jobs(plan):
        return latest, None
    return following, None if changed_versions(latest.manifest()["versions"]) else latest


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def manifest(self) -> dict[str, Any]:
        path = self.folder / MANIFEST
        if not path.is_file():
            raise ValueError(
                f"{self.folder} has no {MANIFEST}. Name the --out folder of a benchmark or "
                "tournament."
            )
        return parse_versioned(path.read_bytes(), path, RESULTS_FORMAT, VERSION)

    def leaderboards(self) -> list[Leaderboard]:
        manifest = self.manifest()
        try:
            return [self.leaderboard(table) for table in tables_from(manifest)]
        except (KeyError, TypeError) as error:
            raise ValueError(
                f"The results in {self.folder} have been edited or damaged ({error!r}). "
                "Restore them, or run the benchmark again in another folder."
            ) from None

    def leaderboard(self, table: TablePlan) -> Leaderboard:
        return leaderboard_of(table, list(map(self.result, table.jobs)))

    def result(self, name: str) -> Result | None:
        """A job's result, or None if it has not finished."""
        path = self._job_path(name)
        if not path.exists():
            return None
        try:
            return result_from(parse_versioned(path.read_bytes(), path, JOB_FORMAT, VERSION))
        except NewerFormat:
            raise
        except (ValueError, KeyError, TypeError, AttributeError):
            raise DamagedJob(
                f"{path} is damaged. Restore it, run the same benchmark again to redo it, or "
                "delete it to open the rest."
            ) from None

    def has_finished(self, name: str) -> bool:
        try:
            return self.result(name) is not None
        except DamagedJob:
            return False

    def unfinished(self) -> list[str]:
        jobs = (name for table in tables_from(self.manifest()) for name in table.jobs)
        return [name for name in jobs if not self._job_path(name).exists()]

    def users_jobs(self, plan: Plan) -> list[str]:
        """The finished jobs that rest on a user's code or files."""
        return [job.name for job in plan.jobs if job.from_user and self.has_finished(job.name)]

    def save(self, name: str, outcome: Outcome) -> None:
        # The result goes last, because it is what marks the job as done.
        if outcome.policy:
            write_atomically(self.policy_path(name), outcome.policy)
        write_atomically(
            self._job_path(name), json.dumps(stamp(JOB_FORMAT, VERSION) | as_data(outcome.result))
        )

    def forget(self, name: str) -> None:
        self._job_path(name).unlink(missing_ok=True)
        self.policy_path(name).unlink(missing_ok=True)

    def outcome(self, name: str) -> Outcome | None:
        result = self.result(name) if self.has_finished(name) else None
        if result is None:
            return None
        policy = self.policy_path(name)
        return Outcome(result, policy.read_bytes() if policy.is_file() else b"")

    def _job_path(self, name: str) -> Path:
        return self.folder / "jobs" / f"{name}.json"

    def policy_path(self, name: str) -> Path:
        return self.folder / "policies" / f"{name}.zip"

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Lock the folder, or raise ValueError if another run holds it.

        The system releases this lock when its holder dies, so a killed run leaves none.
        """
        lock = filelock.FileLock(self.folder / LOCK, timeout=0)
        try:
            lock.acquire()
        except filelock.Timeout:
            raise ValueError(
                f"Another run is using {self.folder}. Wait for it, or choose another --out."
            ) from None
        try:
            yield
        finally:
            lock.release()

    @contextlib.contextmanager
    def claimed(self, plan: Plan, resume: bool = False) -> Iterator[None]:
        """Hold the folder for a plan. It must be empty, or hold that same experiment."""
        if self.folder.exists() and not self.folder.is_dir():
            raise ValueError(f"{self.folder} is a file. Name a folder with --out.")
        self.folder.mkdir(parents=True, exist_ok=True)
        visible = [path.name for path in self.folder.iterdir() if not path.name.startswith(".")]
        if visible and MANIFEST not in visible:
            raise ValueError(f"{self.folder} already holds other files. Choose an empty --out.")
        with self.locked():
            if (self.folder / MANIFEST).exists():
                self._check_same(plan)
                if resume:
                    self._add_recorded_files(plan)
                self._set_aside(plan, resume)
                if not all(self.has_finished(job.name) for job in plan.jobs):
                    self.check_versions()
                stored = self.manifest()
            else:
                stored = stamp(RESULTS_FORMAT, VERSION) | {"versions": versions()}
            self.write_manifest(plan, stored)  # The same jobs may have been given new labels.
            for draft in self.folder.rglob(".*.????????.tmp"):
                draft.unlink()
            yield

    def write_manifest(self, plan: Plan, stored: dict[str, Any]) -> None:
        """Write the manifest as `stored` with the plan's experiment and tables, if they differ."""
        if (manifest := stored | _described(plan)) != stored:
            write_atomically(self.folder / MANIFEST, json.dumps(manifest, indent=1))

    def jobs_left(self, plan: Plan, earlier: "Store | None", resume: bool) -> list[Job]:
        """Copy in the identical finished jobs of `earlier`, and return the jobs still to run.

        Jobs of a user's players are copied only with `resume`.
        """
        left = []
        for job in plan.jobs:
            if not self.has_finished(job.name):
                reusable = resume or not job.from_user
                if reusable and earlier is not None and (same := earlier.outcome(job.name)):
                    self.save(job.name, same)
                else:
                    self.forget(job.name)
                    left.append(job)
        return left

    def _check_same(self, plan: Plan) -> None:
        stored, wanted = self.manifest(), _described(plan)
        before, now = ([b.get("setup") or b["jobs"] for b in m["boards"]] for m in (stored, wanted))
        if before != now:  # A tournament's players may come and go.
            changed = [
                f"{name} was {stored['experiment'].get(name)!r}"
                for name, value in wanted["experiment"].items()
                if stored["experiment"].get(name) != value
            ]
            why = "; ".join(changed) or "a game or this package's source has changed"
            raise ValueError(
                f"{self.folder} holds another experiment ({why}). Choose another --out, or out= in "
                "Python. A benchmark can take over the jobs that are the same, with --reuse "
                f"{self.folder}"
            )

    def _add_recorded_files(self, plan: Plan) -> None:
        """Add to the plan's files those that the last run's matches read, and no trial did."""
        for before, table in zip(tables_from(self.manifest()), plan.tables, strict=True):
            for name, files in table.files.items():
                files |= file_digests(before.files.get(name, {}).keys() - files.keys())

    def _jobs_of_changed_players(self, plan: Plan) -> list[str]:
        """Name the finished jobs of the players whose files have changed since."""
        changed = {
            name
            for before, table in zip(tables_from(self.manifest()), plan.tables, strict=True)
            for name, files in table.files.items()
            if files != before.files.get(name, {})
        }
        affected = (job for job in plan.jobs if any(p.spec in changed for p in job.players))
        return [job.name for job in affected if self.has_finished(job.name)]

    def _set_aside(self, plan: Plan, resume: bool) -> None:
        """If the plan would change the run that is here, keep a copy, and forget what is stale."""
        stale = self._jobs_of_changed_players(plan) if resume else self.users_jobs(plan)
        before = {name for table in self.manifest()["boards"] for name in table["jobs"]}
        wanted = {job.name for job in plan.jobs}
        if not stale and before == wanted:
            return
        self.check_versions()
        copies = (self.folder / EARLIER / str(number) for number in itertools.count(1))
        copy = next(folder for folder in copies if not folder.exists())
        shutil.copytree(self.folder, copy, ignore=shutil.ignore_patterns(EARLIER, LOCK))
        for name in (*stale, *(before - wanted)):
            self.forget(name)
        # If this run were cut short, the old report would pass for its own.
        shutil.rmtree(self.folder / "figures", ignore_errors=True)
        for name in REPORT_FILES:
            with contextlib.suppress(OSError):
                (self.folder / name).unlink()

    def check_versions(self) -> None:
        if changed := changed_versions(self.manifest()["versions"]):
            raise ValueError(
                f"{self.folder} was made with {', '.join(changed)}, and results from different "
                "versions must not be mixed. Install those, or start again in another --out."
            )
