"""The report: what is stored, as one HTML file."""

from datetime import UTC, datetime

from reqgraph.errors import ReqgraphError
from reqgraph.kg.decisions import histories, in_force
from reqgraph.kg.store import Graph, requirements_of
from reqgraph.pages import report_html
from reqgraph.project.views.overview import overview, pairs
from reqgraph.project.views.searching import risks_by_uri
from reqgraph.project.views.status import dangling_of, sources_of
from reqgraph.project.views.traces import trace_links, traces
from reqgraph.services.matrix.matrix import matrix_excerpt

MATRIX_ROWS = 80  # what still fits a printed page
SUSPECTED = 20


def report(graph: Graph, title: str) -> bytes:
    if not (requirements := requirements_of(graph)):
        raise ReqgraphError("There are no requirements to report on. Import some first.")
    summary = overview(graph)
    logs = histories(graph, {node.id for node in graph.nodes(kinds=["Decision"], brief=True)})
    decisions = [(entry, entry is in_force(log)) for log in logs.values() for entry in log]
    return report_html(
        title=title,
        at=datetime.now(UTC).isoformat(),
        sources=sources_of(graph),
        dangling=dangling_of(graph),
        overview=summary,
        traces=traces(graph, requirements, trace_links(graph, None, proposed=False)),
        suspect=pairs(graph, summary.suspect),
        conflicts=pairs(graph, summary.conflicts),
        suspected=pairs(graph, summary.suspected[:SUSPECTED]),
        matrix=matrix_excerpt(graph, False, 0, MATRIX_ROWS),
        risks=risks_by_uri(graph),
        several=len({(node.source, node.part) for node in requirements}) > 1,
        decisions=sorted(decisions, key=lambda pair: pair[0].at)[::-1],
    ).encode()
