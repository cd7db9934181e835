"""State on a class or in a global never gives a wrong score."""

import textwrap
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import gym_matrixgames as mg
from gym_matrixgames_agents import Noisy

HEAD = "import collections, functools, itertools, numpy as np, gym_matrixgames as mg\n"
PLAYER = """
{top}
class Mine(mg.Player):
    {body}
    def reset(self, game, rng):
        self.strategy, self.n = [1, 0, 0], 0
        {reset}
    def observe(self, game, mine, theirs, memo={{}}):
        self.n += 1
        {observe}
        self.strategy = np.eye(3)[move % 3]
"""
REMEMBER = "{0}.append(theirs); move = {0}[max(len({0}) - 2, 0)]"
SHARING = {
    "Mine.seen": {
        "body": "seen = []",
        "reset": "self.seen.clear()",
        "observe": REMEMBER.format("self.seen"),
    },
    "Mine.last": {"observe": "move = getattr(self, 'last', 0); type(self).last = theirs"},
    "Mine.counts": {
        "body": "counts = np.zeros(3)",
        "observe": "self.counts[theirs] += 1; move = self.counts.argmax()",
    },
    "Mine.moves": {
        "body": "moves = itertools.cycle(range(3))",
        "observe": "move = next(self.moves)",
    },
    "Mine.matches": {
        "body": "matches = 0",
        "reset": "Mine.matches += 1",
        "observe": "move = int(self.matches > 50)",
    },
    "played": {
        "reset": "global played; played = 0",
        "observe": "global played; played += 1; move = int(played > 150)",
    },
    "angry": {
        "top": "angry = False",
        "observe": "global angry; angry |= self.n == 180; move = int(angry)",
    },
    "SEEN": {"top": "SEEN = collections.deque([0], 2)", "observe": REMEMBER.format("SEEN")},
    "MEMORY": {
        "top": "class Memory: last = 0\nMEMORY = Memory()",
        "observe": "move, MEMORY.last = MEMORY.last, theirs",
    },
    "EXPERT": {
        "top": "EXPERT = mg.make_player('mb1')",
        "reset": "EXPERT.reset(game, rng)",
        "observe": "EXPERT.observe(game, mine, theirs); move = np.argmax(EXPERT.strategy)",
    },
    "helpers.seen": {"top": "import helpers", "observe": REMEMBER.format("helpers.seen")},
    "a default argument of observe": {"observe": "move = memo.get(0, 0); memo[0] = theirs"},
    "memory": {
        "top": "memory = functools.cache(lambda: [])",
        "reset": "memory().clear()",
        "observe": REMEMBER.format("memory()"),
    },
    "Mine.turn": {"observe": "move = getattr(Mine, 'turn', 0); setattr(Mine, 'turn', theirs)"},
    "QUEUE": {
        "top": "import queue\nQUEUE = queue.Queue(); QUEUE.put(0)",
        "observe": "QUEUE.put(theirs); move = QUEUE.get()",
    },
    "ALIAS": {"top": "LOG = ALIAS = [0]", "observe": "move = ALIAS[-1]; LOG.append(theirs)"},
    "count": {
        "top": "def counter(count=0):\n def up():\n  nonlocal count; count += 1; return count\n"
        " return up\nup = counter()",
        "observe": "move = up()",
    },
}
HARMLESS = {
    "constants": {"top": "BEATS = {0: 1, 1: 2, 2: 0}", "observe": "move = BEATS[theirs]"},
    "a cache": {
        "body": "known = {}",
        "observe": "move = self.known.setdefault(theirs, theirs + 1)",
    },
    "a counter": {"body": "calls = 0", "observe": "Mine.calls += 1; move = theirs + 1"},
    "a lock": {
        "top": "import threading\nKNOWN = {}",
        "reset": "self.lock = threading.Lock()",
        "observe": "move = KNOWN.setdefault(theirs, theirs + 1)",
    },
    "a late load": {
        "top": "TABLE = None",
        "observe": "global TABLE; TABLE = TABLE or [1, 2, 0]; move = TABLE[theirs]",
    },
}


@pytest.fixture
def written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("helpers.py").write_text("seen = []")
    Path("people.csv").write_text(
        "person,move,opponent_move\n" + "a,rock,rock\nb,paper,rock\n" * 200
    )

    def write(top="", body="", reset="", observe=""):
        Path("mine.py").write_text(HEAD + PLAYER.format(**locals()))
        return mg.make_player("mine.py")

    return write


def through(env, action):
    env.reset(seed=0)
    return [env.step(action)[1] for _ in range(200)]


def as_a_policy(player):
    env = gym.make_vec("MatrixGame-v0", 2, game="rps", opponent="uniform")
    policy, (seen, _) = mg.as_policy(player, env), env.reset(seed=0)
    for _ in range(200):
        seen = env.step(policy.predict(seen)[0])[0]


def vector(player, mode):
    options = {"game": "rps", "opponent": player, "vectorization_mode": mode}
    return through(gym.make_vec("MatrixGame-v0", 2, **options), [0, 1])


PLACES = {
    "check_player": lambda p: mg.check_player(p, "rps"),
    "a twin": lambda p: mg.simulate(p, p, "rps", matches=1),
    "a batch": lambda p: mg.simulate(p, "best_context", "rps", matches=3),
    "a wrapper": lambda p: mg.simulate("mb1", "noisy(mine.py)", "rps", matches=2, compiled=True),
    "people": lambda p: mg.score_recorded(p, "people.csv"),
    "native envs": lambda p: vector(p, "vector_entry_point"),
    "single envs": lambda p: vector(p, "sync"),
    "as_policy": as_a_policy,
}


@pytest.mark.slow
@pytest.mark.parametrize("name", SHARING)
def test_shared_state_is_refused_everywhere_by_its_name(name, written):
    player = written(**SHARING[name])
    for place in PLACES.values():
        with pytest.raises(ValueError, match=f"Mine changes {name}, .* on self"):
            place(player)


@pytest.mark.slow
@pytest.mark.parametrize("name", HARMLESS)
def test_harmless_state_plays_as_the_built_in_rule_does(name, written):
    player = written(**HARMLESS[name])
    run = mg.simulate(player, "best_context", "rps", matches=3, seed=0, record=True)
    assert (run.actions[:, 1:] == (run.opponent_actions[:, :-1] + 1) % 3).all()
    for place in PLACES.values():
        place(player)


def test_a_count_that_matters_only_after_many_matches_is_refused(written):
    player = written(body="steps = 0", observe="Mine.steps += 1; move = int(self.steps > 9000)")
    with pytest.raises(ValueError, match=r"changes Mine\.steps"):
        mg.simulate(player, "uniform", "rps", matches=80)


def test_a_list_that_matters_only_late_in_a_long_match_is_refused(written):
    observe = "self.seen.append(0); move = int(len(self.seen) > 5000)"
    player = written(body="seen = []", reset="self.seen.clear()", observe=observe)
    with pytest.raises(ValueError, match=r"changes Mine\.seen"):
        mg.simulate(player, player, "rps", rounds=4500, matches=1)


def test_a_player_with_dice_of_its_own_may_keep_a_log_and_a_counter(written):
    observe = "Mine.calls += 1; LOG.append(theirs); move = np.random.default_rng().integers(3)"
    player = written("LOG = []", "calls = 0", observe=observe)
    mg.simulate(player, "uniform", "rps", rounds=10, matches=3)
    assert type(player).calls == 30


class Rules(mg.Player):
    def __init__(self):
        self.seen = [0]
        self.note, self.rules = self.seen.append, {"reply": lambda: self.seen[-1] + 1}

    def observe(self, game, mine, theirs):
        self.note(theirs)
        self.strategy = np.eye(3)[self.rules["reply"]() % 3]


@pytest.mark.parametrize("opponent", ["uniform", "best_context"])
def test_a_lambda_on_a_player_follows_it_into_each_copy(opponent):
    for player in (Rules(), Noisy(Rules(), 0)):
        run = mg.simulate(player, opponent, "rps", rounds=20, matches=3, record=True)
        assert (run.actions[:, 1:] == (run.opponent_actions[:, :-1] + 1) % 3).all()


def test_a_log_shows_the_real_match_alone(capsys):
    log = []

    class Logs(mg.Player):
        def observe(self, game, mine, theirs):
            log.append(theirs)
            print(log[-1])

    mg.simulate(Logs(), "sequence([0, 2])", rounds=4, matches=1)
    assert log == [0, 2, 0, 2] and capsys.readouterr().out.split() == list("0202")


def test_the_user_may_change_a_global_between_steps():
    level = {"move": 0}

    class Follows(mg.Player):
        def observe(self, game, mine, theirs):
            self.strategy = np.eye(3)[level["move"]]

    env = gym.make("MatrixGame-v0", game="rps", opponent=Follows())
    assert through(env, 1)[-1] == 1
    level["move"] = 2
    assert through(env, 1)[-1] == -1


def test_a_stone_learner_with_its_table_on_its_class_is_refused():
    class Learns(mg.StonePlayer):
        lost = {}  # noqa: RUF012

        def plan(self, game, stones, turn):
            self.last = stones
            self.strategy = np.eye(2)[self.lost.get(stones, 0) % 2]

        def finish(self, game, won):
            self.lost[self.last] = self.lost.get(self.last, 0) + (not won)

    with pytest.raises(ValueError, match=r"Learns\.lost"):
        mg.simulate_stones(Learns(), "perfect", games=5, runs=2)


@pytest.mark.slow
def test_a_network_that_learns_in_a_global_is_refused(written):
    top = "import torch\nNET = torch.nn.Linear(1, 3).requires_grad_(False)"
    player = written(top, observe="NET.bias[theirs] += 1; move = int(NET.bias.argmax())")
    with pytest.raises(ValueError, match="changes NET"):
        mg.simulate(player, "uniform", "rps", matches=2)


def test_a_policy_that_remembers_outside_its_memory_is_refused():
    class Agent:
        counts = 0

        def act(self, seen):
            self.counts = self.counts + seen
            return np.eye(3)[self.counts.argmax(axis=1)]

    player = mg.from_policy(Agent().act, "rps", observe=["history"], history=1)
    with pytest.raises(ValueError, match="memory_size"):
        mg.simulate(player, "uniform", "rps", matches=20, seed=0)


UNREPEATABLE = """
    import os, threading, gym_matrixgames as mg
    MODEL = None
    class Samples(mg.Player):
        repeatable = {}
        def reset(self, game, rng):
            self.client, self.strategy = threading.Lock(), [0, 1, 0]
        def observe(self, game, mine, theirs):
            global MODEL
            MODEL = MODEL or os.urandom
            paper = MODEL(1)[0] / 512
            self.strategy = [0, 1 - paper, paper]
"""


@pytest.mark.slow
@pytest.mark.usefixtures("without_figures")
def test_the_benchmark_takes_a_player_that_says_it_cannot_repeat(cli):
    Path("says.py").write_text(textwrap.dedent(UNREPEATABLE.format(False)))
    Path("silent.py").write_text(
        textwrap.dedent(UNREPEATABLE.format(True).replace("None", "os.urandom"))
    )
    cast = {"games": "rps", "protocols": "specialist", "opponents": "sequence([0])"}
    with pytest.warns(UserWarning, match="silent.py .* set repeatable = False"):
        results = mg.run_benchmark(
            ["says.py", "safe(says.py, 1000)", "silent.py"], **cast, seeds=1, matches=5, jobs=2
        )
    payoffs = results.scores.query("metric == 'payoff'").set_index("agent").score
    assert dict(payoffs) == pytest.approx({"says.py": 0.5, "safe(says.py, 1000)": 0.5}, abs=0.06)
    assert "does not repeat" in str(mg.check_player("says.py"))
