"""Options that several commands have in common."""

from typing import Annotated

import typer

GAME_HELP = 'A catalogue name, a file, or the stone game: stones, or "stones(21, takes=[1,2,3])".'
GameFor = Annotated[
    str | None, typer.Option(help=f"{GAME_HELP} Default: chaves, or stones for stone players.")
]
Seed = Annotated[int, typer.Option(help="The seed that every random draw comes from.")]
Rounds = Annotated[int | None, typer.Option(help="Rounds in a match. Default: 200.")]
StoneGames = Annotated[
    int | None,
    typer.Option(help="Stone games in a run, through which players learn. Default: 1000."),
]
Jobs = Annotated[int | None, typer.Option(help="Worker processes. Default: one a core, at most 8.")]
Resume = Annotated[
    bool,
    typer.Option(
        "--resume", help="Your own code and files are unchanged: keep their finished jobs."
    ),
]
