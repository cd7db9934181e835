"""A learner that models how the opponent answers its moves, and plans ahead in that model."""

import math

import numpy as np
from numpy.random import Generator

from . import checks
from .agreements import agreements, evenly, parts_in, punishments
from .mixes import Numbers, Vector, copy_into, fill, play_pure, softmax, uniform
from .player import Player, Seat

# A context is how many of our last moves, and of the opponent's, a predictor looks at. Each comes
# after the shorter ones, so the first few are always those that fit into a state of the plan.
CONTEXTS = ((0, 0), (1, 0), (0, 1), (1, 1), (2, 0), (0, 2), (2, 2), (3, 3))
LONG_CONTEXTS = ((3, 0), (4, 0), (5, 0), (6, 0), (0, 3), (0, 4), (0, 5), (0, 6))
DECAYS = (1.0, 0.6)
"""What is left of a context's counts each time that it comes round again."""
NO_PARENT = -1
MOST_COUNTS = 2**14
"""A predictor whose table would be larger is left out."""
MOST_TERMS = {(2, 2): 6**3, (1, 1): 144**2, (1, 0): 2**15}
"""A state is the first of these contexts for which one sweep has at most so many terms."""


class Planner(Player):
    """Learn how the opponent answers, and play the move that earns most in the long run.

    1. Each predictor counts the opponent's moves after one kind of context, such as the last two
       pairs of moves. They are averaged by how well each has lately forecast it.
    2. Until the counts say otherwise, it expects the opponent to keep its part of an outcome that
       suits both if we have just kept ours, and to punish us if we have not. It is never the first
       to break such an agreement.
    3. The predictors with the shortest contexts make a Markov decision process. Value iteration
       finds what each of its states is worth.
    4. It favours the move that is best for the coming round and the state that it leads to.

    Args:
        discount: The weight of each later round. With 0, it does not look ahead.
        prior: With False, it leaves out step 2, and expects every move alike.
    """

    compiled = True
    long_run_time = True

    trust = 0.875
    """How sure the prior is that the opponent returns what it gets."""
    slip = 0.03
    """The share of the prior that is spread over all moves."""
    doubt = 6.0
    """Where both can gain: the log-odds against a predictor that ignores our moves."""
    evidence_decay = 0.99
    sweeps = 3
    """Of value iteration in each round, which goes on from the last round's values."""
    temperature, heating = 0.005, 0.2
    tolerance, shortfall_decay = 0.5, 0.9

    def __init__(self, discount: float = 0.95, prior: bool = True) -> None:
        self.discount = checks.number("discount", discount, 0, 0.999)
        self.uses_prior = checks.flag("prior", prior)

    def reset(self, game: Seat, rng: Generator) -> None:
        m, k = game.moves, game.opponent_moves
        self.estimate = uniform(k)
        """The forecast for the coming round."""
        self.prior = np.full((m, k), 1 / k)
        """What is expected, with no counts, after each of our moves."""
        self.agreed = agreements(game) & self.uses_prior
        can_agree = bool(self.agreed.any())
        if can_agree:
            self.expect_reciprocity(game)
        self.rounds, self.shortfall = 0, 0.0
        """The shortfall is a fading sum of what it has earned below the game's value."""
        self.own_past = self.their_past = 0
        """Each side's last moves, read as the digits of one number."""

        small = ((a, b) for (a, b), most in MOST_TERMS.items() if m**a * k**b * m * k <= most)
        a, b = next(small, (0, 0))
        self.own_states: int = m**a
        self.their_states: int = k**b
        self.start_predictors(game, CONTEXTS.index((a, b)), self.doubt if can_agree else 0.0)
        states = self.own_states * self.their_states
        self.answers = np.zeros((states, k))
        """The forecast of the opponent's move in each state."""
        self.values, self.new_values = [0.0] * states, [0.0] * states
        self.q, self.strategy = [0.0] * m, uniform(m)
        for _ in range(5):  # Later plans go on from the last values, and this one from nothing.
            self.plan(game)
        self.forecasts[:] = self.estimate  # These are what `update_evidence` will judge.
        self.choose(game)

        parts = parts_in(self.agreed)[0]
        self.is_unbroken = can_agree and bool(np.array(game.relative)[parts].min() >= 0)
        """Whether every round so far has been an agreement, and one that risks no penalty."""
        if self.is_unbroken:
            self.strategy = evenly(parts)

    def expect_reciprocity(self, game: Seat) -> None:
        """Set the prior, and the forecast for the first round, in a game where both can gain."""

        def mostly(likely: list[float], otherwise: list[float]) -> list[float]:
            mix = self.trust * np.array(likely) + (1 - self.trust) * np.array(otherwise)
            return [float((1 - self.slip) * p + self.slip / len(mix)) for p in mix]

        agreed = self.agreed
        keeps, punishes = evenly(parts_in(agreed)[1]), evenly(punishments(game.other_seat()))
        self.estimate = mostly(keeps, punishes)
        self.prior[:] = [
            mostly(evenly(its_parts), punishes) if its_parts.any() else mostly(punishes, keeps)
            for its_parts in agreed
        ]

    def start_predictors(self, game: Seat, state_context: int, doubt: float) -> None:
        """Make a predictor for each context and decay, with a list for each of their fields."""
        m, k = game.moves, game.opponent_moves
        fitting = [(a, b) for a, b in CONTEXTS + LONG_CONTEXTS if m**a * k**b * k <= MOST_COUNTS]
        kinds = [(a, b, decay) for a, b in fitting for decay in DECAYS]
        self.depths = [max(a, b) for a, b, _ in kinds]
        self.decays = [decay for _, _, decay in kinds]
        self.own_contexts: list[int] = [m**a for a, _, _ in kinds]
        self.their_contexts: list[int] = [k**b for _, b, _ in kinds]
        self.own_memory, self.their_memory = max(m, *self.own_contexts), max(self.their_contexts)
        # A parent looks one round less far back. One that sees just our last move starts from the
        # prior, since what followed our other moves says nothing of the answer to this one.
        self.parents = [
            NO_PARENT if a == 1 or a + b == 0 else kinds.index((max(a - 1, 0), max(b - 1, 0), d))
            for a, b, d in kinds
        ]
        sizes = [m**a * k**b for a, b, _ in kinds]
        self.first_rows: list[int] = [sum(sizes[:p]) for p in range(len(kinds))]
        self.counts = np.zeros((sum(sizes), k))
        """The predictors' tables end to end, with a row for each context."""
        self.forecasts = np.zeros((len(kinds), k))
        self.handicaps = [doubt if a == 0 else 0.0 for a, _, _ in kinds]
        self.evidence, self.scores, self.weights = ([0.0] * len(kinds) for _ in range(3))
        self.planning_weights = [0.0] * len(DECAYS) * (state_context + 1)
        """Those of the first few predictors, which look no further back than a state does."""
        self.weigh_predictors()

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        self.update_evidence(theirs)
        self.weigh_predictors()
        self.count(game, theirs)
        self.own_past = (self.own_past * game.moves + mine) % self.own_memory
        self.their_past = (self.their_past * game.opponent_moves + theirs) % self.their_memory
        self.rounds += 1
        below_value = (game.value - game.origin) / game.span - game.scaled[mine][theirs]
        self.shortfall = max(self.shortfall_decay * self.shortfall + below_value, 0.0)

        self.plan(game)
        # This comes last, so that `forecasts` is left holding those for the coming round.
        self.forecast(game, self.estimate, self.weights, self.own_past, self.their_past)
        self.choose(game)
        self.is_unbroken = self.is_unbroken and bool(self.agreed[mine, theirs])
        if self.is_unbroken:
            play_pure(self.strategy, mine)

    def update_evidence(self, theirs: int) -> None:
        """evidence ← decay · evidence + ln(the probability given to the move that came)"""
        for p in range(len(self.evidence)):
            fit = math.log(self.forecasts[p, theirs] + 1e-3)  # One miss must not be fatal.
            self.evidence[p] = self.evidence_decay * self.evidence[p] + fit

    def weigh_predictors(self) -> None:
        """weight ∝ exp(evidence − handicap)"""
        for p in range(len(self.weights)):
            self.scores[p] = self.evidence[p] - self.handicaps[p]
        softmax(self.weights, self.scores, 1.0)
        softmax(self.planning_weights, self.scores, 1.0)  # Over the first few scores.

    def row(self, p: int, own_past: int, their_past: int) -> int:
        """Where predictor p counts what follows these pasts."""
        own, theirs = own_past % self.own_contexts[p], their_past % self.their_contexts[p]
        return self.first_rows[p] + own * self.their_contexts[p] + theirs

    def count(self, game: Seat, theirs: int) -> None:
        """counts ← decay · counts + e(theirs), in the context that the move followed."""
        for p in range(len(self.weights)):
            if self.rounds >= self.depths[p]:
                row = self.row(p, self.own_past, self.their_past)
                for j in range(game.opponent_moves):
                    self.counts[row, j] *= self.decays[p]
                self.counts[row, theirs] += 1

    def forecast(
        self, game: Seat, target: Vector, weights: Numbers, own_past: int, their_past: int
    ) -> None:
        """target = Σ weight · forecast, where forecast = (counts + parent's) / (total + 1)"""
        last = own_past % game.moves
        fill(target, 0.0)
        for p in range(len(weights)):
            row, parent, total = self.row(p, own_past, their_past), self.parents[p], 1.0
            for j in range(game.opponent_moves):
                total += self.counts[row, j]
            for j in range(game.opponent_moves):
                shorter = self.prior[last, j] if parent == NO_PARENT else self.forecasts[parent, j]
                self.forecasts[p, j] = (self.counts[row, j] + shorter) / total
                target[j] += weights[p] * self.forecasts[p, j]

    def plan(self, game: Seat) -> None:
        """Forecast the answer in each state, and then repeat V(state) ← max Q(state, ·)."""
        for state in range(len(self.values)):
            own_past, their_past = state // self.their_states, state % self.their_states
            self.forecast(game, self.answers[state], self.planning_weights, own_past, their_past)
        for _ in range(self.sweeps):
            for state in range(len(self.values)):
                own_past, their_past = state // self.their_states, state % self.their_states
                best = self.value_moves(game, self.answers[state], own_past, their_past)
                self.new_values[state] = best
            copy_into(self.values, self.new_values)

    def value_moves(self, game: Seat, answer: Numbers, own_past: int, their_past: int) -> float:
        """Q(i) = Σ answer[j] · (payoff[i][j] + discount · V(next state)). Fill `q`.

        Return the largest.
        """
        best = -math.inf
        for i in range(game.moves):
            q, own = 0.0, (own_past * game.moves + i) % self.own_states
            for j in range(game.opponent_moves):
                theirs = (their_past * game.opponent_moves + j) % self.their_states
                later = self.values[own * self.their_states + theirs]
                q += answer[j] * (game.relative[i][j] + self.discount * later)
            self.q[i], best = q, max(best, q)
        return best

    def choose(self, game: Seat) -> None:
        """strategy ∝ exp(Q / temperature), in units of the range of payoffs.

        Only close calls are left to chance, unless it has lately earned well below the game's
        value. Then it is being foreseen, or is out of step with a twin, and chance is the way out.
        """
        self.value_moves(game, self.estimate, self.own_past, self.their_past)
        temperature = self.temperature + self.heating * max(self.shortfall - self.tolerance, 0.0)
        softmax(self.strategy, self.q, 1 / temperature)
