"""The domain ontology and its queue of changes, as the graph has them."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import orjson

from reqgraph.errors import ReqgraphError
from reqgraph.kg.decisions import verdicts
from reqgraph.kg.links import FACTS
from reqgraph.kg.store import Graph, extensions_of, remembered, schema_of
from reqgraph.ontology.applying import with_prerequisites
from reqgraph.ontology.batch import Node, Value, digest, node_uri
from reqgraph.ontology.changes import Change, Proposal, tidied
from reqgraph.ontology.domain import HIERARCHY, Domain, Term

PERSON = "person"
REVERSING = {"retire": ("addFeature", "addService"), "removeRelation": ("addRelation",)}


class Queued(NamedTuple):
    """The nodes to store, and each proposal that is refused with the reason."""

    nodes: list[Node]
    refused: list[tuple[Proposal, str]]


@remembered
def read_domain(graph: Graph) -> Domain:
    schema = schema_of(graph)
    terms = {
        node.uri: Term(
            node.kind,
            node.id,
            node.text("name") or node.id,
            tuple(orjson.loads(node.text("synonyms") or "[]")),
        )
        for node in graph.nodes(kinds=[*schema.kinds("Feature"), "Service"])
    }
    relations = [*schema.below("traceRelation"), *HIERARCHY]
    links = graph.links(touching=terms, relations=relations, statuses=FACTS)
    triples = frozenset((k.source, k.relation, k.target) for k in links if k.target in terms)
    return Domain(terms, triples, tuple(extensions_of(graph)))


def change_of(node: Node) -> Change:
    return Change(**orjson.loads(node.text("change")))


def checked(graph: Graph, proposals: Iterable[Proposal], owner: str, *, replacing: bool) -> Queued:
    """A proposal may build on pending ones, and on those before it.

    `owner` is the service or job that makes them. If it is `replacing` all its pending changes,
    those count for nothing.
    """
    domain, stored = read_domain(graph), {n.id: n for n in graph.nodes(kinds=["OntologyChange"])}
    decided = verdicts(graph, stored)
    pending = {
        key: change_of(node)
        for key, node in stored.items()
        if key not in decided and not (replacing and node.part == owner)
    }
    rejected = {
        _now(domain, change_of(stored[key])).id: key
        for key in decided
        if decided[key] == "rejected"
    }
    waiting = {_now(domain, change).id: key for key, change in pending.items()}
    settled = {} if owner == PERSON else _settled(domain, stored, decided)
    queued = Queued([], [])
    for proposal in proposals:
        try:
            change = _spelled(domain, tidied(proposal.change))
            if same := rejected.get(change.id):
                raise ReqgraphError(
                    f"The same change, {same}, was rejected; `undo` opens it again."
                )
            if change.id in pending or change.id in waiting:
                raise ReqgraphError(f"The same change, {waiting.get(change.id, change.id)}, waits.")
            with_prerequisites(domain, change, pending.values())
            if change.id in settled:
                raise ReqgraphError(f"A person has settled that with {settled[change.id]}.")
        except ReqgraphError as error:
            queued.refused.append((proposal, str(error)))
            continue
        key, repeat = change.id, 1
        while decided.get(key) == "approved":  # later changes have taken it back
            key = f"{change.id}-{(repeat := repeat + 1)}"
        if key not in decided and key not in pending:
            pending[key] = change
            queued.nodes.append(_node(key, proposal._replace(change=change), owner))
        else:
            queued.refused.append((proposal, f"The same change, {key}, was proposed before."))
    return queued


def _now(domain: Domain, change: Change) -> Change:
    """As it would be proposed today, when its terms may have other names."""
    kinds = ("addSynonym", "addRelation", "removeRelation")
    return _spelled(domain, change) if change.kind in kinds else change


def _settled(
    domain: Domain, stored: Mapping[str, Node], decided: Mapping[str, str]
) -> dict[str, str]:
    """What only a person may ask for again: changes that were approved, perhaps with an edit, and
    those that would bring back what an approved change took away."""
    found = {}
    for key in (key for key in decided if decided[key] == "approved"):
        change = _now(domain, change_of(stored[key]))
        for kind in (change.kind, *REVERSING.get(change.kind, ())):
            found[change._replace(kind=kind).id] = key
    return found


def _spelled(domain: Domain, change: Change) -> Change:
    """With the terms' own names, and a relation in its plain name and direction."""

    def own(name: str) -> str:
        found = domain.called(name)
        plain = domain.terms[found[0]].name if len(found) == 1 else name
        return plain if domain.called(plain) == found else name

    if change.kind in ("addClass", "addRelationKind"):
        return change
    term = change.term if change.kind in ("addService", "addFeature") else own(change.term)
    change = change._replace(term=term, target=change.target and own(change.target))
    try:
        relation, inverse = domain.schema.read_relation(change.relation)
    except ReqgraphError:
        return change
    ends = [change.term, change.target][:: -1 if inverse else 1]
    ends = sorted(ends, key=str.casefold) if domain.schema.relations[relation].symmetric else ends
    return change._replace(term=ends[0], relation=relation, target=ends[1])


def _node(key: str, proposal: Proposal, owner: str) -> Node:
    change = proposal.change
    values: dict[str, Value | None] = {
        "kind": change.kind,
        "change": orjson.dumps(change._asdict()).decode(),
        "text": change.sentence,
        "proposer": proposal.proposer,
        "reason": proposal.reason,
        "grounds": orjson.dumps(proposal.basis).decode(),
        "bundle": proposal.bundle and f"P-{digest(f'{owner} {proposal.bundle}')[:8]}",
        "score": proposal.score and round(float(proposal.score), 2),
    }
    properties = {name: value for name, value in values.items() if value}
    return Node(
        node_uri("", "change", key), "OntologyChange", key, "", owner, properties=properties
    )
