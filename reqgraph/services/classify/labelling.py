"""Labels as claims. A person's value wins over a column's, and a column's over a prediction."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from reqgraph.kg.links import FACTS
from reqgraph.kg.store import Graph
from reqgraph.ontology.batch import Batch, Claim, Node, Value, digest, node_uri
from reqgraph.ontology.labels import KINDS, RELATIONS, value_node
from reqgraph.services.classify.columns import column_labels
from reqgraph.services.classify.models import Chances
from reqgraph.services.text.vectors import Array


class Labelling:
    """Adds the labels of `nodes` to `batch`. A node is named by its place among them."""

    def __init__(self, graph: Graph, nodes: Sequence[Node], batch: Batch) -> None:
        self._nodes, self._batch = nodes, batch
        self._values: dict[tuple[str, str], str] = {}
        places = {node.uri: at for at, node in enumerate(nodes)}
        names = {node.uri: node.id for node in graph.nodes(kinds=KINDS.values(), brief=True)}
        labels = {relation: label for label, relation in RELATIONS.items()}
        self.known: dict[str, dict[int, str]] = {label: {} for label in RELATIONS}
        self._refused: dict[tuple[str, int], set[str]] = defaultdict(set)
        for link in graph.links(relations=labels, statuses=[*FACTS, "rejected"]):
            if (at := places.get(link.source)) is not None:
                if link.status == "rejected":
                    self._refused[labels[link.relation], at].add(names[link.target])
                else:
                    self.known[labels[link.relation]][at] = names[link.target]
        self._by_hand = {label: set(known) for label, known in self.known.items()}
        self._columns = column_labels(nodes)
        for label, stated in self._columns.items():
            for uri, (value, _) in stated.items():
                self._imply(label, places[uri], value)
        for at in self._by_hand["quality"]:
            self._imply("type", at, "non-functional")

    def _imply(self, label: str, at: int, value: str) -> None:
        if value not in self._refused.get((label, at), ()):
            self.known[label].setdefault(at, value)

    def said(self) -> object:
        """All that people and columns have said of the nodes, for the key of a cached result."""
        refused = sorted((place, sorted(values)) for place, values in self._refused.items())
        return self.known, refused, {label: sorted(at) for label, at in self._by_hand.items()}

    def known_rows(self, label: str, places: Sequence[int]) -> dict[int, str]:
        """People's values, by their node's row among `places`."""
        known = self.known[label]
        return {row: known[at] for row, at in enumerate(places) if at in known}

    def state(self, labels: Collection[str]) -> None:
        """Claim what columns say, and what follows from people's labels."""
        for label in labels:
            for at in self.known[label].keys() - self._by_hand[label]:
                _, heading = self._columns[label].get(self._nodes[at].uri, ("", ""))
                why = f"the column {heading}" if heading else "it has a quality"
                self._claim(label, at, self.known[label][at], why, None if heading else 1.0)

    def guess(self, label: str, at: int, value: str, evidence: str, score: float) -> None:
        if at not in self.known[label] and value not in self._refused.get((label, at), ()):
            self._claim(label, at, value, evidence, round(score, 2))

    def choose(
        self, label: str, places: Sequence[int], chances: Chances, ranks: Array | None = None
    ) -> dict[int, str]:
        """Claim each place's likeliest value that nobody refused, or the first by `ranks`.
        Returns the values in force."""
        chosen = {}
        orders = np.argsort(-(chances.table if ranks is None else ranks), kind="stable").tolist()
        for at, row, order in zip(places, chances.table.tolist(), orders, strict=True):
            refused = self._refused.get((label, at), ())
            if (
                best := next((c for c in order if chances.classes[c] not in refused), None)
            ) is not None:
                chosen[at] = chances.classes[best]
                self.guess(label, at, chosen[at], chances.model, row[best])
        return chosen | self.known[label]

    def _claim(self, label: str, at: int, value: str, evidence: str, score: float | None) -> None:
        if (label, value) not in self._values:
            self._batch.nodes.append(node := value_node(label, value))
            self._values[label, value] = node.uri
        target = self._values[label, value]
        self._batch.links.append(
            Claim(self._nodes[at].uri, RELATIONS[label], target, evidence, score)
        )


def add_reading(batch: Batch, service: str, node: Node, found: Mapping[str, Value]) -> None:
    key = digest(node.uri)
    properties = {name: value for name, value in found.items() if value != ""}
    reading = Node(
        node_uri("", "reading", key), "Reading", key, part=service, properties=properties
    )
    batch.nodes.append(reading)
    batch.links.append(Claim(node.uri, "hasReading", reading.uri))
