"""The command that writes the report."""

from pathlib import Path
from typing import Annotated

import typer

from reqgraph.cli.app import Json, app, open_project
from reqgraph.cli.output import print_written


@app.command()
def report(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE.html")],
    title: Annotated[str, typer.Option(help="By default, the name of the folder.")] = "",
    as_json: Json = False,
) -> None:
    """Write coverage, traces, risks and decisions as one page for an auditor."""
    open_project(context).report(file, title=title)
    print_written(file, as_json)
