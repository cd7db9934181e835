"""Turns an experiment into its tables and jobs. Everything that can be checked is checked here."""

import functools
import itertools
import warnings
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from gym_matrixgames.engine.global_generators import call_seeded
from gym_matrixgames.engine.inspecting import refuse_mind_readers
from gym_matrixgames.engine.streams import key_of
from gym_matrixgames.envs.forecasts import sees_forecasts
from gym_matrixgames.sb3.presets import has_sb3, require_sb3
from gym_matrixgames.support.errors import how_to_install
from gym_matrixgames.support.limits import check_fits
from gym_matrixgames_agents import checks
from gym_matrixgames_agents.player import AnyPlayer

from . import lineups
from .experiment import Experiment
from .job import Agent, Job, Packed, TableSettings
from .learners import make_agent
from .outside import POPULATIONS, members_of
from .protocols import PROTOCOLS, Protocol
from .records import Answer, Budget, Column, Question, TablePlan
from .tasks import Task, make_task
from .verdicts import questions_for

BYTES_FOR_A_MATCH = 200


@dataclass
class Plan:
    experiment: Experiment
    tables: list[TablePlan] = field(default_factory=list)
    jobs: list[Job] = field(default_factory=list)
    key: int = 0
    """What names the results folder, if the jobs do not."""

    @property
    def name(self) -> str:
        kind = "tournament" if self.tables[0].protocol == "tournament" else "benchmark"
        key = self.key or key_of(*(job.name for job in self.jobs))
        return f"{kind}-{key >> 39:06x}"


def check_scores_fit(matches: int) -> None:
    check_fits(BYTES_FOR_A_MATCH * matches, f"Scoring {matches:,} matches", "Ask for fewer.")


def make_plan(experiment: Experiment, *added: Experiment) -> Plan:
    """Plan an experiment, together with those that its preset has `added`."""
    plan = Plan(experiment)
    planners = [_Planner(each, plan) for each in (experiment, *added)]
    for planner in planners:
        planner.add_tables()
    if any(planner.lacks_networks for planner in planners):
        warnings.warn(
            "Stable-baselines3 is not installed, so this run has no networks and says nothing "
            f"about deep RL. {how_to_install('sb3')}",
            stacklevel=3,
        )
    return plan


class _Planner:
    def __init__(self, experiment: Experiment, plan: Plan) -> None:
        self.experiment, self.plan = experiment, plan
        self.lacks_networks = False
        self.full = experiment.preset == "full"
        self.more_games = lineups.MORE_GAMES if self.full and not experiment.games else ()
        self.agent = functools.cache(self._make_agent)

    def add_tables(self) -> None:
        experiment, plan = self.experiment, self.plan
        check_scores_fit(experiment.matches)
        asked = [checks.one_of("protocol", name, PROTOCOLS) for name in experiment.protocols]
        names = asked or [
            name
            for name, protocol in PROTOCOLS.items()
            if experiment.preset in protocol.standard_in and (has_sb3() or protocol.extra != "sb3")
        ]
        for task in self.tasks():
            for name, protocol in PROTOCOLS.items():
                is_its_game = task.name not in self.more_games or task.name in protocol.more_games
                if name in names and is_its_game and task.kind in protocol.kinds:
                    self.add_table(protocol.task_for(task), name, protocol)
        for name in set(asked) - {table.protocol for table in plan.tables}:
            if not experiment.agents or len(asked) == 1:
                raise ValueError(f"{name} has nothing to play here. {PROTOCOLS[name].limits}")
        for spec in set(experiment.agents) - {job.agent.spec for job in plan.jobs}:
            limits = " ".join(PROTOCOLS[name].limits for name in names)
            raise ValueError(f"{spec} has nothing to play here. {limits} Add another protocol.")

    def _make_agent(self, group: str, spec: str) -> Agent:
        key = key_of(self.experiment.seed, group, spec)  # For what a user's `__init__` draws.
        given = self.experiment.objects.get((group, spec))
        return call_seeded(key, make_agent, spec, given, group == "agents")

    def tasks(self) -> list[Task]:
        """The games that the user named, or those standard ones that the players can play."""
        experiment = self.experiment
        history = lineups.HISTORY if experiment.history is None else experiment.history
        sizes = experiment.rounds, history, dict(experiment.reading)
        lineup = POPULATIONS[experiment.outside].lineup if experiment.outside else None
        tasks = [
            make_task(name, experiment.objects.get(("games", name), name), *sizes, lineup)
            for name in experiment.games or (*lineups.GAMES, *self.more_games)
        ]
        chosen = {
            group: [self.agent(group, spec) for spec in getattr(experiment, group)]
            for group in ("agents", "opponents", "train_opponents")
        }
        for agent in chosen["opponents"] + chosen["train_opponents"]:
            if agent.packed is None or not isinstance(agent.packed.original, AnyPlayer):
                raise ValueError(
                    f"{agent.spec} must be trained before it can be an opponent. "
                    "Name a saved one instead: policy('file.zip')."
                )
        for agents in filter(None, chosen.values()):
            for task in list(tasks):
                if not any(_plays(agent, task) for agent in agents):
                    if experiment.games:
                        specs = ", ".join(agent.spec for agent in agents)
                        theirs = "the stone game" if task.kind == "matrix" else "matrix games"
                        raise ValueError(f"None of {specs} can play {task.name}, only {theirs}.")
                    tasks.remove(task)
        for agent in (agent for agents in chosen.values() for agent in agents):
            if not any(_plays(agent, task) for task in tasks):
                raise ValueError(
                    f"{agent.spec} plays no game that has both agents and opponents here. "
                    "Add some, or drop it."
                )
        for part in experiment.observe:
            checks.one_of(
                "part to observe", part, {part for task in tasks for part in _parts(task)}
            )
        return tasks

    def opponents(self, task: Task, group: str, standard: Collection[str]) -> tuple[Packed, ...]:
        """The user's opponents, which must fit the game, or else the standard ones that do."""
        if not standard:
            return ()
        given, fitting = getattr(self.experiment, group), []
        for agent in (self.agent(group, spec) for spec in given or standard):
            if agent.packed and _plays(agent, task):
                try:
                    task.check(agent.packed.unpack(), 1)
                    fitting.append(agent.packed)
                except ValueError as error:
                    if given:
                        raise ValueError(f"{agent.spec} on {task.name}: {error}") from error
        return tuple(fitting)

    def history(self, task: Task, protocol: Protocol) -> int:
        """How many last moves the networks observe, unless one says otherwise."""
        tuned, experiment = task.lineup.tuned[protocol.tuned_for].history, self.experiment
        has_chosen = experiment.history is not None or set(experiment.observe) & set(_parts(task))
        return task.config.layout.history if has_chosen or tuned is None else tuned

    def is_full(self, task: Task) -> bool:
        """Whether the game has the full preset's line-up. Those that it adds have the default."""
        return self.full and task.name not in self.more_games

    def agents(self, task: Task, protocol: Protocol, budget: Budget) -> list[Agent]:
        experiment, lineup = self.experiment, task.lineup
        tuned = lineup.tuned[protocol.tuned_for]
        standard = protocol.agents(task) or lineup.agents(protocol.tuned_for, self.is_full(task))
        if self.full and tuned.supervised and not protocol.agents(task):
            standard += (tuned.supervised,)
        if experiment.agents:
            standard = lineup.champions(protocol.tuned_for) if experiment.champions else ()
        if not has_sb3():
            wanted, standard = standard, lineups.without_networks(standard)
            self.lacks_networks |= standard != wanted
        for spec in experiment.agents:
            shown = dict(experiment.labels).get(spec, spec)
            if shown in standard and (shown != spec or ("agents", spec) in experiment.objects):
                raise ValueError(f"{shown} is the name of a champion. Give yours another label.")
        observe = tuple(part for part in experiment.observe if part in _parts(task))
        table = TableSettings(
            protocol.tuned_for, budget, observe or tuned.observe, self.history(task, protocol)
        )
        prepared = []
        for spec in dict.fromkeys([*experiment.agents, *standard]):
            agent = self.agent("agents", spec)
            if _plays(agent, task) and protocol.admits(agent, task):
                try:
                    prepared.append(agent.learner.prepare(agent, task, table))
                except ValueError as error:
                    if spec in experiment.agents or spec not in (tuned.supervised, *tuned.controls):
                        raise ValueError(f"{spec} on {task.name}: {error}") from error
        return prepared

    def opponents_and_population(
        self, task: Task, protocol: Protocol
    ) -> tuple[tuple[Packed, ...], tuple[Packed, ...]]:
        """The opponents to score against, and the population to train on, with no player in both.

        Where they overlap, a standard list gives way to the user's.
        """
        experiment = self.experiment
        opponents = self.opponents(task, "opponents", protocol.opponents(task))
        members = self.opponents(task, "train_opponents", protocol.population(task))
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
        return opponents, members

    def seeds(self, task: Task, protocol: Protocol) -> list[int]:
        for_matrix, for_stones, in_full = protocol.seeds
        usual = in_full if self.full else for_matrix if task.kind == "matrix" else for_stones
        return list(range(self.experiment.seeds or usual))

    def answer(self, task: Task, protocol: Protocol) -> Answer:
        """The table's column of the answer. Only the full preset's own agents give one."""
        is_standard = self.experiment.has_standard_agents and not protocol.agents(task)
        tuned = task.lineup.tuned[protocol.tuned_for]
        return tuned.answer if is_standard and self.is_full(task) else {}

    def questions(self, task: Task, protocol: Protocol, agents: list[Agent]) -> list[Question]:
        named, tuned = self.experiment.agents, task.lineup.tuned[protocol.tuned_for]
        specs, with_champions = [a.spec for a in agents], self.experiment.champions or not named
        questions = questions_for(tuned, specs, named, with_champions, self.answer(task, protocol))
        # A network that is handed our forecasts says nothing about deep RL.
        given_forecasts = {agent.spec for agent in agents if sees_forecasts(agent.observed.split())}
        return [q._replace(name="yours") if q.agent in given_forecasts else q for q in questions]

    def add_table(self, task: Task, name: str, protocol: Protocol) -> None:
        experiment, population = self.experiment, protocol.population(task)
        if protocol.extra == "sb3":
            require_sb3()
        budget, seeds = protocol.budget(task, experiment), self.seeds(task, protocol)
        agents = self.agents(task, protocol, budget)
        opponents, members = self.opponents_and_population(task, protocol)
        weights = [] if experiment.train_opponents else [population[m.spec] for m in members]
        jobs = []
        for agent, seed in itertools.product(agents, seeds):
            job = Job(task, name, agent, agent.budget or budget, seed, experiment.seed, opponents)
            if agent.learner.trains:
                job = replace(job, trained_on=members, weights=tuple(weights))
            jobs += protocol.split(job)
        if not jobs:
            return
        for job in jobs:
            learns_online_in_an_env = not budget.training and not job.agent.packed
            met_in_an_env = job.opponents if learns_online_in_an_env else job.trained_on
            refuse_mind_readers(each.original for each in met_in_an_env)
        specs = [agent.spec for agent in agents]
        labels = {s: n for s, n in lineups.SHORT_NAMES.items() if s not in experiment.agents}
        labels |= dict(experiment.labels)
        self.plan.jobs += jobs
        self.plan.tables.append(
            TablePlan(
                game=task.name,
                kind=task.kind,
                protocol=name,
                value=task.value,
                span=task.span,
                rules=task.rules,
                budget=budget,
                seeds=seeds,
                agents={agent.spec: agent.settings for agent in agents},
                labels={spec: label for spec, label in labels.items() if spec in specs},
                population=[member.spec for member in members],
                opponents=_columns(task, protocol, opponents, experiment),
                jobs=[job.name for job in jobs],
                questions=self.questions(task, protocol, agents),
                answer=self.answer(task, protocol),
                outside=experiment.outside,
                history={
                    a.spec: a.config.layout.history if a.config else self.history(task, protocol)
                    for a in agents
                },
            )
        )


def _plays(agent: Agent, task: Task) -> bool:
    """Whether the agent plays this kind of game. One that is not yet a player can learn either."""
    thing = agent.packed and agent.packed.original
    return isinstance(thing, task.player_class) or not isinstance(thing, AnyPlayer)


def _parts(task: Task) -> list[str]:
    return [part.name for part in task.config.parts]


def _columns(
    task: Task, protocol: Protocol, opponents: tuple[Packed, ...], experiment: Experiment
) -> dict[str, Column]:
    members = members_of(experiment.outside, experiment.rounds) if experiment.outside else []
    groups = protocol.opponents(task) | {member.spec: (member.half,) for member in members}
    labels = lineups.SHORT_NAMES | task.source_opponents() | dict(experiment.labels)
    return protocol.own_columns(task) | {
        each.spec: task.column(
            each.unpack(), labels.get(each.spec, each.spec), groups.get(each.spec, ())
        )
        for each in opponents
    }
