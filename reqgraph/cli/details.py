"""How items, links and problems look in the terminal."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from textwrap import indent
from typing import TYPE_CHECKING, Any

import orjson
import typer

from reqgraph.cli.output import count, print_table, printable, say

if TYPE_CHECKING:
    from reqgraph.ontology.batch import Problem
    from reqgraph.project.needs import Change
    from reqgraph.project.sources.versions import Run
    from reqgraph.project.views.ontology import ChangeRecord
    from reqgraph.project.views.records import Item, ItemDetail, LinkDetail, LinkRecord
    from reqgraph.project.views.risks import Risk

SHOWN_PROBLEMS, SHOWN_ALIKE, SHOWN_KEYS = 20, 5, 8
MARKS = {"removed": ("[-", "-]", "red"), "added": ("{+", "+}", "green")}
REASON = re.compile(r'(?:[^;"]|"[^"]*"?)+')  # a quote may hold a semicolon


def print_links(links: "Sequence[LinkRecord]") -> None:
    if not links:
        say("No links.")
        return
    rows = [
        (
            k.id,
            _state(k),
            None if k.score is None else f"{k.score:.2f}",
            k.source_label,
            k.relation,
            k.target_label,
        )
        for k in links
    ]
    print_table(("id", "status", "score", "source", "relation", "target"), rows)


def _state(link: "LinkRecord") -> str:
    return link.status + ", suspect" * link.suspect + ", retired" * link.retired


def print_link(detail: "LinkDetail") -> None:
    link = detail.link
    score = f", score {link.score or 0:.2f}" * (link.status == "proposed")
    score += f" by {link.method}" * bool(score and link.method not in ("rank", "default"))
    say(f"Link {link.id}: {_state(link)}{score}\n")
    print_item(detail.source, link.source_label)
    say(f"\n    {link.relation}\n", fg="cyan")
    print_item(detail.target, link.target_label)
    if link.evidence:
        say("\nEvidence:")
    for reason in REASON.findall(link.evidence):
        say(f"  {' '.join(reason.split())}")
    for key, words in zip(detail.changed, detail.differences, strict=True):
        say(f"\nChanged since it was {link.status}: {key}", fg="yellow")
        if words:
            typer.echo(f"  {marked(words)}")
    if detail.history:
        say("\nHistory:")
    for decision in detail.history:
        say(
            f"  {decision.at}  {decision.verdict} by {decision.by}"
            + f": {decision.note}" * bool(decision.note)
        )


def print_problems(title: str, problems: "Sequence[Problem]") -> None:
    """In a long list, one cause that repeats does not crowd out the others."""
    if problems:
        say(f"{title} ({len(problems):,}):", fg="yellow")
    seen, shown = Counter[str](), 0
    for where, why in problems:
        seen[why] += 1
        if len(problems) <= SHOWN_PROBLEMS or (seen[why] <= SHOWN_ALIKE and shown < SHOWN_PROBLEMS):
            say(f"  {where}: {why}")
            shown += 1
    if len(problems) > shown:
        say(f"  and {len(problems) - shown:,} more, which --json lists.")


def marked(words: "Sequence[Run]") -> str:
    """A word difference on one line, safe to print."""
    line = ""
    for how, text in words:
        plain = printable(" ".join(text.split()))
        if how in MARKS:
            start, end, colour = MARKS[how]
            plain = typer.style(start + plain + end, fg=colour)
        line += " " * text[:1].isspace() + plain
    return line


def print_item(item: "Item", label: str = "", *, everything: bool = False) -> None:
    rest = dict(item.properties)
    retired = "retired " * item.retired
    where = f" in {item.source}" * bool(item.source)
    say(
        f"{label or item.id}  {rest.pop('title', '')}".rstrip()
        + f"  ({retired}{item.kind}{where})",
        bold=True,
    )
    if "path" in rest:
        say(f"  {rest.pop('path')}, lines {rest.pop('line')} to {rest.pop('endLine')}")
    if "text" in rest:
        say(indent(str(rest.pop("text")), "  "))
    columns = orjson.loads(str(rest.pop("columns", "{}")))
    for name, value in (*rest.items(), *columns.items()) if everything else ():
        say(f"  {name}: {value}", dim=True)


def print_reading(detail: "ItemDetail") -> None:
    for name, label in detail.labels.items():
        how = (
            f"predicted, {label.score}" if label.origin == "predicted" else f"from a {label.origin}"
        )
        say(f"  {name}: {label.value} ({how})")
    reading = dict(detail.reading)
    faults, suggestion = reading.pop("faults", []), reading.pop("suggestion", None)
    for name, value in reading.items():
        if isinstance(value, list):
            value = "; ".join(
                part
                if isinstance(part, str)
                else part.get("words") or f"{part['keyword']} {part['text']}"
                for part in value
            )
        if (name, value) != ("negated", False):
            say(f"  {name}: {' '.join(str(value).split())}", dim=True)
    print_wording(faults, suggestion)


def print_risk(risk: "Risk | None") -> None:
    if risk is None:
        return
    how = {"score": f"a score of {risk.score}", "predicted": f"predicted, {risk.score}"}
    axes = {"likelihood": risk.likelihood, "impact": risk.impact}
    facts = [how.get(risk.origin, "from a file"), *(f"{k} {v}" for k, v in axes.items() if v)]
    say(f"  risk: {risk.level} of 5 ({', '.join(facts)})")
    for cause in risk.causes:
        say(f"    {' '.join(cause.split())}")


def print_wording(faults: Sequence[Mapping[str, Any]], suggestion: str | None) -> None:
    for fault in faults:
        say(f'  {fault["kind"]}: "{fault["words"]}". {fault["hint"]}', fg="yellow")
    if suggestion:
        say(f"  In EARS: {' '.join(suggestion.split())}", fg="cyan")


def print_changes(changes: "Sequence[Change | ChangeRecord]") -> None:
    from reqgraph.project.views.ontology import ChangeRecord

    for change in changes:
        say(f"{change.id}  {change.text}", bold=True)
        if isinstance(change, ChangeRecord):
            _print_ontology_change(change)
            continue
        stars = f"{change.rating} stars" if change.rating else None
        facts = (change.status, change.intent, count(change.reviews, "review"), stars, change.trend)
        say("  " + ", ".join(filter(None, facts)))
        for quote in change.quotes[:3] if change.status == "pending" else ():
            say(f'  "{quote}"', dim=True)
    if not changes:
        say("No changes.")


def _print_ontology_change(change: "ChangeRecord") -> None:
    bundle = f", one of {change.bundle}" * bool(change.bundle)
    say(
        f"  {change.status}, by {change.proposer}{bundle}"
        + f": {change.reason}" * bool(change.reason)
    )
    for label, keys in (
        ("for", change.grounds),
        ("touches", change.touches),
        ("needs", change.needs),
    ):
        if keys:
            more = f" and {len(keys) - SHOWN_KEYS:,} more" * (len(keys) > SHOWN_KEYS)
            say(f"  {label} {', '.join(keys[:SHOWN_KEYS])}{more}", dim=label != "needs")
    for sign, colour, statements in (("+", "green", change.adds), ("-", "red", change.removes)):
        for statement in statements:
            say(f"  {sign} {statement}", fg=colour)
    if change.problem:
        say(f"  It cannot be approved as it is: {change.problem}", fg="yellow")
