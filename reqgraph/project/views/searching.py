"""Finding requirements by their words, gaps, labels and risk."""

import re
from collections import Counter
from typing import Literal, NamedTuple

from reqgraph.kg.coverage import Means, coverage
from reqgraph.kg.store import Graph, remembered, requirements_of, schema_of
from reqgraph.ontology.batch import Node
from reqgraph.project.labels import labels_of
from reqgraph.project.views.risks import Risk, list_risks

Order = Literal["file", "key", "-key", "risk", "-risk", "priority", "-priority"]
SEARCHED = ("Requirement", "TestCase", "CodeUnit", "Feature", "Review")


class Search(NamedTuple):
    """`label` is as in `type=functional`, and `risk` the lowest level wanted."""

    words: str = ""
    source: str | None = None
    without: Literal["code", "tests"] | None = None
    label: str | None = None
    risk: int = 0
    order: Order = "file"


class Facets(NamedTuple):
    """How many requirements each source and each label has."""

    sources: dict[str, int]
    labels: dict[str, int]


def search(graph: Graph, wanted: Search) -> list[Node]:
    found = _ordered(graph, wanted.order)
    if wanted.source:
        found = [node for node in found if node.source == wanted.source]
    if wanted.without:
        means: Means = "implementedBy" if wanted.without == "code" else "verifiedBy"
        covers = coverage(graph, means).covers
        found = [node for node in found if not covers(node.uri)]
    if wanted.risk:
        risks = risks_by_uri(graph)
        found = [n for n in found if n.uri in risks and risks[n.uri].level >= wanted.risk]
    if wanted.label:
        labelled = _labelled(graph).get(wanted.label, ())
        found = [node for node in found if node.uri in labelled]
    if wanted.words.strip():
        uris, key = matching(graph, wanted.words, ("Requirement",)), wanted.words.strip().casefold()
        found = [node for node in found if node.uri in uris]
        found.sort(key=lambda node: node.id.casefold() != key)
    return found


def matching(graph: Graph, words: str, classes: tuple[str, ...] = SEARCHED) -> set[str]:
    """The URIs of the nodes that have all the words in their key, name or text."""
    texts = [pair for name in classes for pair in _texts(graph, name)]
    for word in set(words.casefold().split()):
        texts = [pair for pair in texts if word in pair[1]]
    return {uri for uri, _ in texts}


@remembered
def facets(graph: Graph) -> Facets:
    labels = {label: len(uris) for label, uris in sorted(_labelled(graph).items())}
    return Facets(Counter(node.source for node in requirements_of(graph)), labels)


@remembered
def risks_by_uri(graph: Graph) -> dict[str, Risk]:
    """The highest first."""
    return {risk.uri: risk for risk in list_risks(graph)}


@remembered
def _ordered(graph: Graph, order: Order) -> list[Node]:
    nodes, falling = requirements_of(graph), order.startswith("-")
    if order.endswith("key"):
        return sorted(nodes, key=lambda node: _natural(node.id), reverse=falling)
    if order.endswith("risk"):
        places = {uri: -place for place, uri in enumerate(risks_by_uri(graph))}
        return sorted(nodes, key=lambda node: places.get(node.uri, -len(places)), reverse=falling)
    if order.endswith("priority"):
        from reqgraph.services.plan.backlog import Settings, priority_values

        values = priority_values([node.text("priority") for node in nodes], Settings(), [])
        worth = dict(zip((node.uri for node in nodes), values, strict=True))
        return sorted(nodes, key=lambda node: worth[node.uri], reverse=falling)
    return nodes


@remembered
def _texts(graph: Graph, name: str) -> list[tuple[str, str]]:
    return [
        (node.uri, " ".join((node.id, *map(node.text, ("name", "title", "text")))).casefold())
        for node in graph.nodes(kinds=schema_of(graph).kinds(name))
    ]


@remembered
def _labelled(graph: Graph) -> dict[str, set[str]]:
    labels, found = labels_of(graph), dict[str, set[str]]()
    for node in requirements_of(graph):
        for name, label in labels.get(node.uri, {}).items():
            found.setdefault(f"{name}={label.value}", set()).add(node.uri)
    return found


def _natural(text: str) -> str:
    """R-9 comes before R-10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), text.casefold())
