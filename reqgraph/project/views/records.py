"""Requirements, links and other nodes as people see them."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple, get_args

import orjson

from reqgraph.errors import NotFoundError, ReqgraphError, suggest
from reqgraph.kg.decisions import Decision, histories
from reqgraph.kg.keys import told_apart
from reqgraph.kg.links import Link, Status, basis_of
from reqgraph.kg.store import Graph, ends_of, remembered, requirements_of, schema_of
from reqgraph.ontology.batch import Node, Value, file_order
from reqgraph.ontology.labels import LABELS
from reqgraph.project.labels import Label, labels_of, readings_of
from reqgraph.project.lookup import named
from reqgraph.project.sources.versions import Run, earlier_texts, text_of, word_difference
from reqgraph.project.views.risks import Risk, list_risks, risks_of

LINK_ID = re.compile(r"[0-9a-f]{14}")


class Requirement(NamedTuple):
    id: str
    text: str
    title: str | None
    source: str
    priority: str | None
    state: str | None
    columns: Mapping[str, str]
    uri: str
    pattern: str | None
    type: str | None
    quality: str | None
    intent: str | None
    labels: Mapping[str, Label]
    risk: int | None


class Wording(NamedTuple):
    """`departure` says what keeps the text from conforming to EARS."""

    id: str
    text: str
    conforms: bool
    departure: str | None
    suggestion: str | None
    faults: list[dict[str, Any]]


class Review(NamedTuple):
    id: str
    text: str
    title: str | None
    rating: Value | None
    date: str | None
    version: str | None
    source: str
    columns: Mapping[str, str]
    uri: str
    intent: str | None
    sentiment: float | None
    features: list[str]
    dropped: str | None
    labels: Mapping[str, Label]


class LinkRecord(NamedTuple):
    """The ends are keys, and their labels add the source or sheet to a key that repeats.

    `evidence` has a prediction's reasons, or where a file states the link.
    """

    id: str
    source: str
    relation: str
    target: str
    target_path: str | None
    status: Status
    suspect: bool
    retired: bool
    score: float | None
    evidence: str
    method: str | None
    decided_by: str | None
    decided_at: str | None
    source_label: str
    target_label: str


class Item(NamedTuple):
    id: str
    kind: str
    source: str
    retired: bool
    uri: str
    properties: Mapping[str, Value]


class ItemDetail(NamedTuple):
    item: Item
    links: list[LinkRecord]
    labels: Mapping[str, Label]
    reading: Mapping[str, Any]
    risk: Risk | None


class LinkDetail(NamedTuple):
    """`changed` has the ids of the ends that make it suspect, and `differences` how the words of
    each changed, where that is known. `basis` stands for both texts."""

    link: LinkRecord
    source: Item
    target: Item
    changed: list[str]
    history: list[Decision]
    basis: str
    differences: list[list[Run]]


def requirements(graph: Graph, nodes: Sequence[Node] | None = None) -> list[Requirement]:
    """These, or all in the order of their files."""
    uris = None if nodes is None else [node.uri for node in nodes]
    labels, risks = labels_of(graph, uris), risks_of(graph, uris)
    return [
        Requirement(
            node.id,
            node.text("text"),
            node.text("title") or None,
            node.source,
            node.text("priority") or None,
            node.text("state") or None,
            orjson.loads(node.text("columns") or "{}"),
            node.uri,
            _value(labels[node.uri], "pattern"),
            _value(labels[node.uri], "type"),
            _value(labels[node.uri], "quality"),
            _value(labels[node.uri], "intent"),
            labels[node.uri],
            int(risks[node.uri][0].properties["level"]) if node.uri in risks else None,
        )
        for node in (requirements_of(graph) if nodes is None else nodes)
    ]


@remembered
def wording(graph: Graph) -> list[Wording]:
    """Of the requirements that `classify` has read."""
    readings = readings_of(graph)
    return [
        Wording(
            node.id,
            node.text("text"),
            found["conforms"],
            found.get("departure"),
            found.get("suggestion"),
            found.get("faults", []),
        )
        for node in requirements_of(graph)
        if "conforms" in (found := readings.get(node.uri, {}))
    ]


@remembered
def reviews(graph: Graph) -> list[Review]:
    labels, readings = labels_of(graph), defaultdict(dict, readings_of(graph))
    return [
        Review(
            node.id,
            node.text("text"),
            node.text("title") or None,
            node.properties.get("rating"),
            node.text("date") or None,
            node.text("appVersion") or None,
            node.source,
            orjson.loads(node.text("columns") or "{}"),
            node.uri,
            _value(labels[node.uri], "intent"),
            readings[node.uri].get("sentiment"),
            readings[node.uri].get("features", []),
            readings[node.uri].get("dropped"),
            labels[node.uri],
        )
        for node in sorted(graph.nodes(kinds=["Review"]), key=file_order)
    ]


def kinds_of(graph: Graph, relation: str | None = None) -> list[str]:
    """The relation that a person names and its kinds, or all that people decide on."""
    schema = schema_of(graph)
    return schema.below(schema.read_relation(relation)[0] if relation else "traceRelation")


def links_of(
    graph: Graph, status: str | None, relation: str | None, suspect: bool | None
) -> list[Link]:
    statuses: list[Status] = [s for s in get_args(Status) if status in (None, s)]
    if status and not statuses:
        raise ReqgraphError(f"{status} is not a status. {suggest(status, get_args(Status))}")
    return graph.links(relations=kinds_of(graph, relation), statuses=statuses, suspect=suspect)


def link_records(graph: Graph, links: Collection[Link]) -> list[LinkRecord]:
    """The best proposals first, then the other links by their ends."""
    records = in_order(graph, links)
    return sorted(records, key=lambda r: (-(r.score or 0) * (r.status == "proposed"), r[1:4]))


def in_order(graph: Graph, links: Collection[Link]) -> list[LinkRecord]:
    ends, code = ends_of(graph, links), schema_of(graph).kinds("CodeUnit")
    keys, kinds = {node.id for node in ends.values()}, {node.kind for node in ends.values()}
    labels = told_apart(graph.nodes(ids=keys, kinds=kinds, brief=True))
    return [
        LinkRecord(
            link.id,
            ends[link.source].id,
            link.relation,
            ends[link.target].id,
            ends[link.target].part if ends[link.target].kind in code else None,
            link.status,
            link.suspect,
            link.retired,
            link.score,
            link.evidence or "; ".join(f"stated in {at or s}" for s, at in link.stated_in.items()),
            link.method or None,
            link.decided_by or None,
            link.decided_at or None,
            labels.get(link.source, ends[link.source].id),
            labels.get(link.target, ends[link.target].id),
        )
        for link in links
    ]


def find_links(graph: Graph, ids: Collection[str]) -> list[Link]:
    links = graph.links(ids=ids, retired=None)
    if missing := set(ids) - {link.id for link in links}:
        raise NotFoundError(
            f"No link has the id {', '.join(sorted(missing)[:5])}, nor does a change. "
            "See `reqgraph list links` and `reqgraph list changes`."
        )
    return links


def detail(graph: Graph, name: str) -> ItemDetail | LinkDetail:
    if LINK_ID.fullmatch(name) and graph.links(ids=[name], retired=None):
        return link_detail(graph, name)
    if LINK_ID.fullmatch(name) and (log := histories(graph, [name]).get(name)):
        last = log[-1]
        told = f"{last.verdict} by {last.by} at {last.at}"
        raise ReqgraphError(f"{last.statement} is no longer a link. Its last decision: {told}.")
    found = named(graph, name, retired=True)
    (node,) = graph.nodes(uris=[found.uri], retired=None)
    uris = [node.uri]
    if node.kind == "CodeFile":  # whoever asks about a file means its classes too
        uris += [link.source for link in graph.links(touching=uris, relations=["definedIn"])]
    links = [
        link
        for link in graph.links(touching=uris, retired=None)
        if link.status != "derived" and link.relation not in LABELS
    ]
    labels, readings = labels_of(graph, uris), readings_of(graph, uris)
    risk = next(iter(list_risks(graph, [node.uri])), None)
    return ItemDetail(
        _item(node), link_records(graph, links), labels[node.uri], readings.get(node.uri, {}), risk
    )


def link_detail(graph: Graph, link_id: str) -> LinkDetail:
    (link,) = find_links(graph, [link_id])
    ends = ends_of(graph, [link], brief=False)
    source, target = ends[link.source], ends[link.target]
    then = (link.basis or link.stated_basis).split("/") if link.suspect else []
    changed = [
        pair for pair in zip((source, target), then, strict=False) if pair[0].digest != pair[1]
    ]
    (record,) = link_records(graph, [link])
    history = histories(graph, [link.id])[link.id]
    return LinkDetail(
        record,
        _item(source),
        _item(target),
        [end.id for end, _ in changed],
        history,
        basis_of(source, target),
        [words_since(graph, *pair) for pair in changed],
    )


def words_since(graph: Graph, node: Node, digest: str) -> list[Run]:
    """The difference from the text that had this digest. Code's words are not kept."""
    if digest == node.digest or "path" in node.properties:
        return []
    earlier = [old for old in earlier_texts(graph).get(node.uri, ()) if old.digest == digest]
    return word_difference(earlier[-1].text, text_of(node)) if earlier else []


def _item(node: Node) -> Item:
    shown = {
        name: value
        for name, value in node.properties.items()
        if name not in ("document", "members")
    }
    return Item(node.id, node.kind, node.source, node.retired, node.uri, shown)


def _value(labels: Mapping[str, Label], name: str) -> str | None:
    return labels[name].value if name in labels else None
