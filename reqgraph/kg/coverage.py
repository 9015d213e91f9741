"""Which requirements have code or tests. A proposal never counts."""

from collections import Counter, defaultdict
from typing import Literal, NamedTuple

from reqgraph.kg.links import FACTS
from reqgraph.kg.store import Graph, remembered, schema_of

Means = Literal["implementedBy", "verifiedBy"]


class Coverage(NamedTuple):
    """URIs with a link of their own, and those whose refinements and parts are all covered."""

    direct: set[str]
    delegated: set[str]

    def covers(self, uri: str) -> bool:
        return uri in self.direct or uri in self.delegated


@remembered
def coverage(graph: Graph, means: Means) -> Coverage:
    wanted, wholes, sizes = _breakdown(graph)
    links = graph.links(relations=schema_of(graph).below(means), statuses=FACTS)
    direct = {link.source for link in links} & wanted
    covered, done = list(direct), Counter[str]()
    for part in covered:  # it grows as wholes get their last part
        for whole in wholes.get(part, ()):
            done[whole] += 1
            if done[whole] == sizes[whole] and whole not in direct:
                covered.append(whole)
    return Coverage(direct, set(covered) - direct)


@remembered
def _breakdown(graph: Graph) -> tuple[set[str], dict[str, set[str]], Counter[str]]:
    """The requirements, what each refines or is part of, and how many parts each has."""
    schema = schema_of(graph)
    wanted = {node.uri for node in graph.nodes(kinds=schema.kinds("Requirement"), brief=True)}
    wholes = defaultdict(set)
    upward = [*schema.below("refines"), *schema.below("isPartOf")]
    for link in graph.links(relations=upward, statuses=FACTS):
        if link.source in wanted and link.target in wanted:
            wholes[link.source].add(link.target)
    return wanted, wholes, Counter(whole for above in wholes.values() for whole in above)
