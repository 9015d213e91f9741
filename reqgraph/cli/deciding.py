"""Commands that record a decision: approve, reject, undo, link."""

from typing import TYPE_CHECKING, Annotated

import typer

from reqgraph.cli.app import Json, app, open_project
from reqgraph.cli.details import print_links
from reqgraph.cli.output import print_json, say

if TYPE_CHECKING:
    from reqgraph.project.records import LinkRecord

Ids = Annotated[list[str], typer.Argument(metavar="ID...", help="Ids from `reqgraph list links`.")]
Note = Annotated[str, typer.Option(help="A reason to keep with the decision.")]


@app.command()
def approve(context: typer.Context, ids: Ids, note: Note = "", as_json: Json = False) -> None:
    """Make proposed links facts, or confirm suspect ones."""
    _print(open_project(context).approve(*ids, note=note), as_json)


@app.command()
def reject(context: typer.Context, ids: Ids, note: Note = "", as_json: Json = False) -> None:
    """Refuse links. They are not proposed again."""
    _print(open_project(context).reject(*ids, note=note), as_json)


@app.command()
def undo(context: typer.Context, ids: Ids, note: Note = "", as_json: Json = False) -> None:
    """Take back the last decision on each link."""
    links = open_project(context).undo(*ids, note=note)
    if links or as_json:
        _print(links, as_json)
    for gone in () if as_json else sorted(set(ids) - {link.id for link in links}):
        say(f"{gone} was made by hand, and is now removed.")


@app.command()
def link(
    context: typer.Context,
    source: str,
    relation: str,
    target: str,
    note: Note = "",
    as_json: Json = False,
) -> None:
    """Add a link by hand. For example: link PAY-3 implementedBy LimitPolicy"""
    _print([open_project(context).link(source, relation, target, note=note)], as_json)


def _print(links: "list[LinkRecord]", as_json: bool) -> None:
    (print_json if as_json else print_links)(links)
