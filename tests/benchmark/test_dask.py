import json
import os
import pickle
import shutil
import subprocess
import sys
import warnings
from pathlib import Path
from types import SimpleNamespace

import pytest
from benchmark_helpers import MINE, QUICK, wait_for

import gym_matrixgames as mg
from gym_matrixgames.benchmark import cluster
from gym_matrixgames.support.processes import Failure


@pytest.mark.slow
def test_dask_needs_no_shared_disk_and_survives_a_lost_worker(cli, tmp_path, without_figures):
    import psutil

    Path("mine.py").write_text(MINE)
    command = [*QUICK, "--agent", "mine.py:Mine", "--agent", "a2c", "--seeds", 3]
    assert cli(*command, "--out", "local").status == 0
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (other := tmp_path / "client").mkdir()
    shutil.move("mine.py", other)
    gate, processes = tmp_path / "gate", []

    def start(*arguments, **options):
        processes.append(
            subprocess.Popen(
                [sys.executable, "-m", *map(str, arguments)], **{"cwd": elsewhere} | options
            )
        )
        return processes[-1]

    try:
        loopback = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        start(
            "distributed.cli.dask_scheduler",
            *loopback,
            "--port",
            0,
            "--scheduler-file",
            "scheduler.json",
        )
        address = json.loads(
            wait_for(lambda: "".join(p.read_text() for p in elsewhere.glob("scheduler.json")))
        )["address"]
        for _ in range(2):
            start(
                "distributed.cli.dask_worker",
                address,
                *loopback,
                "--nthreads",
                2,
                "--no-nanny",
                env=os.environ | {"GATE": str(gate)},
            )
        run = start("gym_matrixgames", *command, "--dask", address, "--out", "cluster", cwd=other)
        job = psutil.Process(int(wait_for(lambda: list(tmp_path.glob("gate.*")))[0].suffix[1:]))
        job.parent().kill()
        gate.touch()
        assert run.wait(250) == 0
    finally:
        for process in processes:
            process.kill()
            process.wait()
    assert (other / "cluster/results.csv").read_bytes() == Path("local/results.csv").read_bytes()
    assert len(list(other.glob("cluster/policies/*.zip"))) == 3 and not list(
        elsewhere.rglob("*.zip")
    )


def test_jobs_that_only_shared_a_dying_worker_get_another_try(monkeypatch):
    from distributed import KilledWorker

    class Future:
        """Its worker dies if the job that crashes is on the cluster at the same time."""

        def __init__(self, function, job, *_, **__):
            held.append(pickle.loads(job))

        def result(self):
            if "crashes" in held:
                raise KilledWorker("task", SimpleNamespace(address="worker"), 3)
            return "done"

        def release(self):
            pass

    class Finished(list):
        def has_ready(self):
            return True

        def __next__(self):
            if len(self) == 1:
                client.submit = submit_afresh
            return self.pop()

    def submit_afresh(*arguments, **options):
        held.clear()
        return Future(*arguments, **options)

    held, client = [], SimpleNamespace(submit=Future, loop=None, status="running")
    monkeypatch.setattr("distributed.as_completed", lambda futures, loop: Finished(futures))
    outcomes = dict(cluster.run_on_dask(["first", "crashes", "last"], client))
    assert outcomes["first"] == outcomes["last"] == "done"
    assert isinstance(outcomes["crashes"], Failure)


@pytest.mark.slow
def test_a_cluster_with_no_workers_says_so_and_one_with_other_source_is_refused(
    cli, tmp_path, without_figures
):
    from distributed import LocalCluster

    copy = Path(shutil.copytree(mg.__path__[0], tmp_path / "worker" / "gym_matrixgames"))
    (copy / "edited.py").write_text("EDITED = True\n")
    warned, workers = [], []

    def start_a_worker(message, *_):
        warned.append(str(message))
        if "no workers" in str(message):
            worker = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--no-nanny"]
            loopback = [
                "--host",
                "127.0.0.1",
                "--no-dashboard",
                "--dashboard-address",
                "127.0.0.1:0",
            ]
            workers.append(subprocess.Popen([*worker, *loopback], cwd=copy.parent))

    local = LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with local, warnings.catch_warnings(action="always"):
        address, warnings.showwarning = local.scheduler_address, start_a_worker
        try:
            results = mg.run_benchmark(["mb1"], protocols="online", seeds=1, dask=address)
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert any(f"dask worker {address}" in text for text in warned)
    assert "other gym-matrixgames source" in results.failures[0]
