"""Deciding in the terminal, one key a link."""

import sys
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from reqgraph.cli.app import Json, app, open_project
from reqgraph.cli.details import print_link
from reqgraph.cli.output import print_json, say
from reqgraph.errors import ReqgraphError

if TYPE_CHECKING:
    from reqgraph import Project

KEYS = "[a]pprove  [r]eject  [s]kip  [u]ndo  [q]uit"
VERDICTS = {"a": "approved", "r": "rejected", "s": "skipped"}


@app.command()
def queue(
    context: typer.Context,
    relation: Annotated[str | None, typer.Option(help="Only this relation and its kinds.")] = None,
    as_json: Json = False,
) -> None:
    """Decide on suspect links and proposals, one key each."""
    project = open_project(context)
    waiting = project.queue(relation=relation)
    if as_json:
        print_json(waiting)
    elif not waiting:
        say(f"No {relation or ''} link waits for a decision.".replace("  ", " "))
        say("`reqgraph analyze` proposes links, and `reqgraph status` shows what else waits.")
    else:
        tally = Counter(_review(project, [link.id for link in waiting]))
        say("\n" + ", ".join(f"{tally[key]} {verdict}" for key, verdict in VERDICTS.items()) + ".")
        if tally["a"] or tally["r"]:
            say("`reqgraph analyze` ranks the rest again with what you decided.")


def _review(project: "Project", ids: Sequence[str]) -> list[str]:
    """The keys pressed, one for each link passed. Each decision is stored as it is made."""
    pressed: list[str] = []
    message = ""
    while True:
        link = ids[len(pressed)] if len(pressed) < len(ids) else None
        try:
            detail = project.link_detail(link) if link else None
        except ReqgraphError:  # an analysis has withdrawn it meanwhile
            detail = None
        if link and not (detail and (detail.link.status == "proposed" or detail.link.suspect)):
            ids = [other for other in ids if other != link]
            continue
        if sys.stdout.isatty():
            print("\x1b[2J\x1b[H", end="")
        say(f"{min(len(pressed) + 1, len(ids))} of {len(ids)}   {message}\n", dim=True)
        if detail:
            print_link(detail)
        say(f"\n{KEYS}" if detail else "That was the last.  [u]ndo  [q]uit", bold=True)
        key, message = read_key(), ""
        try:
            if key == "u" and pressed:
                if pressed[-1] != "s":
                    project.undo(ids[len(pressed) - 1])
                message = f"no longer {VERDICTS[pressed.pop()]}"
            elif key == "q" or not link or not detail:
                return pressed
            elif key in VERDICTS:
                if key == "a":
                    project.approve(link, basis=detail.basis)
                elif key == "r":
                    project.reject(link)
                pressed.append(key)
                message = f"{VERDICTS[key]} {link}"
        except ReqgraphError as error:
            message = str(error)


def read_key() -> str:
    try:
        return (typer.getchar() if sys.stdin.isatty() else sys.stdin.read(1)).lower() or "q"
    except (KeyboardInterrupt, EOFError):
        return "q"
