"""Running one job, in whichever process."""

import contextlib
import functools
import threading
from typing import Any, NamedTuple

from gym_matrixgames.engine.blame import describe_error
from gym_matrixgames.engine.checking import check_repeatable

from .entrants import Q_TABLE
from .job import Job
from .online import play_online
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
        _prepare(job)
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
    if job.agent.pretrained:
        family, knows, result["training"] = "saved", "unknown", {"steps": None}
    about = {"agent": job.agent.spec, "seed": job.seed, "family": family, "knows_payoffs": knows}
    return Outcome(about | result, policy)


def _prepare(job: Job) -> None:
    """Check users' players, and do the imports and the compiling, before any clock starts."""
    if (key := (job.arena.fingerprint, job.agent.spec, job.protocol, _cast_of(job))) in _WARM:
        return
    for entrant, seat in [(job.agent, 0), *((o, 1) for o in (*job.trained_on, *job.opponents))]:
        if entrant.from_user:
            rules = job.arena.rules()
            check_repeatable(entrant.player(), rules | ({"seat": seat} if "game" in rules else {}))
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


def _cast_of(job: Job) -> tuple[bytes, ...]:
    return tuple(entrant.pickled for entrant in (job.agent, *job.opponents))


@functools.cache
def _start_torch() -> None:
    from gym_matrixgames.sb3 import train

    train("a2c", train_steps=5, seed=0, preset="online", opponent="uniform")
