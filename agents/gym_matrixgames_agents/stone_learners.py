"""The two reward schemes of the stone-game study, an unsigned student text."""

from collections.abc import Sequence

from numpy.random import Generator

from . import checks
from .mixes import copy_into, uniform
from .player import StonePlayer, Stones

UNUSED = -1


class TableLearner(StonePlayer):
    """A stone player that knows only `table`: one row per situation, one column per take."""

    knows_payoffs = False

    def __init__(self, table: Sequence[Sequence[float]] | None) -> None:
        self.learned_on: dict[str, object] | None = None
        self.first_table = None
        if table is not None:
            self.first_table = [self.checked_row(row) for row in checks.listed("table", table)]

    def checked_row(self, row: Sequence[float]) -> list[float]:
        return [checks.number("An entry of table", p, -1, 1) for p in checks.listed("A row", row)]

    def start_table(self, game: Stones, rows: int, blank: list[float]) -> None:
        """Start from the table that was given, or else from `rows` copies of the `blank` row."""
        self.blank_row = blank
        self.rules = {"takes": list(game.takes), "misere": game.misere}
        if self.learned_on not in (None, self.rules):
            raise ValueError(f"This table was learned with {self.learned_on}. Use those rules.")
        first = self.first_table or [blank] * rows
        if len(first) < rows or any(len(row) != len(blank) for row in first):
            raise ValueError(
                f"This game needs a table of {rows} rows of {len(blank)}, not {len(first)} rows of "
                f"{len(first[0])}. Use the takes that it was learned on, and no larger a pile."
            )
        self.table = [list(row) for row in first]

    def stop_learning(self) -> None:
        self.step = 0.0


class RewardScheme(TableLearner):
    """After a game, move each entry used one step towards the take made, or away after a loss.

    Args:
        step: How far a probability moves. It is clipped to [0, 1].
        credit: "all" rewards every move of the game; "last" only the final one.
        credit_forced: Whether a move with no alternative counts as chosen.
        table: The probabilities to start from, instead of even ones.
    """

    def __init__(
        self,
        step: float = 0.05,
        *,
        credit: str = "all",
        credit_forced: bool = True,
        table: Sequence[Sequence[float]] | None = None,
    ) -> None:
        super().__init__(table)
        self.step = checks.number("step", step, 0, 1)
        self.credit = checks.one_of("credit", credit, ("all", "last"))
        self.credit_all = self.credit == "all"
        self.credit_forced = checks.flag("credit_forced", credit_forced)

    def checked_row(self, row: Sequence[float]) -> list[float]:
        checks.mix("a row of table", row)
        return super().checked_row(row)

    def situations(self, game: Stones) -> int:
        """Return how many rows the table has."""
        raise NotImplementedError

    def situation(self, stones: int, turn: int) -> int:
        """Return the row that decides this move."""
        raise NotImplementedError

    def reset(self, game: Stones, rng: Generator) -> None:
        super().reset(game, rng)
        self.start_table(game, self.situations(game), uniform(len(game.takes)))
        self.turn = UNUSED
        self.rows_used = [UNUSED] * game.most_turns
        self.actions_made = [UNUSED] * game.most_turns

    def plan(self, game: Stones, stones: int, turn: int) -> None:
        self.turn = turn
        self.rows_used[turn] = self.situation(stones, turn)
        copy_into(self.strategy, self.table[self.rows_used[turn]])

    def observe(self, game: Stones, stones: int, action: int, mine: bool) -> None:
        if mine:
            gets_credit = self.credit_forced or count_legal_takes(game, stones) > 1
            self.actions_made[self.turn] = action if gets_credit else UNUSED

    def finish(self, game: Stones, won: bool) -> None:
        if self.step > 0:
            self.reinforce(self.step if won else -self.step)
        self.turn = UNUSED

    def reinforce(self, change: float) -> None:
        """Change the probability of each take that was made in this game, from the last back."""
        for turn in range(self.turn, -1, -1):
            if self.actions_made[turn] != UNUSED:
                nudge(self.table[self.rows_used[turn]], self.actions_made[turn], change)
                if not self.credit_all:
                    break

    def abandon(self, game: Stones) -> None:
        self.turn = UNUSED


def count_legal_takes(game: Stones, stones: int) -> int:
    count = 0
    for take in game.takes:
        if take <= stones:
            count += 1
    return count


def nudge(mix: list[float], action: int, step: float) -> None:
    """Add `step` to one probability. The others share what is left, in their old proportions."""
    if len(mix) == 1:
        return
    chosen = min(max(mix[action] + step, 0.0), 1.0)
    others = 0.0
    for i in range(len(mix)):
        if i != action:
            others += mix[i]
    for i in range(len(mix)):
        share = mix[i] / others if others > 0 else 1 / (len(mix) - 1)
        mix[i] = chosen if i == action else (1 - chosen) * share


class MoveNumber(RewardScheme):
    """A scheme of the stone-game study: a row of probabilities for each of the learner's turns."""

    compiled = True

    def situations(self, game: Stones) -> int:
        return game.most_turns

    def situation(self, stones: int, turn: int) -> int:
        return turn


class StonesLeft(RewardScheme):
    """A scheme of the stone-game study: a row of probabilities for each size of the pile."""

    compiled = True

    def situations(self, game: Stones) -> int:
        return game.largest_pile + 1

    def situation(self, stones: int, turn: int) -> int:
        return stones
