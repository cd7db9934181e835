"""Who is to play whom, as the manifest says before any job runs."""

import runpy
import shutil
from pathlib import Path

import pytest
from benchmark_helpers import planned

import gym_matrixgames as mg
import gym_matrixgames_agents as agents

NEW_PROTOCOL = """

def glimpse(job):
    result = job.empty_result()
    player = job.agent.learner.train(job.agent, job.training_setup()).players[SAMPLED]
    for opponent in job.opponents:
        metrics = job.task.measure(player, opponent.unpack(), 1, job.seed_for("score"))
        result.scores.append(Score(opponent.spec, SAMPLED, metrics, 0.0))
    return Outcome(result)

PROTOCOLS["glimpse"] = Protocol(
    "one match", "One match.", glimpse, lambda task, _: Budget(matches=1), "online"
)
"""


def tables(**settings):
    return {(table["game"], table["protocol"]): table for table in planned(**settings)["boards"]}


def pairs(table, kind):
    return {(agent, other) for name, agent, _, other, _ in table["questions"] if name == kind}


@pytest.fixture(scope="module")
def full():
    return tables(preset="full", seeds=2)


def test_the_full_preset(full):
    jobs = [job for table in full.values() for job in table["jobs"]]
    assert len(set(jobs)) == len(jobs)
    ceilings = [c["ceiling"] for c in full["chaves", "specialist"]["opponents"].values()]
    assert [c["value"] for c in ceilings] == pytest.approx(
        [83 / 36, 4.25, 2.75, 3.545, 6], abs=1e-3
    )
    assert [c["exact"] for c in ceilings] == [True] * 4 + [False]
    assert [game for game, protocol in full if protocol == "exploiter"] == ["chaves"]


def test_the_default_run_asks_two_questions_of_deep_rl_in_each_of_six_tables():
    asked = [[question[0] for question in t["questions"]] for t in tables(seeds=1).values()]
    assert asked == [["classic", "modern"]] * 6


def test_yours_meets_the_champions_only_on_request():
    cast = {"games": "chaves", "protocols": "online", "agents": ["uniform", "copycat"]}
    (alone,), (joined,) = tables(**cast).values(), tables(**cast, champions=True).values()
    assert pairs(alone, "yours") == {("uniform", "copycat")} and len(alone["questions"]) == 1
    champions = set(joined["agents"]) - set(alone["agents"])
    assert len(champions) == 3
    assert pairs(joined, "yours") == {(a, c) for a in alone["agents"] for c in champions}
    for impostor in (agents.Uniform(), "uniform"):
        with pytest.raises(ValueError, match="name of a champion"):
            tables(**cast | {"agents": {min(champions): impostor}}, champions=True)


def test_an_object_never_stands_in_for_a_spec():
    with pytest.raises(ValueError, match="Two agents are called 'mb1'"):
        tables(agents={"mb1": agents.Uniform(), "Theirs": "mb1"})


@pytest.mark.parametrize(("given", "games"), [({}, 100), ({"train_games": 7}, 7)])
def test_a_budget_in_steps_also_sizes_the_stone_game(given, games):
    found = tables(agents="stones_left", train_steps=1600, **given)
    assert found["stones", "specialist"]["budget"]["train_games"] == games


def test_generalists_are_never_scored_on_what_they_trained_on(full):
    for game in ("chaves", "stones"):
        table = full[game, "generalist"]
        assert table["population"] and set(table["opponents"]).isdisjoint(table["population"])
    cast = {"agents": "q_table", "protocols": "generalist", "games": "chaves"}
    *rest, member = full["chaves", "generalist"]["population"]
    assert tables(**cast, opponents=member)["chaves", "generalist"]["population"] == rest
    with pytest.raises(ValueError, match="both trained and scored"):
        tables(**cast, opponents="mb2", train_opponents="fictitious_play")


def test_tuning_meets_no_held_out_opponent(full, root):
    for (game, _), opponents in runpy.run_path(root / "scripts/tune.py")["OPPONENTS"].items():
        assert set(opponents).isdisjoint(full[game, "generalist"]["opponents"])


def test_the_standard_line_up_fits_other_games():
    games = ["random(2, 4, zero_sum=False)", "stones(9, takes=[2, 3, 5])"]
    found = tables(games=games, seeds=1)
    assert len(found) == 6 and all(table["opponents"] for table in found.values())
    assert "noisy(copycat)" not in found[games[0], "generalist"]["opponents"]


@pytest.fixture
def edited(tmp_path):
    """Adds text to a file in a copy of the source, which `python` then runs."""
    for package in (mg, agents):
        shutil.copytree(package.__path__[0], tmp_path / package.__name__)

    def add(name, text):
        with Path(tmp_path, f"gym_matrixgames{name}.py").open("a") as file:
            file.write(text)

    return add


DUEL = ["-m", "gym_matrixgames", "benchmark", "--agent=sequence([1])", "--agent=sequence([0])"]
DUEL += ["--opponent=sequence([0])", "--rounds=3", "--matches=1", "--seeds=2", "--jobs=1"]


@pytest.mark.slow
def test_a_protocol_is_one_function_and_one_entry(python, edited):
    edited("/benchmark/protocols", NEW_PROTOCOL)
    printed = python(*DUEL, "--protocol=glimpse")
    assert "sequence([1]) is better than sequence([0]) by 5.000" in printed


@pytest.mark.slow
def test_jobs_are_renamed_by_the_source_that_they_depend_on(python, edited, root):
    ask = f"import sys; sys.path.append({str(root / 'tests')!r}); import benchmark_helpers as b; "
    ask += (
        "print(b.planned(agents='mb1', protocols='online', opponents='mb2')['boards'][0]['jobs'])"
    )
    names = [python("-c", ask)]
    for name in ("/report/page", "/cli/match", "_agents/mixes", "/sb3/training", "/envs/matrix"):
        edited(name, "EDITED = True\n")
        names.append(python("-c", ask))
    assert names[0] == names[1] == names[2] and len(set(names)) == 4


def test_a_tournament_is_no_protocol_of_the_benchmark():
    with pytest.raises(ValueError, match="a command of its own"):
        tables(protocols="tournament")


def test_verdicts_on_deep_rl_never_rest_on_our_forecasts(full):
    for table in full.values():
        for deep in {agent for name, agent, *_ in table["questions"] if name != "yours"}:
            assert "contexts" not in deep and "blend" not in deep
    assert "best_context" in full["chaves", "generalist"]["agents"]
    for table in tables(games="chaves", observe="contexts", seeds=1).values():
        assert {question[0] for question in table["questions"]} - {"supervised"} == {"yours"}
