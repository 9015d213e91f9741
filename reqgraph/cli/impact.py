"""The command that lists what a change touches."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from reqgraph.cli.app import Json, app, open_project
from reqgraph.cli.output import count, print_json, say

if TYPE_CHECKING:
    from reqgraph.project.answers.impact import Affected, Step

SHOWN = 15
HEADINGS = {
    "requirement": "Requirements",
    "code": "Code",
    "test": "Tests",
    "review": "Reviews",
    "feature": "Features",
}


@app.command()
def impact(
    context: typer.Context,
    names: Annotated[list[str], typer.Argument(metavar="NAME...")],
    git: Annotated[bool, typer.Option("--git", help="Read every name as a git range.")] = False,
    depth: Annotated[int, typer.Option(metavar="N", help="The most links in a path.")] = 50,
    proposals: Annotated[int, typer.Option(metavar="N", help="The most proposals in a path.")] = 1,
    wide: Annotated[
        bool, typer.Option("--wide", help="Go on through callers of callers and shared code.")
    ] = False,
    everything: Annotated[
        bool, typer.Option("--all", help=f"Print more than {SHOWN} of each kind.")
    ] = False,
    as_json: Json = False,
) -> None:
    """List what a change touches: to a requirement, feature, file, folder or git range."""
    found = open_project(context).impact(
        *names, git=git, depth=depth, proposals=proposals, wide=wide
    )
    if as_json:
        print_json(found)
        return
    most = None if everything else SHOWN
    starts = [start.id + " (retired)" * start.retired for start in found.starts]
    if starts:
        more = len(starts) - len(starts[:most])
        say(f"A change to {', '.join(starts[:most])}{f' and {more:,} more' * bool(more)}")
    say(f"\nAffected: {_totals(found.affected)}", bold=True)
    _print_groups(found.affected, most)
    if found.possible:
        say(f"\nPossibly, if proposals are right: {_totals(found.possible)}", bold=True)
        _print_groups(found.possible, most)
    if found.unknown:
        say(f"\nChanged, but not followed: {len(found.unknown):,}", bold=True)
        for name, why in found.unknown[:most]:
            say(f"  {brief(name)}: {why}")
        _print_rest(len(found.unknown), most)
    for place, note in enumerate(found.notes):
        say("\n" * (not place) + note)


def _totals(records: "list[Affected]") -> str:
    found = Counter[str](record.group for record in records)
    totals = [count(found[g], "code unit" if g == "code" else g) for g in HEADINGS if found[g]]
    return ", ".join(totals) or "nothing, by the links that are declared or approved"


def _print_groups(records: "list[Affected]", most: int | None) -> None:
    for group, heading in HEADINGS.items():
        if members := [record for record in records if record.group == group]:
            say(heading, underline=True)
            for record in members[:most]:
                text = brief(record.text, 80) if record.text != record.id else ""
                say(f"{record.distance:3}  {brief(record.id)}  {text}".rstrip())
                say(f"       {brief(_route(record.path))}", dim=True)
            _print_rest(len(members), most)


def _print_rest(total: int, most: int | None) -> None:
    if most and total > most:
        say(f"     and {total - most:,} more; --all prints them")


def _route(path: "list[Step]") -> str:
    """From the start to the item. Arrows point as the links do."""
    words = [path[0].source if path[0].forward else path[0].target]
    for step in path:
        name = step.relation + " (suspect)" * step.suspect
        if step.status == "proposed":
            name += f"? (proposed {step.link})"
        words.append(f"-{name}-> {step.target}" if step.forward else f"<-{name}- {step.source}")
    return " ".join(words)


def brief(text: str, most: int | None = None) -> str:
    """On one line, of at most that many characters."""
    line = " ".join(text.split())
    return line[: most - 1] + "…" if most and len(line) > most else line
