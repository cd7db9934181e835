"""The submissions in a class's folder."""

import os
import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from gym_matrixgames.benchmark.experiment import Labelled, split_label
from gym_matrixgames.benchmark.job import Agent
from gym_matrixgames.benchmark.learners import make_agent
from gym_matrixgames.players.registry import build_agent, player_names
from gym_matrixgames.players.user_files import import_players
from gym_matrixgames.support import specs
from gym_matrixgames.support.types import File


@dataclass(frozen=True)
class Submission:
    path: Path
    """A file with one player, or a folder with one such file and its helpers."""

    def load(self, name: str) -> Agent:
        files = _python_files(self.path) if self.path.is_dir() else [self.path]
        found = [(file, player) for file in files for player in import_players(file)]
        if not found:
            raise ValueError(
                f"{self.path} has no player. Derive a class from mg.Player. If it is a helper, "
                "start its name with _."
            )
        if len(found) > 1:
            players = ", ".join(player for _, player in found)
            raise ValueError(f"{self.path} has several players: {players}. Keep one.")
        ((file, player),) = found
        return make_agent(name, build_agent(specs.Call(f"{file}:{player}", (), {})))


def with_submissions(players: Sequence[object] | Mapping[str, object] | File) -> list[Labelled]:
    """The players, with each folder replaced by the submissions in it."""
    if isinstance(players, Mapping):
        given = [Labelled(str(label), player) for label, player in players.items()]
    else:
        listed = players if isinstance(players, list | tuple) else [players]
        given = list(map(_labelled, listed))
    others, paths = [], []
    for label, player in given:
        if (folder := _as_folder(player)) is None:
            others.append(Labelled(label, player))
        elif label:
            others.append(Labelled(label, Submission(folder)))
        else:
            paths += _submissions_in(folder)
    paths = list(dict.fromkeys(paths))
    taken = [label or (p if isinstance(p, str) else "") for label, p in others]
    taken += [getattr(p, "__name__", type(p).__name__) for label, p in others if not label]
    return [Labelled(_name(path, paths, taken), Submission(path)) for path in paths] + others


def _labelled(player: object) -> Labelled:
    if isinstance(player, str) and not os.path.isdir(player):  # noqa: PTH112
        return Labelled(*split_label(player))
    return Labelled("", player)


def _as_folder(player: object) -> Path | None:
    if not isinstance(player, str | os.PathLike) or player in player_names():
        return None
    text = os.path.expanduser(player)  # noqa: PTH111
    if os.path.isdir(text):  # noqa: PTH112
        return Path(text)
    if re.fullmatch(r"[^()]*[/\\][^()]*", text) and ".py" not in text:
        raise ValueError(f"There is no folder {text} (looking from {Path.cwd()}).")
    return None


def _visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "_")))


def _python_files(folder: Path) -> list[Path]:
    return [path for path in _visible(folder) if path.suffix == ".py" and path.is_file()]


def _submissions_in(folder: Path) -> list[Path]:
    everything = _visible(folder)
    found = [p for p in everything if (_python_files(p) if p.is_dir() else p.suffix == ".py")]
    if not found:
        raise ValueError(f"{folder} holds no submission. Put a .py file in it for each player.")
    if ignored := [path.name for path in everything if path not in found]:
        warnings.warn(
            f"These in {folder} do not play, since they are neither .py files nor folders with "
            f"one: {', '.join(ignored)}.",
            stacklevel=5,
        )
    return found


def _name(path: Path, paths: list[Path], taken: list[str]) -> str:
    """The file's name without .py, unless that would be another player's too."""
    names = [each.name.removesuffix(".py") for each in (path, *paths)]
    is_free = [*names, *taken].count(names[0]) == 2 and not re.fullmatch(r"\(.*\)", names[0])
    return names[0] if is_free else os.path.join(path.parent, path.name)  # noqa: PTH118
