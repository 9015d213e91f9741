"""How stored nodes and links appear to queries, in Cypher and in RDF alike."""

from collections.abc import Iterable, Iterator

import orjson
from pyoxigraph import Literal, NamedNode, Quad

from reqgraph.kg.links import Link, origin
from reqgraph.ontology.batch import Node, Value
from reqgraph.ontology.schema import RDF, RG, Schema

LINK_PREFIX = "urn:reqgraph:link/"
TYPE, LINK = NamedNode(RDF + "type"), NamedNode(RG + "Link")
LINK_SOURCE, LINK_TARGET = NamedNode(RG + "linkSource"), NamedNode(RG + "linkTarget")


def labels(schema: Schema, node: Node) -> tuple[str, ...]:
    return schema.classes["Retired" if node.retired else node.kind].labels


def node_properties(node: Node) -> dict[str, Value]:
    own = {"id": node.id, "source": node.source, "part": node.part, "digest": node.digest}
    own["was"] = node.kind if node.retired else ""
    return {name: value for name, value in own.items() if value} | dict(node.properties)


def edge_relation(schema: Schema, link: Link) -> str | None:
    """The relation that the link's edge has. Only what is a fact today has the plain one."""
    if link.status == "rejected":
        return None
    if link.retired:
        return "retiredLink"
    return schema.relations[link.relation].twin if link.status == "proposed" else link.relation


def link_properties(link: Link) -> dict[str, Value]:
    values = link_values(link).items()
    return {name: value for name, value in values if value is not None and value != ""}


def link_values(link: Link) -> dict[str, Value | None]:
    """Every property that a link can have, the empty ones too."""
    return {
        "id": link.id,
        "relationName": link.relation,
        "status": link.status,
        "origin": origin(link),
        "suspect": link.suspect,
        "statedIn": orjson.dumps(dict(link.stated_in)).decode() if link.stated_in else "",
        "statedBasis": link.stated_basis,
        "service": link.service,
        "method": link.method,
        "run": link.run,
        "score": link.score,
        "evidence": link.evidence,
        "decidedBy": link.decided_by,
        "decidedAt": link.decided_at,
        "basis": link.basis,
    }


def quads(schema: Schema, nodes: Iterable[Node], links: Iterable[Link]) -> Iterator[Quad]:
    predicates = {name: NamedNode(iri) for name, iri in schema.property_iris.items()}
    classes = {name: NamedNode(kind.iri) for name, kind in schema.classes.items()}
    relations = {name: NamedNode(rule.iri) for name, rule in schema.relations.items()}
    for node in nodes:
        subject = NamedNode(node.uri)
        for label in labels(schema, node):
            yield Quad(subject, TYPE, classes[label])
        for name, value in sorted(node_properties(node).items()):
            yield Quad(subject, predicates[name], Literal(value))
    for link in links:
        subject = NamedNode(LINK_PREFIX + link.id)
        source, target = NamedNode(link.source), NamedNode(link.target)
        if relation := edge_relation(schema, link):
            yield Quad(source, relations[relation], target)
        yield Quad(subject, TYPE, LINK)
        yield Quad(subject, LINK_SOURCE, source)
        yield Quad(subject, LINK_TARGET, target)
        for name, value in link_properties(link).items():
            yield Quad(subject, predicates[name], Literal(value))
