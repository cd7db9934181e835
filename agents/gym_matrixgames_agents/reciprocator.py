"""An opponent that rewards, punishes, forgives and probes, in any matrix game."""

import numpy as np
from numpy.random import Generator

from . import checks
from .agreements import evenly, fairest_pairs, punishments
from .draws import draw_from
from .mixes import (
    Numbers,
    best_reply_to_move,
    copy_into,
    draw_between,
    play_pure,
    step_towards,
    uniform,
)
from .player import Player, Seat

FOR_EVER = 10**12
DRAWN = -1.0
"""Stands for a setting that was not given."""

# What a setting that was not given is drawn from.
PATIENCE = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 2.0)
PUNISHMENT = (1.0, 1.0, 2.0, 4.0, float(FOR_EVER), float(FOR_EVER))
ESCALATION = (0.0, 0.0, 0.0, 1.0)
FORGIVENESS = (0.0, 0.0, 0.0, 0.1, 0.3)
PROBING = (0.0, 0.0, 0.0, 0.0, 0.05, 0.2)
SUSPICION = (0.0, 0.0, 0.0, 0.0, 1.0, 2.0)


def _rounds(name: str, given: int | None) -> float:
    return DRAWN if given is None else float(checks.whole(name, given, 0, FOR_EVER))


def _chance(name: str, given: float | None) -> float:
    return DRAWN if given is None else checks.number(name, given, 0, 1)


class Reciprocator(Player):
    """Keep to an outcome that suits both, and punish the other side when it does not.

    Each setting that is left out is drawn anew for each match. If several outcomes are equally
    fair, it opens with any, and then takes up the one that the other side has opened with.

    Args:
        patience: How many breaches in a row it puts up with.
        punishment: For how many rounds it then punishes. It ignores breaches meanwhile, but for
            one in the last of them.
        escalation: How many rounds longer each punishment is than the one before.
        forgiveness: The chance, in each round of a punishment, that it keeps its part anyway.
        probing: The chance, in each other round, that it makes its best reply instead.
        suspicion: For how many rounds it punishes at the start, unprovoked.
    """

    compiled = True

    def __init__(
        self,
        *,
        patience: int | None = None,
        punishment: int | None = None,
        escalation: int | None = None,
        forgiveness: float | None = None,
        probing: float | None = None,
        suspicion: int | None = None,
    ) -> None:
        self.given = [
            _rounds("patience", patience),
            _rounds("punishment", punishment),
            _rounds("escalation", escalation),
            _chance("forgiveness", forgiveness),
            _chance("probing", probing),
            _rounds("suspicion", suspicion),
        ]

    def reset(self, game: Seat, rng: Generator) -> None:
        self.own_parts, self.their_parts = map(np.ascontiguousarray, fairest_pairs(game).nonzero())
        self.punishing_mix = evenly(punishments(game))
        self.strategy = uniform(game.moves)
        self.breaches, self.is_opening = 0, True
        self.redraw(game, rng)

    def redraw(self, game: Seat, rng: Generator) -> None:
        self.aim_for(game, draw_between(0, len(self.own_parts) - 1, rng))
        self.patience = _given_or_drawn(self.given[0], PATIENCE, rng)
        self.punishment = _given_or_drawn(self.given[1], PUNISHMENT, rng)
        self.escalation = _given_or_drawn(self.given[2], ESCALATION, rng)
        self.forgiveness = _given_or_drawn(self.given[3], FORGIVENESS, rng)
        self.probing = _given_or_drawn(self.given[4], PROBING, rng)
        self.rounds_to_punish = _given_or_drawn(self.given[5], SUSPICION, rng)
        self.choose()

    def aim_for(self, game: Seat, pair: int) -> None:
        self.own_part, self.their_part = int(self.own_parts[pair]), int(self.their_parts[pair])
        self.cheat = best_reply_to_move(game.relative, self.their_part)

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        for pair in range(len(self.own_parts) if self.is_opening else 0):
            if theirs != self.their_part and theirs == self.their_parts[pair]:
                self.aim_for(game, pair)
        self.is_opening = False
        self.breaches = 0 if theirs == self.their_part else self.breaches + 1
        self.rounds_to_punish = max(self.rounds_to_punish - 1, 0.0)
        if self.rounds_to_punish == 0 and self.breaches > self.patience:
            self.rounds_to_punish = self.punishment
            self.punishment += self.escalation
        self.choose()

    def choose(self) -> None:
        if self.rounds_to_punish > 0:
            copy_into(self.strategy, self.punishing_mix)
            step_towards(self.strategy, self.own_part, self.forgiveness)
        else:
            play_pure(self.strategy, self.own_part)
            step_towards(self.strategy, self.cheat, self.probing)


def _given_or_drawn(given: float, choices: Numbers, rng: Generator) -> float:
    return draw_from(choices, rng) if given == DRAWN else given
