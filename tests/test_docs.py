"""The manual's examples, run page by page.

Python and `sh` blocks run. Commands in `console` blocks are slow or interactive, and are only
parsed. A block after `<!-- file: name -->` is saved under that name first.
"""

import re
import runpy
import shlex
from pathlib import Path

import pytest
import typer
from benchmark_helpers import planned

import gym_matrixgames as mg
import gym_matrixgames_agents as agents
from gym_matrixgames import pettingzoo, sb3
from gym_matrixgames.cli import app

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\n)?```(\w+)\n(.*?)```", re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_and_links(page, cli, without_figures, monkeypatch):
    # Each worker would load PyTorch again.
    monkeypatch.setattr("gym_matrixgames.support.processes.usable_cores", lambda: 1)
    text, names = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    for target in re.findall(r"\]\(([^)#:]+)[)#]", text):
        assert (page.parent / target).exists()
    for file, language, code in BLOCK.findall(text):
        if file:
            Path(file).parent.mkdir(exist_ok=True)
            Path(file).write_text(code, encoding="utf-8")
        if language == "python":
            exec(compile(code, str(page), "exec"), names)
        for line in re.findall(r"^matrixgames (.*)", code, re.MULTILINE):
            name, *arguments = shlex.split(line, comments=True)
            if language == "sh":
                ran = cli(name, *arguments)
                assert ran.status == 0, ran.err
            else:
                typer.main.get_command(app).commands[name].make_context(name, arguments)


def test_the_manual_builds_and_its_reference_has_every_public_name(python, tmp_path):
    python("-m", "mkdocs", "build", "--strict", "-f", ROOT / "mkdocs.yml", "-d", tmp_path / "site")
    assert len(list(tmp_path.glob("site/**/index.html"))) == len(PAGES) - 1
    page = (tmp_path / "site" / "api" / "index.html").read_text(encoding="utf-8")
    shown = set(re.findall(r'<h3 id="[\w.]*\.(\w+)"', page))
    assert shown >= {name for module in (mg, sb3, pettingzoo, agents) for name in module.__all__}


def test_the_lab_runs_in_jupyter_without_pytorch(tmp_path, monkeypatch):
    import nbclient
    import nbformat

    (tmp_path / "blocked").mkdir()
    (tmp_path / "blocked" / "torch.py").write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "blocked"))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    lab = nbformat.read(ROOT / "docs" / "lab.ipynb", as_version=4)
    nbclient.execute(lab, cwd=tmp_path)
    printed = ""
    for cell in (cell for cell in lab.cells if cell.cell_type == "code"):
        pictures = sum("image/png" in output.get("data", ()) for output in cell.outputs)
        assert pictures == cell.source.endswith(".plot()")
        printed += "".join(output.get("text", "") for output in cell.outputs)
    assert "careless is left out" in printed and "round robin of 5" in printed
    assert f"its move: {39 / 64}" in printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_table_of_results_is_that_of_the_kept_run(page):
    tables = runpy.run_path(str(ROOT / "docs" / "tables.py"))
    text = page.read_text(encoding="utf-8")
    assert text == tables["with_fresh_tables"](text), "Run: python docs/tables.py"
    if page.name == "results.md":
        assert "\n|" not in tables["MARKED"].sub("", text)


def test_the_manuals_answer_has_the_agents_that_the_full_preset_judges():
    stated = runpy.run_path(str(ROOT / "docs" / "tables.py"))
    for table in planned(preset="full", seeds=1)["boards"]:
        if table["answer"]:
            place = list(stated["TESTS"]).index(table["game"])
            assert [pairs[place] for pairs in stated["ANSWER"].values()] == [
                tuple(table["labels"].get(agent, agent) for agent in pair)
                for pair in table["answer"].values()
            ]
