"""Commands for a Neo4j server: copy, browser."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from reqgraph.cli.app import Json, app, open_project
from reqgraph.cli.output import count, print_json, progress_bars, say


@app.command()
def copy(
    context: typer.Context,
    to: Annotated[
        Literal["neo4j", "embedded"], typer.Option(help="The store that is still empty.")
    ],
    as_json: Json = False,
) -> None:
    """Copy the whole project into Neo4j, or out of it."""
    with progress_bars() as progress:
        copied = open_project(context).copy(to, progress=progress)
    if as_json:
        print_json(copied)
        return
    say(f"Copied {count(copied.nodes, 'node')} and {count(copied.links, 'link')}.")
    say("Commands use Neo4j while REQGRAPH_NEO4J_URI is set, and else the project folder.")


@app.command()
def browser(
    folder: Annotated[Path, typer.Argument(help="Where the two files go.")] = Path(),
    as_json: Json = False,
) -> None:
    """Write a style and saved questions for Neo4j Browser."""
    from reqgraph.project.files import write_browser_files

    files = [str(path) for path in write_browser_files(folder)]
    if as_json:
        print_json({"files": files})
    else:
        say(f"Wrote {' and '.join(files)}. Drop each onto Neo4j Browser.")
