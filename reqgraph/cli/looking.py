"""Commands that show the graph: status, list, show."""

from typing import Annotated, Literal

import typer

from reqgraph.cli.app import Json, app, open_project
from reqgraph.cli.details import print_item, print_link, print_links, print_problems
from reqgraph.cli.output import count, print_json, print_table, say
from reqgraph.errors import ReqgraphError


@app.command()
def status(context: typer.Context, as_json: Json = False) -> None:
    """Show the sources, the coverage and what waits for a decision."""
    state = open_project(context).status()
    if as_json:
        print_json(state)
        return
    print_table(("source", "kind", "items"), state.sources)
    say(
        f"\n{count(state.requirements, 'requirement')}: {state.implemented:,} with code and "
        f"{state.verified:,} with tests, by declared and approved links."
    )
    links = ", ".join(f"{number:,} {name}" for name, number in state.links.items())
    say(f"Links: {links or 'none'}.")
    if state.retired:
        say(f"Retired: {count(state.retired, 'item')}.")
    if waiting := state.links.get("proposed", 0) + state.suspect:
        say(f"Waiting in `reqgraph queue`: {waiting:,}, of them {state.suspect:,} suspect.")
    print_problems("Stated links that cannot be made", state.dangling)


@app.command("list")
def list_(
    context: typer.Context,
    what: Literal["requirements", "reviews", "links"],
    status: Annotated[
        str | None, typer.Option(help="proposed, declared, approved or rejected.")
    ] = None,
    relation: Annotated[str | None, typer.Option(help="Only this relation and its kinds.")] = None,
    suspect: Annotated[bool, typer.Option("--suspect", help="Only suspect links.")] = False,
    as_json: Json = False,
) -> None:
    """List the requirements, the reviews or the links."""
    project = open_project(context)
    if what == "links":
        links = project.links(status=status, relation=relation, suspect=suspect or None)
        (print_json if as_json else print_links)(links)
    elif status or relation or suspect:
        raise ReqgraphError("--status, --relation and --suspect are for `list links`.")
    else:
        items = project.requirements() if what == "requirements" else project.reviews()
        if as_json:
            print_json(items)
        else:
            rows = [(r.id, f"{r.title}: {r.text}" if r.title else r.text) for r in items]
            print_table(("id", "text"), rows)


@app.command()
def show(
    context: typer.Context,
    name: Annotated[
        str, typer.Argument(metavar="ID", help="A key, a path, a class or a link's id.")
    ],
    as_json: Json = False,
) -> None:
    """Show an item and its links, or a link and its history."""
    from reqgraph.project.records import LinkDetail

    detail = open_project(context).show(name)
    if as_json:
        print_json(detail)
    elif isinstance(detail, LinkDetail):
        print_link(detail)
    else:
        print_item(detail.item, everything=True)
        say()
        print_links(detail.links)
