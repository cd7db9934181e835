"""What several commands share: their flags, the game that they name, and how much is played."""

import functools
import inspect
import os
import sys
from collections.abc import Callable
from typing import Annotated, Any

from typer import Option
from typer.core import TyperCommand

from gym_matrixgames.display.terminal import printable
from gym_matrixgames.games.loading import load_either
from gym_matrixgames.games.matrix import Game
from gym_matrixgames.games.stones import StoneGame
from gym_matrixgames.players.registry import PlayerLike, make_player
from gym_matrixgames_agents import StonePlayer

GAME_HELP = 'A catalogue name, a file, or the stone game: stones, or "stones(21, takes=[1,2,3])".'
GameFor = Annotated[
    str | None, Option(help=f"{GAME_HELP} Default: chaves, or stones for stone players.")
]
Seed = Annotated[int, Option(help="The seed that every random draw comes from.")]
Rounds = Annotated[int | None, Option(help="Rounds in a match. Default: 200.")]
StoneGames = Annotated[
    int | None, Option(help="Stone games in a run, through which players learn. Default: 1000.")
]
Jobs = Annotated[int | None, Option(help="Worker processes. Default: one a core, at most 8.")]

SHOWN_LABELS = 6
READING = "Only if a game file is misread"
_FLAGS: dict[str, tuple[Any, str]] = {
    "header": (bool, "Whether its first row of numbers names the columns, or states the size."),
    "labels": (bool, "Whether its first column names the rows."),
    "delimiter": (str, "The sign between cells, or tab or space."),
    "decimal": (str, "Its decimal sign. With a point, 3,5 is a pair."),
    "two_matrices": (bool, "Whether it has a matrix for each player."),
    "summaries": (bool, "Whether it has totals, means, minima or maxima to leave out."),
    "comments": (bool, "Whether its lines that start with # are comments."),
    "cell_lines": (bool, "Whether each line is one cell: two moves, then the payoffs."),
}


def with_reading_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Put the flags in the place of a command's `**reading`, which gets those that were given."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        command(**{k: v for k, v in arguments.items() if k not in _FLAGS or v is not None})

    *parameters, _ = inspect.signature(command).parameters.values()
    for name, (kind, text) in _FLAGS.items():
        flag = Annotated[kind | None, Option(help=text, show_default=False)]  # type: ignore[valid-type]
        parameters.append(
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=flag)
        )
    # Typer builds a command from these two.
    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


class Command(TyperCommand):
    """Lists the flags for reading a game file last, under a heading of their own."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": [], READING: []}
        for parameter in self.get_params(ctx):
            title = "Arguments" if parameter.param_type_name == "argument" else "Options"
            if record := parameter.get_help_record(ctx):
                sections[READING if parameter.name in _FLAGS else title].append(record)
        for title, records in sections.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records)


def load_and_describe(spec: str, reading: dict[str, Any]) -> Game | StoneGame:
    """Load a game. If it is a matrix from a file, say on standard error how it was read."""
    game = load_either(spec, **reading)
    if isinstance(game, Game) and os.path.exists(os.path.expanduser(spec)):  # noqa: PTH110, PTH111
        rows, columns = game.payoffs.shape
        line = (
            f"Read {spec}: {rows}x{columns}, {'' if game.zero_sum else 'not '}zero-sum; "
            f"rows {_listed(game.row_labels)}; columns {_listed(game.column_labels)}."
        )
        print(" ".join(printable(line).split()), file=sys.stderr)
    return game


def _listed(labels: tuple[str, ...]) -> str:
    if labels == tuple(map(str, range(len(labels)))):
        return "numbered from 0"
    if len(labels) > SHOWN_LABELS:
        labels = (*labels[: SHOWN_LABELS - 2], "...", labels[-1])
    return ", ".join(labels)


def game_for(spec: str | None, reading: dict[str, Any], player: PlayerLike) -> Game | StoneGame:
    """Load the game that was asked for, or else the standard one of the player's kind."""
    if spec is None:
        spec = "stones" if isinstance(make_player(player), StonePlayer) else "chaves"
    return load_and_describe(spec, reading)
