"""The command that compares versions: diff."""

from typing import TYPE_CHECKING, Annotated

import typer

from reqgraph.cli.app import Json, app, open_project
from reqgraph.cli.details import marked
from reqgraph.cli.output import print_json, printable, say

if TYPE_CHECKING:
    from reqgraph.project.sources.versions import Change, Difference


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
    from reqgraph.project.views.status import sources_of

    project = open_project(context)
    found = project.diff(old, new)
    if as_json:
        return print_json(found)
    if old is None:  # one import can change several sources
        times = {f"{s.name}@{s.version}": s.changed_at for s in project.read(sources_of)}
        for name, time in times.items():
            if time and name != found.new and time == times.get(found.new):
                _print(project.diff(name))
                say()
    return _print(found)


def _print(found: "Difference") -> None:
    say(f"From {found.old} to {found.new}", bold=True)
    for sign, changes in (("+", found.added), ("-", found.removed), ("~", found.reworded)):
        for change in changes:
            words = marked(change.words or [("kept", change.after or change.before or "")])
            typer.echo(f"{sign} {printable(_name(change))}  {words}".rstrip())
    for change in found.renamed:
        say(f"= {_name(change)}")
    counts = [f"{len(getattr(found, name)):,} {name}" for name in found._fields[2:6]]
    say(f"{', '.join(counts)}, {found.unchanged:,} unchanged.", bold=True)


def _name(change: "Change") -> str:
    was = f" (was {change.old_id})" * (change.old_id not in (None, change.id))
    return change.id + was + f" [{change.kind}]" * (change.kind != "Requirement")
