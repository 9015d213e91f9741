"""The command that orders requirements into releases."""

import re
from collections import Counter
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from reqgraph.cli.app import Json, app, open_project
from reqgraph.cli.impact import brief
from reqgraph.cli.output import count, print_json, print_table, say

if TYPE_CHECKING:
    from reqgraph.services.plan.records import Placement, Plan

# The notes below the plan say this once for all.
UNWEIGHED = re.compile(r"Value \S+ \(no priority\) for cost 1 \(no estimate\)\.")


@app.command()
def plan(
    context: typer.Context,
    capacity: Annotated[float, typer.Option(metavar="N", help="What one release may cost.")],
    releases: Annotated[
        int | None, typer.Option(metavar="N", help="Fill only this many releases.")
    ] = None,
    estimate: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column that holds the costs.")
    ] = None,
    numbers: Annotated[
        Literal["ranks", "scores"] | None,
        typer.Option(help="Whether priority 1 is the highest (ranks) or a low one (scores)."),
    ] = None,
    by_priority: Annotated[
        bool, typer.Option("--by-priority", help="Go by priority, whatever things cost.")
    ] = False,
    proposed: Annotated[
        bool, typer.Option("--proposed", help="Let proposed links bind and count too.")
    ] = False,
    allow_conflicts: Annotated[
        bool, typer.Option("--allow-conflicts", help="Plan both sides of a conflict, flagged.")
    ] = False,
    stretch: Annotated[
        bool, typer.Option("--stretch", help="Give what is too large a release of its own.")
    ] = False,
    full: Annotated[
        bool, typer.Option("--full", help="Print the whole plan as JSON, not only placements.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Order the requirements into releases, so that value arrives early."""
    found = open_project(context).plan(
        capacity,
        releases=releases,
        estimate=estimate,
        numbers=numbers,
        by_priority_alone=by_priority,
        proposed=proposed,
        allow_conflicts=allow_conflicts,
        stretch=stretch,
    )
    if full or as_json:
        print_json(found if full else found.placements)
        for note in () if full else found.notes:
            say(brief(note), err=True)
        return
    _print_placements(found)
    _print_obstacles(found)
    _print_summary(found)


def _print_placements(found: "Plan") -> None:
    last = None
    for placement in found.placements:
        if placement.release and placement.release != last:
            number, cost, value, *_ = found.releases[(last := placement.release) - 1]
            heading = f"Release {number}: cost {cost:g} of {found.capacity:g}, value {value:g}"
            say("\n" * (number > 1) + heading, bold=True)
        if placement.release:
            _print_placement(placement)
    left = [p for p in found.placements if p.outcome not in ("planned", "later", "done")]
    if left:
        say("\nNot planned", bold=True)
    for placement in left:
        _print_placement(placement)


def _print_placement(placement: "Placement") -> None:
    flags = "".join(f" ! {flag}" for flag in placement.flags)
    say(f"  {brief(placement.id)}  {brief(placement.text, 80)}")
    if reason := brief(UNWEIGHED.sub("", placement.reason) + flags):
        say(f"      {reason}")


def _print_obstacles(found: "Plan") -> None:
    if found.cycles:
        say("\nCycles, each kept together", bold=True)
        rows = [(c.release or "none", f"{c.cost:g}", ", ".join(c.ids)) for c in found.cycles]
        print_table(("Release", "Cost", "Requirements"), rows)
    if found.conflicts:
        say("\nConflicts", bold=True)
        print_table(
            ("Between", "Status", "Planned", "Link"),
            [
                (f"{c.source}, {c.target}", c.status, ", ".join(c.planned) or "neither", c.link)
                for c in found.conflicts
            ],
        )
    if found.bottlenecks:
        say("\nBottlenecks", bold=True)
        print_table(
            ("Id", "Waiting", "Release", "Text"),
            [(b.id, b.waiting, b.release or "none", brief(b.text, 80)) for b in found.bottlenecks],
        )


def _print_summary(found: "Plan") -> None:
    outcomes = Counter(placement.outcome for placement in found.placements)
    planned = count(outcomes.pop("planned", 0), "requirement")
    others = ", ".join(f"{outcome} {number:,}" for outcome, number in outcomes.items())
    say(f"\nPlanned {planned} in {count(len(found.releases), 'release')}.", bold=True)
    if others:
        say(f"Without a release: {others}.")
    if found.releases:
        print_table(
            ("", "Value in release 1", "Value in all", "Mean release of value", "Releases"),
            [
                (name, f"{d.first_value:g}", f"{d.value:g}", f"{d.mean_release:.2f}", d.releases)
                for name, d in zip(("This plan", "Priority order"), found.comparison, strict=True)
            ],
        )
    for note in found.notes:
        say(brief(note))
