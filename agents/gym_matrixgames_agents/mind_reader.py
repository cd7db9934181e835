"""The opponent that shows an agent's worst case."""

from . import checks
from .player import Player, Seat


class MindReader(Player):
    """See the other side's mixed strategy in each round, and play the best reply to it.

    It sees the probabilities, and not the move that is drawn from them. Anyone who has an agent's
    source can work those out. Only `simulate`, and what is built on it, can show them: an env's
    agent states no strategy. Two mind readers each play their maximin strategy.

    Args:
        spiteful: Hold the other side's payoff down, instead of raising its own. In a zero-sum game
            that is the same.

    Example:
        >>> import gym_matrixgames as mg
        >>> run = mg.simulate("mixed([0.5, 0.5, 0])", "mind_reader", "rps", matches=1, exact=True)
        >>> run.expected_payoffs.tolist()  # Paper beats the rocks, and draws with the papers.
        [-0.5]
    """

    compiled = True

    def __init__(self, *, spiteful: bool = False) -> None:
        self.spiteful = checks.flag("spiteful", spiteful)

    def objective(self, game: Seat, other_side: Seat) -> list[list[float]]:
        """Return the payoff that it maximises, indexed by its move and the other side's."""
        if self.spiteful:
            return [[-payoff for payoff in row] for row in zip(*other_side.relative, strict=True)]
        return [list(row) for row in game.relative]
