"""The graph as Cypher sees it, in Neo4j and in the embedded engine alike."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from reqgraph.kg.links import Link
from reqgraph.kg.views import LINK_PREFIX, edge_relation, labels, link_properties, node_properties
from reqgraph.ontology.batch import Node, Value
from reqgraph.ontology.schema import SKOS, Schema

TERM_PREFIX = "urn:reqgraph:term/"
ROOT = "urn:reqgraph:core"
# Labels and types that show the ontology and rejections, and are no terms of the ontology.
OTHER_NAMES = (
    *("OntologyTerm", "Ontology", "OntologyClass", "OntologyRelation", "OntologyProperty"),
    *("SUB_CLASS_OF", "SUB_PROPERTY_OF", "DOMAIN", "RANGE", "RejectedLink"),
)

Properties = dict[str, Value]


class PropertyGraph(NamedTuple):
    """Vertices by their labels, and edges (source URI, target URI, properties) by their type."""

    vertices: dict[tuple[str, ...], list[Properties]]
    edges: dict[str, list[tuple[str, str, Properties]]]


@cache
def relationship_type(relation: str) -> str:
    return re.sub(r"(?<=.)([A-Z])", r"_\1", relation).upper()


def of_records(schema: Schema, nodes: Iterable[Node], links: Iterable[Link]) -> PropertyGraph:
    graph = PropertyGraph(defaultdict(list), defaultdict(list))
    for node in nodes:
        properties = {"uri": node.uri, "class": node.kind, **node_properties(node)}
        if "name" not in schema.classes[node.kind].properties:  # viewers caption a node by `name`
            properties["name"] = node.text("verdict") or node.text("service") or node.id
        graph.vertices[labels(schema, node)].append(properties)
    for link in links:
        properties = link_properties(link)
        if relation := edge_relation(schema, link):
            graph.edges[relationship_type(relation)].append((link.source, link.target, properties))
        else:  # a rejected link is no edge, so that no pattern can match it
            ends = {"linkSource": link.source, "linkTarget": link.target}
            properties |= {"uri": LINK_PREFIX + link.id, "name": "rejected", **ends}
            graph.vertices[("RejectedLink",)].append(properties)
    return graph


def of_schema(schema: Schema) -> PropertyGraph:
    graph = PropertyGraph(defaultdict(list), defaultdict(list))
    definitions = {
        getattr(quad.subject, "value", ""): getattr(quad.object, "value", "")
        for quad in schema.axioms
        if quad.predicate.value == SKOS + "definition"
    }

    def term(label: str, name: str, iri: str) -> None:
        described = {"name": name, "iri": iri, "definition": definitions.get(iri, "")}
        graph.vertices["OntologyTerm", label].append({"uri": TERM_PREFIX + name, **described})

    def connect(name: str, kind: str, found: Iterable[str], above: dict[str, set[str]]) -> None:
        """To the lowest of `found` for a term's parents, and else to the highest."""
        others = set(found) - {name}
        if kind.startswith("SUB"):
            kept = others - {up for other in others for up in above[other]}
        else:
            kept = {other for other in others if not above[other] & others}
        graph.edges[kind] += [(TERM_PREFIX + name, TERM_PREFIX + to, {}) for to in sorted(kept)]

    classes = {name: set(kind.labels[1:]) for name, kind in schema.classes.items()}
    relations = {name: set(rule.above[1:]) for name, rule in schema.relations.items()}
    graph.vertices["OntologyTerm", "Ontology"].append({"uri": ROOT, "name": "reqgraph"})
    for name, kind in schema.classes.items():
        term("OntologyClass", name, kind.iri)
        connect(name, "SUB_CLASS_OF", kind.labels, classes)
    for name, rule in schema.relations.items():
        term("OntologyRelation", name, rule.iri)
        connect(name, "SUB_PROPERTY_OF", rule.above, relations)
        for side, kinds in zip(("DOMAIN", "RANGE"), rule.kinds, strict=True):
            connect(name, side, kinds, classes)
    for name, iri in schema.property_iris.items():
        term("OntologyProperty", name, iri)
        connect(
            name, "DOMAIN", (c for c in classes if name in schema.classes[c].properties), classes
        )
    return graph
