"""Following a change through the graph, one frontier at a time."""

import tomllib
from collections import defaultdict
from collections.abc import Collection, Iterator
from math import inf
from pathlib import Path
from typing import NamedTuple

from reqgraph.kg.links import FACTS, Link, Status
from reqgraph.kg.store import Graph
from reqgraph.ontology.batch import Node
from reqgraph.ontology.schema import Schema

ROLES: dict[str, dict[str, str]] = tomllib.loads(
    Path(__file__).with_name("rules.toml").read_text("utf-8")
)
# Code with more callers or requirements than this is shared plumbing, and going on through it
# reaches most of a project. No class of the demo has as many; the API files of NASA cFE do.
HUB = 12
# At a hub, the step from the first role to the second gives the third instead.
AT_HUBS = {
    ("edited", "caller"): "listed",
    ("own_code", "retested"): "",
    ("caller", "retested"): "",
    ("caller_file", "retested"): "",
}

Steps = dict[tuple[str, bool], str]
"""By relation, and whether the step goes with the link: the role at its other end."""


class Visit(NamedTuple):
    """A node in a role. It was reached from `before` by `link`, unless the change starts there."""

    uri: str
    role: str
    distance: int = 0
    link: Link | None = None
    before: "Visit | None" = None


class Walk:
    """`first` has each node's visit with the fewest proposals, and of those the shortest."""

    def __init__(self, graph: Graph, schema: Schema, depth: int, wide: bool) -> None:
        self._graph, self._depth, self._wide = graph, depth, wide
        self._steps = {role: _steps(schema, rules) for role, rules in ROLES.items()}
        if wide:
            self._steps["caller"] |= _steps(schema, {"< uses": "caller", "< extends": "caller"})
        self._code = schema.kinds("CodeUnit")
        self._seen: dict[tuple[str, str], int] = {}
        self._starts: set[str] = set()
        self.nodes: dict[str, Node] = {}
        self.first: dict[str, Visit] = {}
        self.hubs: set[str] = set()
        self.beyond: set[str] = set()

    def run(self, starts: Collection[Node], proposals: int) -> None:
        """Facts are followed to their end before the first proposal is, and so on for each."""
        self.nodes |= {node.uri: node for node in starts}
        self._starts = set(self.nodes)
        waiting = {
            0: [Visit(n.uri, "edited" if n.kind in self._code else "changed") for n in starts]
        }
        for left in range(proposals, -1, -1):
            guessed: dict[int, list[Visit]] = defaultdict(list)
            while waiting:
                distance = min(waiting)
                for visit in self._onward(self._enter(waiting.pop(distance)), left > 0):
                    guess = visit.link and visit.link.status == "proposed"
                    (guessed if guess else waiting).setdefault(distance + 1, []).append(visit)
            if not (waiting := guessed):
                break
        self.beyond -= self.first.keys()

    def _enter(self, visits: list[Visit]) -> list[Visit]:
        """Those that bring something new."""
        seen, nodes, entered = self._seen, self.nodes, []
        if unread := {visit.uri for visit in visits} - nodes.keys():
            nodes |= {node.uri: node for node in self._graph.nodes(uris=unread)}
        for visit in visits:
            uri, role, distance, _, _ = visit
            # A nearer way to the same role matters only where the depth cut the first one short.
            if (uri, role) in seen and (not self.beyond or seen[uri, role] <= distance):
                continue
            if uri not in nodes or (role == "test" and not nodes[uri].properties.get("test")):
                continue
            if distance > self._depth:
                self.beyond.add(uri)
                continue
            seen[uri, role] = distance
            self.first.setdefault(uri, visit)
            entered.append(visit)
        return entered

    def _onward(self, frontier: list[Visit], guessing: bool) -> Iterator[Visit]:
        statuses: list[Status] = [*FACTS, "proposed"] if guessing else [*FACTS]
        by_role: dict[str, dict[str, Visit]] = defaultdict(dict)
        for visit in frontier:
            by_role[visit.role][visit.uri] = visit
        for role, visits in by_role.items():
            if not (steps := self._steps[role]):
                continue
            links = self._graph.links(
                touching=visits,
                relations={relation for relation, _ in steps},
                statuses=statuses,
                # What left with the change, such as a deleted file, took its links along.
                retired=None if any(self.nodes[uri].retired for uri in visits) else False,
            )
            links.sort(key=lambda link: (link.suspect, -(link.score or 0)))
            fans: dict[tuple[str, str], list[tuple[str, Link]]] = defaultdict(list)
            for link in links:
                source, relation, target = link[1:4]
                if source in visits and (then := steps.get((relation, True))):
                    fans[source, then].append((target, link))
                if target in visits and (then := steps.get((relation, False))):
                    fans[target, then].append((source, link))
            for (uri, then), fan in fans.items():
                yield from self._spread(visits[uri], then, fan)

    def _spread(self, visit: Visit, then: str, fan: list[tuple[str, Link]]) -> Iterator[Visit]:
        limited = not self._wide and (visit.role, then) in AT_HUBS and len(fan) > HUB
        # Proposals must not change what the facts reach, so they make a hub only for each other.
        busy = limited and sum(link.status in FACTS for _, link in fan) > HUB
        for uri, link in fan:
            role = then
            if busy or (limited and link.status == "proposed"):
                self.hubs.add(visit.uri)
                role = AT_HUBS[visit.role, then]
            if (
                role
                and self._seen.get((uri, role), inf) > visit.distance
                and uri not in self._starts
            ):
                yield Visit(uri, role, visit.distance + 1, link, visit)


def _steps(schema: Schema, rules: dict[str, str]) -> Steps:
    steps = {}
    for name in schema.below("relation"):
        for forward, form in ((True, "{} >"), (False, "< {}")):
            lines = (form.format(kind) for kind in schema.relations[name].above)
            if role := next((rules[line] for line in lines if line in rules), ""):
                steps[name, forward] = role
    return steps
