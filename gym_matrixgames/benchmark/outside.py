"""Whole populations of opponents that others wrote, each of which is named by one word."""

from collections.abc import Callable
from typing import Any, NamedTuple

from gym_matrixgames.players.axelrod import USUAL_ROUNDS, quick_strategies
from gym_matrixgames.players.roshambo import THROWS, bot_names

from .lineups import AXELROD, HALF_A, HALF_B, ROSHAMBO, Lineup

MATCHES = 3
"""For each opponent and seed. Among so many opponents, the luck of a match evens out."""


class OutsidePopulation(NamedTuple):
    title: str
    game: str
    rounds: int
    lineup: Lineup
    names: Callable[[], list[str]]
    """In the alphabetical order that divides them into halves."""

    def cast(self) -> dict[str, Any]:
        """Its game and protocol. A specialist for each opponent would take too long."""
        return {"games": self.game, "protocols": "generalist"}

    def defaults(self) -> dict[str, Any]:
        """The settings that hold unless others are given."""
        return self.cast() | {"rounds": self.rounds, "matches": MATCHES, "online_matches": 1}


POPULATIONS = {
    "roshambo": OutsidePopulation("RoShamBo bots", "rps", THROWS, ROSHAMBO, bot_names),
    "axelrod": OutsidePopulation(
        "Axelrod strategies", "prisoners_dilemma", USUAL_ROUNDS, AXELROD, quick_strategies
    ),
}


class Member(NamedTuple):
    spec: str
    label: str
    half: str


def members_of(population: str, rounds: int) -> list[Member]:
    return [
        Member(f"{population}({name!r}, rounds={rounds})", name, HALF_B if place % 2 else HALF_A)
        for place, name in enumerate(POPULATIONS[population].names())
    ]
