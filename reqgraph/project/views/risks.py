"""The risk in force for each requirement. What a register declares wins."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import orjson

from reqgraph.kg.links import FACTS
from reqgraph.kg.store import Graph, schema_of
from reqgraph.ontology.batch import Node, file_order


class Risk(NamedTuple):
    """`id`, `uri` and `text` are the requirement's, and `origin` is score, predicted or file.

    `score` is from 0 to 1: likelihood times impact over 25, or a model's chance of the level.
    """

    id: str
    uri: str
    text: str
    level: int
    score: float | None
    origin: str
    likelihood: int | None
    impact: int | None
    causes: list[str]


def list_risks(graph: Graph, uris: Collection[str] | None = None) -> list[Risk]:
    """The highest first. A requirement that is new or reworded since `analyze` may have none."""
    risks = risks_of(graph, uris)
    nodes = graph.nodes(uris=risks.keys(), kinds=schema_of(graph).kinds("Requirement"))
    found = [_risk(node, risks[node.uri]) for node in sorted(nodes, key=file_order)]
    return sorted(found, key=lambda risk: (-risk.level, risk.origin != "file", -(risk.score or 0)))


def risks_of(graph: Graph, uris: Collection[str] | None = None) -> dict[str, list[Node]]:
    """By URI, for those with a level: the risk in force, then the register's other entries."""
    links = graph.links(relations=["hasRisk"], touching=uris, statuses=[*FACTS, "derived"])
    nodes = {node.uri: node for node in graph.nodes(uris={link.target for link in links})}
    found = defaultdict(list)
    for link in links:
        found[link.source].append(nodes[link.target])
    for risks in found.values():
        if len(risks) > 1:
            risks.sort(key=_precedence)
            risks[1:] = [risk for risk in risks[1:] if risk.source]
    return {uri: risks for uri, risks in found.items() if "level" in risks[0].properties}


def _precedence(risk: Node) -> tuple[object, ...]:
    level = int(risk.properties.get("level", 0))
    return not level, not risk.source, -level, file_order(risk)


def _risk(requirement: Node, risks: Sequence[Node]) -> Risk:
    values: Mapping[str, Any] = risks[0].properties
    return Risk(
        requirement.id,
        requirement.uri,
        requirement.text("text"),
        values["level"],
        values.get("score"),
        values.get("origin", "file"),
        values.get("likelihoodLevel"),
        values.get("impactLevel"),
        [cause for risk in risks for cause in _causes(risk)],
    )


def _causes(risk: Node) -> list[str]:
    causes: list[str] = orjson.loads(risk.text("riskCauses") or "[]")
    if not risk.source:
        return causes
    how = f" ({', '.join(causes)})" * bool(causes)
    return [f"{risk.id} in {risk.source}{how}: {risk.text('title') or risk.text('text')}"]
