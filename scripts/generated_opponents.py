"""The random games and opponents that `train_neural.py` trains on.

An opponent is put together afresh for each match, from a few kinds of rule with random settings.
They are plain Python on lists, because compiled players would compile again for each shape of game.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from operator import itemgetter, mul
from random import Random

import numpy as np
from numpy.random import Generator

import gym_matrixgames as mg
from gym_matrixgames_agents import Seat

Mix = Sequence[float]
Table = Sequence[Sequence[float]]
OWN, OTHER, BOTH = range(3)
LONGEST_LAG = 8
NO_MOVE = 255


def random_game(rng: Generator) -> mg.Game:
    rows, columns = rng.choice([2, 3, 4, 5, 6], 2, p=[0.15, 0.45, 0.2, 0.1, 0.1])
    columns = rows if rng.random() < 0.7 else columns
    if rows == columns and rng.random() < 0.35:  # Moves in a circle, which win or lose by distance.
        by_distance = rng.permutation(np.resize([1.0, -1.0, 0.0], rows))
        return mg.Game(np.array([np.roll(by_distance, row) for row in range(rows)]))

    def payoffs() -> np.ndarray:
        # Without a favoured reply to each move, many games would have one move that always wins.
        favoured = np.eye(max(rows, columns))[rng.permutation(max(rows, columns))][:rows, :columns]
        return np.asarray(rng.normal(size=(rows, columns)) + rng.choice([0, 2, 4, 10]) * favoured)

    return mg.Game(payoffs(), payoffs() if rng.random() < 0.2 else None)


def expected(table: Table, mix: Mix) -> list[float]:
    return [sum(map(mul, row, mix)) for row in table]


def normalised(weights: Mix) -> list[float]:
    total = sum(weights)
    return [weight / total for weight in weights]


def softmax(values: Mix, sharpness: float) -> list[float]:
    best = max(values)
    return normalised([math.exp(sharpness * (value - best)) for value in values])


def best_of(values: Mix) -> list[float]:
    good_enough = max(values) - 1e-9
    return normalised([value >= good_enough for value in values])


class Match:
    """What the rules of one opponent share: its side of the game, and the moves so far."""

    def __init__(self, game: Seat, random: Random) -> None:
        self.random, self.sizes = random, (game.moves, game.opponent_moves)
        self.payoffs: list[Table] = [game.scaled, list(zip(*game.opponent_scaled, strict=True))]
        """For OWN and OTHER, by that side's move and then the other side's."""
        self.round = 0
        self.interleaved = [NO_MOVE] * 2 * LONGEST_LAG
        self.moves = [bytearray(), bytearray(), bytearray()]
        """For OWN, OTHER and BOTH."""

    def note(self, own: int, other: int) -> None:
        self.round += 1
        self.interleaved += own, other
        for moves, move in zip(self.moves, (own, other, own * 16 + other), strict=True):
            moves.append(move)

    def log_uniform(self, low: float, high: float) -> float:
        return float(low * (high / low) ** self.random.random())

    def mixes(self) -> Callable[[], Mix]:
        """A source of random mixes, which are all pure, or all about as even."""
        random, moves = self.random, range(self.sizes[OWN])
        evenness = random.choice([0, 0, 0, 0.2, 0.5, 1, 3])
        if evenness:
            return lambda: normalised([random.gammavariate(evenness, 1) + 1e-9 for _ in moves])
        return lambda: best_of([random.random() for _ in moves])

    def context(self) -> Callable[[], Hashable]:
        """Reads some of the last moves."""
        random = self.random
        sides = random.choice([[OWN], [OTHER], [OWN, OTHER]])
        orders = [0, 0, 1, 1, 1, 2, 2, 3, 4] if len(sides) == 1 else [0, 1, 1, 1, 2]
        lags = range(1, 1 + random.choice(orders))
        places = [side - 2 * lag for side in sides for lag in lags]
        if random.random() < 0.2:
            places = [-int(self.log_uniform(1, 2 * LONGEST_LAG + 1)) for _ in places[:2]]
        read = itemgetter(0, *places)
        return lambda: read(self.interleaved)


# A rule is made from a match. It is then called once before each round, and returns its mix.
Rule = Callable[[], Mix]


def habit(match: Match) -> Rule:
    """A fixed mix for each context."""
    table: dict[Hashable, Mix] = defaultdict(match.mixes())
    context = match.context()
    return lambda: table[context()]


def schedule(match: Match) -> Rule:
    """A loop of mixes, each held for some rounds."""
    new_mix, longest = match.mixes(), match.random.choice([1, 1, 1, 3, 10, 40, 100])
    loop: list[Mix] = []
    for _ in range(int(match.log_uniform(2, 30))):
        loop += [new_mix()] * match.random.randint(1, longest)
    return lambda: loop[match.round % len(loop)]


def automaton(match: Match) -> Rule:
    """A mix for each hidden state, which changes with the last move."""
    new_mix, random = match.mixes(), match.random
    mixes = [new_mix() for _ in range(random.randint(2, 8))]
    following: dict[Hashable, int] = defaultdict(lambda: random.randrange(len(mixes)))
    moves, state = match.moves[random.choice([OTHER, OTHER, BOTH])], 0

    def rule() -> Mix:
        nonlocal state
        state = following[state, moves[-1]] if moves else 0
        return mixes[state]

    return rule


def reflex(match: Match) -> Rule:
    """Is drawn to or away from what the last rounds suggest, depending on how they paid."""
    random, own_moves = match.random, range(match.sizes[OWN])
    own_payoffs, other_payoffs = match.payoffs
    strength, echo = match.log_uniform(0.3, 10), random.choice([0, 0, 0.3, 0.6, 0.9])
    habits = [
        [random.gauss(0, strength) * (random.random() < 0.4) for _ in range(4)] for _ in "abc"
    ]
    habits = habits[:1] * 3 if random.random() < 0.4 else habits
    pulls: dict[int, Mix] = {}
    for own in own_moves:
        feared = expected(own_payoffs, best_of([row[own] for row in other_payoffs]))
        for other in range(match.sizes[OTHER]):
            hints = [(m == own, m == other, own_payoffs[m][other], feared[m]) for m in own_moves]
            pulls[own * 16 + other] = expected(hints, habits[round(2 * own_payoffs[own][other])])
    pull = [0.0] * len(own_moves)

    def rule() -> Mix:
        if match.round:
            pull[:] = [
                echo * a + b for a, b in zip(pull, pulls[match.moves[BOTH][-1]], strict=True)
            ]
        return softmax(pull, 1)

    return rule


def reinforcer(match: Match) -> Rule:
    """Prefers the moves that have paid it well in the same context."""
    step, sharpness = match.log_uniform(0.02, 1), match.log_uniform(3, 50)
    start, context = match.random.random(), match.context()
    table: dict[Hashable, list[float]] = defaultdict(lambda: [start] * match.sizes[OWN])
    values = table[None]

    def rule() -> Mix:
        nonlocal values
        if match.round:
            own, other = match.interleaved[-2:]
            values[own] += step * (match.payoffs[OWN][own][other] - values[own])
        values = table[context()]
        return softmax(values, sharpness)

    return rule


def counter(match: Match, side: int) -> Rule:
    """Forecasts one side by fading counts of its moves in the same context."""
    keep = 1.0 if match.random.random() < 0.4 else 1 - match.log_uniform(0.01, 1)
    table: dict[Hashable, list[float]] = defaultdict(lambda: [1e-3] * match.sizes[side])
    context, counts = match.context(), table[None]

    def rule() -> Mix:
        nonlocal counts
        if match.round:
            counts[:] = [keep * count for count in counts]
            counts[match.moves[side][-1]] += 1
        counts = table[context()]
        return normalised(counts)

    return rule


def precedent(match: Match, side: int) -> Rule:
    """Forecasts one side by what it did when the history last ran this way for longest."""
    history = match.moves[match.random.choice([side, side, BOTH, BOTH, 1 - side])]
    longest, length = match.random.choice([2, 3, 5, 20, 20]), 0
    pure, even = np.eye(match.sizes[side]).tolist(), normalised([1] * match.sizes[side])

    def rule() -> Mix:
        nonlocal length
        length = min(length + 1, longest, match.round)
        while length and (start := history.rfind(history[-length:], 0, -1)) < 0:
            length -= 1
        return pure[match.moves[side][start + length]] if length else even

    return rule


def forecaster(match: Match) -> Rule:
    """Replies to a forecast of the other side, or to the other side's reply to its own habits."""
    random = match.random
    side = OTHER if random.random() < 0.7 else OWN
    forecast = random.choice([counter, counter, counter, precedent])(match, side)
    tables = [match.payoffs[OWN]] if side == OTHER else random.choice([[], match.payoffs[::-1]])
    tables += match.payoffs[::-1] * random.choice([0, 0, 0, 0, 1, 2])  # It guesses again.
    takes_likeliest = random.random() < 0.4
    sign = -1 if random.random() < (0.1 if tables else 0.7) else 1
    sharpness = match.log_uniform(3, 50) if random.random() < 0.3 else None
    order = list(range(match.sizes[OWN]))
    if random.random() < 0.1:
        random.shuffle(order)

    def rule() -> Mix:
        values = best_of(forecast()) if takes_likeliest else forecast()
        for depth, table in enumerate(tables):
            values = expected(table, best_of(values) if depth else values)
        values = [sign * values[move] for move in order]
        return softmax(values, sharpness) if sharpness else best_of(values)

    return rule


RULES = {habit: 5, schedule: 2, automaton: 1, reflex: 3, reinforcer: 1, forecaster: 8}


def any_rule(match: Match) -> Rule:
    return match.random.choices(list(RULES), list(RULES.values()))[0](match)


def switching(match: Match) -> Rule:
    """Now and then takes a new rule, at once or by degrees."""
    old, new, share = any_rule(match), any_rule(match), 1.0
    chance = match.log_uniform(0.003, 0.05)
    step = match.random.choice([1, 1, 1, chance])
    kind = match.random.choice([any_rule, any_rule, habit])

    def rule() -> Mix:
        nonlocal old, new, share
        if share == 1 and match.random.random() < (chance if step == 1 else 1):
            old, new, share = new, kind(match), 0.0
        share = min(share + step, 1)
        return new() if share == 1 else blend([old(), new()], [1 - share, share])

    return rule


def blend(mixes: Sequence[Mix], shares: Mix) -> Mix:
    return expected(list(zip(*mixes, strict=True)), shares)


def blending(match: Match) -> Rule:
    rules = [any_rule(match) for _ in range(match.random.randint(2, 3))]
    shares = normalised([match.random.random() for _ in rules])
    return lambda: blend([rule() for rule in rules], shares)


def choosing(match: Match) -> Rule:
    """Follows whichever of several rules would lately have paid best."""
    kind = match.random.choice([any_rule, forecaster, forecaster])
    rules = [kind(match) for _ in range(match.random.randint(2, 6))]
    keep, sharpness = 1 - match.log_uniform(0.002, 0.5), match.random.choice([1, 5, 1000, 1000])
    columns = list(zip(*match.payoffs[OWN], strict=True))
    scores = [0.0] * len(rules)
    mixes: list[Mix] = []

    def rule() -> Mix:
        if mixes:
            paid = expected(mixes, columns[match.moves[OTHER][-1]])
            scores[:] = [keep * score + new for score, new in zip(scores, paid, strict=True)]
        mixes[:] = [rule() for rule in rules]
        return blend(mixes, softmax(scores, sharpness))

    return rule


KINDS = {any_rule: 8, switching: 3, blending: 1.5, choosing: 3.5}


class Generated(mg.Player):
    """Plays by a new rule in each match. It may slip, and may play safe while it is losing."""

    def reset(self, game: Seat, rng: Generator) -> None:
        random = Random(int(rng.integers(2**63)))
        self.match = Match(game, random)
        self.rule = random.choices(list(KINDS), list(KINDS.values()))[0](self.match)
        self.slips = random.choice([0, 0, random.uniform(0, 0.2), random.uniform(0, 0.7)])
        self.patience = random.uniform(1, 10) if random.random() < 0.1 else math.inf
        self.maximin, self.gain = game.maximin.tolist(), 0.0
        self.safe_payoffs = (game.maximin @ game.scaled).tolist()
        self.choose()

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        self.gain = 0.98 * self.gain + game.scaled[mine][theirs] - self.safe_payoffs[theirs]
        self.match.note(mine, theirs)
        self.choose()

    def choose(self) -> None:
        mix, slip = self.rule(), self.slips / len(self.maximin)
        mix = self.maximin if self.gain < -self.patience else mix
        self.strategy = [(1 - self.slips) * share + slip for share in mix]
