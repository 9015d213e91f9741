"""Commands that fill the graph: demo, import, retire, analyze."""

import re
import sys
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Annotated

import typer

from reqgraph.cli.app import Json, app, assignments, open_project
from reqgraph.cli.details import print_links, print_problems
from reqgraph.cli.output import count, print_json, progress_bars, say
from reqgraph.cli.pairs import Base, Epochs, Lexicon, Loss, Pairs
from reqgraph.cli.running import PORT, Port, run_server

if TYPE_CHECKING:
    from reqgraph.project.analysis import Analysis
    from reqgraph.project.sources.importing import ImportReport


@app.command()
def demo(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(help="Where the example's files go.")] = Path(
        "reqgraph-demo"
    ),
    serve: Annotated[
        bool | None, typer.Option(help="End in the web app.  [default: in a terminal]")
    ] = None,
    port: Port = PORT,
    as_json: Json = False,
) -> None:
    """Build an example project, a mobile bank with its code, and open it in the web app."""
    from reqgraph.demo import build_demo

    with progress_bars() as progress:
        project, report, analyses = build_demo(folder, context.obj, progress)
    if as_json:
        return print_json({"project": str(project.folder), "import": report, "analyze": analyses})
    _print_import(report, "Imported")
    _print_analyses(analyses)
    say("\nThe best proposals:")
    # Links to features score highest, but are the least news.
    print_links([link for link in project.queue() if link.relation != "refersTo"][:8])
    option = f" --project {quote(str(context.obj))}" if context.obj else ""
    say("\nTry next:" + ("" if option else f"\n  cd {quote(str(project.folder.parent))}"))
    for command in (
        "serve",
        "queue",
        "list needs",
        "list wording",
        "list risks",
        "ontology",
        "list changes",
        "show PAY-3",
        "status",
        "sparql --saved untraced",
    ):
        say(f"  reqgraph{option} {command}")
    if sys.stdout.isatty() if serve is None else serve:
        say()
        run_server(project, "127.0.0.1", port, [], renew=True)
    return None


@app.command("import")
def import_(
    context: typer.Context,
    paths: Annotated[
        list[Path], typer.Argument(help="Tables, ReqIF, documents, reviews, ontologies, code.")
    ],
    kind: Annotated[
        str | None, typer.Option(help="Such as reviews, risks or code, where the content misleads.")
    ] = None,
    source: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The source to add or replace. By default, the path."),
    ] = None,
    mapping: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="FIELD=COLUMN", help="Read a column as a field."),
    ] = None,
    refines: Annotated[
        str | None, typer.Option(metavar="SOURCE", help="The higher level that these refine.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Allow retiring over half of a source.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, but change nothing.")] = False,
    as_json: Json = False,
) -> None:
    """Read requirements, links, reviews and code, or a new version of them."""
    with progress_bars() as progress:
        report = open_project(context).import_(
            *paths,
            kind=kind,
            source=source,
            mapping=assignments(mapping, "--map"),
            refines=refines,
            replace=replace,
            dry_run=dry_run,
            progress=progress,
        )
    if as_json:
        print_json(report)
    else:
        _print_import(report, "Would import" if dry_run else "Imported")


@app.command()
def retire(context: typer.Context, source: str, as_json: Json = False) -> None:
    """Take a source out of the graph, keeping its decisions."""
    report = open_project(context).retire(source)
    if as_json:
        print_json(report)
    else:
        say(f"Retired {source} ({count(report.retired, 'item')}). An import brings it back.")


@app.command()
def analyze(
    context: typer.Context,
    only: Annotated[
        str,
        typer.Option(
            metavar="S,...",
            help="Some of classify, reviews, features, trace, refine, conflict, depend, risk.",
        ),
    ] = "",
    method: Annotated[
        str | None,
        typer.Option(help="rank (the default); lsi for trace; stacking or bert for depend."),
    ] = None,
    topics: Annotated[
        int | None, typer.Option(help="The number of LSI topics.  [default: 6]")
    ] = None,
    pairs: Pairs = None,
    lexicon: Lexicon = None,
    base: Base = None,
    epochs: Epochs = None,
    loss: Loss = None,
    as_json: Json = False,
) -> None:
    """Label, mine reviews, propose links and score risks. It learns from your decisions."""
    learning = {"pairs": pairs, "lexicon": lexicon, "base": base, "epochs": epochs, "loss": loss}
    with progress_bars() as progress:
        analyses = open_project(context).analyze(
            *only.replace(",", " ").split(),
            method=method,
            topics=topics,
            progress=progress,
            **learning,
        )
    if as_json:
        print_json(analyses)
    else:
        _print_analyses(analyses)
        if any(analysis.proposed for analysis in analyses):
            say("Decide on them with `reqgraph queue`.")


def _print_import(report: "ImportReport", verb: str) -> None:
    made = [f"{number:,} {kind}" for kind, number in report.nodes.items()]
    made.append(count(report.links, "link"))
    say(f"{verb} {', '.join(report.sources)}: {', '.join(made)}.", bold=True)
    if report.nodes:
        shown = ("changed", *["renamed"] * bool(report.renamed), "retired")
        counts = ", ".join(f"{getattr(report, name):,} {name}" for name in shown)
        say(f"  {report.added:,} new, {counts}.")
    if report.suspect:
        say(f"  {count(report.suspect, 'link')} became suspect: see `reqgraph queue`.", fg="yellow")
    for note in report.notes:
        say(f"  {note}")
    print_problems("Skipped or waiting", report.skipped)


def _print_analyses(analyses: "list[Analysis]") -> None:
    for done in analyses:
        name = done.service + f" ({done.method})" * (done.method not in ("default", "rank"))
        lines = [re.sub(f"^{done.service} needs", "not run, as it needs", n) for n in done.notes]
        if done.proposed or done.withdrawn:
            change = f"{done.added:,} new, {done.withdrawn:,} withdrawn"
            lines.insert(0, f"{count(done.proposed, 'proposal')}; {change}.")
        first, *rest = lines or ["nothing to propose."]
        typer.secho(f"{name}: ", bold=True, nl=False)
        say("\n  ".join([first, *rest]))
