"""matrixgames reproduce"""

from pathlib import Path
from typing import Annotated

from typer import Option

from gym_matrixgames.display.terminal import make_console, print_table, printable

from .options import Seed


def reproduce(
    out: Annotated[Path, Option(help="The folder to write to.")] = Path("results/reproduction"),
    runs: Annotated[int, Option(help="Matches, or stone runs, for each mean.")] = 1000,
    seed: Seed = 0,
) -> None:
    """Check the 1974 paper and the stone-game study, table by table and claim by claim."""
    from gym_matrixgames.report.reproduction import write_reproduction
    from gym_matrixgames.reproduction.claims import judge
    from gym_matrixgames.reproduction.comparison import all_records
    from gym_matrixgames.reproduction.runs import Runs

    made = Runs(runs, seed)
    out.mkdir(parents=True, exist_ok=True)
    if (out / "report.html").exists() and not (out / "claims.csv").exists():
        raise ValueError(f"{out} holds another report, which would be lost. Choose another --out.")
    with make_console(stderr=True).status("Running both sources' experiments"):
        claims = judge(made)
        document = write_reproduction(out, made, claims, all_records(made, claims))
    print_table(console := make_console(), next(t for t in document.tables() if not t.folded))
    for sentence in document.lead:
        console.print(printable(sentence) + "\n")
    console.print(printable(f"The report is {out / 'report.html'}"), soft_wrap=True)
