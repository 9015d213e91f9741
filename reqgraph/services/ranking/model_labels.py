"""What a language model said of pairs, as far as it still counts."""

from collections.abc import Iterator

import orjson

from reqgraph.kg.links import FACTS, basis_of
from reqgraph.kg.store import Graph, schema_of
from reqgraph.ontology.batch import Node, Value, digest, node_uri
from reqgraph.services.ranking.labels import Labels, Pair

LABEL, ROUND = "ModelLabel", "LearningRound"
RELATIONS = {"depend": "dependsOn", "refine": "refines"}


def label_node(service: str, a: Node, b: Node, answer: bool, model: str, number: int) -> Node:
    pair = orjson.dumps([a.uri, b.uri]).decode()
    said: dict[str, Value] = {"service": service, "pair": pair, "basis": basis_of(a, b)}
    said |= {"answer": answer, "labeller": model, "round": number}
    key = digest(f"{number} {pair}")
    return Node(node_uri("", "model-label", key), LABEL, key, properties=said)


def model_labels(graph: Graph, service: str) -> dict[Pair, bool]:
    """Those of adopted rounds, the latest for each pair, unless a person has decided on it."""
    adopted = {node.id for node in graph.nodes(kinds=[ROUND]) if node.properties["adopted"]}
    if not adopted:
        return {}
    kinds = schema_of(graph).below(RELATIONS[service])
    links = graph.links(relations=kinds, statuses=[*FACTS, "rejected"])
    decided = {frozenset((link.source, link.target)) for link in links}
    return {
        pair: bool(label.properties["answer"])
        for pair, label in current_labels(graph, service)
        if label.text("round") in adopted and frozenset(pair) not in decided
    }


def current_labels(graph: Graph, service: str) -> Iterator[tuple[Pair, Node]]:
    """Oldest first. A label lapses when either text changes or is retired."""
    labels = [node for node in graph.nodes(kinds=[LABEL]) if node.text("service") == service]
    labels.sort(key=lambda label: int(label.text("round")))
    pairs = [orjson.loads(label.text("pair")) for label in labels]
    ends = {n.uri: n for n in graph.nodes(uris={uri for p in pairs for uri in p}, brief=True)}
    for (a, b), label in zip(pairs, labels, strict=True):
        if a in ends and b in ends and basis_of(ends[a], ends[b]) == label.text("basis"):
            yield (a, b), label


def model_remarks(labels: Labels, row: int, column: int, name: str) -> list[str]:
    """Evidence, which says that it is a model's word. `name` is the column's."""
    if labels.said is None:
        return []
    if answer := labels.said[row, column]:
        return [f"a language model said {'yes' if answer > 0 else 'no'} to this pair"]
    others = int((labels.said.data[labels.said.indices == column] > 0).sum())
    return [f"a language model said yes to {others:,} other pairs with {name}"] * (others > 1)
