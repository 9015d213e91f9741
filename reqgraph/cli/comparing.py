"""The command that compares versions: diff."""

from typing import TYPE_CHECKING, Annotated

import typer

from reqgraph.cli.app import Json, app, open_project
from reqgraph.cli.output import print_json, printable, say

if TYPE_CHECKING:
    from reqgraph.project.versions import Change

MARKS = {"removed": ("[-", "-]", "red"), "added": ("{+", "+}", "green")}


@app.command()
def diff(
    context: typer.Context,
    old: Annotated[
        str | None,
        typer.Argument(help="A source, SOURCE@VERSION or a file. Alone: what it changed."),
    ] = None,
    new: Annotated[str | None, typer.Argument(help="What to compare it with.")] = None,
    as_json: Json = False,
) -> None:
    """Show what was added, removed and reworded. By default, in the last import."""
    found = open_project(context).diff(old, new)
    if as_json:
        return print_json(found)
    say(f"From {found.old} to {found.new}", bold=True)
    for sign, changes in (("+", found.added), ("-", found.removed), ("~", found.reworded)):
        for change in changes:
            typer.echo(f"{sign} {printable(_name(change))}  {_words(change)}".rstrip())
    for change in found.renamed:
        say(f"= {_name(change)}")
    counts = [f"{len(getattr(found, name)):,} {name}" for name in found._fields[2:6]]
    return say(f"{', '.join(counts)}, {found.unchanged:,} unchanged.", bold=True)


def _name(change: "Change") -> str:
    was = f" (was {change.old_id})" * (change.old_id not in (None, change.id))
    return change.id + was + f" [{change.kind}]" * (change.kind != "Requirement")


def _words(change: "Change") -> str:
    line = ""
    for how, text in change.words or [("kept", change.after or change.before or "")]:
        plain = printable(" ".join(text.split()))
        if how in MARKS:
            start, end, colour = MARKS[how]
            plain = typer.style(start + plain + end, fg=colour)
        line += " " * text[:1].isspace() + plain
    return line
