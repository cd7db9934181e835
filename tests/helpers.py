"""What several test files need."""

import csv
import sys
from pathlib import Path

import numpy as np

import gym_matrixgames as mg

FIXTURES = Path(__file__).parent / "fixtures"
TEST_4 = "mixed([0, .25, .75])"


def started(spec, game="chaves", seat=0, seed=0):
    player, view = mg.make_player(spec), mg.load_game(game).seat(seat)
    player.reset(view, np.random.default_rng(seed))
    return player, view


def strategies(spec, theirs, game="chaves", mine=None):
    """The strategy before each of the opponent's moves, and after the last."""
    player, view = started(spec, game)
    found = [list(player.strategy)]
    for n, move in enumerate(theirs):
        player.observe(view, int(np.argmax(player.strategy)) if mine is None else mine[n], move)
        found.append(list(player.strategy))
    return np.array(found)


def replies(spec, theirs, game="chaves"):
    return strategies(spec, theirs, game)[1:].argmax(axis=1).tolist()


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def calls_in_python(work, name="observe"):
    """How often `work()` calls a Python function of this name. Compiled code calls none."""
    calls = []
    sys.setprofile(lambda frame, event, _: event == "call" and calls.append(frame.f_code.co_name))
    try:
        work()
    finally:
        sys.setprofile(None)
    return calls.count(name)
