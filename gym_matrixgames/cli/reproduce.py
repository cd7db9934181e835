"""matrixgames reproduce"""

from pathlib import Path
from typing import Annotated

from typer import Option

from gym_matrixgames.report.terminal import make_console

from .shared import Seed, print_report


def reproduce(
    out: Annotated[Path, Option(help="The folder to write to.")] = Path("results/reproduction"),
    runs: Annotated[int, Option(help="Runs behind each mean.")] = 1000,
    seed: Seed = 0,
) -> None:
    """Check the 1974 paper and the stone-game report, table by table and claim by claim."""
    from gym_matrixgames.report import reproduction

    with make_console(stderr=True).status("Running both sources' experiments"):
        document = reproduction.reproduce(out, runs, seed)
    print_report(document, out, tables=1)
