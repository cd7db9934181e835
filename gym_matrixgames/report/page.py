"""Writing a document: its figures as PNG and PDF, and one self-contained HTML page."""

import base64
import contextlib
import itertools
from importlib import resources
from pathlib import Path

import jinja2

from gym_matrixgames.display.document import Document, Picture, Table
from gym_matrixgames.display.style import check_letters, encoded
from gym_matrixgames.support.files import write_unless_locked
from gym_matrixgames.support.processes import Failure, run_tasks


def write_page(document: Document, folder: Path, processes: int = 1) -> Path:
    pictures = document.pictures()
    check_letters(picture.figure for picture in pictures)
    # A process takes as long to start as two figures do to draw.
    processes = max(min(processes, len(pictures) // 4), 1)
    with contextlib.closing(run_tasks(_png_and_pdf, pictures, processes)) as drawn:
        for picture, files in drawn:
            if isinstance(files, Failure):
                raise ValueError(f"The figure {picture.name} could not be drawn. {files}")
            picture.png = files["png"]
            for kind, content in files.items():
                write_unless_locked(folder / "figures" / f"{picture.name}.{kind}", content)
    write_unless_locked(folder / "report.html", as_html(document))
    return folder / "report.html"


def _png_and_pdf(picture: Picture) -> dict[str, bytes]:
    return {kind: encoded(picture.figure, kind) for kind in ("png", "pdf")}


def _kind(block: object) -> str:
    if isinstance(block, Picture):
        return "row" if block.narrow else "picture"
    return "table" if isinstance(block, Table) else "text"


def as_html(document: Document) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode("ascii")
    environment.filters["by_kind"] = lambda blocks: itertools.groupby(blocks, _kind)
    source = resources.files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    return environment.from_string(source).render(document=document)
