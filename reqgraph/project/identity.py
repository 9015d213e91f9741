"""Which stored node each node of a new version is, and when an import needs the user's word."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Set
from dataclasses import replace
from shlex import quote

import orjson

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
        # Code's id holds its path or package, so code that moved is known by its name.
        (lambda node: (node.text("name") or node.id, node.kind, node.digest), True),
        (lambda node: (node.digest if node.text("path") else node.id, node.kind), True),
        (lambda node: (node.text("name") or node.id, node.kind), True),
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
        mentions=[
            m._replace(source=uris.get(m.source, m.source), target=uris.get(m.target, m.target))
            for m in batch.mentions
        ],
    )


def check_not_renamed(graph: Graph, source: str, batch: Batch, vanished: Collection[str]) -> None:
    """A new source with most of another's keys may be that source under a new name.

    So may a link table with most of the links of a source whose file has `vanished`.
    """
    keys, kinds = {node.id for node in batch.nodes}, {node.kind for node in batch.nodes}
    alike = graph.nodes(ids=keys, kinds=kinds, retired=None, brief=True)
    for other in sorted({node.source for node in alike}):
        theirs = {node.id for node in graph.nodes(sources=[other], retired=None, brief=True)}
        _ask_if_most(source, keys, other, theirs, "keys")
    for listed in graph.nodes(kinds=["MentionList"], ids=() if keys else vanished):
        stated = {tuple(mention[:3]) for mention in orjson.loads(listed.text("mentions"))}
        _ask_if_most(
            source, {mention[:3] for mention in batch.mentions}, listed.id, stated, "links"
        )


def _ask_if_most(
    source: str, ours: Set[object], other: str, theirs: Set[object], what: str
) -> None:
    if 2 * len(ours & theirs) > min(len(ours), len(theirs)):
        raise ReqgraphError(
            f"{source} shares {len(ours & theirs)} of its {len(ours)} {what} with {other}. "
            f"If it is a new version of that, add --source {quote(other)}. "
            f"To keep both, add --source {quote(source)}."
        )


def check_not_gutted(source: str, leaving: int, present: int, what: str) -> None:
    if 2 * leaving > present:
        raise ReqgraphError(
            f"This import would retire {leaving} of the {present} {what} of {source}. "
            "If that is meant, add --replace; their decisions are kept."
        )
