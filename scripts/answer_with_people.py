"""Score a full run's agents for rock, paper, scissors on recorded people, to complete its answer.

python scripts/answer_with_people.py results/full v2.csv v3.csv

It adds people.csv, answer-with-people.md and answer-with-people.png to the run's folder.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import gym_matrixgames as mg
from gym_matrixgames.benchmark.experiment import make_experiment, split_label
from gym_matrixgames.benchmark.leaderboard import Leaderboard, Row
from gym_matrixgames.benchmark.plan import make_plan
from gym_matrixgames.benchmark.records import ARGMAX, SAMPLED
from gym_matrixgames.benchmark.roshambo import train
from gym_matrixgames.benchmark.store import Store
from gym_matrixgames.display.style import drawing, encoded
from gym_matrixgames.players.paper import NINE_MODELS
from gym_matrixgames.report import answer
from gym_matrixgames.report.text_tables import as_csv, as_markdown
from gym_matrixgames.sb3.storage import load_policy
from gym_matrixgames.support.processes import Failure, run_tasks, usable_cores
from gym_matrixgames.support.statistics import estimate
from gym_matrixgames.support.types import Floats
from gym_matrixgames_agents.player import AnyPlayer

ALSO_SCORED = "ppo", "neural", "best_context('blend')"
MORE_CLASSIC_RULES = *NINE_MODELS, "mb2(window=3)"
EVERYBODY = "(all)"


def players_of(row: Row, table: Leaderboard, store: Store) -> Iterator[AnyPlayer]:
    """The agent as each seed's training left it."""
    if row.family == "network":
        for name in table.plan.jobs:
            if (result := store.result(name)) and result.agent == row.agent:
                yield load_policy(store.policy_path(name), deterministic=row.mode == ARGMAX)
    elif row.family == "table":  # It is not saved, but the same seeds train the same tables.
        settings = {"agents": row.agent, "opponents": "roshambo", "seeds": len(table.seeds)}
        settings |= {"rounds": table.plan.budget.rounds}
        settings |= {"train_steps": table.plan.budget.train_steps}
        settings |= {"seed": store.manifest()["experiment"]["seed"]}
        jobs = make_plan(make_experiment(settings)).jobs
        done = run_tasks(train, jobs, usable_cores())
        for _, trained in sorted(done, key=lambda pair: pair[0].seed):
            if isinstance(trained, Failure):
                raise ValueError(f"{row.label} could not be trained again. {trained}")
            yield trained.players[SAMPLED]
    else:
        yield mg.make_player(row.agent)


def payoffs(players: list[AnyPlayer], files: list[Path]) -> dict[str, Floats]:
    """By file, and for all the files together: each player's payoff against each person."""
    found = {
        file.stem: np.array([mg.score_recorded(each, file).expected_payoffs for each in players])
        for file in files
    }
    return found | {EVERYBODY: np.hstack(list(found.values()))}


def main(folder: Path, files: list[Path], others: list[str]) -> None:
    tables = (store := Store(folder)).leaderboards()
    bots = next((t for t in tables if t.plan.outside == "roshambo" and t.plan.answer), None)
    if bots is None or bots.missing or bots.plan.answer["deep"].agent not in bots.plan.agents:
        raise ValueError(f"{folder} needs a finished full run, with the extras sb3 and roshambo.")
    if len({file.stem for file in files}) < len(files):
        raise ValueError("Two files have the same name. Rename one.")
    contenders = dict(bots.plan.answer)
    wanted = [*(agent for pair in contenders.values() for agent in pair), *ALSO_SCORED]
    rows = {row.agent: row for row in bots.judged_rows if row.agent in wanted}
    scores = {a: payoffs(list(players_of(row, bots, store)), files) for a, row in rows.items()}
    scores |= {spec: payoffs([mg.make_player(spec)], files) for spec in MORE_CLASSIC_RULES}
    scores |= {
        label or spec: payoffs([mg.make_player(spec)], files)
        for label, spec in map(split_label, others)
    }
    labels = {agent: rows[agent].label if agent in rows else agent for agent in scores}

    # A recording cannot read a rule, so another one than against the bots may be the best.
    rules = contenders["classic"].agent, *MORE_CLASSIC_RULES
    best_rule = max(rules, key=lambda rule: scores[rule][EVERYBODY].mean())
    contenders["classic"] = contenders["classic"]._replace(agent=best_rule)

    # Each agent's mean, and the leads that the manual quotes, with intervals over people and seeds.
    deep, control = contenders["deep"]
    pairs = [(deep, other) for other in (best_rule, control, "ensemble")]
    records = []
    for agent, less in [*((agent, None) for agent in scores), *pairs]:
        for people, found in scores[agent].items():
            names = {"agent_label": labels[agent], "less": labels[less] if less else None}
            gaps = found - (scores[less][people] if less else 0)
            _, low, high = estimate(gaps.mean(axis=1))
            record = names | {"people": people} | estimate(gaps.mean(axis=0))._asdict()
            records.append(record | {"seeds": len(gaps), "seeds_low": low, "seeds_high": high})
    (folder / "people.csv").write_text(as_csv(records), encoding="utf-8")

    steps = {agent: row.training_steps for agent, row in rows.items()}
    entries = {
        (family, is_control): answer.Entry(
            labels[agent], float(scores[agent][EVERYBODY].mean()), steps.get(agent)
        )
        for family, pair in contenders.items()
        for is_control, agent in zip((False, True), pair, strict=True)
    }
    title = f"rps, {scores[deep][EVERYBODY].shape[1]} recorded people"
    tests = answer.tests_in(tables)
    tests.insert(2, answer.Test(title, "payoff per round", bots.span, entries))
    print(text := as_markdown(answer.answer_table(tests)))
    (folder / "answer-with-people.md").write_text(text, encoding="utf-8")
    with drawing():
        figure = answer.answer_figure(tests).figure
    (folder / "answer-with-people.png").write_bytes(encoded(figure, "png"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the results of the full preset")
    parser.add_argument("files", type=Path, nargs="+", help="files for matrixgames recorded")
    parser.add_argument("--agent", dest="others", action="append", default=[], help="one more")
    try:
        main(**vars(parser.parse_args()))
    except (ValueError, OSError) as error:
        parser.error(str(error))
