"""matrixgames match"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from gym_matrixgames.display.terminal import make_console, print_table
from gym_matrixgames.games.loading import sizes_for
from gym_matrixgames.games.stones import StoneGame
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
    """Play two players, and show payoff, regret and exploitability."""
    played, names = game_for(game, reading, player), (player, opponent)
    length, count = sizes_for(played, SIZES, rounds=rounds, matches=matches, games=games, runs=runs)
    if figure:
        from gym_matrixgames.display.style import encoded, format_of

        kind = format_of(figure)
    how: dict[str, Any] = {"seed": seed, "threads": -1}
    result: Matches | StoneRuns
    if isinstance(played, StoneGame):
        how |= played.options() | {"keep_players": bool(figure)}
        result = simulate_stones(*names, games=length, runs=count, **how)
    else:
        result = simulate(*names, played, rounds=length, matches=count, exact=True, **how)
    print_table(make_console(), result._table())
    if figure:
        if not isinstance(played, StoneGame):
            result = simulate(*names, played, rounds=length, matches=1, strategies=True, **how)
        write_atomically(figure, encoded(result.plot(), kind))
