"""Commands that show the graph: status, show."""

from typing import Annotated

import typer

from reqgraph.cli.app import Json, app, open_project
from reqgraph.cli.details import (
    print_changes,
    print_item,
    print_link,
    print_links,
    print_problems,
    print_reading,
    print_risk,
)
from reqgraph.cli.output import count, print_json, print_table, say


@app.command()
def status(context: typer.Context, as_json: Json = False) -> None:
    """Show the sources, the coverage and what waits for a decision."""
    state = open_project(context).status()
    if as_json:
        print_json(state)
        return
    print_table(("source", "kind", "items", "version"), [source[:4] for source in state.sources])
    say(
        f"\n{count(state.requirements, 'requirement')}: {state.implemented:,} with code and "
        f"{state.verified:,} with tests, by declared and approved links."
    )
    links = ", ".join(f"{number:,} {name}" for name, number in state.links.items())
    say(f"Links: {links or 'none'}.")
    if state.retired:
        say(f"Retired: {count(state.retired, 'item')}.")
    if waiting := state.links.get("proposed", 0) + state.suspect:
        suspect = f", of them {state.suspect:,} suspect" * bool(state.suspect)
        say(f"Waiting in `reqgraph queue`: {waiting:,}{suspect}.")
    if state.changes:
        say(f"Waiting in `reqgraph list changes`: {state.changes:,}.")
    print_problems("Stated links that cannot be made", state.dangling)


@app.command()
def show(
    context: typer.Context,
    name: Annotated[
        str, typer.Argument(metavar="ID", help="A key, a path, a class or a link's id.")
    ],
    as_json: Json = False,
) -> None:
    """Show an item and its links, or a link and its history."""
    from reqgraph.project.views.records import ItemDetail, LinkDetail

    detail = open_project(context).show(name)
    if as_json:
        print_json(detail)
    elif isinstance(detail, LinkDetail):
        print_link(detail)
    elif not isinstance(detail, ItemDetail):
        print_changes([detail])
    else:
        print_item(detail.item, everything=True)
        print_reading(detail)
        print_risk(detail.risk)
        say()
        print_links(sorted(detail.links, key=lambda link: link.status == "proposed"))
