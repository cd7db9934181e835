"""matrixgames match"""

import contextlib
import math
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from gym_matrixgames.display.terminal import make_console, print_table
from gym_matrixgames.games.loading import sizes_for
from gym_matrixgames.games.stones import StoneGame
from gym_matrixgames.players.registry import PlayerLike, as_folder
from gym_matrixgames.players.results import Matches, StoneRuns
from gym_matrixgames.players.simulation import simulate, simulate_stones
from gym_matrixgames.support.files import write_atomically

from .options import GameFor, Rounds, Seed, StoneGames, game_for, with_reading_flags

SIZES = {"rounds": 200, "matches": 1000, "games": 1000, "runs": 500}


@with_reading_flags
def match(
    player: Annotated[str, Argument(help="The row player, or the stone game's agent.")],
    opponent: Annotated[str, Argument(help="The other player.")],
    game: GameFor = None,
    rounds: Rounds = None,
    matches: Annotated[int | None, Option(help="Independent matches. Default: 1000.")] = None,
    games: StoneGames = None,
    runs: Annotated[int | None, Option(help="Independent stone runs. Default: 500.")] = None,
    seed: Seed = 0,
    figure: Annotated[
        Path | None,
        Option(help="Draw the first match, or what a stone player learns: a .png, .pdf or .svg."),
    ] = None,
    **reading: Any,
) -> None:
    """Play two players, and show payoff, regret and exploitability.

    A player may be a submission's folder. It then runs as in a tournament, with no limits.
    """
    if figure:
        from gym_matrixgames.display.style import encoded, format_of

        kind = format_of(figure)
    with player_named(player) as first, player_named(opponent) as second:
        played = game_for(game, reading, first)
        sizes = {"rounds": rounds, "matches": matches, "games": games, "runs": runs}
        length, count = sizes_for(played, SIZES, **sizes)

        def play(count: int, to_draw: bool = False) -> Matches | StoneRuns:
            how: dict[str, Any] = {"seed": seed, "threads": -1}
            result: Matches | StoneRuns
            if isinstance(played, StoneGame):
                how |= played.options() | {"keep_players": to_draw}
                result = simulate_stones(first, second, games=length, runs=count, **how)
            else:
                how |= {"exact": True, "strategies": to_draw}
                result = simulate(first, second, played, rounds=length, matches=count, **how)
            result._names = player, opponent
            return result

        result = play(count)
        print_table(make_console(), result._table())
        if figure:
            first_again = play(1, to_draw=True)
            if isinstance(result, StoneRuns) and isinstance(first_again, StoneRuns):
                first_again.wins = result.wins  # The learning curve is of all the runs.
            write_atomically(figure, encoded(first_again.plot(), kind))


@contextlib.contextmanager
def player_named(name: str) -> Iterator[PlayerLike]:
    """Give a spec as it is, or start the submission in a folder."""
    if (folder := as_folder(name)) is None:
        yield name
        return
    from gym_matrixgames.tournament.entries import Submission
    from gym_matrixgames.tournament.host import Conditions
    from gym_matrixgames.tournament.planning import describe
    from gym_matrixgames.tournament.remote import process_pool, remote_player

    conditions = Conditions(seconds=math.inf, gigabytes=None, may_print=True)
    with process_pool(conditions) as pool:
        process = pool.get(Submission(folder).recipe(name))
        about = process.examine(describe)
        if about.missing_method:
            warnings.warn(f"{name}: {about.missing_method}", stacklevel=1)
        yield remote_player(process, about.kind)
