"""From an experiment to its jobs. Everything that can be checked is checked here."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass, field

from gym_matrixgames.engine.streams import key_of
from gym_matrixgames.support.limits import check_fits
from gym_matrixgames_agents import checks

from .experiment import Experiment
from .job import Cast, Job
from .learners import make_learner
from .learners.base import Learner
from .packing import Packed
from .protocols import PROTOCOLS
from .protocols.base import Protocol, specs_of
from .records import Budget, TablePlan
from .tasks import lineups, make_task
from .tasks.base import Task
from .verdicts import questions_for


@dataclass
class Plan:
    experiment: Experiment
    tables: list[TablePlan] = field(default_factory=list)
    jobs: list[Job] = field(default_factory=list)

    @property
    def name(self) -> str:
        kind = PROTOCOLS[self.tables[0].protocol].command
        return f"{kind}-{key_of(*(job.name for job in self.jobs)) >> 39:06x}"


def make_plan(experiment: Experiment) -> Plan:
    check_fits(
        200 * experiment.matches, f"Scoring {experiment.matches:,} matches", "Ask for fewer."
    )
    asked = [checks.one_of("protocol", name, PROTOCOLS) for name in experiment.protocols]
    names = asked or [name for name, p in PROTOCOLS.items() if experiment.preset in p.standard_in]
    planner = _Planner(experiment)
    for task in planner.tasks():
        for name, protocol in PROTOCOLS.items():
            wanted = name in names and (
                protocol.on_more_games or task.name not in planner.more_games
            )
            if wanted and protocol.applies_to(task):
                planner.add_table(task, protocol)
    plan = planner.plan
    for name in set(asked) - {table.protocol for table in plan.tables}:
        if not experiment.agents or len(asked) == 1:
            raise ValueError(f"{name} has nothing to play here. {PROTOCOLS[name].limits}")
    for spec in set(experiment.agents) - {job.agent.spec for job in plan.jobs}:
        limits = " ".join(PROTOCOLS[name].limits for name in names)
        raise ValueError(f"{spec} has nothing to play here. {limits} Add another protocol.")
    return plan


class _Planner:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.plan = experiment, Plan(experiment)
        self.full = experiment.preset == "full"
        self.more_games = lineups.MORE_GAMES if self.full and not experiment.games else ()
        self.learner = functools.cache(
            lambda group, spec: make_learner(spec, experiment.objects.get((group, spec)))
        )

    def tasks(self) -> list[Task]:
        """The games that the user named, or those standard ones that the players can play."""
        experiment = self.experiment
        sizes = experiment.rounds, experiment.history, dict(experiment.reading)
        tasks = [
            make_task(name, experiment.objects.get(("games", name), name), *sizes)
            for name in experiment.games or (*lineups.GAMES, *self.more_games)
        ]
        chosen = {
            group: [self.learner(group, spec) for spec in getattr(experiment, group)]
            for group in ("agents", "opponents", "train_opponents")
        }
        for learner in chosen["opponents"] + chosen["train_opponents"]:
            if learner.packed is None or not learner.is_player:
                raise ValueError(
                    f"{learner.spec} must be trained before it can be an opponent. "
                    "Name a saved one instead: policy('file.zip')."
                )
        for learners in filter(None, chosen.values()):
            for task in list(tasks):
                if not any(learner.plays(task) for learner in learners):
                    if experiment.games:
                        specs = ", ".join(learner.spec for learner in learners)
                        raise ValueError(f"None of {specs} can play {task.name}.")
                    tasks.remove(task)
        for learner in (learner for learners in chosen.values() for learner in learners):
            if not any(map(learner.plays, tasks)):
                raise ValueError(
                    f"{learner.spec} plays no game that has both agents and opponents here. "
                    "Add some, or drop it."
                )
        for part in experiment.observe:
            checks.one_of("part to observe", part, {part for task in tasks for part in task.parts})
        return tasks

    def opponents(self, task: Task, group: str, standard: Iterable[str]) -> tuple[Packed, ...]:
        """The user's choice, which must fit the game, or those of the standard ones that do."""
        given, fitting = getattr(self.experiment, group), []
        for learner in (self.learner(group, spec) for spec in given or standard):
            if learner.packed and learner.plays(task):
                try:
                    task.check(learner.packed.unpack(), 1)
                    fitting.append(learner.packed)
                except ValueError as error:
                    if given:
                        raise ValueError(f"{learner.spec} on {task.name}: {error}") from error
        return tuple(fitting)

    def agents(self, task: Task, protocol: Protocol, budget: Budget) -> list[Learner]:
        experiment, lineup = self.experiment, task.lineup
        standard = protocol.agents(task, self.full and task.name not in self.more_games)
        if experiment.agents:
            standard = lineup.champions(protocol.preset) if experiment.champions else ()
        for spec in experiment.agents:
            shown = dict(experiment.labels).get(spec, spec)
            if shown in standard and (shown != spec or ("agents", spec) in experiment.objects):
                raise ValueError(f"{shown} is the name of a champion. Give yours another label.")
        observe = tuple(part for part in experiment.observe if part in task.parts)
        observe = observe or lineup.tuned[protocol.preset].observe
        prepared = []
        for spec in dict.fromkeys([*experiment.agents, *standard]):
            learner = self.learner("agents", spec)
            if learner.plays(task) and protocol.admits(learner):
                try:
                    prepared.append(learner.prepared(task, protocol.preset, budget, observe))
                except ValueError as error:
                    raise ValueError(f"{spec} on {task.name}: {error}") from error
        return prepared

    def cast(self, task: Task, protocol: Protocol) -> Cast:
        """Keeps training and scoring apart. A standard list gives way to the user's."""
        experiment, weights = self.experiment, protocol.population(task)
        opponents = self.opponents(task, "opponents", protocol.opponents(task))
        opponents = opponents if protocol.takes_opponents else ()
        if not weights:
            return Cast(opponents)
        members = self.opponents(task, "train_opponents", weights)
        both = [(m, o) for m in members for o in opponents if m.is_same_as(o)]
        if not experiment.train_opponents:
            members = tuple(m for m in members if all(m is not member for member, _ in both))
        elif not experiment.opponents:
            opponents = tuple(o for o in opponents if all(o is not scored for _, scored in both))
        elif both:
            members = ()
        if both and not (members and opponents):
            raise ValueError(
                f"A generalist cannot be both trained and scored on {both[0][1].spec}. "
                "Give --opponent and --train-opponent different players."
            )
        shares = () if experiment.train_opponents else tuple(weights[m.spec] for m in members)
        return Cast(opponents, members, shares)

    def add_table(self, task: Task, protocol: Protocol) -> None:
        experiment = self.experiment
        budget = protocol.budget(task, experiment)
        agents, everyone = self.agents(task, protocol, budget), self.cast(task, protocol)
        seeds = list(range(experiment.seeds or protocol.seeds(task, self.full)))
        jobs = [
            Job(task, protocol.name, agent, cast, budget, seed, experiment.seed)
            for agent in agents
            for seed in seeds
            for cast in protocol.casts(task, agent, everyone)
        ]
        if not jobs:
            return
        specs, tuned = [agent.spec for agent in agents], task.lineup.tuned[protocol.preset]
        with_champions = experiment.champions or not experiment.agents
        questions = questions_for(tuned, specs, experiment.agents, with_champions)
        self.plan.jobs += jobs
        self.plan.tables.append(
            TablePlan(
                game=task.name,
                kind=task.kind,
                protocol=protocol.name,
                value=task.value,
                span=task.span,
                budget=budget,
                seeds=seeds,
                agents={agent.spec: agent.settings for agent in agents},
                labels={spec: label for spec, label in experiment.labels if spec in specs},
                population=specs_of(everyone.trained_on),
                opponents=protocol.columns(task, everyone.opponents, dict(experiment.labels)),
                jobs=[job.name for job in jobs],
                questions=questions if protocol.has_verdicts else [],
            )
        )
