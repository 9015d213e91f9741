"""Each requirement with its code, its tests and its other links: the trace matrix."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from reqgraph.kg.coverage import Means, coverage
from reqgraph.kg.links import FACTS, Link, Status
from reqgraph.kg.store import Graph, ends_of, remembered, requirements_of, schema_of
from reqgraph.ontology.batch import Node
from reqgraph.ontology.schema import Schema
from reqgraph.project.views.waiting import proposals

State = Literal["direct", "delegated", "proposed", "none"]
GROUPS = {
    "Review": "review",
    "Service": "feature",
    "Feature": "feature",
    "Requirement": "requirement",
    "CodeUnit": "code",
    "TestCase": "test",
}


class End(NamedTuple):
    """The far end of a link. `relation` is read from the near end, so it may be an inverse."""

    id: str
    uri: str
    group: str
    name: str
    relation: str
    status: Status
    suspect: bool
    link: str
    score: float | None


class Trace(NamedTuple):
    id: str
    uri: str
    title: str
    text: str
    place: str
    implemented: State
    verified: State
    code: list[End]
    tests: list[End]
    related: list[End]


class Tally(NamedTuple):
    """Requirements by their `State`. Only the first two are covered."""

    direct: int
    delegated: int
    proposed: int
    none: int


def traces(graph: Graph, nodes: Sequence[Node], links: Collection[Link]) -> list[Trace]:
    """Of `nodes`, with those of `links` that touch them."""
    schema = schema_of(graph)
    column = dict.fromkeys(schema.below("implementedBy"), 0)
    column |= dict.fromkeys(schema.below("verifiedBy"), 1)
    ends = far_ends(graph, links)
    implemented, verified = states(graph, "implementedBy"), states(graph, "verifiedBy")
    rows = []
    for node in nodes:
        cells: tuple[list[End], list[End], list[End]] = [], [], []
        for end in ends.get(node.uri, ()):
            cells[column.get(end.relation, 2)].append(end)
        rows.append(
            Trace(
                node.id,
                node.uri,
                node.text("title"),
                node.text("text"),
                place_of(node),
                implemented.get(node.uri, "none"),
                verified.get(node.uri, "none"),
                *cells,
            )
        )
    return rows


def trace_links(graph: Graph, uris: Collection[str] | None, *, proposed: bool) -> list[Link]:
    statuses: tuple[Status, ...] = (*FACTS, "proposed") if proposed else FACTS
    relations = schema_of(graph).below("traceRelation")
    return graph.links(relations=relations, statuses=statuses, touching=uris)


def far_ends(graph: Graph, links: Collection[Link]) -> dict[str, list[End]]:
    """By the URI of the near end: facts first, and then the best proposals."""
    schema, nodes = schema_of(graph), ends_of(graph, links, brief=False)
    told = {uri: (n.id, uri, group_of(schema, n), name_of(n)) for uri, n in nodes.items()}
    found = defaultdict(list)
    for link in sorted(links, key=_standing):
        backward = schema.relations[link.relation].inverse or link.relation
        state = link.status, link.suspect, link.id, link.score
        for near, relation, far in (
            (link.source, link.relation, link.target),
            (link.target, backward, link.source),
        ):
            found[near].append(End(*told[far], relation, *state))
    return found


def group_of(schema: Schema, node: Node) -> str:
    labels = schema.classes[node.kind].labels
    group = next((GROUPS[label] for label in labels if label in GROUPS), "other")
    return "test" if node.properties.get("test") else group


def name_of(node: Node) -> str:
    """A line that tells a person what it is."""
    return node.text("name") or f"{node.id} {node.text('title') or node.text('text')[:120]}".strip()


def place_of(node: Node) -> str:
    """Its source and its sheet, which tell apart two items with one key."""
    return f"{node.source}, {node.part}" if node.part and node.source else node.source


@remembered
def states(graph: Graph, means: Means) -> dict[str, State]:
    """Requirements that are not named have the state `none`."""
    direct, delegated = coverage(graph, means)
    kinds = schema_of(graph).below(means)
    guessed = {link.source for relation in kinds for link in proposals(graph, relation)}
    found: dict[str, State] = dict.fromkeys(guessed, "proposed")
    found.update(dict.fromkeys(delegated, "delegated"))
    found.update(dict.fromkeys(direct, "direct"))
    return found


@remembered
def tally(graph: Graph, means: Means) -> Tally:
    counts = Counter(states(graph, means).values())
    rest = len(requirements_of(graph)) - counts.total()
    return Tally(counts["direct"], counts["delegated"], counts["proposed"], rest)


def _standing(link: Link) -> tuple[float, str, str]:
    return -(link.score or 0) if link.status == "proposed" else -2, link.relation, link.target
