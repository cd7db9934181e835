"""A user's class is compiled and cached, or the user is told why it cannot be."""

import subprocess
import sys

import numpy as np
import pytest
from test_user_players import SOURCE, BeatLast, Breaks, payoffs

import gym_matrixgames as mg

LAST_MOVE = """
run = mg.simulate(Shifter(), "sequence([0])", matches=1, record=True, compiled=True)
print(run.actions[0, -1])
"""


class Moody(mg.Player):
    """Compiled, but draws in `reset`."""

    compiled = True

    def reset(self, game, rng):
        self.strategy = rng.dirichlet(np.ones(game.moves))

    def observe(self, game, mine, theirs):
        self.strategy[:] = 0.9 * self.strategy
        self.strategy[np.argmax(game.payoffs[:, theirs])] += 0.1


class Truncates(Breaks):
    compiled = True

    def observe(self, game, mine, theirs):
        if theirs == 99:
            self.n += 0.5


class Overruns(Breaks):
    compiled = True

    def observe(self, game, mine, theirs):
        self.n += 1
        self.strategy[self.n] = self.strategy[self.n]


class KeepsADict(Breaks):
    compiled = True

    def observe(self, game, mine, theirs):
        self.later[theirs] = 1


class SharesAList(mg.Player):
    compiled = True

    def reset(self, game, rng):
        self.mix = self.strategy = list(game.maximin)

    def observe(self, game, mine, theirs):
        self.mix[0], self.mix[1] = self.mix[1], self.mix[0]


@pytest.mark.slow
def test_a_player_that_draws_in_reset_compiles_too():
    assert mg.check_player(Moody()).compiles
    assert payoffs(Moody(), BeatLast(), compiled=True) == payoffs(
        Moody(), BeatLast(), compiled=False
    )


@pytest.mark.slow
def test_an_error_in_compiled_code_comes_back_as_itself():
    with pytest.warns(UserWarning, match="out of range"), pytest.raises(IndexError):
        payoffs(Overruns(0), compiled=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("player", "reason"),
    [
        (BeatLast(), "compiled = True"),
        (Truncates(0), "Start it as 0.0"),
        (KeepsADict({}), "self.later is a dict"),
        (SharesAList(), "shares a list"),
    ],
)
def test_check_player_explains_what_keeps_a_class_from_compiling(player, reason):
    found = mg.check_player(player)
    assert not found.compiles and reason in str(found)


@pytest.mark.slow
def test_a_class_that_fails_to_compile_warns_and_plays_on():
    with pytest.warns(UserWarning, match="plain Python"):
        assert len(mg.simulate(KeepsADict({}), "mb2", matches=300).mean_payoffs) == 300


@pytest.mark.slow
def test_a_notebook_may_redefine_a_helper():
    cell = {"__name__": "__main__"}
    exec(SOURCE.format(shift=1), cell)
    for edit, expected in (("", 1), ("SHIFT = 2", 2), ("def pick(theirs): return 0", 0)):
        exec(edit, cell)
        assert (
            mg.simulate(
                cell["Shifter"](), "sequence([0])", matches=1, record=True, compiled=True
            ).actions[0, -1]
            == expected
        )


@pytest.mark.slow
def test_an_edit_behind_a_module_is_compiled_again():
    cell = {"__name__": "__main__", "settings": (settings := type(sys)("settings"))}
    exec(SOURCE.format(shift=0).replace("pick(theirs) else", "settings.MOVE else"), cell)
    for settings.MOVE in (1, 2):
        run = mg.simulate(cell["Shifter"](), "uniform", matches=1, record=True, compiled=True)
        assert run.actions[0, -1] == settings.MOVE


@pytest.mark.slow
def test_the_cache_survives_races_edits_damage_and_no_disk(tmp_path, python, monkeypatch):
    cache = tmp_path / "cache"
    monkeypatch.setenv("MATRIXGAMES_CACHE", str(cache))
    programs = [SOURCE.format(shift=shift) + LAST_MOVE for shift in (1, 2)]
    racers = [
        subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) for code in programs
    ]
    assert [int(racer.communicate()[0]) for racer in racers] == [1, 2]

    written = {path: path.stat().st_mtime_ns for path in cache.iterdir()}
    assert python("-c", f"for code in {programs}: exec(code)").split() == ["1", "2"]
    assert written == {path: path.stat().st_mtime_ns for path in cache.iterdir()}

    for path in written:
        content = bytearray(path.read_bytes())
        content[len(content) // 3] ^= 0xFF
        path.unlink()
        # Some are damaged, and some can be neither read nor replaced.
        path.mkdir() if len(content) % 2 else path.write_bytes(content)
    assert python("-c", programs[0]).split() == ["1"]
