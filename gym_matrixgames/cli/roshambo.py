"""matrixgames roshambo"""

from pathlib import Path
from typing import Annotated

from rich.text import Text
from typer import Argument, Option

from gym_matrixgames.display.document import Cell, Table
from gym_matrixgames.display.terminal import make_console, print_table, printable
from gym_matrixgames.engine.clock import cpu_clock
from gym_matrixgames.report.text_tables import as_csv
from gym_matrixgames.support.files import write_atomically
from gym_matrixgames.support.processes import worker_count
from gym_matrixgames.support.statistics import Estimate, estimate
from gym_matrixgames_agents import checks

from .options import Jobs, Seed

TRAIN_STEPS = 2_048_000
UNIFORM_BIAS = 2.19 * (1000 * 2 / 3) ** 0.5
"""The expected largest of 43 standard normals, times the deviation of one random match."""


def roshambo(
    agents: Annotated[
        list[str],
        Argument(help="The benchmark's agents: ensemble, say, or ppo, which trains first."),
    ],
    matches: Annotated[int, Option(help="Matches of 1,000 throws against each bot.")] = 50,
    seed: Seed = 0,
    jobs: Jobs = None,
    out: Annotated[
        Path | None, Option(help="A CSV file for the mean total against each bot.")
    ] = None,
    train_steps: Annotated[
        int | None, Option(help="The training budget. Default: 2048000.")
    ] = None,
    save: Annotated[Path | None, Option(help="A file for the trained policy.")] = None,
) -> None:
    """Score agents against the 43 bots of the RoShamBo competitions."""
    from gym_matrixgames.benchmark import roshambo as bots
    from gym_matrixgames.benchmark.experiment import make_experiment
    from gym_matrixgames.benchmark.lineups import HALF_A
    from gym_matrixgames.benchmark.plan import make_plan
    from gym_matrixgames.policies.policy_files import zip_path
    from gym_matrixgames.report.progress import progress_bar

    save = save and zip_path(save)
    for flag, path in (("--out", out), ("--save", save)):
        if path is not None and path.exists():
            raise ValueError(f"{path} already exists. Choose another {flag}.")
    settings: dict[str, object] = {
        "agents": agents,
        "opponents": "roshambo",
        "seeds": 1,
        "seed": seed,
    }
    settings["matches"] = checks.whole("matches", matches, 2)
    settings["train_steps"] = TRAIN_STEPS if train_steps is None else train_steps
    plan, workers = make_plan(make_experiment(settings)), worker_count(jobs)
    learners = [job.agent.learner for job in plan.jobs if job.agent.learner.trains]
    if train_steps and not learners:
        raise ValueError("--train-steps is for an agent that trains, such as ppo. Add one.")
    if save and sum(learner.family in ("network", "own policy") for learner in learners) != 1:
        raise ValueError("--save is for one network, such as ppo, or one PolicyLearner. Name one.")

    trained = []
    for job in plan.jobs:
        with make_console(stderr=True).status(Text(f"Training {job.agent.spec}")):
            began = cpu_clock()
            trained.append((job, result := bots.train(job)))
        if result.steps:
            cost = f"{result.steps:,} steps, in {cpu_clock() - began:.0f} CPU-seconds"
            print(printable(f"Trained {job.agent.spec} for {cost}."))
        if save and result.policy:
            write_atomically(save, result.policy)
    with progress_bar("Pairings") as show:
        by_spec = bots.play_the_bots(trained, workers, show)

    (table,) = plan.tables
    totals = {
        table.labels.get(agent, agent): {table.opponents[bot].label: t for bot, t in won.items()}
        for agent, won in by_spec.items()
    }
    seen = [bot.label for bot in table.opponents.values() if HALF_A in bot.groups]

    def cell(found: Estimate) -> Cell:
        return Cell(f"{found.mean:.1f} [{found.low:.1f}, {found.high:.1f}]", found.mean)

    rows = []
    for agent, against in totals.items():
        *three, worst_bot = bots.scores(against)
        halves = [
            bots.scores({b: t for b, t in against.items() if (b in seen) == half})
            for half in (True, False)
        ]
        rows.append(
            [
                Cell(agent),
                *map(cell, three),
                Cell(worst_bot),
                *(cell(half.population_return) for half in halves),
            ]
        )
    rows.sort(key=lambda row: -(row[3].number or 0))
    header = [
        "Agent",
        "Population return",
        "Exploitability",
        "Aggregate",
        "Worst bot",
        "Return, half A",
        "Return, half B",
    ]
    note = (
        "Totals over 1,000 throws, with 95% intervals. Exploitability is the largest of 43 noisy "
        "means, so in a small sample it is biased upward, and the aggregate downward: uniform "
        "play, whose true value is 0, is expected to measure about "
        f"{UNIFORM_BIAS / matches**0.5:.0f} at {matches:,} matches per bot. Our agents' "
        "settings were chosen on half A of the bots, and half B is the rest."
    )
    print_table(
        make_console(), Table(f"RoShamBo: {matches:,} matches against each bot", header, rows, note)
    )
    if out is not None:
        records = [
            {"agent": agent, "bot": bot, "half": "A" if bot in seen else "B", "matches": matches}
            | estimate(won)._asdict()
            for agent, against in totals.items()
            for bot, won in against.items()
        ]
        write_atomically(out, as_csv(records))
