"""The promises to users. Run this file to record additions to the public interface."""

import dataclasses
import inspect
import json
import re
import shutil
import tempfile
from pathlib import Path

import gymnasium as gym
import pandas as pd
import pytest
import typer
from gymnasium.envs.registration import load_env_creator
from helpers import FIXTURES, read_csv

import gym_matrixgames as mg
import gym_matrixgames_agents as agents
from gym_matrixgames import pettingzoo, sb3
from gym_matrixgames.benchmark.experiment import Experiment
from gym_matrixgames.cli import app
from gym_matrixgames.games.catalogue import CATALOGUE
from gym_matrixgames.games.matrix import game_data
from gym_matrixgames.games.stones import StoneGame
from gym_matrixgames.players.registry import BUILT_IN, factory_of
from gym_matrixgames.support.specs import options_of

RECORD = FIXTURES / "interface.json"
DERIVED = "labels", "outside", "reading", "objects"
MODULES = mg, sb3, pettingzoo, agents


def signature(function):
    for place, option in enumerate(options_of(function)):
        where = "keyword" if option.kind is option.KEYWORD_ONLY else f"#{place}"
        where = "any" if option.kind is option.VAR_KEYWORD else where
        yield f"{where} {option.replace(annotation=option.empty)}"


def attributes(thing):
    return [name for name in dir(thing) if not name.startswith("_") and name != "predict"]


def interface():
    """Each public thing, with a list of facts about it that must stay true."""
    callables = {
        f"{module.__name__}.{name}": getattr(module, name)
        for module in MODULES
        for name in module.__all__
    }
    callables |= {f"player {name}": factory_of(name) for name in BUILT_IN}
    callables |= {
        f"game {name}": make for name, make in (CATALOGUE | {"stones": StoneGame}).items()
    }
    for env_id in ("MatrixGame-v0", "StoneGame-v0"):
        callables[env_id] = load_env_creator(gym.spec(env_id).entry_point)
        callables[f"{env_id} vector"] = load_env_creator(gym.spec(env_id).vector_entry_point)
    for cls in (mg.Player, mg.StonePlayer, mg.PolicyLearner):
        callables |= {
            f"{cls.__name__}.{name}": method
            for name, method in inspect.getmembers(cls, inspect.isfunction)
            if name != "__annotate_func__"  # Python's own, from 3.14.
        }
    found = {
        name: list(signature(thing))
        for name, thing in callables.items()
        if not getattr(thing, "_is_protocol", False)
    }
    # Experiment is private, and its presets are not promised. Users write only these names.
    settings = [field.name for field in dataclasses.fields(Experiment)]
    found["benchmark settings"] = [n for n in settings if n not in DERIVED]

    everything = {"matches": 1, "rounds": 1, "record": True, "exact": True, "keep_players": True}
    results = {
        "Game": mg.load_game("rps"),
        "Seat": agents.Seat,
        "Stones": agents.Stones,
        "Player": mg.Player,
        "StonePlayer": mg.StonePlayer,
        "simulate": mg.simulate("mb1", "mb1", **everything),
        "simulate_stones": mg.simulate_stones(
            "random", "random", games=1, runs=1, keep_players=True
        ),
        "self_play": mg.self_play("mb1"),
        "check_player": mg.check_player("uniform"),
    }
    found |= {f"attributes of {name}": attributes(thing) for name, thing in results.items()}
    for name, command in typer.main.get_command(app).commands.items():
        found[f"matrixgames {name}"] = [
            f"{option.opts[0]}={option.default}" for option in command.params
        ]
    commands = typer.main.get_command(app).commands
    for name in ("match", "tournament", "play"):
        stated = {
            o.name: re.search(r"Default: (\d+)", o.help or "")
            for o in commands[name].params
            if o.opts[0][0] == "-"
        }
        found[f"sizes of {name}"] = [f"{size}={n[1]}" for size, n in stated.items() if n]
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: None)
        mg.run_benchmark(
            ["mb1"], protocols="specialist", opponents="mb2", seeds=1, matches=1, jobs=1, out=folder
        )
        for name in (path.stem for path in sorted(Path(folder).glob("*.csv"))):
            key = name if name == "across_games" else name.removesuffix("s")
            found[f"{key.upper()}_COLUMNS"] = list(pd.read_csv(Path(folder, f"{name}.csv")))
    return found


def broken_promises(now):
    recorded = json.loads(RECORD.read_text())
    return [
        (name, fact)
        for name, facts in recorded.items()
        for fact in facts
        if fact not in now.get(name, ())
    ] + [name for name in recorded if name not in now]


def test_nothing_public_is_removed_changed_or_left_unrecorded():
    now = interface()
    assert not broken_promises(now)
    assert now == json.loads(RECORD.read_text()), "Record additions: python tests/test_interface.py"


def test_the_manual_lists_it(root):
    page = (root / "docs" / "reference.md").read_text(encoding="utf-8")
    assert all(f"`{name}`" in page for name in typer.main.get_command(app).commands)
    page = (root / "docs" / "agents.md").read_text(encoding="utf-8")
    assert set(BUILT_IN) - set(re.findall(r"`(\w+)[`(]", page)) == set()


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("MB1", r'make_player\("mb1"\).*from gym_matrixgames_agents import MB1'),
        ("mb1", r'make_player\("mb1"\)\.$'),
        ("MoveSequence", '"sequence"'),
        ("Neural", '"neural"'),
        ("nothing", r"'nothing'\.$"),
    ],
)
def test_a_guessed_name_says_what_to_write(name, advice):
    with pytest.raises(AttributeError, match=advice):
        getattr(mg, name)


def test_a_player_passed_to_sb3_says_what_to_write():
    from stable_baselines3.common.evaluation import evaluate_policy

    with pytest.raises(AttributeError, match=r"MB1 is a player.*mg\.as_policy\(player, env\)"):
        evaluate_policy(agents.MB1(), gym.make("MatrixGame-v0"), warn=False)


# Releases saved the fixtures below: 1.0.0, unless the name gives another. Never make them again.


@pytest.mark.parametrize(
    "folder",
    [kind + release for kind in ("results", "tournament") for release in ("", "_1_1_0", "_1_2_0")],
)
def test_a_released_results_folder_opens_whole(cli, folder, without_figures):
    shutil.copytree(FIXTURES / folder, "out", ignore=shutil.ignore_patterns("*.csv"))
    assert "incomplete" not in cli("report", "out").out
    then = read_csv(FIXTURES / folder / "results.csv")
    assert [{name: row[name] for name in then[0]} for row in read_csv("out/results.csv")] == then


def test_released_agents_moves_and_games_open():
    learner = mg.load_player(FIXTURES / "learner.json", learn=False)
    assert mg.simulate_stones(
        learner, "perfect", games=50, runs=1, seed=0, compiled=False
    ).wins.all()
    assert mg.make_player(f"replay({str(FIXTURES / 'moves.csv')!r})").moves == [0, 2, 1, 1]
    assert game_data(mg.load_game(FIXTURES / "game.json")) == game_data(mg.load_game("chicken"))


@pytest.mark.parametrize("name", ["policy.zip", "policy_1_2_0.zip"])
def test_a_released_policy_plays_as_it_did(name):
    player = f"policy({str(FIXTURES / name)!r}, deterministic=True)"
    run = mg.simulate(player, "sequence([0])", rounds=5, matches=1)
    assert run.mean_payoffs == pytest.approx([6])


def test_released_weights_of_neural_play_as_they_did():
    player = mg.make_player(f"neural({str(FIXTURES / 'neural_1_2_0.npz')!r})")
    run = mg.simulate(player, "sequence([0, 0, 1, 2])", rounds=12, matches=1, seed=0, record=True)
    assert player.training_rounds == 16_384 and run.actions.tolist() == [[1] * 12]


if __name__ == "__main__":
    current = interface()
    if Path(RECORD).exists() and (broken := broken_promises(current)):
        raise SystemExit(f"These promises would be broken: {broken}")
    RECORD.write_text(json.dumps(current, indent=1) + "\n")
