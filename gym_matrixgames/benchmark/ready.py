"""Makes a process ready for one job."""

import contextlib
import threading
from collections.abc import Iterator

from gym_matrixgames.engine.clock import cpu_clock
from gym_matrixgames.engine.global_generators import seed_globals
from gym_matrixgames.players.checking import check_repeatable
from gym_matrixgames.support import pytorch
from gym_matrixgames_agents.player import AnyPlayer

from .job import Job, Packed
from .learners import LEARNERS, warm_up_sb3
from .tasks import Task

# SB3 draws from global generators, so two jobs in one process would disturb each other.
_ONE_AT_A_TIME = threading.Lock()
_CHECKED: set[object] = set()


@contextlib.contextmanager
def ready_for(job: Job) -> Iterator[None]:
    """Give the job this process to itself, with its libraries loaded and its players checked."""
    with _ONE_AT_A_TIME, pytorch.one_thread():
        agent = job.agent
        if job.runs_alone:
            seed_globals(job.seed_for("globals"))  # For a learner that calls `random`.
            cpu_clock.count_children()
        if agent.learner == LEARNERS["network"]:
            warm_up_sb3()
        elif agent.learner.trained_by_user and agent.packed and b"torch" in agent.packed.pickled:
            pytorch.warm_up()
        _check_users_player(agent.packed, job.task, 0)
        for opponent in (*job.trained_on, *job.opponents):
            _check_users_player(opponent, job.task, 1)
        yield


def _check_users_player(packed: Packed | None, task: Task, seat: int) -> None:
    if packed and packed.from_user and (key := (task.fingerprint, packed, seat)) not in _CHECKED:
        if isinstance(player := packed.unpack(), AnyPlayer):
            check_repeatable(player, task.simulate_options(seat))
        _CHECKED.add(key)
