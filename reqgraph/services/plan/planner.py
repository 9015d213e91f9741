"""From a graph and a capacity to a release plan."""

from collections import Counter
from collections.abc import Sequence
from math import inf

from reqgraph.errors import ReqgraphError
from reqgraph.kg.store import Graph
from reqgraph.services.plan.backlog import Settings
from reqgraph.services.plan.packing import Jobs, by_priority, by_value, delay
from reqgraph.services.plan.reasons import Reasons
from reqgraph.services.plan.records import (
    Bottleneck,
    Comparison,
    Conflict,
    Cycle,
    Delivery,
    Plan,
    Release,
)
from reqgraph.services.plan.scope import UNIT, Backlog, exclusions

BOTTLENECKS = 10


def plan_of(
    graph: Graph,
    capacity: float,
    settings: Settings,
    *,
    releases: int | None = None,
    proposed: bool = False,
    allow_conflicts: bool = False,
    stretch: bool = False,
    by_priority_alone: bool = False,
) -> Plan:
    """`releases` is the most to fill. `proposed` lets proposals bind and count as facts do.
    `stretch` gives what is too large a release of its own."""
    if not 0.001 <= capacity <= 1e15:
        raise ReqgraphError("--capacity is what one release may cost: a number from 0.001 to 1e15.")
    if releases is not None and releases < 1:
        raise ReqgraphError("--releases is 1 or more.")
    room, horizon = round(capacity * UNIT), releases or inf
    backlog = Backlog(graph, settings, proposed)
    members, bundle_of, _ = backlog.network
    out = exclusions(backlog, inf if stretch else room, allow_conflicts)
    bundles = [bundle for bundle in range(len(members)) if bundle not in out]
    jobs = jobs_of(backlog, bundles, room)
    ranks = [min((-backlog.priorities[n], n) for n in members[bundle]) for bundle in bundles]
    plain = by_priority(jobs, ranks)
    best = plain if by_priority_alone else by_value(jobs, plain, horizon)
    reasons = Reasons(backlog, out, dict(zip(bundles, best, strict=True)), room, horizon)
    order = sorted(
        range(len(backlog.nodes)), key=lambda n: (reasons.release(n) or inf, bundle_of.get(n, inf))
    )
    return Plan(
        capacity,
        [reasons.placement(item) for item in order],
        _releases(backlog, bundles, best, plain, horizon),
        [
            Cycle([backlog.nodes[n].id for n in ns], cost / UNIT, reasons.release(ns[0]))
            for ns, cost in zip(members, backlog.bundle_costs, strict=True)
            if len(ns) > 1
        ],
        _bottlenecks(backlog, reasons),
        _conflicts(backlog, reasons),
        Comparison(_delivery(jobs, best, horizon), _delivery(jobs, plain, horizon)),
        backlog.notes + _notes(backlog, reasons),
    )


def jobs_of(backlog: Backlog, bundles: Sequence[int], room: int) -> Jobs:
    number = {bundle: job for job, bundle in enumerate(bundles)}
    return Jobs(
        [min(backlog.bundle_costs[bundle], room) for bundle in bundles],
        [backlog.bundle_values[bundle] for bundle in bundles],
        [[number[need] for need in backlog.network.needs[bundle]] for bundle in bundles],
        room,
    )


def _releases(
    backlog: Backlog, bundles: Sequence[int], best: list[int], plain: list[int], horizon: float
) -> list[Release]:
    size = max([0, *best, *plain]) + 1
    costs, counts, values, plain_values = [0] * size, [0] * size, [0.0] * size, [0.0] * size
    for bundle, release, plain_release in zip(bundles, best, plain, strict=True):
        costs[release] += backlog.bundle_costs[bundle]
        counts[release] += len(backlog.network.members[bundle])
        values[release] += backlog.bundle_values[bundle]
        plain_values[plain_release] += backlog.bundle_values[bundle]
    return [
        Release(n, costs[n] / UNIT, round(values[n], 2), counts[n], round(plain_values[n], 2))
        for n in range(size)
        if counts[n] and n <= horizon
    ]


def _delivery(jobs: Jobs, releases: list[int], horizon: float) -> Delivery:
    first, within = (
        round(sum((v for v, r in zip(jobs.values, releases, strict=True) if r <= last), 0.0), 2)
        for last in (1, horizon)
    )
    mean = delay(jobs.values, releases, horizon) / (sum(jobs.values) or 1)
    return Delivery(first, within, round(mean, 3), int(min(max(releases, default=0), horizon)))


def _bottlenecks(backlog: Backlog, reasons: Reasons) -> list[Bottleneck]:
    found = []
    for bundle, waiting in Counter(dict(enumerate(backlog.waiting))).most_common(BOTTLENECKS):
        node = backlog.nodes[item := backlog.network.members[bundle][0]]
        text = node.text("text") or node.text("title")
        found += [Bottleneck(node.id, node.uri, text, reasons.release(item), waiting)] * (
            waiting > 0
        )
    return found


def _conflicts(backlog: Backlog, reasons: Reasons) -> list[Conflict]:
    found = []
    for link in backlog.conflicts:
        ends = backlog.ends(link)
        states = {backlog.states[n][0] for n in ends}
        if "open" in states and "dropped" not in states:
            source, target = (backlog.nodes[n].id for n in ends)
            planned = [backlog.nodes[n].id for n in ends if reasons.release(n)]
            found.append(Conflict(source, target, link.status, link.id, planned))
    return found


def _notes(backlog: Backlog, reasons: Reasons) -> list[str]:
    if backlog.proposed:
        return ["Proposals bind in this plan as facts do, though nobody has approved them."]
    if not reasons.early:
        return []
    return [
        f"Proposed dependencies that this plan goes against: {len(reasons.early):,}. "
        "Decide them in `reqgraph queue`, or add --proposed."
    ]
