"""A class's folder of submissions, as beginners write them."""

import textwrap
from pathlib import Path

import gym_matrixgames as mg

SMALL = {"seeds": 2, "matches": 2, "rounds": 10, "jobs": 2}
HEAD = "import gym_matrixgames as mg, numpy as np, json, os, random, time\n"
ROCK, PAPER = "self.strategy = [1, 0, 0]", "self.strategy = [0, 1, 0]"
ROCKS = "sequence([0])"


def write(name, text):
    path = Path("class", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(HEAD * name.endswith(".py") + textwrap.dedent(text), "utf-8")


def hand_in(name, observe, top="", base="Player"):
    """`top` is line 2, and `observe` starts on line 6."""
    method = "observe(self, game, mine, theirs)"
    if base == "StonePlayer":
        method = "plan(self, game, n, turn)"
    body = textwrap.indent(observe, 8 * " ")
    write(name, f"{top}\nclass Mine(mg.{base}):\n    seen = []\n    def {method}:\n{body}\n")


def tournament(*others, game="rps", **options):
    return mg.run_tournament(["class", *others], game, **SMALL | {"out": "out"} | options)


def payoffs(results, agent, opponent=ROCKS):
    """One for each seed."""
    scores = results.scores
    chosen = (scores.agent == agent) & (scores.opponent == opponent) & (scores.metric == "payoff")
    return scores[chosen].score.round(9).tolist()
