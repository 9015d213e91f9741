"""The service: what a file says of a requirement's risk, else a model's level, else the score."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

import orjson

from reqgraph.kg.links import FACTS
from reqgraph.kg.store import Graph, schema_of
from reqgraph.ontology.batch import Batch, Claim, Node, Value, digest, node_uri
from reqgraph.ontology.ratings import whole
from reqgraph.progress import Progress
from reqgraph.services.risk.columns import FIELDS, Columns
from reqgraph.services.risk.predicting import predict
from reqgraph.services.risk.score import WEIGHTS, Assessment, score
from reqgraph.services.risk.signs import graph_signs
from reqgraph.services.service import Options
from reqgraph.settings import FILE_NAME, read_settings

DEFAULTS = WEIGHTS | {f"{field}_column": "" for field in FIELDS}
ORIGINS = {
    "file": "from your files",
    "predicted": "predicted by the project's model",
    "score": "by a score, which is no trained prediction",
}


def assess(graph: Graph, options: Options, progress: Progress) -> Batch:
    settings: Mapping[str, Any] = DEFAULTS
    if options.folder:
        settings = read_settings(options.folder / FILE_NAME, "risk", DEFAULTS)
    nodes = graph.nodes(kinds=schema_of(graph).kinds("Requirement"))
    columns, signs = Columns(nodes, settings), defaultdict(list)
    levels = columns.ratings("level")
    axes = {field: columns.ratings(field) for field in ("probability", "impact")}
    for sign in (*columns.signs(), *graph_signs(graph, nodes, min(settings["proposals"], 1))):
        signs[sign.uri].append(sign)
    registered = _registered(graph)
    batch = Batch(notes=columns.notes)
    unrated = [node for node in nodes if node.uri not in registered and node.uri not in levels]
    predicted = predict(options.folder, unrated, batch.notes) if options.folder else {}
    counts = Counter(("file", level) for level in registered.values())
    for node in nodes:
        if node.uri in registered:
            continue
        ratings = {field: rated[node.uri] for field, rated in axes.items() if node.uri in rated}
        likelihood, impact = (whole(ratings[f].value) if f in ratings else None for f in axes)
        if stated := levels.get(node.uri):
            cause = f"{stated.cause} in {node.source}"
            found = Assessment(whole(stated.value), "file", None, likelihood, impact, [cause])
        elif node.uri in predicted:
            found = predicted[node.uri]._replace(likelihood=likelihood, impact=impact)
        else:
            found = score(ratings, signs[node.uri], settings)
        counts[found.origin, found.level] += 1
        batch.nodes.append(risk := _risk(node, found))
        batch.links.append(Claim(node.uri, "hasRisk", risk.uri, found.origin, found.score))
    batch.notes.insert(0, _summary(counts))
    return batch


def _registered(graph: Graph) -> dict[str, int]:
    """The highest level that a register gives each requirement."""
    levels = {n.uri: int(n.text("level") or 0) for n in graph.nodes(kinds=["Risk"])}
    links = graph.links(relations=["hasRisk"], statuses=FACTS)
    rated = sorted((levels[k.target], k.source) for k in links if levels.get(k.target))
    return {uri: level for level, uri in rated}


def _risk(requirement: Node, found: Assessment) -> Node:
    values: dict[str, Value | None] = {
        "level": found.level,
        "origin": found.origin,
        "score": found.score,
        "likelihoodLevel": found.likelihood,
        "impactLevel": found.impact,
        "riskCauses": orjson.dumps(found.causes).decode(),
    }
    key = digest(f"risk {requirement.uri}")
    properties = {name: value for name, value in values.items() if value is not None}
    return Node(node_uri("", "risk", key), "ComputedRisk", key, "", "risk", properties=properties)


def _summary(counts: Counter[tuple[str, int]]) -> str:
    levels = (sum(counts[origin, level] for origin in ORIGINS) for level in range(5, 0, -1))
    origins = {how: sum(counts[o, level] for level in range(1, 6)) for o, how in ORIGINS.items()}
    return (
        f"At the levels 5 to 1: {', '.join(map(str, levels))}; "
        f"{'; '.join(f'{count:,} {how}' for how, count in origins.items() if count)}. "
        "See `reqgraph list risks`."
    )
