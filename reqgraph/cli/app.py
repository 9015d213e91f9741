"""The command, its global options, and what its subcommands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperGroup

from reqgraph.errors import ReqgraphError

if TYPE_CHECKING:
    from reqgraph import Project


class Commands(TyperGroup):
    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        """The list of commands has each one's first sentence whole, where click would cut it."""
        if command := super().get_command(ctx, cmd_name):
            command.short_help = (command.help or "").partition(". ")[0].rstrip(".") + "."
        return command


app = typer.Typer(
    cls=Commands,
    help="A graph of your requirements and code. Models propose links; you decide.\n\n"
    "Try `reqgraph demo`, or start with `reqgraph import requirements.csv src/`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

Json = Annotated[bool, typer.Option("--json", help="Print only JSON.")]


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("reqgraph"))
        raise typer.Exit


@app.callback()
def options(
    context: typer.Context,
    project: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            envvar="REQGRAPH_PROJECT",
            help="The project folder.  [default: .reqgraph]",
        ),
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    context.obj = project


def open_project(context: typer.Context) -> "Project":
    from reqgraph import Project

    return Project(context.obj or ".reqgraph")


def assignments(pairs: list[str] | None, option: str) -> dict[str, str]:
    for pair in pairs or []:
        if "=" not in pair:
            raise ReqgraphError(f"{option} takes NAME=VALUE, not {pair!r}.")
    return dict(pair.split("=", 1) for pair in pairs or [])
