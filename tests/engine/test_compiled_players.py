"""A class that asks to be compiled plays exactly as its plain self, compiled or not."""

import textwrap
import warnings

import gymnasium as gym
import numpy as np
import pytest

import gym_matrixgames as mg

TEMPLATE = """
import math
import numpy as np
import gym_matrixgames as mg

SHIFT, SHARED, STEPS = 1, [0.0], (1, 2, 0)

def deep(n):
    return 0 if n == 0 else 1 + deep(n - 1)

def between(x, low, high):
    if x < low:
        return low
    return min(x, high)

class Odd(mg.Player):
    compiled = True
    tally = [0]

    def bump(self, values, place, by):
        values[place % 3] = (values[place % 3] + by) % 4
        return values[place % 3]

    def reset(self, game, rng):
        self.strategy, self.n, self.k, self.x, self.on = [1.0, 0.0, 0.0], 0, 1, 0.5, True
        self.a, self.b, self.rows = [1.0, 2.0, 4.0], [3.0, 0.0, 1.0], [[1.0, 2.0], [3.0, 4.0]]
        self.v, self.fixed = np.array([0.5, 0.25, 2.0]), (1.0, 2.0)
        {reset}

    def observe(self, game, mine, theirs):
        self.n += 1
{body}
        for i in range(3):
            self.strategy[i] = 1.0 if i == (self.k + self.n // 7) % 3 else 0.0
"""
FIRST_LINE = TEMPLATE.splitlines().index("{body}") + 1


def source(body, reset=""):
    return TEMPLATE.format(reset=reset, body=textwrap.indent(body, " " * 8))


def odd(body, reset=""):
    module = {"__name__": "odd"}
    exec(compile(source(body, reset), "odd.py", "exec"), module)
    return module["Odd"](), module


def attributes(player):
    return {k: attributes(v) if isinstance(v, mg.Player) else v for k, v in vars(player).items()}


def outcome(body, reset="", rounds=120, compiled=True):
    """The moves and the players' last attributes, or else the error; and the warnings."""
    with warnings.catch_warnings(record=True, action="always") as warned:
        try:
            how = {"seed": 0, "record": True, "keep_players": True, "compiled": compiled}
            run = mg.simulate(odd(body, reset)[0], "uniform", rounds=rounds, matches=3, **how)
            found = run.actions.tolist(), [attributes(player) for player in run.players]
        except Exception as error:
            found = type(error)
    return found, [str(w.message) for w in warned if w.category is not RuntimeWarning]


def warnings_when_compiled(body, reset="", **how):
    found, warned = outcome(body, reset, **how)
    np.testing.assert_equal(found, outcome(body, reset, compiled=False, **how)[0], err_msg=body)
    return warned


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("self.a, self.b = self.b, self.a", "Change its entries"),
        ("self.rows[0], self.rows[1] = self.rows[1], self.rows[0]", "for loop"),
        ("self.v = self.v / 2", "Change its entries"),
        ("self.v[:] = self.v * 0.5 + self.bump(self.v, 0, 1)", "line of its own"),
        ("self.bump(self.v, 0, 1); self.v[:] = self.v / 2 * self.bump(self.v, 0, 1)", "of its own"),
        ("self.x = self.a[:][0]", "arrays only"),
        ("self.x = self.rows[0, 1]", "table[i][j]"),
        ("self.k = len(self.a + self.b)", "for loop"),
        ("self.v[self.v > 1] = 0.0", "for loop"),
        ("self.k = 1 if (self.v[0] > 0) is True else 2", "Write =="),
        ("self.k = (self.v[0] > 0) + (self.v[1] > 0)", "int()"),
        ("self.k += 0.5", "Start it as 0.0"),
        ("self.x = sum(self.a)", "for loop"),
        ("self.x = np.exp(self.x)", "not known to be safe"),
        ("self.x = np.random.random()", "not known to be safe"),
        ("game.payoffs[0][0] = 9.0", "not the player's own"),
        ("self.fixed[0] = 9.0", "tuple"),
        ("self.k = self.tally[0]", "copy it to self"),
        ("self.x = SHARED[0]", "Make it a tuple"),
        ("self.later = 1", "Set it in reset"),
        ("self.k = unset; unset = 1", "before it is used"),
        ("self.k = max(i for i in range(3))", "Use a tuple"),
        ("self.a.append(1.0)", "for loop"),
        ("self.k = [0, 1, 2][theirs]", "Use a tuple"),
        ("global SHIFT; SHIFT = 2", "state on self"),
    ],
)
@pytest.mark.slow
def test_a_line_that_no_trial_would_reach_is_still_refused(line, advice):
    (warning,) = warnings_when_compiled(f"if self.n == 10**6: {line}", rounds=5)
    assert f"odd.py, line {FIRST_LINE}" in warning and advice in warning
    assert str(mg.check_player(odd(f"if self.n == 10**6: {line}")[0])) == warning


@pytest.mark.parametrize(
    ("body", "reset", "advice"),
    [
        ("self.k = deep(self.n * 10**4)", "", "calls itself"),
        ("if self.n != 100: m = 1\nself.k = m", "", "may have no value"),
        ("self.k = int(self.v[0] * 1e9)", "self.v = self.v.astype('f4')", "float64"),
        ("self.a[0] += 1; self.k = int(self.b[0])", "self.b = self.a", "own copy"),
        ("self.rows[0][0] += 1", "self.rows = [[0.0]] * 2", "own copy"),
        ("if self.n == 100: self.a[0] += 1", "self.a = SHARED", "Set it anew"),
    ],
)
@pytest.mark.slow
def test_state_that_compiled_code_cannot_copy(body, reset, advice):
    (warning,) = warnings_when_compiled(body, reset)
    assert advice in warning


LATE = """\
if self.n > 100 and self.mode == 0: self.k = self.k * 1_000_003 + 1
if self.n > 100 and self.mode == 1: self.x = self.n ** (100 - self.n)
if self.n > 100 and self.mode == 2: self.x = math.log(self.b[1])
if self.n > 100 and self.mode == 3: self.x = max(1.0, math.inf - math.inf * self.x)
while self.n == 101 and self.mode == 4 and self.k < 2 * 10**7: self.k += 1
"""


@pytest.mark.parametrize("mode", range(4))
@pytest.mark.slow
def test_a_guard_hands_a_late_difference_to_python(mode):
    (warning,) = warnings_when_compiled(LATE, f"self.mode = {mode}")
    assert f"line {FIRST_LINE + mode}" in warning


@pytest.mark.slow
def test_an_endless_loop_does_not_stay_in_compiled_code():
    with warnings.catch_warnings(action="error"), pytest.raises(UserWarning, match="never end"):
        mg.simulate(odd(LATE, "self.mode = 4")[0], "uniform", matches=1, compiled=True)


@pytest.mark.slow
def test_everyday_code_compiles_and_keeps_its_attributes():
    body = """\
self.v[:] = 0.9 * self.v + game.payoffs[:, theirs]
for i, share in enumerate(self.a): self.b[i] = share**2 + math.sqrt(abs(self.x)) / (i + 1)
self.x, self.on = max(self.b) % 1.5 + self.fixed[1], not self.on
self.rows[mine % 2][-1] += min(theirs, 0.5)
self.k = STEPS[np.argmax(self.v)] + SHIFT + int(float(self.on) < float('inf'))"""
    reset = "self.name = str(rng.random()); self.rows = [np.ones(2), np.ones(2)]"
    assert warnings_when_compiled(body, reset) == []
    kept = outcome(body, reset)[0][1][0]
    assert type(kept["fixed"]) is tuple and type(kept["rows"][0]) is np.ndarray


@pytest.mark.parametrize("change", ["global", "overflow"])
@pytest.mark.slow
def test_a_vector_env_goes_on_as_python_in_mid_episode(change):
    player, module = odd(
        LATE + "self.k += SHIFT", f"self.mode = {0 if change == 'overflow' else 9}"
    )
    envs = [
        gym.make_vec("MatrixGame-v0", 2, mode, opponent=player)
        for mode in ("vector_entry_point", "sync")
    ]
    for env in envs:
        env.reset(seed=0)
    with pytest.warns(UserWarning, match="SHIFT" if change == "global" else "2..53") as warned:
        for step in range(220):
            if change == "global" and step == 50:
                module["SHIFT"] = 2
            assert np.array_equal(*(env.step([0, 1])[0] for env in envs))
    assert len(warned) == 1


@pytest.mark.parametrize(
    "damage",
    [
        "import os; os.environ['NUMBA_DISABLE_JIT'] = '1'",
        "import sys; sys.modules['numba'] = None",
        "import numba.core.compiler as c; del c.CompileResult._rebuild",
    ],
)
@pytest.mark.slow
def test_everything_runs_without_numba(damage, python):
    code = """
import warnings, gymnasium as gym, gym_matrixgames as mg
with warnings.catch_warnings(record=True, action="always") as warned:
    found = [mg.simulate("mb2", "blocks", matches=2, seed=0, compiled=True).mean_payoffs.tolist()]
    for name in ("MatrixGame-v0", "StoneGame-v0"):
        envs = gym.make_vec(name, 3)
        envs.reset(seed=0)
        found.append([envs.step([1, 0, 1])[1].tolist() for _ in range(210)])
    compiles = mg.check_player("mb2").compiles
"""
    exec(code, here := {})
    printed = python("-c", f"{damage}{code}print(found, len(warned), compiles)")
    assert printed.strip() == f"{here['found']} 1 False"
