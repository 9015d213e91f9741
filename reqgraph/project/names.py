"""The nodes that a name can mean: a key, `source:key`, a path, a class or a URI."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from unicodedata import normalize

from reqgraph.errors import NotFoundError, ReqgraphError
from reqgraph.kg.store import Graph, remembered, schema_of
from reqgraph.ontology.batch import Node
from reqgraph.ontology.schema import Schema

BOOKKEEPING = {
    "Source",
    "MentionList",
    "Version",
    "Extension",
    "Run",
    "Decision",
    "Reading",
    "ComputedRisk",
    "OntologyChange",
    "OntologyVersion",
    "ModelLabel",
    "LearningRound",
    "ValidationSet",
}


class Names:
    """Retired nodes are among the answers; callers choose what to do with them."""

    def __init__(self, graph: Graph, schema: Schema) -> None:
        kinds = schema.classes.keys() - BOOKKEEPING
        gone = {n.uri: n for n in graph.nodes(kinds=["Service", "Feature"], retired=True)}
        brief = graph.nodes(kinds=kinds, retired=None, brief=True)
        self.nodes = [gone.get(node.uri, node) for node in brief]  # these say what retired them
        self._exact: dict[str, list[Node]] = defaultdict(list)
        for node in self.nodes:
            self._exact[node.uri].append(node)
            self._exact[node.id].append(node)
            if node.kind == "Feature" and node.part:  # its IRI, in which letter case counts
                self._exact[node.part + node.id].append(node)

    def exactly(self, name: str) -> list[Node]:
        return self._exact.get(name, [])

    def shortest(self, uri: str) -> str:
        """The node's key if that names it alone, and else its URI."""
        key = next((node.id for node in self.exactly(uri)), uri)
        return key if len(self.exactly(key)) == 1 else uri

    def find(self, name: str, kinds: Collection[str] | None = None) -> list[Node]:
        """The nodes of the closest spelling that a live node has, preferring those of `kinds`."""
        exact = self.exactly(name)
        if len(exact) == 1 and not exact[0].retired and (not kinds or exact[0].kind in kinds):
            return exact
        tiers = [exact, self._loose.get(_fold(name), [])]
        tiers = [[n for n in tier if not kinds or n.kind in kinds] for tier in tiers] + tiers
        retired = [node for tier in tiers[:2] for node in tier if node.retired]
        found = next((live for t in tiers if (live := [n for n in t if not n.retired])), [])
        # A register may number its risks as the requirements are numbered.
        return ([node for node in found if node.kind != "Risk"] or found) + retired

    def one(
        self, name: str, kinds: Collection[str] | None = None, *, retired: bool = False
    ) -> Node:
        found = list({node.uri: node for node in self.find(name, kinds)}.values())
        choices = [node for node in found if not node.retired] or (found if retired else [])
        if len(choices) != 1:
            raise (ReqgraphError if found else NotFoundError)(f"{fault(name, found)}.")
        return choices[0]

    @cached_property
    def _loose(self) -> dict[str, list[Node]]:
        index = defaultdict(list)
        for node in self.nodes:
            for spelling in set(map(_fold, _spellings(node))):
                index[spelling].append(node)
        return index


@remembered
def names_of(graph: Graph) -> Names:
    return Names(graph, schema_of(graph))


def fault(name: str, found: Iterable[Node]) -> str | None:
    """Why `name` does not stand for exactly one live node, if it does not."""
    nodes = list(found)
    live = [node for node in nodes if not node.retired]
    if len(live) == 1:
        return None
    if not live and nodes and (change := nodes[0].text("retiredBy")):
        return f"{nodes[0].text('name') or name} was merged or retired by {change}"
    if not live:
        return f"{name} has left {nodes[0].source}" if nodes else f"nothing is called {name}"
    for form in (_short, _long, lambda node: node.uri):
        options = sorted(set(map(form, live)))
        if len(options) == len(live):
            break
    more = ", ..." if len(options) > 5 else ""
    return f"{name} fits {len(live)} nodes. Write one of: {', '.join(options[:5])}{more}"


def _short(node: Node) -> str:
    return f"{node.source}:{node.id}"


def _long(node: Node) -> str:
    return f"{node.source}:{node.part}:{node.id}"


def _spellings(node: Node) -> Iterator[str]:
    yield from (node.id, _short(node), _long(node))
    if node.kind == "CodeFile":  # any end of the path, with or without the imported folder
        steps = [*node.source.split("/"), *node.id.split("/")]
        yield from ("/".join(steps[start:]) for start in range(len(steps)))
    elif node.kind == "CodeClass":
        steps = node.id.split(".")
        yield from (".".join(steps[start:]) for start in range(len(steps)))
        yield f"{node.part}:{steps[-1]}"


def _fold(name: str) -> str:
    return (
        normalize("NFKC", name).casefold().replace("\\", "/").replace("::", ".").removeprefix("./")
    )
