"""Which requirements have code or tests. A proposal never counts."""

from collections import defaultdict
from typing import Literal, NamedTuple

from reqgraph.kg.links import FACTS
from reqgraph.kg.store import Graph, schema_of

Means = Literal["implementedBy", "verifiedBy"]


class Coverage(NamedTuple):
    """URIs with a link of their own, and those whose refinements and parts are all covered."""

    direct: set[str]
    delegated: set[str]

    def covers(self, uri: str) -> bool:
        return uri in self.direct or uri in self.delegated


def coverage(graph: Graph, means: Means) -> Coverage:
    schema = schema_of(graph)
    direct = {link.source for link in graph.links(relations=schema.below(means), statuses=FACTS)}
    wanted = {node.uri for node in graph.nodes(kinds=schema.kinds("Requirement"), brief=True)}
    parents, open_parts = defaultdict(set), defaultdict(set)
    downward = [*schema.below("refines"), *schema.below("isPartOf")]
    for link in graph.links(relations=downward, statuses=FACTS):
        if link.source in wanted and link.target in wanted:
            parents[link.source].add(link.target)
            open_parts[link.target].add(link.source)
    direct &= wanted
    covered = list(direct)
    for part in covered:  # it grows as parents lose their last open part
        for parent in parents.get(part, ()):
            open_parts[parent].discard(part)
            if not open_parts[parent] and parent not in direct:
                covered.append(parent)
    return Coverage(direct, set(covered) - direct)
