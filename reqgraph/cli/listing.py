"""The command that lists things of one kind."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from reqgraph.cli.app import Json, app, open_project
from reqgraph.cli.details import print_changes, print_links, print_wording
from reqgraph.cli.output import print_json, print_table, say
from reqgraph.errors import ReqgraphError

if TYPE_CHECKING:
    from reqgraph.project.labels import Label
    from reqgraph.project.needs import Need
    from reqgraph.project.views.records import Requirement, Review, Wording
    from reqgraph.project.views.risks import Risk


@app.command("list")
def list_(
    context: typer.Context,
    what: Literal["requirements", "wording", "risks", "reviews", "needs", "changes", "links"],
    status: Annotated[
        str | None,
        typer.Option(help="proposed, declared, approved or rejected; for changes also pending."),
    ] = None,
    relation: Annotated[str | None, typer.Option(help="Only this relation and its kinds.")] = None,
    suspect: Annotated[bool, typer.Option("--suspect", help="Only suspect links.")] = False,
    as_json: Json = False,
) -> None:
    """List requirements, their wording or risks, reviews, needs, changes or links."""
    project = open_project(context)
    found: Sequence[Any]
    if what == "links":
        found = project.links(status=status, relation=relation, suspect=suspect or None)
    elif relation or suspect or (status and what != "changes"):
        raise ReqgraphError("--status, --relation and --suspect are for `list links`.")
    elif what == "changes":
        found = project.changes(status=status or "pending")
    else:
        found = getattr(project, what)()
    printers: Mapping[str, Any] = {
        "links": print_links,
        "changes": print_changes,
        "needs": _print_needs,
        "wording": _print_wording,
        "risks": _print_risks,
    }
    (print_json if as_json else printers.get(what, _print_items))(found)


def _print_items(items: "Sequence[Requirement | Review]") -> None:
    if not items:
        say("None yet. `reqgraph import` reads them from a file.")
        return
    present = {name for item in items for name in item.labels}
    names = [name for name in ("pattern", "type", "quality", "intent") if name in present]
    risks = ["risk"] * any(getattr(item, "risk", None) for item in items)
    rows = [
        (
            r.id,
            *(_label(r.labels.get(n)) for n in names),
            *(getattr(r, name) for name in risks),
            f"{r.title}: {r.text}" if r.title else r.text,
        )
        for r in items
    ]
    print_table(("id", *names, *risks, "text"), rows)
    if names:
        say("? marks a prediction. Correct one with `reqgraph label`.", dim=True, err=True)
    if risks:
        say("`reqgraph list risks` says where each risk comes from.", dim=True, err=True)


def _label(label: "Label | None") -> str:
    return label.value + "?" * (label.origin == "predicted") if label else ""


def _print_wording(found: "Sequence[Wording]") -> None:
    shown = [wording for wording in found if wording.faults or wording.suggestion]
    for wording in shown:
        say(f"{wording.id}  {' '.join(wording.text.split())}", bold=True)
        print_wording(wording.faults, wording.suggestion)
    if not found:
        return say("No requirement has been read yet. Run `reqgraph analyze`.")
    return say(
        f"{len(shown):,} of {len(found):,} have a fault or a rewording, and "
        f"{sum(w.conforms for w in found):,} conform to EARS. `show` says why another does not."
    )


def _print_risks(risks: "Sequence[Risk]") -> None:
    if not risks:
        return say("No requirement has a risk yet. Run `reqgraph analyze`.")
    rows = [(r.id, r.level, r.origin, r.likelihood, r.impact, "; ".join(r.causes)) for r in risks]
    print_table(("id", "level", "origin", "likelihood", "impact", "causes"), rows)
    if any(risk.origin == "score" for risk in risks):
        say("A score weighs the causes by fixed rules. It is no prediction.", dim=True, err=True)
    return None


def _print_needs(needs: "Sequence[Need]") -> None:
    if not needs:
        return say("No needs. Import reviews, and run `reqgraph analyze`.")
    rows = [(n.id, n.status, n.reviews, n.confirmed, n.rating, n.trend, n.text) for n in needs]
    return print_table(("id", "status", "reviews", "confirmed", "stars", "trend", "text"), rows)
