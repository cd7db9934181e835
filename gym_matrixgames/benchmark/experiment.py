"""The settings of an experiment, from flags, a file or Python."""

import dataclasses
import numbers
import os
import re
import tomllib
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from gym_matrixgames.games.files.options import ReadOptions
from gym_matrixgames.games.loading import load_game
from gym_matrixgames.support import specs
from gym_matrixgames.support.files import read_text
from gym_matrixgames.support.limits import LONGEST_MATCH
from gym_matrixgames_agents import checks

from .outside import POPULATIONS, members_of
from .records import TRAINING_ENVS

STEPS_FOR_A_GAME = 16
"""The divisor that turns `train_steps` into the stone game's budget, unless that is given too."""


@dataclass(frozen=True)
class Experiment:
    """The checked settings of one run of the benchmark, or of a tournament.

    Empty lists stand for the standard line-up, and a size of 0 for the protocol's own.
    """

    preset: str = "default"
    games: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()
    opponents: tuple[str, ...] = ()
    train_opponents: tuple[str, ...] = ()
    protocols: tuple[str, ...] = ()
    seeds: int = 0
    seed: int = 0
    train_steps: int = 0
    train_games: int = 0
    rounds: int = 200
    matches: int = 100
    online_matches: int = 0
    online_games: int = 0
    history: int | None = None
    observe: tuple[str, ...] = ()
    champions: bool = False
    labels: tuple[tuple[str, str], ...] = ()
    """Specs with the names that tables show for them, from `--agent "Ours=spec"`."""
    outside: str = ""
    """The outside population that is among the opponents, if one is."""
    reading: tuple[tuple[str, bool | str], ...] = ()
    """The options of `load_game` that the game files are read with."""
    objects: dict[tuple[str, str], Any] = dataclasses.field(default_factory=dict)
    """The players and games that were given as objects, by their list and their name in it."""

    @property
    def has_standard_agents(self) -> bool:
        """Whether the agents, what they observe and whom they train against are all our choice."""
        return not (self.agents or self.observe or self.train_opponents)

    @property
    def steps_budget(self) -> int:
        """`train_steps` rounded up to whole steps of 32 envs, so that all learners get the same."""
        return -(-self.train_steps // TRAINING_ENVS) * TRAINING_ENVS


class Labelled(NamedTuple):
    label: str
    item: object


PRESETS = ("default", "full")
_PLAYERS = ("agents", "opponents", "train_opponents")
_LISTS = ("games", *_PLAYERS, "protocols")
_RANGES = {"seeds": (1, 10_000), "seed": (0, None), "history": (0, None)}
_RANGES |= dict.fromkeys(
    ("rounds", "matches", "online_matches", "online_games"), (1, LONGEST_MATCH)
)
_DERIVED = ("labels", "outside", "reading", "objects")


def make_experiment(given: dict[str, Any]) -> Experiment:
    """Check settings from flags, a file or Python, and fill in the rest."""
    population = _outside_population(given)
    if population:
        given = POPULATIONS[population].defaults() | given
    preset = checks.one_of("preset", given.get("preset", "default"), PRESETS)
    settings: dict[str, Any] = {"preset": preset}
    known = [field.name for field in dataclasses.fields(Experiment) if field.name not in _DERIVED]
    options = [field.name for field in dataclasses.fields(ReadOptions)]
    reading = ReadOptions(**{name: given[name] for name in options if name in given}).given()
    labels: dict[str, str] = {}
    objects: dict[tuple[str, str], Any] = {}
    for name, value in given.items():
        checks.one_of("setting", name, known + options)
        if name in _LISTS:
            settings[name] = _read_list(name, value, labels, objects)
        elif name == "observe":
            words = [value] if isinstance(value, str) else checks.listed(name, value)
            settings[name] = tuple(re.findall(r"[^\s,+]+", " ".join(map(str, words))))
        elif name == "champions":
            settings[name] = checks.flag(name, value)
        elif name not in ("preset", *options):
            settings[name] = checks.whole(name, value, *_RANGES.get(name, (1, 10**12)))
    if population:
        members = members_of(population, settings["rounds"])
        others = [spec for spec in settings["opponents"] if spec != population]
        settings["opponents"] = tuple(dict.fromkeys([*others, *(each.spec for each in members)]))
        labels = {each.spec: each.label for each in members} | labels
    if "train_steps" in given:
        settings.setdefault("train_games", max(settings["train_steps"] // STEPS_FOR_A_GAME, 1))
    for group in (settings.get("agents", ()), settings.get("opponents", ())):
        shown = [labels.get(spec, spec) for spec in group]
        if taken := [name for name in shown if re.fullmatch(r"\(.*\)", name)]:
            raise ValueError(f"Names in brackets are kept for summaries. Rename {taken[0]}.")
        if repeated := [name for name in shown if shown.count(name) > 1]:
            raise ValueError(f"Two players are called {repeated[0]!r}. Give each its own label.")
    derived: dict[str, Any] = {
        "labels": tuple(labels.items()),
        "outside": population,
        "reading": tuple(reading.items()),
        "objects": objects,
    }
    return Experiment(**settings | derived)


def make_experiments(given: dict[str, Any]) -> list[Experiment]:
    """The experiment that is asked for, and those on outside populations that its preset adds."""
    found = [main := make_experiment(given)]
    is_standard = main.has_standard_agents and not (main.games or main.opponents)
    has_generalists = "generalist" in (main.protocols or ("generalist",))
    if main.preset == "full" and has_generalists and is_standard:
        for name in POPULATIONS:
            try:
                cast = POPULATIONS[name].cast() | {"opponents": name}
                found.append(make_experiment(given | cast))
            except ImportError as error:
                warnings.warn(f"This run leaves out {name}. {error}", stacklevel=3)
    return found


def _outside_population(given: dict[str, Any]) -> str:
    """The name of the whole population that is among the opponents, if one is."""
    value = given.get("opponents", ())
    items = list(value.values()) if isinstance(value, dict) else value
    texts = items if isinstance(items, list | tuple) else [items]
    words = {split_label(text)[1] for text in texts if isinstance(text, str)}
    named = [name for name in POPULATIONS if name in words]
    if len(named) > 1:
        raise ValueError(f"{' and '.join(named)} play different games. Run one at a time.")
    return named[0] if named else ""


def _read_list(
    group: str, value: Any, labels: dict[str, str], objects: dict[tuple[str, str], Any]
) -> tuple[str, ...]:
    """The names in one list of the settings. Labels and objects are added to their tables."""
    if isinstance(value, dict):
        entries = [(str(label), item) for label, item in value.items()]
    else:
        items = value if isinstance(value, list | tuple) else [value]
        entries = [item if isinstance(item, Labelled) else ("", item) for item in items]
    names: list[str] = []
    for label, item in entries:
        if isinstance(item, str | os.PathLike):
            name = os.fspath(item).strip()
            if group in ("agents", "opponents") and not label:
                label, name = split_label(name)
            if label and group == "games":
                objects[group, label], name = name, label
            elif label and labels.setdefault(name, label) != label:
                raise ValueError(f"{name} is called both {labels[name]} and {label}. Keep one.")
        elif group == "protocols" or isinstance(item, numbers.Number | None):
            raise ValueError(f'{group} must be a list of text, such as ["mb1"], not {value!r}.')
        else:
            thing = load_game(item) if group == "games" else _instance(item)
            name = label or (thing.name if group == "games" else type(thing).__name__)
            objects[group, name] = thing
        names.append(name)
    for name in names:
        if (group, name) in objects and names.count(name) > 1:
            raise ValueError(f"Two {group} are called {name!r}. Pass a dict, to name each one.")
    return tuple(dict.fromkeys(names))


def _instance(player: object) -> Any:
    if not isinstance(player, type):
        return player
    specs.bind(specs.Call(player.__name__, (), {}), player)
    return player()


def split_label(text: str) -> tuple[str, str]:
    """The two halves of `Ours=spec`. An = within brackets, or after a slash, is the spec's own."""
    found = re.fullmatch(r"((?:[^=()/\\]|\([^=()]*\))+)=(.+)", text, re.DOTALL)
    return (found[1].strip(), found[2].strip()) if found else ("", text.strip())


def setting_name(flag: str) -> str:
    name = flag.replace("-", "_")
    return f"{name}s" if f"{name}s" in _LISTS else name


def read_settings(path: Path) -> dict[str, Any]:
    """A TOML file's settings. A key may be spelt as its flag is: `agent`, `train-steps`."""
    try:
        table = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"{path} is not valid TOML: {error}.") from None
    settings = {}
    for key, value in table.items():
        if (name := setting_name(key)) in settings:
            raise ValueError(f"{path} sets {name} twice. Keep one.")
        settings[name] = value
    return settings
