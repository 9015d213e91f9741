"""Where a project stands."""

from collections import Counter
from typing import NamedTuple

import orjson

from reqgraph.kg.decisions import verdicts
from reqgraph.kg.links import FACTS
from reqgraph.kg.store import Graph, remembered, schema_of
from reqgraph.ontology.batch import Problem
from reqgraph.project.names import BOOKKEEPING


class SourceStatus(NamedTuple):
    """`changed_at` is the time of the import that made a `version` after the first."""

    name: str
    kind: str
    items: int
    version: int
    changed_at: str | None


class ProjectStatus(NamedTuple):
    """`implemented` and `verified` count requirements by declared and approved links alone."""

    sources: list[SourceStatus]
    nodes: dict[str, int]
    requirements: int
    implemented: int
    verified: int
    links: dict[str, int]
    suspect: int
    retired: int
    dangling: list[Problem]
    changes: int


@remembered
def sources_of(graph: Graph) -> list[SourceStatus]:
    nodes = graph.nodes(kinds=schema_of(graph).classes.keys() - BOOKKEEPING, brief=True)
    sizes = Counter(node.source for node in nodes)
    versions = sorted(graph.nodes(kinds=["Version"]), key=lambda version: int(version.part))
    last = {version.id: (int(version.part), version.text("at")) for version in versions}
    return [
        SourceStatus(
            source.id, source.text("kind"), sizes[source.id], *last.get(source.id, (1, None))
        )
        for source in graph.nodes(kinds=["Source"])
    ]


def dangling_of(graph: Graph) -> list[Problem]:
    sources = graph.nodes(kinds=["Source"])
    return [Problem(*p) for source in sources for p in orjson.loads(source.text("dangling"))]


def project_status(graph: Graph) -> ProjectStatus:
    schema = schema_of(graph)
    nodes = graph.nodes(kinds=schema.classes.keys() - BOOKKEEPING, retired=None, brief=True)
    kinds = Counter(node.kind for node in nodes if not node.retired)
    candidates = {node.uri for node in nodes if node.kind == "ProposedRequirement"}
    links = graph.links(relations=schema.below("traceRelation"))
    links = [link for link in links if link.source not in candidates]
    changes = [node.id for node in graph.nodes(kinds=["OntologyChange"], brief=True)]

    def covered(relation: str) -> int:
        below = schema.below(relation)
        return len(
            {link.source for link in links if link.status in FACTS and link.relation in below}
        )

    return ProjectStatus(
        sources_of(graph),
        dict(kinds),
        requirements=sum(kinds[kind] for kind in schema.kinds("Requirement")),
        implemented=covered("implementedBy"),
        verified=covered("verifiedBy"),
        links=dict(sorted(Counter(str(link.status) for link in links).items())),
        suspect=sum(link.suspect for link in links),
        retired=sum(node.retired and node.uri not in candidates for node in nodes),
        dangling=dangling_of(graph),
        changes=kinds["ProposedRequirement"] + len(changes) - len(verdicts(graph, changes)),
    )
