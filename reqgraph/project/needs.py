"""What reviews ask for: candidates for a person to decide on, and requirements that exist."""

from collections import defaultdict
from collections.abc import Collection
from typing import Literal, NamedTuple

import orjson

from reqgraph.errors import ReqgraphError
from reqgraph.kg.decisions import Action, decide, log_decision, verdicts
from reqgraph.kg.editor import Editor
from reqgraph.kg.links import new_link
from reqgraph.kg.store import Graph, schema_of
from reqgraph.ontology.batch import Node, meaning_digest, node_uri
from reqgraph.services.reviews.demand import Timeline

CANDIDATE = "ProposedRequirement"


class Need(NamedTuple):
    """`status` is `pending` for a candidate and `covered` for a requirement. Of its `reviews`,
    people have `confirmed` some; the rest are proposals."""

    id: str
    status: Literal["pending", "covered"]
    text: str
    reviews: int
    rating: float | None
    trend: str | None
    months: dict[str, int]
    versions: dict[str, int]
    confirmed: int


class Change(NamedTuple):
    id: str
    kind: Literal["addRequirement"]
    status: str
    text: str
    intent: str
    reviews: int
    rating: float | None
    trend: str | None
    features: list[str]
    quotes: list[str]


def list_needs(graph: Graph) -> list[Need]:
    """The most asked for first, and then the worst rated."""
    reviews = {node.uri: node for node in graph.nodes(kinds=["Review"])}
    links = defaultdict(list)
    for link in graph.links(relations=schema_of(graph).below("derivedFrom")):
        if link.status != "rejected":
            links[link.source].append(link)
    timeline = Timeline(reviews.values())
    found = [
        Need(
            node.id,
            "pending" if node.kind == CANDIDATE else "covered",
            node.text("text"),
            *timeline.demand([reviews[link.target] for link in links[node.uri]]),
            sum(link.status != "proposed" for link in links[node.uri]),
        )
        for node in graph.nodes(uris=links)
    ]
    return sorted(found, key=_rank)


def list_changes(graph: Graph, ids: Collection[str] | None = None) -> list[Change]:
    nodes = graph.nodes(kinds=[CANDIDATE], ids=ids, retired=None)
    decided = verdicts(graph, [node.id for node in nodes])
    found = [
        Change(
            node.id,
            "addRequirement",
            decided.get(node.id, "pending"),
            node.text("text"),
            node.text("kind"),
            int(node.properties.get("reviews", 0)),
            float(node.text("rating")) if node.text("rating") else None,
            node.text("trend") or None,
            orjson.loads(node.text("features") or "[]"),
            orjson.loads(node.text("quotes") or "[]"),
        )
        for node in nodes
        if node.id in decided or not node.retired
    ]
    return sorted(found, key=_rank)


def decide_change(
    editor: Editor, candidate: Node, action: Action, by: str, note: str, text: str | None
) -> None:
    """A decided candidate retires, and is kept so that its need is known when it comes again.

    Approval makes a requirement beside it, which retires in turn, links and all, on an undo.
    """
    uri = node_uri("", "need", candidate.id)
    earlier = editor.graph.nodes(uris=[uri], retired=None)
    if text is not None and not text.strip():
        raise ReqgraphError("--text is empty.")
    if text is not None:
        candidate = candidate._replace(properties={**candidate.properties, "text": text.strip()})
    statement = f"Add the requirement: {candidate.text('text')}"
    verdict = log_decision(editor, candidate.id, action, by, note, statement)
    kept = [
        link for link in editor.graph.links(touching=[candidate.uri], retired=None) if link.verdict
    ]
    nodes = [candidate._replace(retired=verdict is not None)]
    if verdict != "approved":
        return editor.put_nodes(nodes + [node._replace(retired=True) for node in earlier])
    words = candidate.text("text")
    digest, properties = meaning_digest("", words), {"text": words}
    editor.put_nodes(
        [*nodes, Node(uri, "Requirement", candidate.id, "", "needs", digest, False, properties)]
    )
    refused = {link.target for link in kept if link.verdict == "rejected"}
    reviews = editor.graph.nodes(
        uris=set(orjson.loads(candidate.text("members") or "[]")) - refused, brief=True
    )
    links = [new_link(editor.schema, uri, "derivedFrom", review.uri) for review in reviews]
    stored = editor.stored_links(link.id for link in links)
    links = [stored.get(link.id, link) for link in links]
    return decide(editor, [k for k in links if k.verdict != "rejected"], "approved", by, "")


def _rank(need: Need | Change) -> tuple[int, float, str]:
    return -need.reviews, need.rating or 3, need.id
