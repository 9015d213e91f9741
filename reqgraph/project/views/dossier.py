"""All that is known of one item, for its page."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from reqgraph.kg.decisions import Decision, histories
from reqgraph.kg.store import Graph, schema_of
from reqgraph.ontology.batch import Node
from reqgraph.ontology.labels import LABELS
from reqgraph.project.labels import Label, labels_of, readings_of
from reqgraph.project.names import names_of
from reqgraph.project.sources.versions import Run, earlier_texts, text_of, word_difference
from reqgraph.project.views.cases import Code, code_of, relations_from
from reqgraph.project.views.risks import Risk, list_risks
from reqgraph.project.views.traces import End, far_ends


class Rewording(NamedTuple):
    at: str
    words: list[Run]


class Dossier(NamedTuple):
    """`relations` are those that a person can state of it. `history` has the newest first."""

    node: Node
    columns: dict[str, str]
    code: Code | None
    labels: Mapping[str, Label]
    reading: Mapping[str, Any]
    risk: Risk | None
    ends: list[End]
    relations: list[str]
    history: list[Decision | Rewording]


def dossier(graph: Graph, root: Path, name: str) -> Dossier:
    uris = [names_of(graph).one(name, retired=True).uri]
    (node,) = graph.nodes(uris=uris, retired=None)
    links = graph.links(touching=uris, retired=node.retired)
    decided = histories(graph, [link.id for link in links if link.verdict])
    history: list[Decision | Rewording] = [e for log in decided.values() for e in reversed(log)]
    text = text_of(node)
    for earlier in reversed(earlier_texts(graph).get(node.uri, [])):
        if earlier.text != text:
            history.append(Rewording(earlier.until, word_difference(earlier.text, text)))
        text = earlier.text
    bookkeeping = {*LABELS, "hasReading", "hasRisk", "introduces"}
    shown = [link for link in links if link.relation not in bookkeeping]
    requirement = node.kind in schema_of(graph).kinds("Requirement")
    return Dossier(
        node,
        orjson.loads(node.text("columns") or "{}"),
        code_of(graph, root, node, set()) if "path" in node.properties else None,
        labels_of(graph, uris)[node.uri],
        readings_of(graph, uris).get(node.uri, {}),
        next(iter(list_risks(graph, uris)), None) if requirement else None,
        far_ends(graph, shown).get(node.uri, []),
        [] if node.retired else relations_from(graph, node),
        sorted(history, key=lambda event: event.at, reverse=True),
    )
