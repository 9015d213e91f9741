"""The command that writes the dependency structure matrix."""

from pathlib import Path
from typing import Annotated

import typer

from reqgraph.cli.app import Json, app, open_project
from reqgraph.cli.output import count, print_json, say


@app.command()
def matrix(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE.csv|FILE.svg")],
    proposed: Annotated[bool, typer.Option("--proposed", help="Show proposals too.")] = False,
    as_json: Json = False,
) -> None:
    """Write which requirements depend on which, as a matrix in clusters."""
    found = open_project(context).matrix(file, proposed=proposed)
    if as_json:
        print_json({"file": str(file), **found._asdict()})
        return
    proposals = sum(mark.status == "proposed" for mark in found.marks)
    say(
        f"Wrote {file}: {count(len(found.rows), 'requirement')} in "
        f"{count(found.rows[-1].cluster, 'cluster')}, with {count(len(found.marks), 'link')}"
        + f" ({proposals:,} proposed)" * proposed
        + f". Left out: {count(found.unlinked, 'requirement')} with no such link."
    )
