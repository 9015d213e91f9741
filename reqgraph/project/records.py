"""Requirements, links and other nodes as people see them."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

import orjson

from reqgraph.errors import ReqgraphError
from reqgraph.kg.decisions import Decision, histories
from reqgraph.kg.links import Link, Status, basis_of
from reqgraph.kg.store import Graph, ends_of, schema_of
from reqgraph.ontology.batch import Node, Value, file_order
from reqgraph.project.names import Names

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


class LinkRecord(NamedTuple):
    """The ends are keys. `evidence` has a prediction's reasons, or where a file states the link."""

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


class LinkDetail(NamedTuple):
    """`changed` has the ids of the ends that make it suspect; `basis` stands for both texts."""

    link: LinkRecord
    source: Item
    target: Item
    changed: list[str]
    history: list[Decision]
    basis: str


def requirements(graph: Graph) -> list[Requirement]:
    """In the order of their files."""
    nodes = graph.nodes(kinds=schema_of(graph).kinds("Requirement"))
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
        )
        for node in sorted(nodes, key=file_order)
    ]


def reviews(graph: Graph) -> list[Review]:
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
        )
        for node in sorted(graph.nodes(kinds=["Review"]), key=file_order)
    ]


def link_records(graph: Graph, links: Collection[Link]) -> list[LinkRecord]:
    """The best proposals first, then the other links by their ends."""
    ends, code = ends_of(graph, links), schema_of(graph).kinds("CodeUnit")
    records = [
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
        )
        for link in links
    ]
    return sorted(records, key=lambda r: (-(r.score or 0) * (r.status == "proposed"), r[1:4]))


def find_links(graph: Graph, ids: Collection[str]) -> list[Link]:
    links = graph.links(ids=ids, retired=None)
    if missing := set(ids) - {link.id for link in links}:
        raise ReqgraphError(
            f"No link has the id {', '.join(sorted(missing)[:5])}. See `reqgraph list links`."
        )
    return links


def detail(graph: Graph, name: str) -> ItemDetail | LinkDetail:
    if LINK_ID.fullmatch(name) and graph.links(ids=[name], retired=None):
        return link_detail(graph, name)
    if log := histories(graph, [name]).get(name):
        last = log[-1]
        told = f"{last.verdict} by {last.by} at {last.at}"
        raise ReqgraphError(f"{last.statement} is no longer a link. Its last decision: {told}.")
    found = Names(graph, schema_of(graph)).one(name, retired=True)
    (node,) = graph.nodes(uris=[found.uri], retired=None)
    uris = [node.uri]
    if node.kind == "CodeFile":  # whoever asks about a file means its classes too
        uris += [link.source for link in graph.links(touching=uris, relations=["definedIn"])]
    links = [link for link in graph.links(touching=uris, retired=None) if link.status != "derived"]
    return ItemDetail(_item(node), link_records(graph, links))


def link_detail(graph: Graph, link_id: str) -> LinkDetail:
    (link,) = find_links(graph, [link_id])
    ends = ends_of(graph, [link], brief=False)
    source, target = ends[link.source], ends[link.target]
    then = (link.basis or link.stated_basis).split("/") if link.suspect else []
    changed = [
        end.id for end, old in zip((source, target), then, strict=False) if end.digest != old
    ]
    (record,) = link_records(graph, [link])
    history = histories(graph, [link.id])[link.id]
    return LinkDetail(
        record, _item(source), _item(target), changed, history, basis_of(source, target)
    )


def _item(node: Node) -> Item:
    shown = {name: value for name, value in node.properties.items() if name != "document"}
    return Item(node.id, node.kind, node.source, node.retired, node.uri, shown)
