"""The kinds of agent.

To add one, write its functions, and enter it in `LEARNERS`, and in `BY_NAME` or `_kind_of`.
"""

from __future__ import annotations

import functools
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from numpy.random import default_rng

from gym_matrixgames import sb3
from gym_matrixgames.engine.inspecting import all_players_in
from gym_matrixgames.envs.making import make_env
from gym_matrixgames.games.stones import StoneGame
from gym_matrixgames.players.policy_learner import PolicyLearner
from gym_matrixgames.players.registry import (
    BUILT_IN,
    PlayerLike,
    build_agent,
    make_player,
    names_users_code,
    player_names,
)
from gym_matrixgames.players.simulation import play_stones
from gym_matrixgames.policies.as_player import AnyGamePolicy, PolicyPlayer
from gym_matrixgames.policies.neural import Neural
from gym_matrixgames.sb3.presets import ALGORITHMS, require_sb3, settings_for
from gym_matrixgames.support import specs
from gym_matrixgames_agents import StonePlayer, checks
from gym_matrixgames_agents.player import AnyPlayer
from gym_matrixgames_agents.stone_learners import TableLearner

from .frozen import Counted, Frozen, LearningOn
from .job import Agent, Learner, Players, TableSettings, Trained, TrainingSetup, own_budget, pack
from .q_table import play_q_table_online, prepare_q_table, train_q_table
from .records import ARGMAX, SAMPLED, OnlineRun
from .tasks import Task, observing
from .users_learners import learners_in, prepare_policy_learner, pretrain, train_policy_learner

if TYPE_CHECKING:
    from gym_matrixgames.sb3.training import Training

BY_NAME = dict.fromkeys(ALGORITHMS, "network") | {"q_table": "q_table"}
"""The agents that the benchmark itself trains, with their kinds."""
STEPS_IN_A_GAME, MOST_ENVS = 6, 256
COMPILE_TRAINING_FROM = 2000
"""With so many games, the trainings of a table take longer in Python than compiling does."""


def make_agent(
    spec: str, thing: PlayerLike | PolicyLearner | None = None, may_train: bool = False
) -> Agent:
    """Build an agent from a spec, or from an object and the name that it goes by.

    Unless it `may_train`, a name that is also a player's stands for that player.
    """
    from_user = thing is not None or names_users_code(spec)
    if thing is None:
        call = specs.parse(spec)
        if call.name in BY_NAME and (may_train or call.name not in BUILT_IN):
            if call.args or _holds_call(list(call.kwargs.values())):
                raise ValueError(
                    f"{spec}: give each setting a name and a literal value, as in "
                    "ppo(learning_rate=1e-3) or ppo(preset='sb3')."
                )
            return Agent(spec, LEARNERS[BY_NAME[call.name]], None, call.kwargs)
        if call.name.isidentifier():
            checks.one_of("player", call.name, [*player_names(), *BY_NAME])
        thing = build_agent(call)
    made = thing if isinstance(thing, PolicyLearner) else make_player(thing)
    return Agent(spec, LEARNERS[_kind_of(made)], pack(spec, made, from_user))


def _holds_call(value: object) -> bool:
    if isinstance(value, specs.Call):
        return True
    return isinstance(value, list | tuple) and any(map(_holds_call, value))


def _kind_of(thing: AnyPlayer | PolicyLearner) -> str:
    if isinstance(thing, PolicyLearner):
        return "policy_learner"
    for part in all_players_in(thing):
        trained = isinstance(part, PolicyPlayer) and not isinstance(part, AnyGamePolicy)
        if trained or (isinstance(part, TableLearner) and part.first_table):
            return "saved"
    if learners_in(thing):
        return "pretrained"
    if any(isinstance(part, Neural) for part in all_players_in(thing)):
        return "supervised"
    learns = isinstance(thing, StonePlayer) and not thing.stationary
    return "stone_learner" if learns else "handwritten"


# Players, which can play as they are.


def prepare_player(agent: Agent, task: Task, table: TableSettings) -> Agent:
    task.check(player := agent.unpack(), 0)
    return _with_facts_of(player, agent)


def agent_that_plays(player: AnyPlayer) -> Agent:
    """An `Agent` with what the results say of a player, but not its name or the player itself."""
    return _with_facts_of(player, Agent("", LEARNERS[_kind_of(player)], None))


def _with_facts_of(player: AnyPlayer, agent: Agent) -> Agent:
    for part in all_players_in(player):
        if isinstance(part, PolicyPlayer):
            agent = replace(agent, observed=" + ".join(part.config.slices))
        if isinstance(part, Neural):
            agent = replace(agent, earlier_steps=part.training_rounds)
    if agent.learner.family == "saved":
        return replace(agent, knows_payoffs="unknown", earlier_steps=None)
    return replace(agent, knows_payoffs="yes" if player.knows_payoffs else "no")


def no_training(agent: Agent, setup: TrainingSetup) -> Trained:
    return Trained({SAMPLED: agent.unpack()})


def play_online(agent: Agent, setup: TrainingSetup) -> OnlineRun:
    return setup.task.play_online(agent.unpack(), setup.opponent, setup.budget, setup.seed)


def prepare_stone_learner(agent: Agent, task: Task, table: TableSettings) -> Agent:
    if task.config.layout.games > 1 and agent.unpack().learns_one_opponent:
        agent = replace(agent, learner=LEARNERS["handwritten"])
    return prepare_player(agent, task, table)


def train_stone_learner(agent: Agent, setup: TrainingSetup) -> Trained:
    """Train a stone learner by playing. It is then frozen, unless it is to play matches."""
    game, match_length = setup.task.game, setup.task.config.layout.games
    assert isinstance(game, StoneGame)

    def after(games: int) -> Counted:
        # The same seed gives the same games, so a shorter run is the start of a longer one.
        how: dict[str, Any] = {"keep_players": True, "match_length": match_length}
        how["compiled"] = setup.budget.train_games >= COMPILE_TRAINING_FROM or None
        run = play_stones(
            Counted(agent.unpack()), setup.opponent, game, games, 1, setup.seed, **how
        )
        trained: Counted = run.players[0]
        return trained

    def players_of(learner: StonePlayer) -> Players:
        if match_length > 1:
            return {SAMPLED: LearningOn(learner, deterministic=False)}
        return {mode: Frozen(learner, mode == ARGMAX) for mode in (SAMPLED, ARGMAX)}

    def players_after(games: int) -> Players:
        if games:
            return players_of(after(games).learner)
        fresh = agent.unpack()
        fresh.reset(game, default_rng(setup.seed))
        return players_of(fresh)

    for checkpoint in setup.checkpoints:
        setup.watch(checkpoint, functools.partial(players_after, checkpoint))
    trained = after(setup.budget.train_games)
    return Trained(players_of(trained.learner), trained.steps)


# The algorithms of stable-baselines3.


def prepare_network(agent: Agent, task: Task, table: TableSettings) -> Agent:
    """Fill in a network's hyperparameters, observation and budget for one table.

    Besides SB3's arguments, its spec takes `preset`, `observe`, `history` and `budget_times`.
    """
    require_sb3()
    options = dict(agent.settings)
    config = observing(
        task, options.pop("observe", table.observe), options.pop("history", table.history)
    )
    budget = own_budget(table.budget, options)
    # Any number of envs can play a budget in games, so its guess in steps is a round number.
    guess = max(STEPS_IN_A_GAME * (budget.train_games or budget.games) // MOST_ENVS, 1) * MOST_ENVS
    algorithm, steps = specs.parse(agent.spec).name, budget.train_steps or budget.rounds or guess
    settings = settings_for(algorithm, config, options.pop("preset", table.tuned_for), steps)
    settings |= options | ({} if budget.training else {"n_envs": 1})
    agent = replace(
        agent,
        settings=settings,
        budget=budget,
        config=config,
        observed=" + ".join(config.slices),
        knows_payoffs="value and range" if settings["shaped"] and task.value is not None else "no",
    )
    if options:  # The presets are known to work, and checking them would load PyTorch for nothing.
        _training(agent, TrainingSetup(task, next(iter(task.source_opponents())), budget, 0, ""))
    return agent


def _training(agent: Agent, setup: TrainingSetup) -> Training:
    from gym_matrixgames.sb3.training import Training

    assert agent.config is not None
    algorithm, env = specs.parse(agent.spec).name, make_env(agent.config, setup.opponent)
    return Training(algorithm, env, agent.settings, setup.seed, setup.name)


def train_network(agent: Agent, setup: TrainingSetup) -> Trained:
    from gym_matrixgames.sb3.storage import policy_bytes

    def players() -> Players:
        return {mode: training.player(mode == ARGMAX) for mode in (SAMPLED, ARGMAX)}

    training, budget = _training(agent, setup), setup.budget
    training.training_env.before_step = lambda: setup.watch(training.counter.spent, players)
    training.run(steps=budget.train_steps, games=budget.train_games)
    policy = policy_bytes(training.model)
    return Trained(players(), training.counter.steps, policy, training.has_learned)


def train_network_online(agent: Agent, setup: TrainingSetup) -> OnlineRun:
    training = _training(agent, setup)
    return setup.task.train_online(training, setup.opponent, setup.budget, setup.seed)


@functools.cache
def warm_up_sb3() -> None:
    """Train for a few steps, so that the slow imports are done before any clock starts."""
    sb3.train("a2c", train_steps=5, seed=0, preset="online", opponent="uniform")


LEARNERS = {
    "handwritten": Learner("handwritten", prepare_player, no_training, play_online, trains=False),
    "stone_learner": Learner(
        "handwritten", prepare_stone_learner, train_stone_learner, play_online
    ),
    "pretrained": Learner(
        "handwritten", prepare_player, pretrain, play_online, trained_by_user=True
    ),
    "saved": Learner("saved", prepare_player, no_training, trains=False),
    "supervised": Learner("supervised", prepare_player, no_training, play_online, trains=False),
    "network": Learner("network", prepare_network, train_network, train_network_online),
    "q_table": Learner(
        "table", prepare_q_table, train_q_table, play_q_table_online, online_in=("matrix",)
    ),
    "policy_learner": Learner(
        "own policy", prepare_policy_learner, train_policy_learner, trained_by_user=True
    ),
}
