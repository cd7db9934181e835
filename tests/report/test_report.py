import os
import shutil
import sys
from pathlib import Path

import pytest
from benchmark_helpers import made_up
from helpers import FIXTURES, read_csv

pytestmark = pytest.mark.slow
NASTY = "=1+1 <script>document.title='x'</script> $a_b$ \\input{x} | *&"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    names = os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome"
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None and not os.environ.get("CI"):
        pytest.skip("Install Chromium, or name it in CHROMIUM.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


def test_the_page_in_a_browser(cli, browser, tmp_path):
    shutil.copytree(FIXTURES / "results", "out")
    assert cli("report", "out").status == 0
    assert all(
        Path("out", name).stat().st_size
        for name in ("tables.md", "tables.tex", "figures/chaves-generalist-risk.pdf")
    )
    shutil.copy("out/report.html", "alone.html")

    page, trouble = browser.new_page(viewport={"width": 420, "height": 800}), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("request", lambda request: trouble.append(request.url))
    page.goto(address := (tmp_path / "alone.html").as_uri())
    assert trouble == [address]
    headings = page.locator("h2").all_inner_texts()
    assert (headings[0], headings[-1]) == ("Verdicts", "Method")
    assert page.evaluate(
        "document.images.length > 5 && [...document.images].every(i => i.naturalWidth > 300)"
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= 420

    table = page.locator("table:visible").first
    for descending in (True, False):
        table.locator("th").nth(3).click()
        shown = [
            float(text.split()[0])
            for text in table.locator("tbody td:nth-child(4)").all_inner_texts()
        ]
        assert shown == sorted(shown, reverse=descending) and shown[0] != shown[-1]


def labelled(cli, *labels):
    agents = dict(zip(labels, ["mb1", "mb2", "ngram"], strict=False))
    cast = {"agents": agents, "protocols": "specialist", "opponents": "blocks", "seeds": 2}
    made_up("out", lambda game, agent, seed, opponent: -1.5, **cast)
    return cli("report", "out")


def test_users_text_stays_text(cli, browser, without_figures):
    labelled(cli, NASTY, 'x,"y')
    page = browser.new_page()
    page.set_content(Path("out/report.html").read_text(encoding="utf-8"))
    assert page.title() != "x" and NASTY in page.locator("td").all_text_contents()
    rows = read_csv("out/summary.csv")
    assert {(row["agent_label"], row["mean"]) for row in rows} == {
        (f"'{NASTY}", "-1.5"),
        ('x,"y', "-1.5"),
    }
    latex, markdown = (Path(f"out/tables.{kind}").read_text("utf-8") for kind in ("tex", "md"))
    assert r"\$a\_b\$ \textbackslash{}input\{x\} \textbar{} {*}\&" in latex
    assert r"&lt;/script> $a\_b$ \\input{x} \| \*&amp;" in markdown


def test_any_label_is_drawn_or_reported(cli, monkeypatch):
    legends = []

    def savefig(figure, *_, **__):
        legends.extend(text.get_text() for legend in figure.legends for text in legend.get_texts())

    monkeypatch.setattr("matplotlib.figure.Figure.savefig", savefig)
    cast = {"agents": {"_mine ε": "ppo", "石头": "mb1"}, "protocols": "generalist", "games": "rps"}
    made_up("out", lambda *_: 0.0, [(0, 0.0, 0.0), (100, 1.0, 1.0)], **cast, seeds=2)
    ran = cli("report", "out")
    assert "lacks 头石, so" in ran.err and "cannot set 石头" in ran.err
    assert "_mine ε on raw moves, 1,000 steps" in legends
    assert r"mine $\varepsilon$" in Path("out/tables.tex").read_text("utf-8")


def test_an_awkward_name_reaches_every_output(cli):
    name = "=$x_{$ & 比.csv".encode(sys.getfilesystemencoding(), "ignore").decode()
    Path(name).write_text("1,-1\n-1,2\n")
    ran = cli(
        "tournament",
        "uniform",
        "minimax",
        "--game",
        name,
        "--seeds",
        1,
        "--matches",
        1,
        "--jobs",
        1,
        "--out",
        "out",
    )
    assert ran.status == 0 and name in ran.out
    assert read_csv("out/results.csv")[0]["game"] == f"'{name}"
