"""Who takes part in a tournament, and how a user's player is built in a process of its own."""

import functools
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from gym_matrixgames.benchmark.experiment import Labelled, split_label
from gym_matrixgames.benchmark.job import Agent, pack
from gym_matrixgames.benchmark.learners import make_agent
from gym_matrixgames.engine.inspecting import is_built_in, users_parts
from gym_matrixgames.players.registry import as_folder, calls_in, registered_in
from gym_matrixgames.players.user_files import check_exists, is_reference
from gym_matrixgames.support import specs
from gym_matrixgames.support.types import File
from gym_matrixgames_agents.player import AnyPlayer

from .host import Recipe, as_given, from_file, from_spec
from .submissions import find_player, submissions_in


@dataclass(frozen=True)
class Submission:
    path: Path
    """A file or a folder."""

    def recipe(self, name: str) -> Recipe:
        """How to build its player. Raises ValueError or SyntaxError if it has none."""
        root = self.path.absolute()
        player = find_player(root)
        # It may import from its own folder, and from each one above that up to the class's.
        folders = [folder for folder in player.file.parents if folder.is_relative_to(root.parent)]
        return _recipe(name, functools.partial(from_file, player.file, player.name), folders)


@dataclass(frozen=True)
class UsersClass:
    """Wraps a user's class, so that it is not built here, once for all its matches."""

    cls: type


def with_submissions(players: Sequence[object] | Mapping[str, object] | File) -> list[Labelled]:
    """The players, with each folder replaced by the submissions in it."""
    if isinstance(players, Mapping):
        given = [Labelled(str(label), player) for label, player in players.items()]
    else:
        listed = players if isinstance(players, list | tuple) else [players]
        given = list(map(_labelled, listed))
    others, paths = [], []
    for label, player in given:
        if isinstance(player, type) and not is_built_in(player):
            others.append(Labelled(label or player.__name__, UsersClass(player)))
        elif (folder := as_folder(player)) is None:
            others.append(Labelled(label, player))
        elif label:
            others.append(Labelled(label, Submission(folder)))
        else:
            paths += submissions_in(folder)
    paths = list(dict.fromkeys(paths))
    taken = [label or (p if isinstance(p, str) else "") for label, p in others]
    taken += [getattr(p, "__name__", type(p).__name__) for label, p in others if not label]
    return [Labelled(_name(path, paths, taken), Submission(path)) for path in paths] + others


def _labelled(player: object) -> Labelled:
    if isinstance(player, str) and not os.path.isdir(player):  # noqa: PTH112
        return Labelled(*split_label(player))
    return Labelled("", player)


def _name(path: Path, paths: list[Path], taken: list[str]) -> str:
    """The file's name without .py, unless that would be another player's too."""
    names = [each.name.removesuffix(".py") for each in (path, *paths)]
    is_free = [*names, *taken].count(names[0]) == 2 and not re.fullmatch(r"\(.*\)", names[0])
    return names[0] if is_free else os.path.join(path.parent, path.name)  # noqa: PTH118


def source_of(name: str, given: object) -> Agent | Recipe | Submission:
    """An agent that the referee may play itself, or else how to build the user's player.

    `given` is None if `name` is a spec.
    """
    if isinstance(given, Submission):
        return given
    if isinstance(given, UsersClass):
        return _recipe(name, given.cls)
    build = functools.partial(as_given, given)
    if given is None:
        check_exists(specs.parse(name).name)
        build = functools.partial(from_spec, name, registered_in(name))
        if any(is_reference(call.name) for call in calls_in(name)):
            return _recipe(name, build)
    agent = make_agent(name, given)  # type: ignore[arg-type]
    if agent.packed is None or not isinstance(player := agent.packed.original, AnyPlayer):
        raise ValueError(
            f"{name} must be trained before it can play. Name a saved one instead: "
            "policy('file.zip')."
        )
    return _recipe(name, build) if agent.packed.holds_code or users_parts(player) else agent


def _recipe(name: str, build: Callable[[], object], folders: Sequence[Path] = ()) -> Recipe:
    return Recipe(name, pack(name, build, from_user=True).pickled, tuple(folders))
