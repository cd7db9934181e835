"""One compiled player of a matrix game, called from Python round by round."""

import warnings
from typing import Any

from ..lanes import NotCompiledWarning
from ..streams import OPPONENT
from .checks import guards
from .layout import NotCompilable, blank
from .plans import LanePlan


class CompiledPlayer:
    """Borrows the attributes of `player` at any round, and holds them until `hand_back`."""

    def __init__(self, player: Any, game: Any) -> None:
        self.player, self.plan = player, LanePlan(player, game, OPPONENT, batch=False)
        self.memory, self.borrowed = blank(self.plan.size), False
        self.strategy = self.plan.strategy.within(self.memory)
        if self.plan.warning:
            warnings.warn(self.plan.warning, NotCompiledWarning, stacklevel=2)

    def observe(self, mine: int, theirs: int) -> bool:
        """Observe a round in compiled code. Return False if `player` itself must observe it."""
        plan, layout = self.plan, self.plan.layout
        if layout is None:
            return False
        try:
            if changed := plan.changed_constant():
                raise NotCompilable(changed)
            if not self.borrowed:
                layout.write(self.player, self.memory)
                self.borrowed = True
            before = self.memory.copy() if plan.guarded else self.memory
            if layout.call(self.memory, "observe", mine, theirs):
                return True
            self.memory[:] = before
            raise NotCompilable(guards.last_stop(plan.filenames))
        except NotCompilable as error:
            self.hand_back()
            plan.run_as_python(str(error))
        warnings.warn(plan.warning, NotCompiledWarning, stacklevel=2)
        return False

    def hand_back(self) -> None:
        if self.borrowed and self.plan.layout:
            self.plan.layout.read(self.memory, self.player)
        self.borrowed = False
