"""matrixgames tournament"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .experiment import run_experiment
from .games import commands_for
from .reading import with_reading_flags
from .shared import GameFor, Jobs, Resume, Rounds, Seed, StoneGames

SIZES = {"rounds": 200, "matches": 200, "games": 1000, "runs": 10}


@with_reading_flags
def tournament(
    players: Annotated[
        list[str], Argument(help="Two or more players, each as spec or as Label=spec.")
    ],
    game: GameFor = None,
    rounds: Rounds = None,
    matches: Annotated[
        int | None, Option(help="Matches for each pair and seed. Default: 200.")
    ] = None,
    games: StoneGames = None,
    runs: Annotated[
        int | None, Option(help="Stone runs for each pair and seed. Default: 10.")
    ] = None,
    seeds: Annotated[int, Option(help="How many independent seeds.")] = 10,
    seed: Seed = 0,
    jobs: Jobs = None,
    out: Annotated[
        Path | None,
        Option(help="The results folder. Default: one in results/ named for this tournament."),
    ] = None,
    resume: Resume = False,
    **reading: Any,
) -> None:
    """Play a round robin, with every player in both seats."""
    from gym_matrixgames.benchmark.experiment import split_label

    specs = [split_label(player)[1] for player in players]
    if len(set(specs)) < 2:
        raise ValueError(
            "A tournament needs two different players or more, as in: mb1 mb2 minimax."
        )
    given = {"rounds": rounds, "matches": matches, "games": games, "runs": runs}
    length, repeats = commands_for(game, reading, specs[0]).sizes(SIZES, **given).values()
    cast = {"protocols": "tournament", "games": game or [], "agents": players, "opponents": players}
    sizes = {"rounds": length, "matches": repeats, "seeds": seeds, "seed": seed}
    run_experiment(cast | sizes | reading | {"out": out, "jobs": jobs, "resume": resume})
