"""Keys as people read them, where several items have the same one."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from reqgraph.ontology.batch import Node

PLACES: tuple[Callable[[Node], str], ...] = (
    lambda node: node.source,
    lambda node: node.part,
    lambda node: ", ".join(filter(None, (node.source, node.part))),
)


def told_apart(nodes: Iterable[Node]) -> dict[str, str]:
    """Each key by URI. One that repeats has its source or sheet after it, as in "12 (Backlog)"."""
    groups, keys = defaultdict(list), {}
    for node in nodes:
        groups[node.kind, node.id].append(node)
        keys[node.uri] = node.id
    for group in groups.values():
        if len(group) > 1:
            place = max(PLACES, key=lambda place: len(set(map(place, group))))
            if len(set(map(place, group))) > 1:
                keys |= {node.uri: f"{node.id} ({place(node)})" for node in group if place(node)}
    return keys


def renamed(nodes: Sequence[Node]) -> list[Node]:
    """The nodes for writing evidence with, whose ids are as `told_apart` has them."""
    keys = told_apart(nodes)
    return [n if keys[n.uri] == n.id else n._replace(id=keys[n.uri]) for n in nodes]
