"""The `matrixgames` command: its subcommands, and how it reports mistakes."""

import io
import os
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from gym_matrixgames.display.terminal import PLAIN_LETTERS, printable
from gym_matrixgames.support.errors import describe_error, place_in_users_code
from gym_matrixgames.support.version import __version__

from .benchmark import benchmark, report, tournament
from .listing import list_command
from .match import match
from .options import Command
from .play import play
from .recorded import recorded
from .reproduce import reproduce
from .roshambo import roshambo
from .solve import solve

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    benchmark,
    tournament,
    report,
    reproduce,
    roshambo,
    recorded,
    match,
    play,
    solve,
    list_command,
):
    app.command(command.__name__.removesuffix("_command"), cls=Command)(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"matrixgames {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """How well does a learner exploit an imperfect opponent?"""


def _warning_printer() -> Callable[..., None]:
    """Make a `showwarning` that prints each warning once, as one line, without file and line."""
    shown = set()

    def show(message: Warning | str, *_: object, **__: object) -> None:
        line = " ".join(printable(str(message)).split())
        if line not in shown:
            shown.add(line)
            print(f"Warning: {line}", file=sys.stderr)

    return show


def main(arguments: list[str] | None = None) -> None:
    """Run the `matrixgames` command, with its warnings and errors as plain messages.

    It exits with 0, with 1 if some jobs failed, with 2 after a mistake, or with 130 after Ctrl-C.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and stream.encoding.lower() != "utf-8":
            stream.reconfigure(errors=PLAIN_LETTERS)
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))  # So that module:Class finds a file in this folder.
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _warning_printer()
            app(arguments, prog_name="matrixgames")
    except Exception as error:
        expected = isinstance(error, ValueError | OSError | MemoryError | ImportError)
        if os.environ.get("MATRIXGAMES_DEBUG") or not (expected or place_in_users_code(error)):
            raise
        print(f"Error: {printable(describe_error(error))}", file=sys.stderr)
        sys.exit(2)
