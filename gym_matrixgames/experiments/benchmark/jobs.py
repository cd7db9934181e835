"""Running one job, in whichever process."""

import contextlib
import functools
import threading
from typing import Any, NamedTuple

from gym_matrixgames.engine.blame import describe_error

from .entrants import Q_TABLE
from .online import play_online
from .plan import Job
from .pretraining import train_and_score, training_opponent
from .scoring import warm_up

# SB3 draws from global generators, so two jobs in one process would disturb each other.
_ONE_AT_A_TIME = threading.Lock()
_WARM: set[object] = set()


class Outcome(NamedTuple):
    result: dict[str, Any]
    policy: bytes = b""
    error: str = ""


def run_job(job: Job) -> Outcome:
    try:
        with _ONE_AT_A_TIME:
            return _run(job)
    except (Exception, SystemExit) as error:
        return Outcome({}, error=describe_error(error))


def _run(job: Job) -> Outcome:
    network = job.agent.algorithm not in ("", Q_TABLE)
    with contextlib.ExitStack() as stack:
        if network or any(b"torch" in entrant.pickled for entrant in (job.agent, *job.opponents)):
            from gym_matrixgames.sb3.training import leaving_no_trace

            stack.enter_context(leaving_no_trace())
        _compile_first(job)
        if job.protocol == "online":
            result, policy = play_online(job), b""
        else:
            result, policy = train_and_score(job)

    if job.agent.algorithm:
        centred = job.arena.kind == "matrix" and job.settings.get("shaped", True)
        knows = "value and range" if centred else "no"
    else:
        knows = "yes" if job.agent.player().knows_payoffs else "no"
    family = "network" if network else "table" if job.agent.algorithm else "handwritten"
    if not job.agent.algorithm and hasattr(job.agent.player(), "brain"):
        family = "saved"
    about = {"agent": job.agent.spec, "seed": job.seed, "family": family, "knows_payoffs": knows}
    return Outcome(about | result, policy)


def _compile_first(job: Job) -> None:
    """Do the imports and the compiling before any clock starts."""
    if (key := (job.arena.fingerprint, job.agent.spec, job.protocol)) in _WARM:
        return
    _WARM.add(key)
    opponents = [entrant.player() for entrant in (*job.opponents, *job.others)]
    opponents += [training_opponent(job)] if job.trained_on else []
    if job.agent.algorithm:
        from gym_matrixgames.envs.policy_players import policy_player

        from .q_table import QTable

        table = QTable(job.arena.setting)
        table.learn(job.arena.env(opponents[0]), 0, 1, 0, lambda share: None)
        player = policy_player(table, job.arena.setting, False)
        if job.agent.algorithm != Q_TABLE:
            _start_torch()
    else:
        player = job.agent.player()
    for opponent in opponents:
        warm_up(job.arena, player, opponent)


@functools.cache
def _start_torch() -> None:
    from gym_matrixgames.sb3 import train

    train("a2c", train_steps=5, seed=0, preset="online", opponent="uniform")
