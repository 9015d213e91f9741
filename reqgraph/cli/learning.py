"""The command learn."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from reqgraph.cli.app import Json, app, open_project
from reqgraph.cli.output import count, print_json, print_table, printable, progress_bars, say
from reqgraph.cli.pairs import Base, Epochs
from reqgraph.cli.queue import KEYS, read_key
from reqgraph.progress import silent

if TYPE_CHECKING:
    from reqgraph.project.teaching.asking import Question, Reply
    from reqgraph.project.teaching.learning import Learnt

REPLIES: dict[str, "Reply"] = {"a": True, "r": False, "s": None, "u": "undo", "q": "quit"}
STOPS = {
    "plateau": "two rounds running gained nothing",
    "budget": "the budget is spent",
    "rounds": "the rounds are done",
    "pairs": "no pair is left to ask about",
    "labeller": "no more answers came",
}


@app.command()
def learn(
    context: typer.Context,
    service: Annotated[Literal["depend", "refine"], typer.Option(help="What to teach.")] = "depend",
    method: Annotated[Literal["rank", "bert"], typer.Option(help="bert is for depend.")] = "rank",
    labeller: Annotated[Literal["person", "llm"], typer.Option(help="Who is asked.")] = "person",
    budget: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="The most pairs to ask about.  [default: 100; 1000 for llm]"
        ),
    ] = None,
    rounds: Annotated[int | None, typer.Option(metavar="N", help="The most rounds.")] = None,
    collect: Annotated[
        bool, typer.Option("--collect", help="Ask you for the labels that rounds need.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the first round's pairs; ask and store nothing.")
    ] = False,
    history: Annotated[
        bool, typer.Option("--history", help="Only show the rounds so far.")
    ] = False,
    plot: Annotated[Path | None, typer.Option(metavar="FILE.svg", help="Draw all rounds.")] = None,
    base: Base = None,
    epochs: Epochs = None,
    as_json: Json = False,
) -> None:
    """Ask you or an LLM about the pairs that a model is least sure of, and train it again."""
    asking = labeller == "person" and not dry_run  # bars would draw over the questions
    with nullcontext(silent) if asking else progress_bars() as progress:
        learnt = open_project(context).learn(
            None if history else "llm" if labeller == "llm" else _ask,
            service=service,
            method=method,
            budget=budget,
            rounds=rounds,
            collect=collect,
            dry_run=dry_run,
            plot=plot,
            base=base,
            epochs=epochs,
            progress=progress,
        )
    if as_json:
        print_json(learnt)
    elif dry_run and not history:
        _print_questions(learnt)
    elif collect:
        say("Your answers are stored. `reqgraph learn` starts once there are enough.")
    else:
        _print_run(learnt, service, method, plot)
    if learnt.usage and learnt.usage.failed:
        raise typer.Exit(1)


def _print_run(learnt: "Learnt", service: str, method: str, plot: Path | None) -> None:
    _print_rounds(learnt)
    if any(r.asked and not r.adopted and r.labeller == "person" for r in learnt.rounds):
        say("Decisions stand even if their round is not adopted. See `reqgraph undo`.")
    if learnt.stopped:
        say(
            f"\nStopped: {STOPS[learnt.stopped]}. The validation set has {learnt.validation} pairs."
        )
        if learnt.usage:
            counts = (f"{n:,} {name}" for name, n in learnt.usage._asdict().items() if n)
            say(f"LLM: {', '.join(counts).replace('_', ' ') or 'no calls'}.")
        option = " --method bert" * (method == "bert")
        say(f"`reqgraph analyze --only {service}{option}` proposes links with what was learnt.")
    if plot:
        say(f"Drew {plot}.")


def _ask(question: "Question") -> "Reply":
    """On standard error, so that it works with --json."""
    typer.echo("\x1b[2J\x1b[H" if sys.stderr.isatty() else "\n", err=True, nl=False)
    lines = (
        f"{question.number} of {question.total} in this round, score {question.score:.2f}",
        f"{question.source}\n  {question.source_text}",
        f"    {question.relation}",
        f"{question.target}\n  {question.target_text}",
        KEYS,
    )
    typer.echo(printable("\n\n".join(lines)), err=True)
    while (key := read_key()) not in REPLIES:
        pass
    return REPLIES[key]


def _print_questions(learnt: "Learnt") -> None:
    print_table(
        ("Score", "Source", "Target", "Source's text", "Target's text"),
        (
            (f"{q.score:.2f}", q.source, q.target, q.source_text, q.target_text)
            for q in learnt.questions
        ),
    )
    say(f"\nThe first round would ask about {count(len(learnt.questions), 'pair')}.")
    if learnt.usage:
        say(f"That takes {count(len(learnt.requests), 'call')}, which --json shows in full.")


def _print_rounds(learnt: "Learnt") -> None:
    if not learnt.rounds:
        return say(
            "No new round." if learnt.stopped else "No rounds yet. `reqgraph learn` runs some."
        )
    return print_table(
        (
            "Round",
            "Labeller",
            "Asked",
            "Labels",
            "Ontology changes",
            "F1",
            "AUC",
            "Gain each",
            "Adopted",
        ),
        (
            (
                r.round,
                r.labeller or "(start)",
                r.asked,
                r.answered,
                r.changes,
                f"{r.f1:.3f}",
                f"{r.auc:.3f}",
                "" if r.gain is None else f"{r.gain:+.5f}",
                ("yes" if r.adopted else "no") if r.asked else "",
            )
            for r in learnt.rounds
        ),
    )
