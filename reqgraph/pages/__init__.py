"""The templates, styles and drawings that the report and the web app share."""

import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from reqgraph.ontology.batch import digest
from reqgraph.ontology.ratings import level_of
from reqgraph.services.matrix.drawing import matrix_svg

STATIC = Path(__file__).with_name("static")
TEMPLATES = Path(__file__).with_name("templates")


def environment(*folders: Path) -> Environment:
    """Every value is escaped, unless a drawing has already done that."""
    pages = Environment(
        loader=FileSystemLoader([*folders, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    pages.filters |= {
        "words": words,
        "level": level_of,
        "n": "{:,}".format,
        "count": lambda number, noun: f"{number:,} {noun}" + "s" * (number != 1),
        "when": lambda time: f"{time[:10]} {time[11:16]} UTC",
        "matrix_svg": lambda matrix: Markup(matrix_svg(matrix).decode()),
    }
    return pages


@cache
def words(name: str) -> str:
    """`conflictsWith` as people say it."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()


def source_hash(text: str) -> str:
    """How a content security policy names one inline script or style."""
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


def report_html(**facts: Any) -> str:
    style, script = ((STATIC / name).read_text("utf-8") for name in ("base.css", "report.js"))
    anchors = {trace.uri: f"#r-{digest(trace.uri)}" for trace in facts["traces"]}
    page = environment().get_template(
        "report.html", globals={"href": anchors.get, "anchors": anchors}
    )
    return page.render(
        style=Markup(style), script=Markup(script), script_hash=source_hash(script), **facts
    )
