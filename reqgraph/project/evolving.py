"""Deciding on an ontology change, which is the only way that one takes effect."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import orjson

from reqgraph.errors import ReqgraphError, suggest
from reqgraph.kg.decisions import (
    Action,
    decide,
    histories,
    in_force,
    log_decision,
    standing,
    verdicts,
)
from reqgraph.kg.domain import Queued, change_of, checked, read_domain
from reqgraph.kg.editor import Editor
from reqgraph.kg.links import new_link
from reqgraph.kg.store import Graph
from reqgraph.ontology.applying import applied, with_prerequisites
from reqgraph.ontology.batch import Node, Value, meaning_digest, node_uri
from reqgraph.ontology.changes import Change, Proposal, fields_of, tidied
from reqgraph.ontology.domain import Domain, Term, Triple

CHANGE, VERSION = "OntologyChange", "OntologyVersion"

Before = Mapping[str, Mapping[str, Value] | None]
"""By URI, the properties that nodes had before a change; None for those that it brought."""


def queue(editor: Editor, proposals: Iterable[Proposal], owner: str) -> Queued:
    queued = checked(editor.graph, proposals, owner, replacing=False)
    editor.put_nodes(queued.nodes)
    return queued


def named_changes(
    graph: Graph, ids: Collection[str], action: Action
) -> tuple[list[Node], set[str]]:
    """The changes that the ids name, and the ids that are used up. A bundle's id stands for those
    of its changes that the action can apply to."""
    if not any(key.startswith(("C-", "P-")) for key in ids):
        return [], set()
    nodes = graph.nodes(kinds=[CHANGE])
    decided = verdicts(graph, [node.id for node in nodes])
    bundled = [
        n for n in nodes if n.text("bundle") in ids and (n.id in decided) == (action == "undone")
    ]
    found = list({n.id: n for n in (*bundled, *(n for n in nodes if n.id in ids))}.values())
    used = {key for node in nodes for key in (node.id, node.text("bundle"))} & set(ids)
    if used and not found:
        raise ReqgraphError(f"{min(used)} has no change left for that.")
    return found, used


def decide_changes(
    editor: Editor,
    nodes: Collection[Node],
    action: Action,
    by: str,
    note: str,
    edits: Mapping[str, str],
) -> None:
    """Of several, those that others need are approved first and undone last."""
    graph = editor.graph
    logs = histories(graph, [node.id for node in nodes])
    for node in nodes if action != "undone" else ():
        if last := in_force(logs[node.id]):
            raise ReqgraphError(
                f"{node.id} was {last.verdict} by {last.by} at {last.at}. `undo` opens it again."
            )
    if action == "approved":
        changes = {node.id: _edited(change_of(node), edits) for node in nodes}
        needs = {key: _needs(graph, key, change, changes) for key, change in changes.items()}
        for node in sorted(nodes, key=lambda node: needs[node.id]):
            _approve(editor, node, changes[node.id], by, note)
        return
    order = {v.id: int(v.part) for v in versions(graph)}
    for node in sorted(nodes, key=lambda node: -order.get(node.id, 0)):
        last = in_force(logs[node.id])
        statement = last.statement if last else node.text("text")
        # In a log that was merged with another, several people's decisions can stand.
        for _ in range(stand := len(standing(logs[node.id])) or 1):
            log_decision(editor, node.id, action, by, note, statement)
        if last and last.verdict == "approved":
            _take_back(editor, node, by, last.statement, stand)


def _edited(change: Change, edits: Mapping[str, str]) -> Change:
    fields = [field.rstrip("?") for field in fields_of(change.kind)]
    for name in edits.keys() - fields:
        raise ReqgraphError(f"{change.kind} has no {name}. {suggest(name, fields)}")
    return tidied(change._replace(**edits))


def _needs(graph: Graph, key: str, change: Change, together: Mapping[str, Change]) -> int:
    stored = {node.id: change_of(node) for node in graph.nodes(kinds=[CHANGE])}
    decided = verdicts(graph, stored)
    pending = {**{k: other for k, other in stored.items() if k not in decided}, **together}
    try:
        _, needed = with_prerequisites(read_domain(graph), change, pending.values())
    except ReqgraphError as error:
        raise ReqgraphError(f"{key} cannot be approved: {error}") from error
    if missing := [k for k, other in pending.items() if other in needed and k not in together]:
        raise ReqgraphError(f"{key} needs {', '.join(missing)}, which still waits. Approve both.")
    return len(needed)


def _approve(editor: Editor, node: Node, change: Change, by: str, note: str) -> None:
    before = read_domain(editor.graph)
    try:
        after = applied(before, change)
    except ReqgraphError as error:
        raise ReqgraphError(f"{node.id} cannot be approved: {error}") from error
    log_decision(editor, node.id, "approved", by, note, change.sentence)
    was = put_terms(editor, node.id, before, after)
    removed = [k for k in before.links - after.links if was.keys().isdisjoint(k)]
    links = _decide(editor, after.links - before.links, "approved", by, node.id)
    links += _decide(editor, removed, "rejected", by, node.id)
    ends = [end for link in before.links ^ after.links for end in link[::2]]
    difference = _difference(editor.graph, before)
    add_version(editor, node.id, change.sentence, by, difference, effect_text(was, links, ends))


def effect_text(was: Before, links: Sequence[str], ends: Iterable[str]) -> str:
    return orjson.dumps({"nodes": was, "links": links, "involved": sorted({*was, *ends})}).decode()


def put_terms(editor: Editor, key: str, before: Domain, after: Domain) -> Before:
    """Store what a change does to the terms and the schema."""
    uris = {
        uri
        for uri in (*before.terms, *after.terms)
        if before.terms.get(uri) != after.terms.get(uri)
    }
    stored = {n.uri: n for n in editor.graph.nodes(uris=uris, retired=None)}
    nodes = [_term_node(uri, after.terms.get(uri), stored.get(uri), key) for uri in sorted(uris)]
    uri = node_uri("", "extension", key)
    nodes += [
        Node(uri, "Extension", key, properties={"text": text})
        for text in after.extensions[len(before.extensions) :]
    ]
    editor.put_nodes(nodes)
    return {
        n.uri: dict(old.properties) if (old := stored.get(n.uri)) and not old.retired else None
        for n in nodes
    }


def effect_to_undo(graph: Graph, key: str) -> Any:
    """What the change's approval did, unless a later change builds on that."""
    approvals = {v.id: v for v in versions(graph) if v.text("before")}
    own, decided = approvals[key], verdicts(graph, approvals)
    effect = orjson.loads(own.text("before"))
    for later in approvals.values():
        stands = int(later.part) > int(own.part) and decided.get(later.id) == "approved"
        if stands and effect["nodes"].keys() & orjson.loads(later.text("before"))["involved"]:
            raise ReqgraphError(
                f"{later.id} ({later.text('statement')}) builds on {key}. Undo that first."
            )
    return effect


def restore_terms(editor: Editor, was: Before) -> None:
    stored = editor.graph.nodes(uris=was, retired=None)
    editor.put_nodes([_restored(node, was[node.uri]) for node in stored])


def _take_back(editor: Editor, node: Node, by: str, statement: str, approvals: int) -> None:
    graph, before = editor.graph, read_domain(editor.graph)
    effect = effect_to_undo(graph, node.id)
    for _ in range(approvals):
        logs = histories(graph, effect["links"])
        ours = [k for k, log in logs.items() if (last := in_force(log)) and last.note == node.id]
        decide(editor, graph.links(ids=ours, retired=None), "undone", by, "", structure=True)
    restore_terms(editor, effect["nodes"])
    if faults := read_domain(graph).faults() - before.faults():
        raise ReqgraphError(f"{node.id} cannot be undone: {min(faults)}.")
    add_version(editor, node.id, f"Undo: {statement}", by, _difference(graph, before), "")


def _term_node(uri: str, term: Term | None, stored: Node | None, key: str) -> Node:
    """`edited` and `retiredBy` keep a new version of its file from overwriting the decision."""
    if term is None:
        assert stored
        return stored._replace(retired=True, properties={**stored.properties, "retiredBy": key})
    node = stored or Node(uri, term.kind, term.key, "", "ontology", meaning_digest(term.name))
    names: dict[str, Value] = {"name": term.name, "synonyms": orjson.dumps(term.synonyms).decode()}
    kept = {name: value for name, value in node.properties.items() if name != "retiredBy"}
    return node._replace(kind=term.kind, retired=False, properties=kept | names | {"edited": True})


def _restored(node: Node, was: Mapping[str, Value] | None) -> Node:
    if was is None:
        return node._replace(retired=True)
    named = ("name", "synonyms", "edited", "retiredBy")
    properties = {name: value for name, value in node.properties.items() if name not in named}
    return node._replace(
        retired=False, properties=properties | {n: was[n] for n in named if n in was}
    )


def _decide(
    editor: Editor, triples: Iterable[Triple], action: Action, by: str, key: str
) -> list[str]:
    links = [new_link(editor.schema, *triple) for triple in sorted(triples)]
    stored = editor.stored_links(link.id for link in links)
    decide(editor, [stored.get(link.id, link) for link in links], action, by, key, structure=True)
    return [link.id for link in links]


def versions(graph: Graph) -> list[Node]:
    return sorted(graph.nodes(kinds=[VERSION]), key=lambda version: int(version.part))


def _difference(graph: Graph, before: Domain) -> list[list[str]]:
    old, new = before.statements(), read_domain(graph).statements()
    return [sorted(new - old), sorted(old - new)]


def add_version(
    editor: Editor,
    key: str,
    statement: str,
    by: str,
    difference: Sequence[Sequence[str]],
    effect: str,
    turn: str = "",
) -> None:
    """`turn` is its place among the versions of the project that it was read from."""
    number = str(len(editor.graph.nodes(kinds=[VERSION], brief=True)) + 1)
    values = {"statement": statement, "by": by, "at": editor.now, "before": effect}
    values["difference"] = orjson.dumps(difference).decode()
    properties = {name: value for name, value in values.items() if value}
    editor.put_nodes(
        [
            Node(
                node_uri("", "ontology-version", number),
                VERSION,
                key,
                "",
                number,
                turn,
                properties=properties,
            )
        ]
    )
