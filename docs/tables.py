"""Write the manual's tables of results from the CSV files in docs/run.

A page marks a table with `<!-- table: name -->`, and the function of that name makes it.
With the folders of a new run as arguments, this first takes their files over:

python docs/tables.py results/full results/untrained results/untrained-bots
"""

import functools
import re
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from gym_matrixgames.benchmark.verdicts import Risk, survives_failures
from gym_matrixgames.support.statistics import Estimate

DOCS = Path(__file__).parent
RUN = DOCS / "run"
MARKED = re.compile(r"(<!-- table: (\w+) -->\n)(?:\|.*\n)*")
FIGURES = {
    "answer-with-people.png": "answer.png",
    "figures/chaves-crossover.png": "crossover.png",
    "figures/chaves-generalist-worst-case.png": "worst-case.png",
}
Lines = list[list[str]]

DILEMMA, PEOPLE, LONG, TABLE = "prisoners_dilemma", "people", "long recurrent_ppo", "long q_table"
TESTS = {
    "chaves": "Chaves's game",
    "rps": "43 RoShamBo bots",
    PEOPLE: "409 people",
    DILEMMA: "224 Axelrod strategies",
    "stones": "Stone game",
}
ANSWER = {  # In the order of TESTS: each family's best agent, and its control.
    "Classic rule": (
        ("mb2(window=3)", "minimax"),
        ("mixed mb2(window=10)", "minimax"),
        ("mb2", "minimax"),
        ("mb1", "always_defect"),
        ("stones_left(step=0.4)", "perfect"),
    ),
    "Deep RL": (*[(LONG, TABLE)] * 3, ("long ppo", TABLE), ("ppo", "ppo on the pile")),
    "Modern handwritten learner": (
        *[("ensemble", "ngram")] * 3,
        ("planner", "tit_for_tat"),
        ("opponent_model", "q_learning(step=0.9)"),
    ),
}


@functools.cache
def read(name: str) -> pd.DataFrame:
    return pd.read_csv(RUN / f"{name}.csv")


def row_of(game: str, agent: str, column: str = "mean", protocol: str = "generalist") -> pd.Series:
    """An agent's line of the summary, in the mode that the verdicts use."""
    if game == PEOPLE:
        lines = read("people").query("agent_label == @agent and less.isna()")
        return lines[lines.people == ("(all)" if column == "mean" else column)].iloc[0]
    summary = read("untrained" if agent == "untrained neural" else "summary")
    table = "game == @game and protocol == @protocol"
    lines = summary.query(f"{table} and agent_label == @agent and opponent_label == @column")
    if len(lines) > 1:
        lines = lines[lines["mode"] == read("verdicts").query(table)["mode"].iloc[0]]
    return lines.iloc[0]


def number(game: str, value: float, sign: str = "") -> str:
    text = f"{100 * value:{sign}.1f}%" if game == "stones" else f"{value:{sign}.2f}"
    return re.sub(r"^[-+](?=[0.%]+$)", "", text).replace("-", "−")


def score(game: str, agent: str, column: str = "mean", protocol: str = "generalist") -> str:
    return number(game, row_of(game, agent, column, protocol)["mean"])


def named(agent: str) -> str:
    return f"`{agent}`"


def steps(game: str, agent: str) -> str:
    return f"{row_of(game, agent).training_steps:,.0f}"


def short_answer() -> Lines:
    lines = [["", *TESTS.values()]]
    for family, pairs in ANSWER.items():
        cells = zip(TESTS, pairs, strict=True)
        lines.append(
            [family, *(f"{score(g, a)} ({score(g, control)})" for g, (a, control) in cells)]
        )
    return lines


def verdicts() -> Lines:
    """The network's leads, in bold where both intervals are on one side of 0."""
    lines = [["The network's lead over", "the classic rule", "the modern learner", "its control"]]
    for place, (game, title) in enumerate(TESTS.items()):
        (classic, _), (deep, control), (modern, _) = (pairs[place] for pairs in ANSWER.values())
        lines.append([title, *(lead(game, deep, other) for other in (classic, modern, control))])
    return lines


def lead(game: str, agent: str, other: str) -> str:
    if game == PEOPLE:
        found = read("people").query("agent_label == @agent and less == @other").iloc[-1]
        mean = found["mean"]
        intervals = [(found.seeds_low, found.seeds_high), (found.low, found.high)]
        # As in the benchmark's verdicts, only the network's own lead can be undone by a failure.
        risk = Risk(row_of(PEOPLE, agent)["mean"], trainings=1)
        over_seeds = Estimate(mean, *intervals[0])
        is_decided = mean < 0 or survives_failures(over_seeds, risk, found.seeds)
    else:
        pair = "agent_label == @agent and other_agent_label == @other"
        found = read("verdicts").query(f"game == @game and protocol == 'generalist' and {pair}")
        found = found.iloc[0]
        mean, is_decided = found.difference, found.verdict in ("better", "worse")
        intervals = [(found.low, found.high), (found.opponents_low, found.opponents_high)]
    holds = is_decided and all(low * high > 0 for low, high in intervals)
    text = f"**{number(game, mean, '+')}**" if holds else number(game, mean, "+")
    return " ".join([text, *(f"({number(game, a)} to {number(game, b)})" for a, b in intervals)])


def chaves() -> Lines:
    agents = ("neural", "untrained neural", "ensemble", "planner", "best_context")
    agents += ("ppo on contexts", LONG, "safe(ensemble, budget=5)", "ngram", TABLE, "ppo")
    agents += ("q_table(depth=3)", "a2c", "dqn", "mb2(window=3)", "mb1", "minimax")
    columns = "mean", "reacting", "not reacting", "unrelated"
    return [["Agent", "Training steps", "All 12", "7 reacting", "5 not", "3 unrelated"]] + [
        [named(a), steps("chaves", a), *(score("chaves", a, c) for c in columns)] for a in agents
    ]


def bots() -> Lines:
    agents = ("ensemble", "neural", "roshambo('greenberg')", "best_context('blend')")
    agents += ("roshambo('iocainebot')", "untrained neural", LONG, "ngram", "ppo")
    agents += ("mixed mb2(window=10)", "minimax", TABLE, "mb2", "mb3", "mb1")
    return [["Agent", "Training steps", "Return", "Half A", "Half B", "Exploitability"]] + [
        [named(agent), steps("rps", agent), *totals(agent)] for agent in agents
    ]


def totals(agent: str) -> list[str]:
    """The scores over 1,000 throws: all bots, each half, and the most that one bot wins."""
    whole = row_of("rps", agent)
    summary = read("untrained" if agent == "untrained neural" else "summary")
    same = summary[(summary.game == "rps") & (summary.agent == whole.agent)]
    worst = same[same["mode"] == whole["mode"]].query("opponent.str.startswith('roshambo')")["mean"]
    means = whole["mean"], *(row_of("rps", agent, f"half {h}")["mean"] for h in "AB"), -worst.min()
    texts = [f"{round(1000 * mean)}".replace("-", "−") for mean in means]
    return [f"{texts[0]} ± {500 * (whole.high - whole.low):.0f}", *texts[1:]]


def ensemble_parts() -> Lines:
    parts = "longest_match", "fallback", "averaging", "second_guessing", "contexts", "mixers"
    agents = {"nothing": "ensemble"} | {f"`{p}`": f"ensemble(without={p!r})" for p in parts}
    return [["Without", "Return", "Exploitability"]] + [
        [name, *totals(agent)[::3]] for name, agent in agents.items()
    ]


def people() -> Lines:
    agents = ("neural", "untrained neural", "best_context('blend')", "ensemble", LONG, "ngram")
    agents += ("ppo", TABLE, "mb2", "mixed mb2(window=10)", "mb1")
    return [["Agent", "All 409", "217 in `v2`", "192 in `v3`"]] + [
        [named(a), *(score(PEOPLE, a, column) for column in ("mean", "v2", "v3"))] for a in agents
    ]


def dilemma() -> Lines:
    agents = ("planner", "axelrod('EvolvedLookerUp2_2_2')", "long ppo", "ppo", TABLE)
    agents += ("planner(discount=0)", "tit_for_tat", "planner(prior=False)", "ensemble", "mb1")
    return [["Agent", "Training steps", "All 224", "Half A", "Half B"]] + [
        [named(a), steps(DILEMMA, a), *(score(DILEMMA, a, c) for c in ("mean", "half A", "half B"))]
        for a in agents
    ]


def stones() -> Lines:
    agents = ("stones_left(step=0.4)", "opponent_model", "ppo", "q_learning(step=0.9)")
    agents += ("stones_left", "ppo on the pile", "perfect", "move_number")
    columns = "mean", "seen kinds", "new kinds"
    return [["Agent", "All 5", "3 seen kinds", "2 new kinds"]] + [
        [named(agent), *(score("stones", agent, column) for column in columns)] for agent in agents
    ]


def other_protocols() -> Lines:
    tables = [(game, p) for game in ("chaves", "stones") for p in ("specialist", "online")]
    families = {
        "Deep RL: PPO, or online A2C": ("ppo", "a2c", "ppo", "a2c"),
        "`mb1(c=4)`, or `stones_left(step=0.4)`": (
            *["mb1(c=4)"] * 2,
            *["stones_left(step=0.4)"] * 2,
        ),
        "`ensemble`, or `q_learning(step=0.9)`": (*["ensemble"] * 2, *["q_learning(step=0.9)"] * 2),
    }
    lines = [["", *(f"{TESTS[game]}, `{protocol}`" for game, protocol in tables)]]
    for family, agents in families.items():
        cells = zip(tables, agents, strict=True)
        lines.append([family, *(score(game, agent, "mean", p) for (game, p), agent in cells)])
    return lines


def online() -> Lines:
    """Every agent that played online on Chaves's game, by whether it is told the payoffs."""
    lines = read("summary").query("game == 'chaves' and protocol == 'online'")
    lines = lines[lines.opponent == "(mean)"]
    groups = {"Told the payoffs": lines.knows_payoffs == "yes"}
    groups["Not told"] = ~groups["Told the payoffs"]
    return [["", "Payoff per round, best first"]] + [
        [name, ", ".join(f"`{r.agent}` {r.mean:.2f}" for r in lines[chosen].itertuples())]
        for name, chosen in groups.items()
    ]


def other_games() -> Lines:
    agents = "mb1", "ppo", "ensemble", "neural", "untrained neural"
    return [["Game", *map(named, agents)]] + [
        [f"`{game}`", *(score(game, agent) for agent in agents)]
        for game in ("matching_pennies", "oneill", "rpsls", "random(4, 6)")
    ]


def as_markdown(lines: Lines) -> str:
    header, *rows = ("| " + " | ".join(cells) + " |\n" for cells in lines)
    return header + "|---" * len(lines[0]) + "|\n" + "".join(rows)


def with_fresh_tables(page: str) -> str:
    return MARKED.sub(lambda found: found[1] + as_markdown(globals()[found[2]]()), page)


def take_over(full: Path, untrained: Iterable[Path]) -> None:
    """Keep a run's scores, without the metrics that no page shows, and its figures."""
    for name, folders in (("summary", [full]), ("untrained", untrained)):
        summary = pd.concat(pd.read_csv(folder / "summary.csv") for folder in folders)
        kept = summary.query("metric in ('payoff', 'win_rate')")
        kept.to_csv(RUN / f"{name}.csv", index=False, float_format="%.10g", lineterminator="\n")
    for name in ("verdicts.csv", "people.csv"):
        shutil.copy(full / name, RUN)
    for source, name in FIGURES.items():
        shutil.copy(full / source, DOCS / name)


if __name__ == "__main__":
    if folders := list(map(Path, sys.argv[1:])):
        take_over(folders[0], folders[1:])
    for path in (DOCS.parent / "README.md", *DOCS.glob("*.md")):
        path.write_text(with_fresh_tables(path.read_text("utf-8")), "utf-8", newline="\n")
