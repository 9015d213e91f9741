"""Commands that ask the graph or write it out: cypher, sparql, questions, poset, export."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import orjson
import typer

from reqgraph.cli.app import Json, app, assignments, open_project
from reqgraph.cli.output import count, print_csv, print_json, print_table, print_written, say
from reqgraph.errors import ReqgraphError
from reqgraph.kg.query import ROW_LIMIT, TIME_LIMIT, Language
from reqgraph.kg.query.questions import saved_question, saved_questions


@app.command(
    "sparql", help="Run a read-only SPARQL query. rg: and the usual prefixes are declared."
)
@app.command("cypher", help="Run a read-only Cypher query.")
def query(
    context: typer.Context,
    text: Annotated[
        str | None, typer.Argument(metavar="QUERY", help="The query, or - for standard input.")
    ] = None,
    saved: Annotated[
        str | None, typer.Option(metavar="NAME", help="Run one of `reqgraph questions`.")
    ] = None,
    param: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=TEXT", help="The value of $NAME. NAME:=JSON gives a number or the like."
        ),
    ] = None,
    limit: Annotated[int, typer.Option(help="The most rows to return.")] = ROW_LIMIT,
    timeout: Annotated[float, typer.Option(help="The most seconds to run.")] = TIME_LIMIT,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print only CSV.")] = False,
    as_json: Json = False,
) -> None:
    language: Language = "cypher" if context.info_name == "cypher" else "sparql"
    parameters = dict(_parameter(*pair) for pair in assignments(param, "--param").items())
    if bool(text) == bool(saved) or (as_csv and as_json):
        raise ReqgraphError(
            "Give either a query or --saved NAME, and at most one of --csv and --json."
        )
    if text == "-":
        text = sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")
    project = open_project(context)
    if saved:
        text, parameters = project.saved(language, saved, parameters)
    answer = project.query(language, text or "", parameters, limit=limit, timeout=timeout)
    rows = [[row.get(column) for column in answer.columns] for row in answer.rows]
    if as_json:
        print_json(answer.rows)
    elif as_csv:
        print_csv(answer.columns, answer.rows)
    elif rows:
        print_table(answer.columns, rows)
    else:
        say("No rows.")
    for note in answer.notes:
        say(note, fg="yellow", err=True)
    if answer.cut:
        say(f"Cut at {count(limit, 'row')}; there are more. Raise --limit.", fg="yellow", err=True)


@app.command()
def questions(
    name: Annotated[str | None, typer.Argument(help="Print this question's queries.")] = None,
    as_json: Json = False,
) -> None:
    """List the saved questions. Run one with cypher or sparql --saved NAME."""
    found = [saved_question(name)] if name else saved_questions()
    if as_json:
        print_json(found)
    elif name:
        say(f"{found[0].title}\n\n{found[0].cypher}\n\n{found[0].sparql}")
    else:
        rows = [(q.name, ", ".join(q.parameters), q.title) for q in found]
        print_table(("name", "parameters", "question"), rows)


@app.command()
def poset(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE.svg")],
    over: Annotated[
        Literal["approved", "lsi"],
        typer.Option(help="Declared and approved links, or those of the last LSI analysis."),
    ] = "approved",
    as_json: Json = False,
) -> None:
    """Draw which requirements share which code."""
    open_project(context).poset(file, over=over)
    print_written(file, as_json)


@app.command()
def export(
    context: typer.Context,
    file: Annotated[
        Path,
        typer.Argument(help=".ttl, .nt, .jsonld, .rdf, .graphml, .csv, .xlsx, .reqif or .reqifz"),
    ],
    as_json: Json = False,
) -> None:
    """Write the project as RDF, which is the backup, or for another tool."""
    open_project(context).export(file)
    print_written(file, as_json)


def _parameter(name: str, value: str) -> tuple[str, object]:
    try:
        return (name[:-1], orjson.loads(value)) if name.endswith(":") else (name, value)
    except orjson.JSONDecodeError as error:
        raise ReqgraphError(
            f"--param {name}={value} is not JSON. For a text, write = alone."
        ) from error
