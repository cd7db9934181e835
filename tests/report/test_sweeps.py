"""Several runs can be joined and told apart, and what is exported explains itself."""

from pathlib import Path

import pandas as pd
import pytest
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.text import Text

import gym_matrixgames as mg

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("cli")]
SMALL = {"games": "rps", "opponents": "blocks", "seeds": 2, "matches": 2, "jobs": 1}


def test_every_table_has_the_rounds_and_each_agents_history(without_figures):
    agents = ["mb1", "q_table", "a2c(history=1)"]
    how = SMALL | {"protocols": "specialist", "train_steps": 256}
    runs = [mg.run_benchmark(agents, rounds=n, history=n - 2, **how) for n in (4, 5)]
    for table in ("scores", "summary", "curves", "verdicts"):
        joined = pd.concat(getattr(run, table) for run in runs)
        assert set(joined.rounds) == {4, 5}
        own = joined.agent == agents[2]
        assert (joined.history[own] == 1).all() and (joined.history == joined.rounds - 2)[
            ~own
        ].all()
    for file in runs[0].folder.glob("*.csv"):
        assert {"rounds", "history"} <= set(pd.read_csv(file))


@pytest.mark.parametrize("agent", ["mb1", "q_table"])
def test_a_caption_names_training_steps_only_if_somebody_trained(agent, without_figures):
    mg.run_benchmark([agent, "mb2"], protocols="specialist", train_steps=64, out="out", **SMALL)
    assert ("training steps" in Path("out/tables.tex").read_text("utf-8")) == (agent == "q_table")


def test_a_figure_with_bands_says_what_they_are(monkeypatch):
    said = []

    def save(figure, *_, **__):
        plots = [axes for axes in figure.axes if not axes.images]
        if any(axes.patches or axes.findobj(PolyCollection) for axes in plots):
            said.append(" ".join(text.get_text() for text in figure.findobj(Text)))

    monkeypatch.setattr(Figure, "savefig", save)
    mg.run_benchmark(["a2c", "mb2"], protocols=["generalist", "online"], train_steps=512, **SMALL)
    assert len(set(said)) == 3 and all("band" in text.lower() for text in said)
