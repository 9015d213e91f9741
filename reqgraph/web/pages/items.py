"""The list of requirements, and the page and the impact of any item."""

from collections.abc import Sequence
from typing import Any

from fastapi import Request, Response
from markupsafe import Markup

from reqgraph.kg.store import Graph, schema_of
from reqgraph.ontology.labels import RELATIONS, values
from reqgraph.pages import words
from reqgraph.pages.neighbours import Box, Edge, draw
from reqgraph.project.answers.impact import impact_of
from reqgraph.project.labels import labels_of
from reqgraph.project.names import names_of
from reqgraph.project.views.dossier import Dossier, dossier
from reqgraph.project.views.searching import facets, risks_by_uri, search
from reqgraph.project.views.traces import End, group_of, traces
from reqgraph.web.api.reading import Searched
from reqgraph.web.pages.rendering import Number, addresses, leaf, new_router, page
from reqgraph.web.site import Viewer

router = new_router()
NEAR, BOXES = 2, 4  # steps of impact on an item's page; boxes of one group in its drawing
# Read from an item, these lead to what asks for it or what it builds on. The rest follow from it.
UPSTREAM = {
    *("derivedFrom", "refersTo", "refines", "isPartOf", "dependsOn", "requires", "calls"),
    *("triggeredBy", "implements", "verifies", "definedIn", "usedBy", "extendedBy", "reviewOf"),
    *("isSubFeatureOf", "featureOf"),
}
GROUPS = ("review", "feature", "requirement", "code", "test", "other")


@router.get("/requirements")
def requirements(request: Request, caller: Viewer, wanted: Searched, p: Number = 1) -> Response:
    def view(graph: Graph) -> dict[str, Any]:
        shown, names = leaf(search(graph, wanted), p), names_of(graph)
        return {
            "repeated": {node.id for node in shown.items if len(names.exactly(node.id)) > 1},
            "shown": shown,
            "traces": traces(graph, shown.items, ()),
            "labels": labels_of(graph, [node.uri for node in shown.items]),
            "risks": risks_by_uri(graph),
            "facets": facets(graph),
        }

    return page(request, caller, "requirements", view, wanted=wanted)


@router.get("/items/{name:path}")
def item(request: Request, caller: Viewer, name: str, p: Number = 1) -> Response:
    def view(graph: Graph) -> dict[str, Any]:
        found = dossier(graph, caller.project.root, name)
        return {
            "item": found,
            "shown": leaf(found.ends, p, 30),
            "drawing": _neighbourhood(graph, found),
            "impact": impact_of(graph, [found.node.uri], depth=NEAR),
            "name": names_of(graph).shortest(found.node.uri),
            "group": group_of(schema_of(graph), found.node),
        }

    choices = {label: sorted(set(values(label).values())) for label in RELATIONS}
    return page(request, caller, "item", view, choices=choices, near=NEAR)


@router.get("/impact")
def impact(
    request: Request,
    caller: Viewer,
    of: str,
    possible: bool = False,
    wide: bool = False,
    p: Number = 1,
) -> Response:
    def view(graph: Graph) -> dict[str, Any]:
        node = names_of(graph).one(of, retired=True)
        found = impact_of(graph, [node.uri], wide=wide)
        shown = leaf(found.possible if possible else found.affected, p)
        return {"node": node, "impact": found, "shown": shown}

    return page(request, caller, "impact", view, possible=possible, wide=wide)


def _neighbourhood(graph: Graph, item: Dossier) -> Markup | None:
    node = item.node
    ends = {end.uri: end for end in reversed(item.ends) if end.status != "rejected"}
    if not ends:
        return None
    near = list(ends.values())[::-1]
    sides = [_column([e for e in near if (e.relation in UPSTREAM) is up]) for up in (True, False)]
    title = node.text("title") or node.text("name") or node.text("text")
    centre = Box(node.uri, title, node.id, "centre", node.text("text"))
    edges = [
        Edge(node.uri, end.uri, _style(end), f"{node.id} {words(end.relation)} {end.id}")
        for end in near
    ]
    return draw([sides[0], [centre], sides[1]], edges, addresses(graph))


def _column(ends: Sequence[End]) -> list[Box]:
    boxes = []
    for group in GROUPS:
        members = [end for end in ends if end.group == group]
        for end in members[: BOXES + (len(members) == BOXES + 1)]:
            caption = words(end.relation) + " (proposed)" * (end.status == "proposed")
            boxes.append(Box(end.uri, end.name, caption, f"{group} {_style(end)}", end.id))
        if len(members) > BOXES + 1:
            boxes.append(Box("", f"and {len(members) - BOXES:,} more", "in the list below", "more"))
    return boxes


def _style(end: End) -> str:
    return "suspect" if end.suspect else end.status
