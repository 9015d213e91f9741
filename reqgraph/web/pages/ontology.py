"""The feature tree, the changes that wait, and the history."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from fastapi import Request, Response

from reqgraph.kg.store import Graph
from reqgraph.ontology.changes import KINDS, fields_of
from reqgraph.project.names import names_of
from reqgraph.project.views.ontology import (
    ChangeRecord,
    Entry,
    change_records,
    history,
    ontology,
    said,
)
from reqgraph.web.api.reading import Words
from reqgraph.web.pages.rendering import Number, leaf, new_router, page
from reqgraph.web.site import Viewer

router = new_router()
CONTEXT, GROUNDS = 4, 3


@router.get("/ontology")
def tree(request: Request, caller: Viewer, words: Words = "", p: Number = 1) -> Response:
    def view(graph: Graph) -> dict[str, Any]:
        version, terms = ontology(graph)
        rows = [
            (depth, term)
            for depth, term in _outline(terms)
            if words.strip().casefold() in " ".join((term.name, *term.synonyms)).casefold()
        ]
        return {"version": version, "shown": leaf(rows, p, 100)}

    fields = {kind: fields_of(kind) for kind in KINDS}
    return page(request, caller, "ontology", view, words=words, fields=fields)


@router.get("/ontology/changes")
def changes(request: Request, caller: Viewer, p: Number = 1) -> Response:
    def view(graph: Graph) -> dict[str, Any]:
        pending = [change for change in change_records(graph) if change.status == "pending"]
        bundles = [list(found) for _, found in groupby(pending, lambda c: c.bundle or c.id)]
        shown, names, statements = leaf(bundles, p, 10), names_of(graph), said(graph)

        def grounds(change: ChangeRecord) -> list[Any]:
            named = [names.exactly(key) for key in change.grounds[:GROUNDS]]
            return graph.nodes(uris=[found[0].uri for found in named if len(found) == 1])

        listed = [change for bundle in shown.items for change in bundle]
        return {
            "shown": shown,
            "grounds": {change.id: grounds(change) for change in listed},
            "context": {change.id: _context(change, statements) for change in listed},
        }

    fields = {kind: [field.rstrip("?") for field in fields_of(kind)] for kind in KINDS}
    return page(request, caller, "changes", view, fields=fields)


@router.get("/ontology/history")
def versions(request: Request, caller: Viewer, p: Number = 1) -> Response:
    def view(graph: Graph) -> dict[str, Any]:
        records = change_records(graph)
        return {
            "shown": leaf(history(graph)[::-1], p, 25),
            "approved": {change.id for change in records if change.status == "approved"},
            "rejected": leaf([change for change in records if change.status == "rejected"], p, 25),
        }

    return page(request, caller, "history", view)


def _outline(terms: Sequence[Entry]) -> list[tuple[int, Entry]]:
    """Each term once, with its depth under the first parent that reaches it."""
    children, rows = defaultdict(list), dict[str, tuple[int, Entry]]()
    for term in reversed(terms):
        for parent in term.parents:
            children[parent].append(term)
    for top in sorted(terms, key=lambda term: (bool(term.parents), term.kind != "Service")):
        pending = [(0, top)]
        while pending:
            depth, term = pending.pop()
            if term.uri not in rows:
                rows[term.uri] = depth, term
                pending += [(depth + 1, child) for child in children[term.uri]]
    return list(rows.values())


def _context(change: ChangeRecord, statements: Sequence[str]) -> list[str]:
    """What the ontology says of the change's terms, and would go on saying."""
    names = [f'"{change.fields[field]}"' for field in ("term", "target") if field in change.fields]
    found = [s for name in names for s in statements if name in s and s not in change.removes]
    return list(dict.fromkeys(found))[:CONTEXT]
