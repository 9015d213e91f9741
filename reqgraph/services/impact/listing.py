"""What a change touches, as records that each carry their explanation."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from reqgraph.errors import ReqgraphError
from reqgraph.kg.links import Status
from reqgraph.kg.store import Graph, schema_of
from reqgraph.ontology.batch import Node
from reqgraph.services.impact.walk import HUB, Visit, Walk

Group = Literal["requirement", "code", "test", "review", "feature"]
GROUPS: dict[str, Group] = {
    "Requirement": "requirement",
    "CodeUnit": "code",
    "TestCase": "test",
    "Review": "review",
    "Feature": "feature",
}
DEPTH = 50  # every record holds its whole path, so a chain without a limit costs its length squared


class Step(NamedTuple):
    """The link `link` as it is stated. The change travels with it if `forward`, else against it."""

    source: str
    relation: str
    target: str
    status: Status
    link: str
    forward: bool
    suspect: bool
    score: float | None


class Affected(NamedTuple):
    """`path` leads here from a start in `distance` steps. The `text` of code is its file."""

    id: str
    uri: str
    kind: str
    group: Group
    text: str
    distance: int
    path: list[Step]


class Start(NamedTuple):
    id: str
    uri: str
    kind: str
    text: str
    retired: bool


class Unknown(NamedTuple):
    """A changed file or item that could not be followed."""

    name: str
    why: str


class Impact(NamedTuple):
    """Facts alone lead to the `affected`. Every way to the `possible` has a proposal in it."""

    starts: list[Start]
    affected: list[Affected]
    possible: list[Affected]
    unknown: list[Unknown]
    notes: list[str]


def impact_of(
    graph: Graph,
    uris: Collection[str],
    *,
    depth: int = DEPTH,
    proposals: int = 1,
    wide: bool = False,
) -> Impact:
    """A path has at most `depth` links, of which at most `proposals` are proposed.

    `wide` goes on through callers of callers, and through code that very much else shares.
    """
    if depth < 1 or proposals < 0:
        raise ReqgraphError("--depth is 1 or more, and --proposals is 0 or more.")
    schema, starts = schema_of(graph), graph.nodes(uris=uris, retired=None)
    if missing := set(uris) - {node.uri for node in starts}:
        raise ReqgraphError(f"No node has the URI {min(missing)}.")
    walk = Walk(graph, schema, depth, wide)
    walk.run(starts, proposals)
    groups = {kind: group for top, group in GROUPS.items() for kind in schema.kinds(top)}
    paths: dict[int, tuple[list[Step], bool]] = {}
    affected: list[Affected] = []
    possible: list[Affected] = []
    for uri, visit in walk.first.items():
        node = walk.nodes[uri]
        if visit.link and (group := groups.get(node.kind)):
            path, guessed = _path(visit, walk.nodes, paths)
            if node.properties.get("test") or (visit.link[2:4] == ("verifiedBy", uri)):
                group = "test"
            record = Affected(node.id, uri, node.kind, group, _text(node), len(path), path)
            (possible if guessed else affected).append(record)
    return Impact(
        [Start(node.id, node.uri, node.kind, _text(node), node.retired) for node in starts],
        _ordered(affected, walk),
        _ordered(possible, walk),
        [],
        _notes(walk, depth),
    )


def _path(
    visit: Visit, nodes: dict[str, Node], known: dict[int, tuple[list[Step], bool]]
) -> tuple[list[Step], bool]:
    """The steps to a visit, and whether one is proposed. Paths share their first steps."""
    todo = []
    while visit.link and visit.before and id(visit) not in known:
        todo.append((visit, visit.link))
        visit = visit.before
    path, guessed = known.get(id(visit), ([], False))
    for visit, link in reversed(todo):
        stated = (nodes[link.source].id, link.relation, nodes[link.target].id, link.status, link.id)
        step = Step(*stated, link.target == visit.uri, link.suspect, link.score)
        path, guessed = known[id(visit)] = [*path, step], guessed or link.status == "proposed"
    return path, guessed


def _ordered(records: list[Affected], walk: Walk) -> list[Affected]:
    """Nearest first, then the likeliest. A file is not listed only for its classes' imports."""
    nodes = walk.nodes
    classes = [r for r in records if r.kind == "CodeClass"]
    shown = {nodes[record.uri][3:5] for record in classes}
    kept = [
        record
        for record in records
        if record.kind != "CodeFile"
        or record.path[-1].relation not in ("uses", "definedIn")
        or (record.path[-1].relation == "uses" and nodes[record.uri][3:5] not in shown)
    ]
    return sorted(kept, key=lambda r: (r.distance, -_chance(r.path), len(r.id), r.id, r.uri))


def _chance(path: list[Step]) -> float:
    return min([step.score or 0 for step in path if step.status == "proposed"], default=1)


def _text(node: Node) -> str:
    found = node.properties
    return str(
        found.get("text") or found.get("title") or found.get("path") or found.get("name", "")
    )


def _notes(walk: Walk, depth: int) -> list[str]:
    notes = []
    if hubs := sorted(walk.nodes[uri].id for uri in walk.hubs):
        notes.append(
            f"The search stopped at code with over {HUB} callers or requirements: "
            f"{', '.join(hubs[:5])}{', ...' * (len(hubs) > 5)}. --wide goes on."
        )
    if walk.beyond:
        notes.append(f"More lies beyond a distance of {depth}. Raise --depth to see it.")
    return notes
