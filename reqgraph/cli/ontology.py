"""The command for the domain ontology, and its subcommands."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reqgraph.cli.app import Json, app, open_project
from reqgraph.cli.details import print_changes
from reqgraph.cli.output import count, print_json, print_table, say

if TYPE_CHECKING:
    from reqgraph.project.views.ontology import Entry

ontology = typer.Typer(invoke_without_command=True, rich_markup_mode=None)
app.add_typer(ontology, name="ontology")

KINDS = """\b
addService NAME            addFeature NAME [PARENT]   addSynonym TERM NAME
addRelation A RELATION B   removeRelation A RELATION B
move TERM [PARENT]         rename TERM NAME           merge TERM INTO   retire TERM
addClass NAME [ABOVE]      addRelationKind NAME [ABOVE]"""


@ontology.callback()
def tree(context: typer.Context, as_json: Json = False) -> None:
    """Show, check, change or export the services and features."""
    if context.invoked_subcommand:
        return None
    found = open_project(context).ontology.tree()
    if as_json:
        return print_json(found)
    say(f"Version {found.version}: {count(len(found.terms), 'term')}.", bold=True)
    below = defaultdict(list)
    for entry in found.terms:
        for parent in entry.parents or [""]:
            below[parent].append(entry)
    shown: set[str] = set()
    for root in (*below[""], *found.terms):  # terms on a cycle are under no root
        waiting = [(root, 0)] * (root.uri not in shown)
        while waiting:
            entry, depth = waiting.pop()
            say(
                "  " * depth + (f"{entry.name} (see above)" if entry.uri in shown else _line(entry))
            )
            if entry.uri not in shown:
                shown.add(entry.uri)
                waiting += [(lower, depth + 1) for lower in reversed(below[entry.uri])]
    if not found.terms:
        say("`reqgraph analyze` proposes features, and `reqgraph list changes` shows them.")
    return None


@ontology.command(epilog=KINDS)
def propose(
    context: typer.Context,
    kind: str,
    values: Annotated[list[str], typer.Argument(metavar="VALUE...")],
    reason: str = "",
    grounds: Annotated[
        list[str] | None,
        typer.Option("--for", metavar="KEY", help="A requirement or review behind it."),
    ] = None,
    approve: Annotated[bool, typer.Option("--approve", help="Approve it at once.")] = False,
    as_json: Json = False,
) -> None:
    """Queue a change. For example: propose addFeature "Dark mode" Settings"""
    record = open_project(context).ontology.propose(
        kind, *values, reason=reason, grounds=tuple(grounds or ()), approve=approve
    )
    print_json(record) if as_json else print_changes([record])


@ontology.command()
def history(context: typer.Context, as_json: Json = False) -> None:
    """List the versions: one for each approval and each undo of one."""
    steps = open_project(context).ontology.history()
    if as_json:
        return print_json(steps)
    rows = [(step.version, step.at, step.by, step.change, step.text) for step in steps]
    return print_table(("version", "at", "by", "change", "text"), rows)


@ontology.command()
def diff(
    context: typer.Context,
    old: Annotated[int | None, typer.Argument()] = None,
    new: Annotated[int | None, typer.Argument()] = None,
    as_json: Json = False,
) -> None:
    """Show what changed between two versions; by default, in the last."""
    delta = open_project(context).ontology.diff(old, new)
    if as_json:
        return print_json(delta)
    say(f"From version {delta.old} to {delta.new}", bold=True)
    for sign, colour, statements in (("+", "green", delta.added), ("-", "red", delta.removed)):
        for statement in statements:
            say(f"{sign} {statement}", fg=colour)
    return None


@ontology.command()
def check(context: typer.Context, as_json: Json = False) -> None:
    """Look for cycles and contradictions, with HermiT too if Java is present."""
    found = open_project(context).ontology.check()
    if as_json:
        print_json(found)
    else:
        say("".join(f"{fault}.\n" for fault in found.faults) or "No faults. ", nl=False)
        say(found.reasoner)
    raise typer.Exit(0 if found.consistent else 1)


@ontology.command()
def export(context: typer.Context, file: Path, as_json: Json = False) -> None:
    """Write OWL for an ontology editor: .owl, .rdf, .ttl, .nt or .jsonld."""
    open_project(context).ontology.export(file)
    print_json({"file": str(file)}) if as_json else say(f"Wrote {file}.")


def _line(entry: "Entry") -> str:
    details = [f"also {', '.join(entry.synonyms)}"] * bool(entry.synonyms)
    details += [f"{relation} {target}" for relation, target in entry.relations]
    details += [count(entry.requirements, "requirement")] * bool(entry.requirements)
    return (
        entry.name
        + " [service]" * (entry.kind == "Service")
        + f" ({'; '.join(details)})" * bool(details)
    )
