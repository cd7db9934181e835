"""matrixgames tournament"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .shared import GameFor, Jobs, Seed, run_experiment


def tournament(
    players: Annotated[list[str], Argument(help="Two or more players.")],
    game: GameFor = None,
    rounds: Annotated[int, Option(help="Rounds in a match.")] = 200,
    matches: Annotated[int, Option(help="Matches or stone games for each pair and seed.")] = 200,
    seeds: Annotated[int, Option(help="How many independent seeds.")] = 10,
    seed: Seed = 0,
    jobs: Jobs = None,
    out: Annotated[
        Path | None,
        Option(help="The results folder. Default: one in results/ named for this tournament."),
    ] = None,
) -> None:
    """Play a round robin, with every player in both seats."""
    from gym_matrixgames.experiments.benchmark.config import TOURNAMENT

    if len(set(players)) < 2:
        raise ValueError(
            "A tournament needs two different players or more, as in: mb1 mb2 minimax."
        )
    settings = {
        "protocols": TOURNAMENT,
        "games": game or [],
        "agents": players,
        "opponents": players,
    }
    sizes = {"rounds": rounds, "matches": matches, "seeds": seeds, "seed": seed}
    run_experiment(settings | sizes, out, jobs)
