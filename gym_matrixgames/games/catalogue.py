"""Games by name."""

import itertools
from collections.abc import Callable

import numpy as np

from gym_matrixgames.support.limits import LARGEST_PAYOFF, MOST_MOVES
from gym_matrixgames_agents import checks

from .matrix import Game

HANDS = ("rock", "paper", "scissors")


def _payoff(name: str, given: object) -> float:
    return checks.number(name, given, -LARGEST_PAYOFF, LARGEST_PAYOFF)


def _symmetric(name: str, payoffs: list[list[float]], labels: tuple[str, ...]) -> Game:
    return Game(payoffs, np.transpose(payoffs), name=name, row_labels=labels, column_labels=labels)


def chaves() -> Game:
    """The 3x3 game of Chaves (1974), with value 83/36."""
    return Game([[1, 2, 3], [6, 1, 2], [3, 5, 0]], name="chaves")


def rps() -> Game:
    """Rock, paper, scissors."""
    return _symmetric("rps", [[0, -1, 1], [1, 0, -1], [-1, 1, 0]], HANDS)


def biased_rps() -> Game:
    """Rock, paper, scissors in which a win with rock pays double."""
    return _symmetric("biased_rps", [[0, -1, 2], [1, 0, -1], [-2, 1, 0]], HANDS)


def rpsls() -> Game:
    """Rock, paper, scissors, lizard, Spock."""
    wins = np.zeros((5, 5), dtype=int)
    for hand, beaten in enumerate([(2, 3), (0, 4), (1, 3), (1, 4), (0, 2)]):
        wins[hand, beaten] = 1
    return _symmetric("rpsls", (wins - wins.T).tolist(), (*HANDS, "lizard", "Spock"))


def matching_pennies() -> Game:
    """The row player wins if the coins match."""
    sides = ("heads", "tails")
    return Game([[1, -1], [-1, 1]], name="matching_pennies", row_labels=sides, column_labels=sides)


def oneill() -> Game:
    """O'Neill's card game: the row player wins on two jokers or two different numbers."""
    cards = ("joker", "ace", "two", "three")
    payoffs = [[1, -1, -1, -1], [-1, -1, 1, 1], [-1, 1, -1, 1], [-1, 1, 1, -1]]
    return Game(payoffs, name="oneill", row_labels=cards, column_labels=cards)


def shapley() -> Game:
    """Shapley's general-sum game, in which fictitious play cycles for ever."""
    return _symmetric("shapley", [[0, 0, 1], [1, 0, 0], [0, 1, 0]], ("0", "1", "2"))


def prisoners_dilemma(
    temptation: float = 5, reward: float = 3, punishment: float = 1, sucker: float = 0
) -> Game:
    """The prisoner's dilemma, by default with Axelrod's payoffs."""
    given = {"temptation": temptation, "reward": reward, "punishment": punishment, "sucker": sucker}
    t, r, p, s = payoffs = [_payoff(name, payoff) for name, payoff in given.items()]
    if not t >= r > p >= s:
        raise ValueError(
            f"A prisoner's dilemma has temptation >= reward > punishment >= sucker, not {given}. "
            "For another 2x2 game, give its table of payoffs."
        )
    options = "" if payoffs == [5, 3, 1, 0] else f"({t:g}, {r:g}, {p:g}, {s:g})"
    return _symmetric(f"prisoners_dilemma{options}", [[r, s], [t, p]], ("cooperate", "defect"))


def stag_hunt() -> Game:
    """The stag pays best but takes both hunters; the hare is safe."""
    return _symmetric("stag_hunt", [[4, 0], [3, 3]], ("stag", "hare"))


def chicken() -> Game:
    """Whoever swerves loses a little; if nobody does, both lose a lot."""
    return _symmetric("chicken", [[0, -1], [1, -10]], ("swerve", "straight"))


def battle_of_the_sexes() -> Game:
    """Both want to meet, but each prefers another place."""
    name, places = "battle_of_the_sexes", ("ballet", "football")
    return Game(
        [[3, 0], [0, 2]], [[2, 0], [0, 3]], name=name, row_labels=places, column_labels=places
    )


def coordination() -> Game:
    """Both earn 1 if they make the same move, and otherwise nothing."""
    return _symmetric("coordination", [[1, 0], [0, 1]], ("left", "right"))


def climbing() -> Game:
    """Claus and Boutilier's (1998) common payoffs, with the best between two heavy losses."""
    payoffs = [[11, -30, 0], [-30, 7, 6], [0, 0, 5]]
    return Game(payoffs, payoffs, name="climbing")


def penalty(k: float = -100) -> Game:
    """Claus and Boutilier's (1998) two best outcomes; both get k if they pick different ones."""
    if (k := _payoff("k", k)) > 0:
        raise ValueError(f"k is the payoff for a mismatch, so it is at most 0. Write k={-k:g}.")
    payoffs = np.array([[10, 0, k], [0, 2, 0], [k, 0, 10]])
    return Game(payoffs, payoffs, name=f"penalty({k:g})")


def blotto() -> Game:
    """Colonel Blotto: five soldiers each on three fields; whoever takes more fields wins 1."""
    plans = np.array([plan for plan in itertools.product(range(6), repeat=3) if sum(plan) == 5])
    payoffs = np.sign(np.sign(plans[:, None] - plans[None, :]).sum(axis=2))
    labels = tuple("-".join(map(str, plan)) for plan in plans)
    return _symmetric("blotto", payoffs.tolist(), labels)


def dominated() -> Game:
    """Chaves's game with a fourth, dominated column: playing it is a gift."""
    return Game([[1, 2, 3, 4], [6, 1, 2, 3], [3, 5, 0, 2]], name="dominated")


def random(rows: int = 3, columns: int | None = None, seed: int = 0, zero_sum: bool = True) -> Game:
    """A seeded game with payoffs drawn evenly from [-1, 1]; square unless `columns` is given."""
    rows = checks.whole("rows", rows, 1, MOST_MOVES)
    columns = rows if columns is None else checks.whole("columns", columns, 1, MOST_MOVES)
    mine, theirs = np.random.default_rng(checks.whole("seed", seed)).uniform(
        -1, 1, (2, rows, columns)
    )
    kind = "" if checks.flag("zero_sum", zero_sum) else ", zero_sum=False"
    name = f"random({rows}, {columns}, seed={seed}{kind})"
    return Game(mine, None if zero_sum else theirs, name=name)


_GAMES: tuple[Callable[..., Game], ...] = (
    chaves,
    rps,
    biased_rps,
    rpsls,
    matching_pennies,
    oneill,
    shapley,
    prisoners_dilemma,
    stag_hunt,
    chicken,
    battle_of_the_sexes,
    coordination,
    climbing,
    penalty,
    blotto,
    dominated,
    random,
)
CATALOGUE = {make.__name__: make for make in _GAMES}
