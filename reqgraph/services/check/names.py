"""What a fresh import of the same files would call a node. A stored URI can be years older."""

from reqgraph.kg.store import Graph
from reqgraph.ontology.batch import MADE_KEY, Node, made_key


def fresh_key(node: Node) -> str:
    """A key that was made from an item's first wording stays when that changes."""
    return made_key(node.kind, node.digest) if MADE_KEY.fullmatch(node.id) else node.id


def locations(graph: Graph) -> dict[str, str]:
    """Each source's path, which `--source` can make differ from its name."""
    sources = graph.nodes(kinds=["Source"], retired=None)
    return {"": ""} | {source.id: source.text("location") for source in sources}
