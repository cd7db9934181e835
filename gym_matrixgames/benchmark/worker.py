"""Running one job, in whichever process."""

import threading

from gym_matrixgames.players.checking import check_repeatable
from gym_matrixgames.support import pytorch

from .job import Job
from .protocols import PROTOCOLS
from .records import Outcome

# SB3 draws from global generators, so two jobs in one process would disturb each other.
_ONE_AT_A_TIME = threading.Lock()
_CHECKED: set[object] = set()


def run_job(job: Job) -> Outcome:
    with _ONE_AT_A_TIME, pytorch.one_thread():
        job.agent.warm_up()
        _check_users_players(job)
        return PROTOCOLS[job.protocol].run(job)


def _check_users_players(job: Job) -> None:
    opponents = (*job.cast.trained_on, *job.cast.opponents)
    agent = job.agent.packed if job.agent.is_player else None
    for packed, seat in [(agent, 0), *((opponent, 1) for opponent in opponents)]:
        if (
            packed
            and packed.from_user
            and (key := (job.task.fingerprint, packed, seat)) not in _CHECKED
        ):
            check_repeatable(packed.unpack(), job.task.rules(seat))
            _CHECKED.add(key)
