"""What a player is, and what it is shown of the game."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray


class Seat(Protocol):
    """A matrix game as one player sees it. Every table is indexed `[mine][theirs]`."""

    @property
    def payoffs(self) -> NDArray[np.float64]:
        """This player's payoffs."""

    @property
    def opponent_payoffs(self) -> NDArray[np.float64]:
        """The other player's payoffs."""

    @property
    def scaled(self) -> Sequence[Sequence[float]]:
        """`payoffs` stretched to run from 0 to 1, for rules that must not depend on the units.

        A huge penalty, such as one that forbids a move, is clipped to 0. If the opponent has a
        forbidden move, its column is shifted to put the best reply at 1.
        """

    @property
    def relative(self) -> Sequence[Sequence[float]]:
        """`scaled`, but with a penalty at its true size, below 0. Use it to compare moves."""

    @property
    def opponent_scaled(self) -> Sequence[Sequence[float]]:
        """`opponent_payoffs` stretched in the same way."""

    @property
    def origin(self) -> float:
        """The payoff that 0 in `scaled` stands for."""

    @property
    def span(self) -> float:
        """How much payoff one unit of `scaled` stands for."""

    @property
    def moves(self) -> int:
        """How many moves this player has."""

    @property
    def opponent_moves(self) -> int:
        """How many moves the other player has."""

    @property
    def value(self) -> float:
        """The payoff that this player can guarantee."""

    @property
    def maximin(self) -> NDArray[np.float64]:
        """A strategy that guarantees `value`."""

    def other_seat(self) -> "Seat":
        """The game as the other player sees it. A compiled class can call this only in `reset`."""


class Stones(Protocol):
    """The rules of a stone game. Action `i` takes `takes[i]` stones."""

    @property
    def takes(self) -> Sequence[int]:
        """The numbers of stones that a move may take."""

    @property
    def smallest_pile(self) -> int:
        """The smallest pile that a game may start with."""

    @property
    def largest_pile(self) -> int:
        """The largest pile that a game may start with."""

    @property
    def most_turns(self) -> int:
        """The most turns that one player can have in a game."""

    @property
    def misere(self) -> bool:
        """Whether the player who moves last loses."""

    @property
    def winning(self) -> Sequence[bool]:
        """For each pile, whether the player to move can force a win."""


class _NoPredict:
    def __get__(self, player: object, cls: type) -> Any:
        raise AttributeError(
            f"{cls.__name__} is a player, and has no predict. For SB3's evaluate_policy, pass "
            "mg.as_policy(player, env) in its place. Or score it with mg.simulate."
        )


class BasePlayer:
    """What the players of both games share."""

    strategy: list[float]
    """The probability of each move that is to be played next. The engine draws the move."""

    compiled: bool = False
    """Set in a class's own body to let Numba compile it. Subclasses must say so again."""

    long_run_time: bool = False
    """True says that a move takes 0.1 ms or more in Python, so that it is compiled sooner."""

    knows_payoffs: bool = True
    """False promises that the player learns from its own rewards alone. Benchmarks report it."""

    repeatable: bool = True
    """False says that its play cannot repeat from a seed, as a language model's may not."""

    if not TYPE_CHECKING:
        predict = _NoPredict()


class Player(BasePlayer):
    """A player of a repeated matrix game, in either seat.

    Subclass it, and keep `strategy` up to date in `reset` and `observe`. The engine draws the
    moves. A subclass that defines neither method plays the maximin strategy.

    Attributes:
        strategy (list[float]): The probability of each move that is to be played next.
        compiled (bool): Set it to True in a class's own body to let Numba compile that class.
        long_run_time (bool): True says that a move is slow in Python, so it is compiled sooner.
        knows_payoffs (bool): False promises that the player learns from its own rewards alone.
        repeatable (bool): False says that its play cannot repeat from a seed.

    Example:
        >>> import gym_matrixgames as mg
        >>> class ReplyToLast(mg.Player):
        ...     def observe(self, game, mine, theirs):
        ...         best = game.payoffs[:, theirs].argmax()
        ...         self.strategy = [float(move == best) for move in range(game.moves)]
        >>> result = mg.simulate(ReplyToLast(), "sequence([0])", "rps", matches=1, record=True)
        >>> result.rewards[0, 1:4].tolist()
        [1.0, 1.0, 1.0]
    """

    def reset(self, game: Seat, rng: Generator) -> None:
        """Forget the last match, and set `strategy` for the first round. Always plain Python.

        Args:
            game: The game as this player sees it.
            rng: The source of all the player's own random choices in this match.
        """
        self.strategy = [float(p) for p in game.maximin]

    def redraw(self, game: Seat, rng: Generator) -> None:
        """Make a match's random choices.

        Optional. If `reset` ends by calling this and draws nothing else, then compiled matches
        start without a call to Python.

        Args:
            game: The game as this player sees it.
            rng: The match's generator. Use only `rng.random()` here.
        """

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        """Update `strategy` after a round that paid `game.payoffs[mine][theirs]`.

        Args:
            game: The game as this player sees it.
            mine: The move that this player made.
            theirs: The move that the other player made.
        """

    def pretrain(self, env: Any, steps: int, rng: Generator) -> None:
        """Learn from an env, before any match. Optional.

        The benchmark calls this where the networks train. `reset` must keep what it learned.

        Args:
            env: A Gymnasium env, which ignores your seeds.
            steps: The budget. Training ends on return, or at a step past the budget.
            rng: The source of the learner's own random choices.
        """


class StonePlayer(BasePlayer):
    """A player of the stone game. It may learn from one game of a run to the next.

    Subclass it, and set `strategy` in `plan`. The engine draws the action. A take that is too
    large is played as the largest legal one.

    Attributes:
        strategy (list[float]): The probability of each move that is to be played next.
        compiled (bool): Set it to True in a class's own body to let Numba compile that class.
        long_run_time (bool): True says that a move is slow in Python, so it is compiled sooner.
        knows_payoffs (bool): False promises that the player learns from its own rewards alone.
        repeatable (bool): False says that its play cannot repeat from a seed.
        stationary (bool): True promises that `plan` looks at the pile alone, so that
            `best_win_rate` can solve for the best reply.
        learns_one_opponent (bool): True says that what it learns is of no use against another
            opponent. The benchmark then does not train it on a population first.

    Example:
        >>> import gym_matrixgames as mg
        >>> class LeaveThrees(mg.StonePlayer):
        ...     def plan(self, game, stones, turn):
        ...         self.strategy = [0.0, 1.0] if stones % 3 == 2 else [1.0, 0.0]
        >>> mg.simulate_stones(LeaveThrees(), "perfect", games=3, runs=1).wins.tolist()
        [[True, True, True]]
    """

    stationary: bool = False
    learns_one_opponent: bool = False

    def reset(self, game: Stones, rng: Generator) -> None:
        """Forget everything, before the first game of a run. Always plain Python.

        Args:
            game: The rules.
            rng: The source of all the player's own random choices in this run.
        """
        self.strategy = [1 / len(game.takes)] * len(game.takes)

    def redraw(self, game: Stones, rng: Generator) -> None:
        """Make a run's random choices. Optional, as `Player.redraw` is.

        Args:
            game: The rules.
            rng: The run's generator. Use only `rng.random()` here.
        """

    def plan(self, game: Stones, stones: int, turn: int) -> None:
        """Set `strategy` for the move that this player is about to make.

        Args:
            game: The rules.
            stones: How many stones are left.
            turn: How many moves this player has made in this stone game.
        """

    def observe(self, game: Stones, stones: int, action: int, mine: bool) -> None:
        """See a take by either player.

        Args:
            game: The rules.
            stones: The pile before the take.
            action: The action that was played. It took `game.takes[action]` stones.
            mine: Whether this player made the take.
        """

    def finish(self, game: Stones, won: bool) -> None:
        """Learn from the end of a stone game.

        Args:
            game: The rules.
            won: Whether this player won.
        """

    def abandon(self, game: Stones) -> None:
        """Forget a stone game that an env's `reset` has cut short. Nobody won it.

        Args:
            game: The rules.
        """


AnyPlayer = Player | StonePlayer
