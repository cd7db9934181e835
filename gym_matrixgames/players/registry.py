"""Players by name."""

from __future__ import annotations

import contextlib
import importlib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar, cast

import gym_matrixgames_agents as agents
from gym_matrixgames.engine.global_generators import call_seeded
from gym_matrixgames.support import specs
from gym_matrixgames_agents import Player, StonePlayer, checks
from gym_matrixgames_agents.copying import copy_of
from gym_matrixgames_agents.player import BasePlayer

from .policy_learner import PolicyLearner
from .user_files import import_reference, is_reference, with_its_folder

PlayerLike = Player | StonePlayer | str
Factory = Callable[..., Player | StonePlayer]
Kind = TypeVar("Kind", bound=BasePlayer)


def _population(
    *players: Player | StonePlayer, weights: Sequence[float] | None = None, per_run: bool = False
) -> Player | StonePlayer:
    """Be one of the given players, drawn for each match or stone game: evenly, or by `weights`."""
    members: Any = players
    if players and isinstance(players[0], StonePlayer):
        return agents.StonePopulation(*members, weights=weights, per_run=per_run)
    return agents.Population(*members, weights=weights)  # Its run is one match anyway.


# A name in quotes is imported on first use: from the agents, unless it has a module of its own.
_PLAYERS: dict[str, Factory | str] = {
    "mb1": "MB1",
    "mb2": "MB2",
    "mb3": "MB3",
    "fictitious_play": "MB2",
    "mb1_from_rewards": "MB1FromRewards",
    "smooth_fictitious_play": "SmoothFictitiousPlay",
    "hedge": "Hedge",
    "optimistic_hedge": "OptimisticHedge",
    "regret_matching": "RegretMatching",
    "regret_matching_plus": "RegretMatchingPlus",
    "exp3": "Exp3",
    "wolf_phc": "WolfPhc",
    "reward_inaction": "RewardInaction",
    "reward_penalty": "RewardPenalty",
    "roth_erev": "RothErev",
    "ngram": "NGram",
    "q_table": "QTable",
    "ensemble": "Ensemble",
    "planner": "Planner",
    "safe": "Safe",
    "minimax": "Minimax",
    "uniform": "Uniform",
    "mixed": "Mixed",
    "random_mix": "RandomMix",
    "sequence": "MoveSequence",
    "blocks": "Blocks",
    "random_blocks": "RandomBlocks",
    "drifting": "Drifting",
    "switching": "Switching",
    "markov": "Markov",
    "beat_last": "BeatLast",
    "win_stay_lose_shift": "WinStayLoseShift",
    "copycat": "Copycat",
    "mind_reader": "MindReader",
    "gullible": "Gullible",
    "delayed_reply": "DelayedReply",
    "overdue": "Overdue",
    "hold_or_cycle": "HoldOrCycle",
    "procedural": "Procedural",
    "tally": "Tally",
    "rotator": "Rotator",
    "tit_for_tat": "TitForTat",
    "grim": "Grim",
    "pavlov": "Pavlov",
    "always_defect": "AlwaysDefect",
    "memory_one": "MemoryOne",
    "reciprocator": "Reciprocator",
    "noisy": "Noisy",
    "population": _population,
    "move_number": "MoveNumber",
    "stones_left": "StonesLeft",
    "q_learning": "StoneQLearning",
    "opponent_model": "OpponentModel",
    "take": "Take",
    "random": "RandomTake",
    "perfect": "Perfect",
    "flawed": "Flawed",
    "roshambo": "gym_matrixgames.players.roshambo:RoshamboBot",
    "axelrod": "gym_matrixgames.players.axelrod:AxelrodStrategy",
    "best_context": "gym_matrixgames.policies.best_context:BestContext",
    "neural": "gym_matrixgames.policies.neural:Neural",
    "replay": "gym_matrixgames.people.move_log:replay",
    "saved": "gym_matrixgames.players.saving:load_player",
    "policy": "gym_matrixgames.sb3.storage:load_policy",
}
BUILT_IN = tuple(_PLAYERS)
_READ_FILES = ("replay", "saved", "policy", "neural")


def register_player(name: str, factory: Factory) -> None:
    """Give a player of your own a name that specs can use, in this process.

    Args:
        name: A Python identifier. Registering it again replaces the earlier player.
        factory: A player class, or a function that returns a player. It gets the spec's options.

    Raises:
        ValueError: The name is not an identifier or belongs to a built-in player, or `factory`
            cannot be called.

    Example:
        >>> import gym_matrixgames as mg
        >>> class Always(mg.Player):
        ...     def __init__(self, move=0):
        ...         self.move = move
        ...
        ...     def reset(self, game, rng):
        ...         self.strategy = [float(i == self.move) for i in range(game.moves)]
        >>> mg.register_player("always", Always)
        >>> mg.make_player("always(move=2)").move
        2
    """
    if not isinstance(name, str) or not name.isidentifier():
        raise ValueError(f"A player's name must look like my_agent, not {name!r}.")
    if name in BUILT_IN:
        raise ValueError(f"{name!r} is a built-in player. Choose another name.")
    if not callable(factory):
        raise ValueError(f"Register the class itself, or a function, not {factory!r}.")
    _PLAYERS[name] = factory


def player_names() -> list[str]:
    return list(_PLAYERS)


def as_folder(player: object) -> Path | None:
    """The folder that a player's name stands for, if it is no spec."""
    if not isinstance(player, str | os.PathLike) or player in player_names():
        return None
    text = os.path.expanduser(player)  # noqa: PTH111
    if os.path.isdir(text):  # noqa: PTH112
        return Path(text)
    if re.fullmatch(r"[^()]*[/\\][^()]*", text) and ".py" not in text:
        raise ValueError(f"There is no folder {text} (looking from {Path.cwd()}).")
    return None


def how_to_name(guess: str) -> str:
    """A hint on what to write, if `guess` is a built-in player's class or name. Otherwise empty."""
    for name in BUILT_IN:
        is_class = guess == _PLAYERS[name]
        if is_class or guess.lower().replace("_", "") == name.replace("_", ""):
            hint = f'Pass "{name}" wherever a player is needed, or call mg.make_player("{name}").'
            if is_class:
                hint += f" For the class: from gym_matrixgames_agents import {guess}"
            return hint
    return f"Write: from gym_matrixgames_agents import {guess}" if guess in agents.__all__ else ""


def calls_in(part: object) -> Iterator[specs.Call]:
    """Every player that a spec, or a part of one, names at any depth."""
    if isinstance(part, str):
        with contextlib.suppress(ValueError):
            part = specs.parse(part)
    if isinstance(part, specs.Call):
        yield part
        part = [*part.args, *part.kwargs.values()]
    for item in part if isinstance(part, list | tuple) else ():
        yield from calls_in(item)


def registered_in(spec: object) -> dict[str, Factory]:
    """The names in a spec that `register_player` gave, with their factories."""
    names = (call.name for call in calls_in(spec))
    return {name: factory_of(name) for name in names if name in _PLAYERS and name not in BUILT_IN}


def names_users_code(spec: object) -> bool:
    """Whether a spec names a user's code or file at any depth."""
    return any(
        is_reference(call.name)
        or (call.name in _PLAYERS and call.name not in BUILT_IN)
        or (call.name in _READ_FILES and (call.args or call.kwargs))
        for call in calls_in(spec)
    )


def factory_of(name: str) -> Factory:
    if is_reference(name):
        found: Factory = import_reference(name)
        return found
    if name in ("ppo", "a2c", "dqn") and name not in _PLAYERS:
        raise ValueError(
            f"{name} must be trained first. Use the benchmark, or sb3.train and sb3.as_player."
        )
    if name not in _PLAYERS:
        raise ValueError(f"Unknown player {name!r}. {checks.suggestion(name, _PLAYERS)}")
    factory = _PLAYERS[name]
    if isinstance(factory, str):
        module, _, attribute = factory.rpartition(":")
        return cast(Factory, getattr(importlib.import_module(module or agents.__name__), attribute))
    return factory


def make_player(spec: PlayerLike) -> Any:
    """Make a player from a spec.

    Args:
        spec: Text such as `mb2(window=10)`, `module:Class` or `file.py:Class`. Its arguments are
            literals or other specs, and are never evaluated. A player is returned as it is.

    Returns:
        A `Player` or a `StonePlayer`.

    Raises:
        ValueError: The spec cannot be read, names no player, or has a wrong option.
        ImportError: The player needs an extra that is not installed.

    Example:
        >>> import gym_matrixgames as mg
        >>> player = mg.make_player("mb2(window=10)")
        >>> type(player).__name__, player.window
        ('MB2', 10)
    """
    if isinstance(spec, Player | StonePlayer):
        return spec
    if isinstance(spec, type) and issubclass(spec, BasePlayer):
        raise ValueError(f"{spec.__name__} is a class. Pass an instance: {spec.__name__}().")
    if isinstance(spec, PolicyLearner):
        raise _untrained(spec)
    if not isinstance(spec, str):
        raise ValueError(
            f"A player must be a spec such as 'mb1', or a Player or StonePlayer, not {spec!r}. "
            "Wrap a trained SB3 model with gym_matrixgames.sb3.as_player."
        )
    return _build(specs.parse(spec))


def _untrained(learner: PolicyLearner) -> ValueError:
    return ValueError(
        f"{type(learner).__name__} must be trained first. Make it an agent of the benchmark, or "
        "train it yourself and pass its policy to from_policy."
    )


def _build(call: specs.Call) -> Player | StonePlayer:
    if isinstance(agent := build_agent(call), PolicyLearner):
        raise _untrained(agent)
    return agent


def build_agent(call: specs.Call) -> Player | StonePlayer | PolicyLearner:
    with with_its_folder(call.name):
        factory = factory_of(call.name)
    bound = specs.bind(call, factory)
    for name, given in bound.arguments.items():
        wants_player = bool(
            re.search(r"Player\b", str(bound.signature.parameters[name].annotation))
        )
        bound.arguments[name] = _argument(given, wants_player)
    try:
        with with_its_folder(call.name):
            player = factory(*bound.args, **bound.kwargs)
    except ValueError as error:
        raise ValueError(f"{call.name}: {error}") from error
    if not isinstance(player, Player | StonePlayer | PolicyLearner):
        raise ValueError(f"{call.name} is not a player. Derive it from Player or StonePlayer.")
    return player


def _argument(given: Any, wants_player: bool) -> Any:
    """Build the players that an argument of a spec names, at any depth."""
    if isinstance(given, specs.Call):
        if wants_player or given.args or given.kwargs or not given.name.isidentifier():
            return _build(given)
        try:
            return _build(given)
        except ValueError:
            raise ValueError(f"If {given.name} is text, write {given.name!r}.") from None
    if isinstance(given, str) and wants_player:
        return make_player(given)
    if isinstance(given, list | tuple):
        return type(given)(_argument(item, wants_player) for item in given)
    if isinstance(given, dict):
        return {key: _argument(item, wants_player) for key, item in given.items()}
    return given


def own_player(spec: PlayerLike, kind: type[Kind], key: int | None = None) -> Kind:
    """A private copy of a player, which must play the `kind` of game at hand.

    `key` seeds what a user's file or `__init__` draws while a spec is built.
    """
    player = (
        call_seeded(key, make_player, spec) if key and names_users_code(spec) else make_player(spec)
    )
    if not isinstance(player, kind):
        plays, example = (
            ("the stone game", "uniform") if kind is Player else ("matrix games", "random")
        )
        name = spec if isinstance(spec, str) else type(spec).__name__
        function = "simulate_stones" if kind is Player else "simulate"
        raise ValueError(
            f"{name} only plays {plays}, as in {function}. Here, use a player such as {example!r}."
        )
    return player if isinstance(spec, str) else copy_of(player)
