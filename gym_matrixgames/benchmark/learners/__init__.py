"""The kinds of agent, one in each file."""

from typing import Any

from gym_matrixgames.players.policy_learner import PolicyLearner
from gym_matrixgames.players.registry import build_agent, is_users, make_player, player_names
from gym_matrixgames.support import specs
from gym_matrixgames.support.discovery import classes_in
from gym_matrixgames_agents import checks

from ..packing import pack
from .base import Given, Learner, Named

NAMED = {name: kind for kind in classes_in(__name__, Named) for name in kind.names}
GIVEN = classes_in(__name__, Given)


def make_learner(spec: str, thing: Any = None) -> Learner:
    """From a spec, or from an object and the name that it goes by."""
    from_user = thing is not None or is_users(spec)
    if thing is None:
        call = specs.parse(spec)
        if call.name in NAMED:
            return NAMED[call.name](spec, call)
        if call.name.isidentifier():
            checks.one_of("player", call.name, [*player_names(), *NAMED])
        thing = build_agent(call)
    elif not isinstance(thing, PolicyLearner):
        thing = make_player(thing)
    return next(kind for kind in GIVEN if kind.accepts(thing))(pack(spec, thing, from_user))
