"""Writing a document: its figures as PNG and PDF, and one self-contained HTML page."""

import base64
import io
import itertools
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2

from gym_matrixgames.support.writing import write_atomically

from .document import Document, Picture, Table
from .style import drawing


def write_page(document: Document, folder: Path) -> Path:
    for picture in document.pictures():
        picture.png = encoded(picture.figure, "png")
        write_atomically(folder / "figures" / f"{picture.name}.png", picture.png)
        write_atomically(folder / "figures" / f"{picture.name}.pdf", encoded(picture.figure, "pdf"))
    write_atomically(folder / "report.html", as_html(document))
    return folder / "report.html"


def encoded(figure: Any, kind: str) -> bytes:
    content = io.BytesIO()
    with drawing():
        # Without a date, the same results give the same file.
        figure.savefig(
            content, format=kind, dpi=130, metadata={"CreationDate": None} if kind == "pdf" else {}
        )
    figure.set_layout_engine("none")  # The second format need not work the layout out again.
    return content.getvalue()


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
