"""The ordered matrix as a record, for any format to show."""

from collections import defaultdict
from typing import Literal, NamedTuple

from reqgraph.errors import ReqgraphError
from reqgraph.kg.exports.tables import link_names
from reqgraph.kg.links import FACTS, Link, Status
from reqgraph.kg.store import Graph, Names, remembered, schema_of
from reqgraph.services.drawings import related_first

Family = Literal["dependsOn", "refines", "conflictsWith"]
FAMILIES: tuple[Family, ...] = ("dependsOn", "refines", "conflictsWith")


class Row(NamedTuple):
    """`name` is the key, after its source if the key repeats. Clusters count from 1."""

    name: str
    text: str
    cluster: int
    uri: str


class Mark(NamedTuple):
    """The link `id`, at two places in `rows`. `relation` is `family` or one of its kinds."""

    row: int
    column: int
    relation: str
    family: Family
    status: Status
    suspect: bool
    id: str

    def words(self) -> str:
        proposed = self.status == "proposed"
        return "proposed: " * proposed + self.relation + " (suspect)" * self.suspect


class Matrix(NamedTuple):
    """The columns are the rows again. `unlinked` counts the requirements left out."""

    rows: list[Row]
    marks: list[Mark]
    unlinked: int


class Excerpt(NamedTuple):
    """A part of the matrix of `linked` requirements. `leaving` links have one end outside it."""

    matrix: Matrix
    linked: int
    leaving: int


def build_matrix(graph: Graph, *, proposed: bool = False, limit: int | None = None) -> Matrix:
    """More rows than `limit` are refused before the slow work of ordering them."""
    if not (links := _links(graph, proposed)):
        fix = "run `reqgraph analyze` and draw its proposals with --proposed"
        raise ReqgraphError(
            "No requirement depends on, refines or conflicts with another. Import a table of "
            "links, state one with `reqgraph link A requires B`, or "
            f"{'add --proposed to draw the proposals' if _links(graph, True) else fix}."
        )
    linked = {uri for link in links for uri in (link.source, link.target)}
    if limit is not None and len(linked) > limit:
        raise ReqgraphError(
            f"{len(linked):,} requirements have links, and a CSV matrix holds at most {limit:,}. "
            "Write an .svg instead, which has no limit."
        )
    return _ordered(graph, linked, links, len(linked))


def matrix_excerpt(graph: Graph, proposed: bool, start: int, size: int) -> Excerpt | None:
    """Of a stretch of `linked_requirements`."""
    linked = linked_requirements(graph, proposed)
    if not (shown := set(linked[start : start + size])):
        return None
    near = _links(graph, proposed, shown)
    inside = [link for link in near if link.source in shown and link.target in shown]
    return Excerpt(
        _ordered(graph, shown, inside, len(linked)), len(linked), len(near) - len(inside)
    )


@remembered
def linked_requirements(graph: Graph, proposed: bool) -> list[str]:
    """Those that are linked to each other stay together, and the best connected come first."""
    return related_first((link.source, link.target) for link in _links(graph, proposed))


def _links(graph: Graph, proposed: bool, touching: Names = None) -> list[Link]:
    names = _names(graph)
    statuses: tuple[Status, ...] = (*FACTS, "proposed") if proposed else FACTS
    found = graph.links(relations=_families(graph), statuses=statuses, touching=touching)
    return [link for link in found if link.source in names and link.target in names]


def _families(graph: Graph) -> dict[str, Family]:
    return {kind: family for family in FAMILIES for kind in schema_of(graph).below(family)}


def _ordered(graph: Graph, shown: set[str], links: list[Link], linked: int) -> Matrix:
    from reqgraph.services.matrix.ordering import ordered_clusters

    families, names = _families(graph), _names(graph)
    nodes = {node.uri: node for node in graph.nodes(uris=shown)}
    uris = sorted(shown, key=lambda uri: (len(uri), uri))  # R-9 comes before R-10
    number = {uri: n for n, uri in enumerate(uris)}
    needs: list[tuple[int, int]] = []
    conflicts: list[tuple[int, int]] = []
    for link in links:
        pairs = conflicts if families[link.relation] == "conflictsWith" else needs
        pairs.append((number[link.source], number[link.target]))
    rows = [
        Row(names[node.uri], node.text("text") or node.text("title"), cluster, node.uri)
        for cluster, members in enumerate(ordered_clusters(len(uris), sorted(needs), conflicts), 1)
        for node in (nodes[uris[member]] for member in members)
    ]
    place = {row.uri: n for n, row in enumerate(rows)}
    marks = []
    for link in links:
        row, column, family = place[link.source], place[link.target], families[link.relation]
        if family == "conflictsWith" and row < column:  # above the diagonal it reads as a cycle
            row, column = column, row
        marks.append(Mark(row, column, link.relation, family, link.status, link.suspect, link.id))
    return Matrix(rows, sorted(marks), len(names) - linked)


@remembered
def _names(graph: Graph) -> dict[str, str]:
    sheets = defaultdict(list)
    for node in graph.nodes(kinds=schema_of(graph).kinds("Requirement"), brief=True):
        sheets[f"{node.source}:{node.part}" if node.part else node.source].append(node)
    return link_names(sheets)
