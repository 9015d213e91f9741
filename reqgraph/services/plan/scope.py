"""The backlog as the graph has it, and which of it can be planned at all."""

from collections import Counter, defaultdict
from math import log2
from typing import NamedTuple

from reqgraph.errors import ReqgraphError
from reqgraph.kg.links import FACTS, Link
from reqgraph.kg.store import Graph, requirements_of, schema_of
from reqgraph.services.plan.backlog import Settings, costs, priority_values, states
from reqgraph.services.plan.network import Pair, network_of, waiting_counts
from reqgraph.services.plan.records import Outcome

UNIT = 1_000_000  # costs are whole millionths, so that 0.1 and 0.2 fit into 0.3


class Exclusion(NamedTuple):
    """`cause` is the rival or the prerequisite that keeps a bundle out."""

    outcome: Outcome
    cause: int = -1


class Backlog:
    """Requirements are numbered in the order of their files. Only open ones are in `network`."""

    def __init__(self, graph: Graph, settings: Settings, proposed: bool) -> None:
        self.nodes = nodes = requirements_of(graph)
        if not nodes:
            raise ReqgraphError("There are no requirements to plan. Import some first.")
        self.notes: list[str] = []
        self.number = {node.uri: number for number, node in enumerate(nodes)}
        self.states = states(nodes, settings)
        self.open = [n for n, (state, _) in enumerate(self.states) if state == "open"]
        self.proposed = proposed
        self._read_links(graph, settings)
        self._read_columns(settings)
        live = set(self.open)
        needs, details = (
            [(a, b) for a, b in pairs if a in live and b in live]
            for pairs in (self.needs, self.details)
        )
        self.network = network_of(self.open, needs, details)
        self.waiting = waiting_counts(self.network)
        self.bundle_costs = [sum(self.costs[n] for n in ns) for ns in self.network.members]
        self.bundle_values = [sum(self.values[n] for n in ns) for ns in self.network.members]

    def binds(self, link: Link) -> bool:
        return self.proposed or link.status in FACTS

    def ends(self, link: Link) -> Pair:
        return self.number[link.source], self.number[link.target]

    def _read_links(self, graph: Graph, settings: Settings) -> None:
        schema = schema_of(graph)

        def read(relation: str, guesses: bool) -> list[Link]:
            statuses = (*FACTS, "proposed") if guesses else FACTS
            links = graph.links(relations=schema.below(relation), statuses=statuses)
            return [link for link in links if link.source in self.number]

        needs = read("dependsOn", True)
        details = read("refines", self.proposed) if settings.refinements else []
        self.needs = {self.ends(link): link for link in _facts_last(needs) if self.binds(link)}
        self.details = {self.ends(link): link for link in _facts_last(details)}
        self.unbound = {self.ends(link) for link in needs if not self.binds(link)}
        self.conflicts = sorted(read("conflictsWith", True), key=self.ends)
        demand = read("derivedFrom", True)
        self.reviews = Counter(self.number[link.source] for link in demand if self.binds(link))
        if guessed := sum(link.status == "proposed" for link in demand):
            counted = "count as demand" if self.proposed else "add no value until they are approved"
            self.notes.append(f"Proposed links to reviews {counted}: {guessed:,}.")

    def _read_columns(self, settings: Settings) -> None:
        wanted = [self.nodes[n] for n in self.open]
        priorities = [node.text("priority") for node in wanted]
        found = priority_values(priorities, settings, self.notes)
        self.priorities = dict(zip(self.open, found, strict=True))
        self.values = {
            n: value * (1 + settings.review_weight * log2(1 + self.reviews[n]))
            for n, value in self.priorities.items()
        }
        estimates = dict(
            zip(self.open, costs(wanted, self.nodes, settings, self.notes), strict=True)
        )
        self.costs = {n: UNIT if c is None else round(c * UNIT) for n, c in estimates.items()}
        self.unestimated = {n for n, cost in estimates.items() if cost is None}


def exclusions(backlog: Backlog, largest: float, allow_conflicts: bool) -> dict[int, Exclusion]:
    """By bundle. Of two in conflict, the one stays that the most valuable requirement rests on."""
    members, bundle_of, needs = backlog.network
    out = {
        b: Exclusion("too large") for b, cost in enumerate(backlog.bundle_costs) if cost > largest
    }
    for a, b in sorted(backlog.needs.keys() | backlog.details.keys()):
        if a in bundle_of and backlog.states[b][0] == "dropped":
            out.setdefault(bundle_of[a], Exclusion("blocked", b))
    rivals = defaultdict(list)
    for link in () if allow_conflicts else filter(backlog.binds, backlog.conflicts):
        for a, b in (backlog.ends(link), backlog.ends(link)[::-1]):
            if a in bundle_of:
                rivals[bundle_of[a]].append(b)
    stake = [max(backlog.values[n] for n in ns) for ns in members]
    for bundle in reversed(range(len(members))):
        for need in needs[bundle]:
            stake[need] = max(stake[need], stake[bundle])
    kept = set()
    # More waits for a prerequisite than for what needs it, so it is settled first.
    for bundle in sorted(
        range(len(members)), key=lambda b: (-stake[b], -backlog.waiting[b], members[b][0])
    ):
        kept.add(bundle)
        for rival in rivals.get(bundle, ()):
            if backlog.states[rival][0] == "done" or bundle_of.get(rival) in kept:
                out.setdefault(bundle, Exclusion("conflict", rival))
        for need in needs[bundle]:
            if need in out:
                out.setdefault(bundle, Exclusion("blocked", members[need][0]))
        if bundle in out:
            kept.remove(bundle)
    return out


def _facts_last(links: list[Link]) -> list[Link]:
    return sorted(links, key=lambda link: link.status in FACTS)
