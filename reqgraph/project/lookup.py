"""One node by its name, without reading every node where the name is a plain key."""

from collections.abc import Collection

from reqgraph.kg.store import Graph, schema_of
from reqgraph.ontology.batch import NODE_PREFIX, Node
from reqgraph.project.names import BOOKKEEPING, names_of


def named(
    graph: Graph, name: str, kinds: Collection[str] | None = None, *, retired: bool = False
) -> Node:
    """As `Names.one`."""
    uris, ids = ([name], None) if name.startswith(NODE_PREFIX) else (None, [name])
    anything = schema_of(graph).classes.keys() - BOOKKEEPING
    exact = graph.nodes(uris=uris, ids=ids, kinds=anything, brief=True)
    if len(exact) == 1 and (not kinds or exact[0].kind in kinds):
        return exact[0]
    return names_of(graph).one(name, kinds, retired=retired)
