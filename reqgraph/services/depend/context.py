"""What the graph knows of a pair of requirements besides their words."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import product

import numpy as np

from reqgraph.kg.domain import read_domain
from reqgraph.kg.links import FACTS, Link, Status
from reqgraph.kg.store import Graph, Names
from reqgraph.ontology.batch import Node
from reqgraph.ontology.labels import RELATIONS
from reqgraph.services.depend.related import members_of, relations_of
from reqgraph.services.ranking.pairs import Pairs
from reqgraph.services.text.vectors import Array, Vocabulary

LABELS = ("intent", "type", "quality")
# A review with more requirements than this ties no two of them, and its pairs grow as a square.
CROWD = 50


class Context:
    """A pair is a place in `rows` and the same place in `columns`, both of which index `nodes`.

    `together` marks the pairs that are drawn from one review.
    """

    def __init__(self, graph: Graph | None, nodes: Sequence[Node]) -> None:
        places = {node.uri: at for at, node in enumerate(nodes)}

        def links(*relations: str, guessed: bool = True, ends: Names = None) -> list[Link]:
            """Facts last, so that they overwrite guesses."""
            statuses: list[Status] = [*FACTS, "derived", "proposed"] if guessed else [*FACTS]
            found = (
                graph.links(relations=relations, statuses=statuses, touching=ends) if graph else []
            )
            return sorted(found, key=lambda link: link.status in FACTS)

        def values(relation: str, among: list[Link]) -> Array:
            """A number for each node's target, and 0 for none."""
            codes: dict[str, int] = {}
            found = np.zeros(len(nodes), int)
            for link in among:
                if link.relation == relation and link.source in places:
                    found[places[link.source]] = codes.setdefault(link.target, len(codes) + 1)
            return found

        def targets(relation: str) -> dict[int, list[str]]:
            found = defaultdict(list)
            for link in links(relation):
                if link.source in places:
                    found[places[link.source]].append(link.target)
            return found

        labelled = links(*(RELATIONS[label] for label in LABELS), ends=places)  # not the reviews
        self._labels = {f"same {label}": values(RELATIONS[label], labelled) for label in LABELS}
        self._outline = values("isPartOf", links("isPartOf", guessed=False))
        self.features = targets("refersTo")
        self.members = members_of(links("refersTo"), places)
        self.related = relations_of(read_domain(graph), "dependsOn") if graph else []
        reviews = targets("derivedFrom")
        drawn = Counter(review for found in reviews.values() for review in found)
        asked = [[r for r in reviews.get(at, []) if drawn[r] <= CROWD] for at in range(len(nodes))]
        counts = Vocabulary(asked).counts(asked)
        self.together = (counts @ counts.T).sign()
        self._parents: dict[str, list[str]] = defaultdict(list)
        for link in links("isSubFeatureOf", "hasFeature") if self.features else ():
            ends = (link.source, link.target)[:: -1 if link.relation == "hasFeature" else 1]
            self._parents[ends[0]].append(ends[1])
        self._above = cache(self._ancestors)
        self.similarities = cache(self._similarities)

    def labels(self, rows: Array, columns: Array) -> dict[str, Array]:
        """1 where both have the same value. A label that one lacks gives 0."""
        return {name: _same(values, rows, columns) for name, values in self._labels.items()}

    def places(self, rows: Array, columns: Array) -> dict[str, Array]:
        together = Pairs(rows, columns, self.together.shape).take(self.together)
        return {"same parent": _same(self._outline, rows, columns), "same review": together}

    def structure(self, rows: Array, columns: Array) -> dict[str, Array]:
        """The best over the features that the two refer to."""
        found = np.zeros((len(rows), 2), np.float32)
        aligned = list(self.features)
        for at in np.flatnonzero(np.isin(rows, aligned) & np.isin(columns, aligned)):
            pairs = product(self.features[rows[at]], self.features[columns[at]])
            found[at] = [
                max(values) for values in zip(*(self.similarities(*p) for p in pairs), strict=True)
            ]
        return {"path similarity": found[:, 0], "depth similarity": found[:, 1]}

    def _similarities(self, one: str, other: str) -> tuple[float, float]:
        """1 / (steps through a common ancestor + 1), and Wu and Palmer's measure."""
        ours, theirs = self._above(one), self._above(other)
        path = depth = 0.0
        for common in ours.keys() & theirs.keys():
            steps, level = ours[common] + theirs[common], max(self._above(common).values()) + 1
            path, depth = max(path, 1 / (steps + 1)), max(depth, 2 * level / (2 * level + steps))
        return path, depth

    def _ancestors(self, feature: str) -> Mapping[str, int]:
        """Each by its distance, the feature itself at 0. An imported hierarchy may have cycles."""
        found, waiting = {feature: 0}, [feature]
        for lower in waiting:
            for parent in self._parents.get(lower, ()):
                if parent not in found:
                    found[parent] = found[lower] + 1
                    waiting.append(parent)
        return found


def _same(values: Array, rows: Array, columns: Array) -> Array:
    same: Array = (values[rows] == values[columns]) & (values[rows] > 0)
    return same.astype(np.float32)
