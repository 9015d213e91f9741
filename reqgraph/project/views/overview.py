"""What a manager asks first. The report and the web app's first page both show it."""

from collections import Counter
from typing import NamedTuple

from reqgraph.kg.links import FACTS, Link
from reqgraph.kg.store import Graph, ends_of, remembered, requirements_of, schema_of
from reqgraph.ontology.batch import Node
from reqgraph.project.needs import Need, list_needs
from reqgraph.project.views.records import kinds_of
from reqgraph.project.views.risks import Risk
from reqgraph.project.views.searching import risks_by_uri
from reqgraph.project.views.traces import Tally, tally
from reqgraph.project.views.waiting import suspect_links


class Pair(NamedTuple):
    link: Link
    source: Node
    target: Node


class RiskMap(NamedTuple):
    """`cells` counts by likelihood and impact. A risk that lacks either is only in `levels`."""

    cells: dict[tuple[int, int], int]
    levels: dict[int, int]
    origins: dict[str, int]


class Overview(NamedTuple):
    """`conflicts` are stated or approved. Those that are only proposed are `suspected`."""

    requirements: int
    implemented: Tally
    verified: Tally
    suspect: list[Link]
    conflicts: list[Link]
    suspected: list[Link]
    risks: list[Risk]
    risk_map: RiskMap
    needs: list[Need]


def overview(graph: Graph) -> Overview:
    conflicts = schema_of(graph).below("conflictsWith")
    guessed = graph.links(relations=conflicts, statuses=["proposed"])
    return Overview(
        len(requirements_of(graph)),
        tally(graph, "implementedBy"),
        tally(graph, "verifiedBy"),
        suspect_links(graph, kinds_of(graph)),
        graph.links(relations=conflicts, statuses=FACTS),
        sorted(guessed, key=lambda link: -(link.score or 0)),
        list(risks_by_uri(graph).values()),
        _risk_map(graph),
        list_needs(graph),
    )


def pairs(graph: Graph, links: list[Link]) -> list[Pair]:
    ends = ends_of(graph, links, brief=False)
    return [Pair(link, ends[link.source], ends[link.target]) for link in links]


@remembered
def _risk_map(graph: Graph) -> RiskMap:
    risks = risks_by_uri(graph).values()
    return RiskMap(
        Counter((r.likelihood, r.impact) for r in risks if r.likelihood and r.impact),
        Counter(risk.level for risk in risks),
        Counter[str](risk.origin for risk in risks),
    )
