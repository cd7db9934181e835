"""matrixgames match"""

from typing import Annotated, Any

from typer import Argument, Option

from gym_matrixgames.display.terminal import make_console, print_table
from gym_matrixgames.games.stones import StoneGame
from gym_matrixgames.players.result_tables import matches_table, stone_runs_table
from gym_matrixgames.players.simulation import simulate, simulate_stones

from .options import GameFor, Rounds, Seed, StoneGames, game_for, sizes_for, with_reading_flags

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
    **reading: Any,
) -> None:
    """Play two players, and show payoff, regret and exploitability."""
    played, names = game_for(game, reading, player), (player, opponent)
    length, count = sizes_for(played, SIZES, rounds=rounds, matches=matches, games=games, runs=runs)
    how: dict[str, Any] = {"seed": seed, "threads": -1}
    if isinstance(played, StoneGame):
        stone_runs = simulate_stones(
            player, opponent, **played.options(), games=length, runs=count, **how
        )
        table = stone_runs_table(names, stone_runs)
    else:
        run = simulate(*names, played, rounds=length, matches=count, exact=True, **how)
        table = matches_table(names, played, length, run)
    print_table(make_console(), table)
