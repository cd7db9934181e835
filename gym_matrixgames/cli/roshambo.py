"""matrixgames roshambo"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gym_matrixgames.display.document import Cell, Table
from gym_matrixgames.display.terminal import make_console, print_table
from gym_matrixgames.engine.clock import cpu_clock
from gym_matrixgames.players.registry import PlayerLike
from gym_matrixgames.report.text_tables import as_csv
from gym_matrixgames.support.files import write_atomically
from gym_matrixgames.support.processes import worker_count
from gym_matrixgames.support.statistics import Estimate, estimate
from gym_matrixgames_agents import checks

from .options import Jobs, Seed

TRAINED = "ppo"
UNIFORM_BIAS = 2.19 * (1000 * 2 / 3) ** 0.5
"""The expected largest of 43 standard normals, times the deviation of one random match."""


def roshambo(
    agents: Annotated[
        list[str], Argument(help="Players, such as ensemble; or ppo, which is trained first.")
    ],
    matches: Annotated[int, Option(help="Matches of 1,000 throws against each bot.")] = 50,
    seed: Seed = 0,
    jobs: Jobs = None,
    out: Annotated[
        Path | None, Option(help="A CSV file for the mean total against each bot.")
    ] = None,
    train_steps: Annotated[int | None, Option(help="The budget of ppo. Default: 2048000.")] = None,
    save: Annotated[Path | None, Option(help="A file for the trained ppo.")] = None,
) -> None:
    """Score agents against the 43 bots of the RoShamBo competitions."""
    from gym_matrixgames import sb3
    from gym_matrixgames.benchmark import roshambo as bots
    from gym_matrixgames.report.progress import progress_bar

    for flag, path in (("--out", out), ("--save", save)):
        if path is not None and path.exists():
            raise ValueError(f"{path} already exists. Choose another {flag}.")
    if TRAINED not in agents and (save or train_steps):
        raise ValueError(f"--save and --train-steps are for {TRAINED}. Add it to the agents.")
    checks.whole("matches", matches, 2)
    seen, workers = bots.development_bots(), worker_count(jobs)
    players: dict[str, PlayerLike] = {spec: spec for spec in agents if spec != TRAINED}
    for spec in players:
        bots.check_agent(spec)  # Before the minutes of training.
    if TRAINED in agents:
        with make_console(stderr=True).status("Training ppo, which takes a few minutes"):
            began = cpu_clock()
            model = bots.train_policy(
                bots.TRAIN_STEPS if train_steps is None else train_steps, seed
            )
        seconds = cpu_clock() - began
        print(f"Trained ppo for {model.num_timesteps:,} steps, in {seconds:.0f} CPU-seconds.")
        players[TRAINED] = sb3.as_player(model)
        if save is not None:
            sb3.save_model(model, save)
    with progress_bar("Pairings") as show:
        totals = bots.play_the_bots(players, matches, seed, workers, show)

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
        f"{UNIFORM_BIAS / matches**0.5:.0f} at {matches:,} matches per bot. Half A is the bots "
        "that ensemble and the recipe of ppo were developed on; half B was held out."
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
