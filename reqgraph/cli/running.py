"""Starting the web app, which both `serve` and `demo` do."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from reqgraph.cli.output import print_json, say

if TYPE_CHECKING:
    from reqgraph import Project

PORT = 8321
Port = Annotated[int, typer.Option(min=0, max=65_535, help="0 takes any free port.")]


def run_server(
    project: "Project",
    host: str,
    port: int,
    names: list[str],
    *,
    as_json: bool = False,
    renew: bool = False,
) -> None:
    """The first start makes an admin. With `renew`, a later one gives them a new link."""
    from reqgraph.project.deciding import login_name
    from reqgraph.web import server

    def ready(address: str) -> None:
        known, token = [user.name for user in project.users.all()], None
        if not known:
            token = project.users.add(login_name(), "admin").token
        elif renew and known == [login_name()]:
            token = project.users.renew(known[0]).token
        if as_json:
            return print_json({"url": address, "token": token})
        say(f"reqgraph runs at {address}. Ctrl+C stops it.", bold=True)
        if token:
            return say(f"Sign in with this link, and keep it secret:\n  {address}/sign-in#{token}")
        return say("If you have lost your token, `reqgraph user renew NAME` makes a new one.")

    with suppress(KeyboardInterrupt):
        server.serve(project, host, port, names, ready)
