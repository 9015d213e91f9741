"""The labels and readings in force, and a person's corrections."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import orjson

from reqgraph.errors import ReqgraphError, suggest
from reqgraph.kg.decisions import decide, histories, in_force
from reqgraph.kg.editor import Editor
from reqgraph.kg.links import Link, new_link, origin, without_prediction
from reqgraph.kg.store import Graph
from reqgraph.ontology.labels import KINDS, RELATIONS, own_value, value_named, value_node, values
from reqgraph.project.lookup import named

PRECEDENCE = ("derived", "declared", "approved")
REPLACED = "replaced by "
LISTS = ("conditions", "quantities", "faults", "features")


class Label(NamedTuple):
    """`origin` is predicted, file or person. `id` is the link's, to decide on."""

    value: str
    origin: str
    score: float | None
    evidence: str
    id: str


def labels_of(graph: Graph, uris: Collection[str] | None = None) -> dict[str, dict[str, Label]]:
    """By URI and label."""
    names = {node.uri: node.id for node in graph.nodes(kinds=KINDS.values(), brief=True)}
    labels = {relation: label for label, relation in RELATIONS.items()}
    found: dict[str, dict[str, Label]] = defaultdict(dict)
    links = graph.links(
        relations=labels, touching=uris, statuses=["derived", "declared", "approved"]
    )
    for link in sorted(links, key=lambda link: PRECEDENCE.index(link.status)):
        guessed = link.status == "derived"
        found[link.source][labels[link.relation]] = Label(
            names[link.target],
            origin(link),
            link.score if guessed else None,
            link.evidence * guessed,
            link.id,
        )
    return found


def readings_of(graph: Graph, uris: Collection[str] | None = None) -> dict[str, dict[str, Any]]:
    subjects = {k.target: k.source for k in graph.links(relations=["hasReading"], touching=uris)}
    return {
        subjects[node.uri]: {
            name: orjson.loads(str(value)) if name in LISTS else value
            for name, value in node.properties.items()
        }
        for node in graph.nodes(uris=subjects)
    }


def label_links(editor: Editor, name: str, given: Mapping[str, str]) -> list[Link]:
    schema = editor.schema
    node = named(editor.graph, name, [*schema.kinds("Requirement"), "Review"])
    links = []
    for label, spelling in given.items():
        if label not in RELATIONS:
            raise ReqgraphError(f"{label} is not a label. {suggest(label, RELATIONS)}")
        if label == "quality" and value_named("type", spelling):
            raise ReqgraphError(f"{spelling!r} is a type. Write type={spelling}.")
        known = {*values(label).values(), *(n.id for n in editor.graph.nodes(kinds=[KINDS[label]]))}
        value = value_named(label, spelling) or own_value(spelling)
        hint = suggest(value, known, listing=label != "quality")  # a team may add qualities
        if value not in known and (hint or not value):
            raise ReqgraphError(f"{spelling!r} is no {label}. {hint}")
        editor.put_nodes([target := value_node(label, value)])
        link = new_link(schema, node.uri, RELATIONS[label], target.uri)
        links.append(editor.stored_links([link.id]).get(link.id, link))
    return links


def displace(editor: Editor, chosen: Collection[Link], by: str) -> None:
    """An item has one value of each label, so approving one rejects a person's earlier choice."""
    winners = {(k.source, k.relation): k for k in chosen if k.relation in RELATIONS.values()}
    if not winners:
        return
    links = editor.graph.links(touching={uri for uri, _ in winners}, relations=RELATIONS.values())
    losers = [k for k in links if winners.get((k.source, k.relation), k).id != k.id]
    functional = value_node("type", "functional").uri
    for link in links:  # nor does a guess stay that contradicts the choice
        typed = winners.get((link.source, "hasType"))
        if (link.relation == "hasQuality" and typed and typed.target == functional) or (
            link.target == functional and (link.source, "hasQuality") in winners
        ):
            losers += [link] * (link.status == "derived")
    editor.put_links([without_prediction(k) for k in losers if k.status == "derived" and k.score])
    for link in losers:
        if link.status == "approved":
            decide(
                editor, [link], "rejected", by, REPLACED + winners[link.source, link.relation].id
            )


def reinstate(editor: Editor, undone: Collection[Link], by: str) -> list[Link]:
    """Undoing a choice brings back the one that it displaced."""
    notes = {REPLACED + link.id for link in undone}
    sources = {link.source for link in undone if link.relation in RELATIONS.values()}
    links = editor.graph.links(
        touching=sources, relations=RELATIONS.values(), statuses=["rejected"]
    )
    logs = histories(editor.graph, [link.id for link in links])
    links = [k for k in links if (last := in_force(logs[k.id])) and last.note in notes]
    decide(editor, links, "undone", by, "")
    return links
