"""What tables and ReqIF can hold of a graph: documents of items, and the facts about them."""

from collections.abc import Mapping
from itertools import groupby
from typing import NamedTuple

from reqgraph.errors import ReqgraphError
from reqgraph.kg.links import FACTS, Link
from reqgraph.kg.store import Graph, ends_of, schema_of
from reqgraph.ontology.batch import Node, file_order


class Document(NamedTuple):
    """The items of one sheet or document of a source, in their order there."""

    source: str
    part: str
    items: list[Node]


class Specification(NamedTuple):
    """`links` are the declared and approved trace links, and `ends` the nodes that they join."""

    documents: list[Document]
    links: list[Link]
    ends: Mapping[str, Node]


def specification(graph: Graph) -> Specification:
    schema = schema_of(graph)
    items = sorted(graph.nodes(kinds=schema.item_kinds()), key=file_order)
    if not items:
        raise ReqgraphError("The project has no requirements to export.")
    documents = [
        Document(*place, list(nodes))
        for place, nodes in groupby(items, lambda node: (node.source, node.part))
    ]
    links = graph.links(relations=schema.below("traceRelation"), statuses=FACTS)
    # Links between features belong to the ontology's export, which also holds their ends.
    features = {node.uri for node in graph.nodes(kinds=schema.kinds("Feature"), brief=True)}
    links = [link for link in links if not {link.source, link.target} <= features]
    return Specification(documents, links, ends_of(graph, links))
