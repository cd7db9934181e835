"""The API reference: every public name is documented in full, and its example runs."""

import doctest
import inspect
import re

import pytest

import gym_matrixgames as mg
from gym_matrixgames import pettingzoo, sb3
from gym_matrixgames.envs.matrix import MatrixGameEnv
from gym_matrixgames.envs.stones import StoneGameEnv

pytestmark = pytest.mark.slow

PUBLIC = [getattr(module, name) for module in (mg, sb3) for name in module.__all__]
METHODS = [
    method
    for cls in filter(inspect.isclass, PUBLIC)
    for name, method in inspect.getmembers(cls, inspect.isfunction)
    if not name.startswith("_")
]
ENVS = [MatrixGameEnv, StoneGameEnv, *(getattr(pettingzoo, name) for name in pettingzoo.__all__)]
HEADINGS = (
    "Description, Action Space, Observation Space, Rewards, Starting State, Episode End, "
    "Arguments, Info"
)


def name_of(thing):
    return thing.__qualname__


def section(thing, title):
    found = re.search(rf"^{title}:\n((?:(?:    .*)?\n)+)", inspect.getdoc(thing) + "\n", re.M)
    return found[1] if found else ""


@pytest.mark.parametrize("thing", PUBLIC, ids=name_of)
def test_the_example_runs(thing, tmp_path, monkeypatch, without_figures):
    monkeypatch.chdir(tmp_path)
    text, names = section(thing, "Example"), {"__name__": "__main__"}
    example = doctest.DocTestParser().get_doctest(text, names, name_of(thing), None, 0)
    result = doctest.DocTestRunner(verbose=False).run(example)
    assert result.attempted and not result.failed


@pytest.mark.parametrize("thing", PUBLIC + METHODS, ids=name_of)
def test_every_parameter_and_result_is_documented(thing):
    signature = inspect.signature(thing)
    documented = re.findall(r"^    \**(\w+):", section(thing, "Args"), re.M)
    assert documented == [name for name in signature.parameters if name != "self"]
    if inspect.isfunction(thing):
        returns = signature.return_annotation not in (None, "None")
        assert bool(section(thing, "Returns")) == returns


@pytest.mark.parametrize("env", ENVS, ids=name_of)
def test_an_env_has_gymnasiums_sections_and_all_its_arguments(env):
    text = inspect.getdoc(env)
    assert ", ".join(re.findall(r"^## (.*)", text, re.M)) == HEADINGS
    rows = re.findall(r"^\| `(\w+)` \| `?(.*?)`? \|", text.partition("## Arguments")[2], re.M)
    parameters = inspect.signature(env.__init__).parameters.values()
    assert rows == [(p.name, repr(p.default).replace("'", '"')) for p in list(parameters)[1:]]


def test_help_shows_short_names_for_types():
    for thing in PUBLIC + METHODS + [env.__init__ for env in ENVS]:
        assert not re.search(r"_Supports|numpy\.ndarray|\| str\b", str(inspect.signature(thing)))
