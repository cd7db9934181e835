"""Nothing passes between a tournament's opponents, twins or matches."""

import random
from pathlib import Path

import numpy as np
import pytest
from class_helpers import ROCK, ROCKS, SMALL, hand_in, payoffs, tournament, write

import gym_matrixgames as mg

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("cli", "without_figures")]

PATIENT = """
    played = 0
    class Patient(mg.Player):
        def reset(self, game, rng):
            global played
            played, self.strategy = 0, [1, 0]
        def observe(self, game, mine, theirs):
            global played
            played += 1
            self.strategy = [1, 0] if played < 5 else [0, 1]
"""


def test_a_global_is_not_shared_with_the_twin():
    write("patient.py", PATIENT)
    # Five rounds pay both 3, and five pay both 1.
    assert payoffs(tournament("grim", game="prisoners_dilemma"), "patient", "patient") == [2, 2]


class OnSelf(mg.Player):
    def __init__(self):
        self.rounds = 0

    def observe(self, game, mine, theirs):
        self.rounds += 1
        self.strategy = np.eye(3)[int(self.rounds >= 5)]


class OnClass(mg.Player):
    def observe(self, game, mine, theirs):
        OnClass.rounds = getattr(OnClass, "rounds", 0) + 1
        self.strategy = np.eye(3)[int(self.rounds >= 5)]


def test_every_match_starts_from_the_player_as_it_was_handed_in():
    late_paper = "{0}.append(0)\nself.strategy = np.eye(3)[int(len({0}) >= 5)]"
    hand_in("on_class.py", late_paper.format("self.seen"))
    hand_in("ana/agent.py", late_paper.format("helpers.seen"), "import helpers")
    write("ana/helpers.py", "seen = []")
    hand_in("bo/src/agent.py", "from lib import memo\n" + late_paper.format("memo.seen"))
    write("bo/lib/memo.py", "seen = []")
    results = tournament(OnClass, OnSelf(), ROCKS, seeds=1)
    # Five of the ten rounds are paper against rock.
    for name in ("on_class", "ana", "bo", "OnClass", "OnSelf"):
        assert payoffs(results, name) == [0.5]
    assert results.ranking.note.isna().all()


def test_matches_against_a_network_are_played_apart():
    hand_in(
        "on_class.py", "self.seen.append(theirs)\nself.strategy = np.eye(3)[sum(self.seen) % 3]"
    )
    on_self = (
        "self.total = getattr(self, 'total', 0) + theirs\nself.strategy = np.eye(3)[self.total % 3]"
    )
    hand_in("on_self.py", on_self)
    results = tournament("neural", seeds=1, matches=3)
    assert payoffs(results, "on_class", "neural") == payoffs(results, "on_self", "neural")


class Favourite(mg.Player):
    def __init__(self):
        self.paper = random.random()

    def observe(self, game, mine, theirs):
        self.strategy = [1 - self.paper, self.paper, 0]


def test_what_init_draws_is_drawn_for_each_match():
    mg.register_player("favourite", Favourite)
    hand_in("on_top.py", "self.strategy = [1 - PAPER, PAPER, 0]", "PAPER = random.random()")
    results = tournament(Favourite, "favourite", ROCKS, matches=1)
    assert all(
        len(set(payoffs(results, name))) == 2 for name in ("on_top", "Favourite", "favourite")
    )
    assert results.ranking.note.isna().all()


def test_beginners_dice_repeat_from_the_seed():
    draws = "random.randrange(3), np.random.randint(3), choice([0, 1]), randint(3)"
    draws += ", ord(set('RPS').pop())"
    top = "from random import choice; from numpy.random import randint"
    hand_in("ana.py", f"self.strategy = np.eye(3)[sum([{draws}]) % 3]", top)
    first = payoffs(tournament(ROCKS), "ana")
    again = mg.run_tournament([Path("class").resolve(), ROCKS], "rps", **SMALL | {"jobs": 1})
    assert first == payoffs(again, "ana") and first[0] != first[1]


def test_one_player_cannot_fix_anothers_dice():
    hand_in("fixer.py", f"random.seed(1); np.random.seed(1)\n{ROCK}")
    hand_in(
        "fair.py",
        "self.strategy = np.eye(3)[random.randrange(3) if mine else np.random.randint(3)]",
    )
    results = tournament(matches=1, rounds=2000)
    assert np.abs(payoffs(results, "fair", "fixer")).max() < 0.1
