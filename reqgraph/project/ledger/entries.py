"""The lines of a decisions file."""

from collections.abc import Iterable
from typing import Annotated, NamedTuple

from pydantic import Field

from reqgraph.kg.decisions import WAITING, Action
from reqgraph.kg.store import Graph
from reqgraph.ontology.batch import Node
from reqgraph.project.textlines import Format, damaged, line_of

LEDGER = Format("decisions", 1, merges=True)

Time = Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+00:00$")]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Turn = tuple[Time, Count]
"""A place in a log: the latest time so far, and how many entries have come since it was reached."""


class End(NamedTuple):
    """A node as a fresh import of the same files would name it, which its URI does not.

    The later fields are there only where the key and the decision's basis could mislead: today's
    `digest`, whether a `twin` has the same text, the `copy` among those with the same key too,
    whether it is `gone` from its file, and the `text` of an item that has no key of its own.
    """

    file: str = ""
    part: str = ""
    key: str = ""
    digest: str = ""
    twin: bool = False
    copy: Count = 0
    gone: bool = False
    text: str = ""


class Proposed(NamedTuple):
    """A change as `owner` proposed it, before any edit. The fields from `quotes` on are those of
    a requirement from reviews, and those from `term` to `reason` of a change to the ontology."""

    owner: str
    kind: str = ""
    term: str = ""
    name: str = ""
    relation: str = ""
    target: str = ""
    proposer: str = ""
    reason: str = ""
    quotes: tuple[str, ...] = ()
    text: str = ""
    features: tuple[str, ...] = ()
    reviews: Count = 0
    rating: Annotated[float, Field(allow_inf_nan=False)] | None = None
    trend: str = ""


class Entry(NamedTuple):
    """One decision on a link (`source` to `target`) or on a `change`.

    Where its time does not give them, `after` is its turn in its subject's log and `step` its turn
    among the versions of the ontology. `repeat` counts the equal entries before it.
    """

    source: End | None = None
    relation: str = ""
    target: End | None = None
    change: str = ""
    statement: str = ""
    verdict: Action | None = None
    by: str = ""
    at: Time = ""
    note: str = ""
    replaced_by: str = ""
    basis: Annotated[str, Field(pattern="^[0-9a-f]*/[0-9a-f]*$")] = ""
    undoes: str = ""
    after: Turn | None = None
    repeat: Count = 0
    step: Turn | None = None
    proposed: Proposed | None = None
    adds: tuple[str, ...] = ()
    removes: tuple[str, ...] = ()

    @property
    def turn(self) -> Turn:
        return self.after or (self.at, 0)


def ledger_text(entries: Iterable[Entry]) -> str:
    """Sorted by subject, so that two people seldom add lines at the same place."""

    def place(entry: Entry) -> tuple[object, ...]:
        ends = tuple((*e[:3], e.copy, e.gone) for e in (entry.source, entry.target) if e)
        return entry.change, ends[:1], entry.relation, ends[1:], entry.turn

    lines = sorted({(place(entry), line_of(entry)) for entry in entries})
    return LEDGER.text(line for _, line in lines)


def read_entries(text: str, place: str) -> dict[Entry, str]:
    """Each distinct entry, and where it stands."""
    entries: dict[Entry, str] = {}
    for where, entry in LEDGER.records(text, place, Entry):
        link, change = ("source", "relation", "target", "basis"), ("change", "statement")
        needed, barred = (change, link) if entry.change else (link, change)
        for name in (*needed, "verdict", "by", "at"):
            if not getattr(entry, name):
                raise damaged(where, f"it has no {name}")
        for name in barred:
            if getattr(entry, name):
                raise damaged(where, f"{name} has no place in it")
        entries.setdefault(entry, where)
    return entries


def waiting_entries(graph: Graph) -> list[Entry]:
    """Those that were read but could not be applied. They are tried again and written again."""
    texts = [node.text("mentions") for node in graph.nodes(uris=[WAITING])]
    return [entry for text in texts for entry in read_entries(text, "The waiting decisions")]


def waiting_node(entries: Iterable[Entry]) -> Node:
    # No source has a blank name, so no import takes this for its own list.
    return Node(WAITING, "MentionList", " ", properties={"mentions": ledger_text(entries)})
