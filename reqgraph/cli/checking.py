"""The commands for a team's CI: check, and the decisions file."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reqgraph.cli.app import Json, app, open_project
from reqgraph.cli.output import count, print_json, say

if TYPE_CHECKING:
    from reqgraph.project.answers.checking import Checked

SHOWN = 20  # lines of one kind
COLOURS = {"error": "red", "warning": "yellow"}

All = Annotated[bool, typer.Option("--all", help=f"List all, not {SHOWN} of each kind.")]
File = Annotated[Path, typer.Argument(metavar="FILE")]


@app.command()
def check(
    context: typer.Context,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Fail only on findings that it lacks.")
    ] = None,
    update_baseline: Annotated[
        bool, typer.Option("--update-baseline", help="Write today's findings to the baseline.")
    ] = False,
    sarif: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write SARIF, for code scanning.")
    ] = None,
    settings: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="In place of the project folder's settings.toml."),
    ] = None,
    everything: All = False,
    as_json: Json = False,
) -> None:
    """Look for gaps, suspect links, cycles and conflicts. Exits 1 on a new error."""
    checked = open_project(context).check(
        settings=settings,
        baseline=baseline,
        update_baseline=update_baseline,
        sarif=sarif,
        lines=True,
    )
    if as_json:
        print_json(checked)
    else:
        _print_findings(checked, everything)
        if update_baseline:
            say(f"Wrote {baseline}. It accepts {count(len(checked.findings), 'finding')}.")
        elif checked.fixed:
            say("--update-baseline drops what is fixed, so that it cannot come back unnoticed.")
        elif not (baseline or checked.passed):
            say("To fail only on later findings: --baseline FILE --update-baseline")
        _print_verdict(checked)
    raise typer.Exit(0 if checked.passed else 1)


decisions = typer.Typer(
    help="Carry decisions between checkouts in a text file.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
app.add_typer(decisions, name="decisions")


@decisions.command("export")
def export_decisions(context: typer.Context, file: File, as_json: Json = False) -> None:
    """Write every decision, one a line, for version control."""
    written = open_project(context).export_decisions(file)
    if as_json:
        return print_json({"file": str(file), "decisions": written})
    return say(f"Wrote {file}: {count(written, 'decision')}.")


@decisions.command("import")
def import_decisions(
    context: typer.Context, file: File, everything: All = False, as_json: Json = False
) -> None:
    """Add the file's decisions to the project's. Import your own files first."""
    adopted = open_project(context).import_decisions(file)
    if as_json:
        print_json(adopted)
        return
    say(f"Read {count(adopted.read, 'decision')}; new to the project: {adopted.added:,}.")
    if adopted.suspect:
        say(f"Approved links that are suspect, as a text has changed since: {adopted.suspect:,}")
    for title, problems in (
        ("Not applied, but kept for the next import and export", adopted.waiting),
        ("Decided both ways", adopted.disputed),
    ):
        if problems:
            say(f"{title}: {len(problems):,}", fg="yellow")
            _print_some([f"{where}: {why}" for where, why in problems], everything)
    _print_some(adopted.notes, everything, indent="")


def _print_findings(checked: "Checked", everything: bool) -> None:
    from reqgraph.services.check.findings import RULES

    for rule, level, _, new in checked.rules:
        if new:
            say(f"{level} {rule}: {new:,}. {RULES[rule].fix}", fg=COLOURS[level], bold=True)
            found = [f for f in checked.findings if f.rule == rule and f.new]
            _print_some([f"{f.where}: {f.message}" for f in found], everything)
    if checked.fixed:
        say(f"Fixed since the baseline: {len(checked.fixed):,}", fg="green", bold=True)
        _print_some([f"{known.rule} {known.about}" for known in checked.fixed], everything)
    for note in checked.notes:
        say(f"Note: {note}")


def _print_verdict(checked: "Checked") -> None:
    errors, warnings = (sum(r.new for r in checked.rules if r.level == level) for level in COLOURS)
    known = len(checked.findings) - errors - warnings
    off = ", ".join(result.rule for result in checked.rules if result.level == "off")
    say(
        f"{'Passed' if checked.passed else 'Failed'}: {count(errors, 'error')} and "
        f"{count(warnings, 'warning')} in {count(checked.requirements, 'requirement')}"
        + f", and {known:,} in the baseline" * bool(known)
        + f". Off: {off}" * bool(off)
        + ".",
        bold=True,
    )


def _print_some(lines: Sequence[str], everything: bool, indent: str = "  ") -> None:
    shown = lines if everything else lines[:SHOWN]
    for line in shown:
        say(indent + " ".join(line.split()))
    if len(shown) < len(lines):
        say(f"{indent}and {len(lines) - len(shown):,} more; --all lists them")
