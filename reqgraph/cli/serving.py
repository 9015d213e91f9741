"""Commands for the web app: serve, user."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from reqgraph.cli.app import Json, app, open_project
from reqgraph.cli.output import print_json, print_table, say
from reqgraph.cli.running import PORT, Port, run_server

if TYPE_CHECKING:
    from reqgraph.project.accounts import Issued, User

Role = Literal["viewer", "reviewer", "admin"]

users = typer.Typer(help="Say who may use the web app and the API.", no_args_is_help=True)


@app.command()
def serve(
    context: typer.Context,
    port: Port = PORT,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A host name that people reach it by."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Run the web app and the HTTP API."""
    run_server(open_project(context), host, port, allow_host or [], as_json=as_json)


app.add_typer(users, name="user")


@users.command()
def add(
    context: typer.Context,
    name: str,
    role: Annotated[Role, typer.Option()] = "viewer",
    as_json: Json = False,
) -> None:
    """Add a user, and print their token."""
    _print_token(open_project(context).users.add(name, role), as_json)


@users.command("list")
def list_users(context: typer.Context, as_json: Json = False) -> None:
    """List the users."""
    found = open_project(context).users.all()
    (print_json if as_json else _print_users)(found)


@users.command()
def renew(context: typer.Context, name: str, as_json: Json = False) -> None:
    """Give a user a new token in place of the old one."""
    _print_token(open_project(context).users.renew(name), as_json)


@users.command()
def revoke(context: typer.Context, name: str, as_json: Json = False) -> None:
    """End a user's token and sessions."""
    user = open_project(context).users.revoke(name)
    print_json(user) if as_json else _print_users([user])


@users.command("role")
def set_role(context: typer.Context, name: str, role: Role, as_json: Json = False) -> None:
    """Change a user's role."""
    user = open_project(context).users.set_role(name, role)
    print_json(user) if as_json else _print_users([user])


def _print_token(issued: "Issued", as_json: bool) -> None:
    if as_json:
        return print_json(issued)
    return say(f"The token of {issued.name} ({issued.role}), shown only now:\n  {issued.token}")


def _print_users(found: "list[User]") -> None:
    rows = [(user.name, user.role, "valid" if user.active else "revoked") for user in found]
    print_table(("name", "role", "token"), rows)
