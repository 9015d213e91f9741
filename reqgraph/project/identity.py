"""Which stored node each node of a new version is, and when an import needs the user's word."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from dataclasses import replace
from shlex import quote

from reqgraph.errors import ReqgraphError
from reqgraph.kg.store import Graph
from reqgraph.ontology.batch import Batch, Node

Likeness = Callable[[Node], Hashable]


def carry_over(batch: Batch, stored: list[Node]) -> Batch:
    """Give each node the URI that it had, also when its sheet was renamed or its class moved."""
    likenesses: list[tuple[Likeness, bool]] = [
        (lambda node: (node.id, node.kind, node.part, node.digest), False),
        (lambda node: (node.id, node.kind, node.digest), True),
        (lambda node: (node.id, node.kind, node.part), False),
        (lambda node: (node.id, node.kind), True),
    ]
    free = {node.uri: node for node in sorted(stored, key=lambda node: node.retired)}
    taken = set(free)
    uris: dict[str, str] = {}
    for likeness, only_if_unique in likenesses:
        old, new = defaultdict(list), defaultdict(list)
        for node in free.values():
            old[likeness(node)].append(node.uri)
        for node in batch.nodes:
            if old and node.uri not in uris:
                new[likeness(node)].append(node.uri)
        for key in old.keys() & new.keys():
            if not only_if_unique or len(old[key]) == len(new[key]) == 1:
                for new_uri, old_uri in zip(new[key], old[key], strict=False):
                    uris[new_uri] = free.pop(old_uri).uri
    for node in batch.nodes:
        if node.uri not in uris:
            uri = node.uri
            while uri in taken:
                uri += "+"
            uris[node.uri] = uri
            taken.add(uri)
    if all(before == after for before, after in uris.items()):
        return batch
    return replace(
        batch,
        nodes=[node._replace(uri=uris[node.uri]) for node in batch.nodes],
        links=[c._replace(source=uris[c.source], target=uris[c.target]) for c in batch.links],
        mentions=[m._replace(target=uris.get(m.target, m.target)) for m in batch.mentions],
    )


def check_not_renamed(graph: Graph, source: str, batch: Batch) -> None:
    """A new source with most of another's keys may be that source under a new name."""
    keys, kinds = {node.id for node in batch.nodes}, {node.kind for node in batch.nodes}
    shared = {(node.source, node.id) for node in graph.nodes(ids=keys, kinds=kinds, brief=True)}
    for other, count in Counter(name for name, _ in shared).most_common():
        theirs = {node.id for node in graph.nodes(sources=[other], brief=True)}
        if 2 * count > min(len(keys), len(theirs)):
            raise ReqgraphError(
                f"{source} shares {count} of its {len(keys)} keys with {other}. "
                f"If it is a new version of that, add --source {quote(other)}. "
                f"To keep both, add --source {quote(source)}."
            )


def check_not_gutted(source: str, leaving: int, present: int, what: str) -> None:
    if 2 * leaving > present:
        raise ReqgraphError(
            f"This import would retire {leaving} of the {present} {what} of {source}. "
            "If that is meant, add --replace; their decisions are kept."
        )
