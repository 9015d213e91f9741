"""What reviews ask for: candidates for a person to decide on, and requirements that exist."""

from collections import defaultdict
from collections.abc import Collection
from typing import Literal, NamedTuple

import orjson

from reqgraph.errors import ReqgraphError
from reqgraph.kg.decisions import Action, decide, histories, in_force, log_decision, verdicts
from reqgraph.kg.editor import Editor
from reqgraph.kg.links import Link, new_link
from reqgraph.kg.store import Graph, remembered, schema_of
from reqgraph.ontology.batch import Node, meaning_digest, node_uri
from reqgraph.services.reviews.demand import Timeline

CANDIDATE = "ProposedRequirement"
ADD = "Add the requirement: "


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
    uri: str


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


@remembered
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
            node.uri,
        )
        for node in graph.nodes(uris=links)
    ]
    return sorted(found, key=_rank)


def list_changes(graph: Graph, ids: Collection[str] | None = None) -> list[Change]:
    nodes = graph.nodes(kinds=[CANDIDATE], ids=ids, retired=None)
    decided, texts = verdicts(graph, [node.id for node in nodes]), _wordings(graph, nodes)
    found = [
        Change(
            node.id,
            "addRequirement",
            decided.get(node.id, "pending"),
            texts[node.id],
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
    graph, key = editor.graph, candidate.id
    if text is not None and not text.strip():
        raise ReqgraphError("--text is empty.")
    uri = node_uri("", "need", key)
    earlier = graph.nodes(uris=[uri], retired=None)
    last = in_force(histories(graph, [key])[key])
    if last and action != "undone" and last.by != by:  # who decides second did not see the first
        raise ReqgraphError(f"{key} was {last.verdict} by {last.by}. `undo` opens it again.")
    fresh = action == "approved" and not (last and last.verdict == "approved")
    words = text.strip() if text else _wordings(graph, [candidate])[key]
    verdict = log_decision(editor, key, action, by, note, ADD + words)
    own, links = _links(editor, candidate, candidate.uri), _links(editor, candidate, uri)
    editor.put_nodes([candidate._replace(retired=verdict is not None)])
    if verdict is None:  # its proposals went when it retired
        editor.put_links([k._replace(service=candidate.part) for k in own if not k.verdict])
    if verdict != "approved":
        return editor.put_nodes([node._replace(retired=True) for node in earlier])
    editor.put_nodes([requirement_for(key, _wordings(graph, [candidate])[key])])
    if fresh:
        refused = {link.target for link in (*own, *links) if link.verdict == "rejected"}
        links = [link for link in links if link.target not in refused]
    else:  # a rewording keeps the approved links from turning suspect, and approves no others
        links = [link for link in links if link.verdict == "approved" and not link.suspect]
    stored = editor.stored_links(link.id for link in links)
    return decide(editor, [stored.get(link.id, link) for link in links], "approved", by, "")


def requirement_for(key: str, words: str) -> Node:
    uri, digest = node_uri("", "need", key), meaning_digest("", words)
    return Node(uri, "Requirement", key, "", "needs", digest, False, {"text": words})


def _links(editor: Editor, candidate: Node, source: str) -> list[Link]:
    """From `source` to those of the candidate's reviews that still say what they said."""
    members = orjson.loads(candidate.text("members") or "{}")
    links = [
        new_link(editor.schema, source, "derivedFrom", review.uri)
        for review in editor.graph.nodes(uris=list(members), brief=True)
        if review.digest == members[review.uri]
    ]
    stored = editor.stored_links(link.id for link in links)
    return [stored.get(link.id, link) for link in links]


def _wordings(graph: Graph, candidates: Collection[Node]) -> dict[str, str]:
    """A person's wording is kept in their decision, so that an undo takes it back too."""
    texts = {node.id: node.text("text") for node in candidates}
    for key, log in histories(graph, list(texts)).items():
        if decision := in_force(log):
            texts[key] = decision.statement.removeprefix(ADD)
    return texts


def _rank(need: Need | Change) -> tuple[int, float, str]:
    return -need.reviews, need.rating or 3, need.id
