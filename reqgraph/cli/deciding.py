"""Commands that record a decision: approve, reject, undo, link, label."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from reqgraph.cli.app import Json, app, assignments, open_project
from reqgraph.cli.details import print_changes, print_links
from reqgraph.cli.output import print_json, say
from reqgraph.errors import ReqgraphError

if TYPE_CHECKING:
    from reqgraph.project.deciding import Decided

Ids = Annotated[list[str], typer.Argument(metavar="ID...", help="Ids of links or changes.")]
Note = Annotated[str, typer.Option(help="A reason to keep with the decision.")]


@app.command()
def approve(
    context: typer.Context,
    ids: Ids,
    note: Note = "",
    text: Annotated[str | None, typer.Option(help="Your wording for a new requirement.")] = None,
    edits: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="FIELD=VALUE", help="Edit a change: term, name, relation, target."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Make proposed links facts, confirm suspect ones, or accept changes."""
    fields = assignments(edits, "--set")
    _print(open_project(context).approve(*ids, note=note, text=text, edits=fields), as_json)


@app.command()
def reject(context: typer.Context, ids: Ids, note: Note = "", as_json: Json = False) -> None:
    """Refuse links or changes. They are not proposed again."""
    _print(open_project(context).reject(*ids, note=note), as_json)


@app.command()
def undo(context: typer.Context, ids: Ids, note: Note = "", as_json: Json = False) -> None:
    """Take back the last decision on each link or change."""
    links = open_project(context).undo(*ids, note=note)
    if links or as_json:
        _print(links, as_json)
    for gone in (
        () if as_json else sorted({i for i in ids if i[:2] != "P-"} - {link.id for link in links})
    ):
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


@app.command()
def label(
    context: typer.Context,
    key: str,
    values: Annotated[list[str], typer.Argument(metavar="LABEL=VALUE...")],
    note: Note = "",
    as_json: Json = False,
) -> None:
    """Set a pattern, type, quality or intent. For example: label NFR-2 quality=security"""
    given = assignments(values, "label")
    if "note" in given:
        raise ReqgraphError("note is not a label. Write --note.")
    _print(open_project(context).label(key, note=note, **given), as_json)


def _print(decided: "Sequence[Decided]", as_json: bool) -> None:
    from reqgraph.project.views.records import LinkRecord

    if as_json:
        return print_json(decided)
    if changes := [each for each in decided if not isinstance(each, LinkRecord)]:
        print_changes(changes)
    if links := [each for each in decided if isinstance(each, LinkRecord)]:
        print_links(links)
    return None
