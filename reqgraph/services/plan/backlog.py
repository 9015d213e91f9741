"""What the user's columns say of each requirement: its worth, its cost and whether it is open."""

import re
import tomllib
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

from reqgraph.errors import ReqgraphError
from reqgraph.ontology.batch import Node
from reqgraph.services.estimates import Cell, amount, cells, heading_key

State = Literal["open", "done", "dropped"]
Level = TypeVar("Level")


@lru_cache(maxsize=4096)
def _key(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


WORDS = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))
VALUES, HOURS = (
    {_key(word): float(number) for number, words in WORDS[table].items() for word in words}
    for table in ("priorities", "hours")
)
DROPPED = set(map(_key, WORDS["dropped"]))
HIGHEST, USUAL = VALUES["highest"], VALUES["medium"]
RANKED = re.compile(r"(?i)(?:p|prio|priority)[\s:_-]*(\d{1,9})\b.*|(\d{1,9})\s*[-–:(]\s*\D+")


class Settings(NamedTuple):
    """The `[plan]` section, which docs/plan.md explains."""

    estimate: str = ""
    priorities: Sequence[str] = ()
    numbers: str = ""
    done: Sequence[str] = ()
    review_weight: float = 0.25
    refinements: bool = True


def states(nodes: Sequence[Node], settings: Settings) -> list[tuple[State, str]]:
    """Each one's state, and the user's word that says so."""
    done = set(map(_key, settings.done or WORDS["done"]))
    outcomes = [cells(nodes, [heading]) for heading in WORDS["outcome"]]
    found: list[tuple[State, str]] = []
    for node in nodes:
        said = [node.text("state"), *(c[node.uri].text for c in outcomes if node.uri in c)]
        priority = node.text("priority")
        refusals = [word for word in said if _key(word) in DROPPED]
        finished = [word for word in said[: 1 if settings.done else None] if _key(word) in done]
        if finished and not refusals:
            found.append(("done", finished[0]))
        elif refusals or _key(priority) == "w" or _word(priority, DROPPED):
            found.append(("dropped", refusals[0] if refusals else priority))
        else:
            found.append(("open", ""))
    return found


def priority_values(priorities: Sequence[str], settings: Settings, notes: list[str]) -> list[float]:
    if settings.numbers not in ("", "ranks", "scores"):
        raise ReqgraphError('In [plan], numbers is "ranks" (1 is highest) or "scores".')
    written = dict.fromkeys(priorities)
    own = _spread(list(dict.fromkeys(map(_key, settings.priorities))))
    keys = set(map(_key, written))
    known = VALUES | {"m": HIGHEST if keys & {"s", "c"} else USUAL}
    values = {text: own[_key(text)] for text in written if _key(text) in own}
    values |= {t: known[word] for t in written if t not in values and (word := _word(t, known))}
    if "m" in keys - own.keys() and not keys & {"s", "c", "h", "l"}:
        notes.append("The priority M was read as Medium, though it may mean Must.")
    ranks, bare = {}, {}
    for text in written.keys() - values.keys():
        if ranked := RANKED.fullmatch(text.strip()):
            ranks[text] = float(ranked[1] or ranked[2])
        elif (number := amount(text)) and not number[1]:
            bare[text] = number[0]
    if settings.numbers == "scores":
        values |= bare
    else:
        ranks |= bare
    if bare and not settings.numbers and len(set(bare.values())) > 1:
        low, high = min(bare.values()), max(bare.values())
        notes.append(
            f"Priorities from {low:g} to {high:g} were read as ranks, with {low:g} the highest. "
            "If a larger number matters more, add --numbers scores."
        )
    scale = sorted(set(ranks.values()))
    by_rank = (
        {n: 2 * HIGHEST / 2**n for n in scale} if max(scale, default=0) <= 5 else _spread(scale)
    )
    values |= {text: by_rank[rank] for text, rank in ranks.items()}
    if unread := [text for text in written if text and text not in values]:
        notes.append(
            f"Unknown priorities count as Medium: {some(unread)}. "
            "List yours, highest first, as `priorities` under [plan] in settings.toml."
        )
    if missing := priorities.count(""):
        notes.append(f"With no priority, and so counted as Medium: {missing:,}.")
    return [values.get(text, USUAL) for text in priorities]


def costs(
    nodes: Sequence[Node], everything: Sequence[Node], settings: Settings, notes: list[str]
) -> list[float | None]:
    """None where there is no estimate. The columns are chosen among `everything`."""
    column = cells(everything, [settings.estimate] if settings.estimate else WORDS["estimate"])
    if settings.estimate and not column:
        raise ReqgraphError(
            f"No requirement has a column {settings.estimate}. `reqgraph show KEY` lists them."
        )
    found = {node.uri: column[node.uri] for node in nodes if node.uri in column}
    read = {cell: _estimate(cell) for cell in set(found.values())}
    units = Counter(estimate[1] for cell in found.values() if (estimate := read[cell]))
    usual = next((unit for unit, _ in units.most_common() if unit in HOURS), "")
    figures = {
        cell: estimate[0] * (HOURS[estimate[1]] / HOURS[usual] if estimate[1] in HOURS else 1)
        for cell, estimate in read.items()
        if estimate
    }
    if headings := sorted({cell.heading for cell in found.values()}):
        notes.append(f"Costs are from {', '.join(headings)}{f', in {usual}' * bool(usual)}.")
    if len(kinds := {usual if unit in HOURS else unit or "plain numbers" for unit in units}) > 1:
        notes.append(f"Estimates in different units were added as they are: {some(sorted(kinds))}.")
    if any(_key(cell.text) in WORDS["sizes"] for cell in read):
        notes.append("The sizes XS, S, M, L, XL and XXL cost 1, 2, 3, 5, 8 and 13.")
    if unread := [
        f"{n.id} ({found[n.uri].text})" for n in nodes if n.uri in found and not read[found[n.uri]]
    ]:
        notes.append(f"Estimates that are no number cost 1: {some(unread)}.")
    if dotted := sorted(c.text for c in read if re.search(r"\b[1-9]\d{0,2}\.\d{3}\b", c.text)):
        notes.append(f"The point was read as a decimal point, not as thousands: {some(dotted)}.")
    if missing := len(nodes) - len(found):
        notes.append(f"With no estimate, and so at a cost of 1: {missing:,}.")
    return [figures.get(found[node.uri]) if node.uri in found else None for node in nodes]


def some(names: Iterable[str], most: int = 5) -> str:
    listed = list(names)
    return ", ".join(listed[:most]) + f" and {len(listed) - most:,} more" * (len(listed) > most)


def _estimate(cell: Cell) -> tuple[float, str] | None:
    if (size := WORDS["sizes"].get(_key(cell.text))) is not None:
        return size, ""
    if not (found := amount(cell.text)):
        parts = [amount(part) for part in cell.text.split()]  # Jira's 1w 2d 4h
        hours = [part[0] * HOURS[part[1]] for part in parts if part and part[1] in HOURS]
        return (sum(hours), "h") if hours and len(hours) == len(parts) else None
    number, unit = found
    # Jira exports this column in seconds, and Azure DevOps in hours.
    seconds = not unit and number >= 900 and number % 300 == 0
    if seconds and heading_key(cell.heading) == "originalestimate":
        return number / 3600, "h"
    return number, "" if unit in WORDS["points"] else unit


def _word(text: str, known: Collection[str]) -> str:
    """The known word in a cell such as `Must have`, `2 - High` or `Should (phase 2)`."""
    forms = (text, re.sub(r"(?i)\bp?\d+\b|\bpriority\b", "", text), re.split(r"[(,:]| - ", text)[0])
    return next((key for key in map(_key, forms) if key in known), "")


def _spread(levels: Sequence[Level]) -> dict[Level, float]:
    """From the highest value down to 1, in equal ratios."""
    last = max(len(levels) - 1, 1)
    return {level: HIGHEST ** (1 - place / last) for place, level in enumerate(levels)}
