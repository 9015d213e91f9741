"""The ontology as people see it: its tree, its changes, its history and its consistency."""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

import orjson

from reqgraph.errors import ReqgraphError
from reqgraph.kg.decisions import histories, in_force
from reqgraph.kg.domain import change_of, read_domain
from reqgraph.kg.links import FACTS
from reqgraph.kg.store import Graph, remembered
from reqgraph.ontology.applying import applied, with_prerequisites
from reqgraph.ontology.domain import HIERARCHY
from reqgraph.project.evolving import CHANGE, versions


class Entry(NamedTuple):
    """`requirements` counts those that refer to it by a declared or approved link."""

    id: str
    kind: str
    name: str
    synonyms: tuple[str, ...]
    parents: list[str]
    relations: list[tuple[str, str]]
    requirements: int
    uri: str


class Ontology(NamedTuple):
    """`parents` are URIs."""

    version: int
    terms: list[Entry]


class ChangeRecord(NamedTuple):
    """While it is pending: the changes that it `needs`, what it `adds` and `removes`, the
    requirements that it `touches`, or the `problem` that it has come to have."""

    id: str
    kind: str
    status: str
    text: str
    fields: dict[str, str]
    proposer: str
    reason: str
    grounds: list[str]
    bundle: str | None
    score: float | None
    needs: list[str]
    adds: list[str]
    removes: list[str]
    touches: list[str]
    problem: str | None


class Step(NamedTuple):
    version: int
    change: str
    text: str
    by: str
    at: str
    added: list[str]
    removed: list[str]


class Delta(NamedTuple):
    old: int
    new: int
    added: list[str]
    removed: list[str]


@remembered
def said(graph: Graph) -> list[str]:
    return sorted(read_domain(graph).statements())


@remembered
def ontology(graph: Graph) -> Ontology:
    domain = read_domain(graph)
    terms, relations = domain.terms, defaultdict(list)
    counts = Counter(target for _, relation, target in domain.links if relation == "refersTo")
    for source, relation, target in sorted(domain.links):
        if source in terms and relation not in HIERARCHY:
            relations[source].append((relation, terms[target].name))
    entries = [
        Entry(
            t.key,
            t.kind,
            t.name,
            t.synonyms,
            domain.parents.get(uri, []),
            relations[uri],
            counts[uri],
            uri,
        )
        for uri, t in terms.items()
    ]
    return Ontology(len(versions(graph)), sorted(entries, key=lambda entry: entry.name.casefold()))


def change_records(graph: Graph, ids: Collection[str] | None = None) -> list[ChangeRecord]:
    """The likeliest first, with a bundle's changes together."""
    nodes = graph.nodes(kinds=[CHANGE])
    if not nodes:
        return []
    logs, domain = histories(graph, [node.id for node in nodes]), read_domain(graph)
    pending = {node.id: change_of(node) for node in nodes if not in_force(logs[node.id])}
    grounds = {node.id: orjson.loads(node.text("grounds") or "[]") for node in nodes}
    behind = graph.nodes(uris={uri for uris in grounds.values() for uri in uris}, brief=True)
    keys = {node.uri: node.id for node in behind}
    now, records = domain.statements(), []
    for node in nodes if ids is None else [node for node in nodes if node.id in ids]:
        change, last = change_of(node), in_force(logs[node.id])
        record = ChangeRecord(
            node.id,
            change.kind,
            last.verdict if last else "pending",
            last.statement if last else change.sentence,
            {name: value for name, value in change._asdict().items() if value and name != "kind"},
            node.text("proposer"),
            node.text("reason"),
            [keys[uri] for uri in grounds[node.id] if uri in keys],
            node.text("bundle") or None,
            float(node.text("score")) if node.text("score") else None,
            *([], [], [], [], None),
        )
        try:
            if not last:
                before, needed = with_prerequisites(domain, change, pending.values())
                old, new = (
                    before.statements() if needed else now,
                    applied(before, change).statements(),
                )
                named = {
                    uri
                    for name in (change.term, change.target * (change.kind != "addFeature"))
                    for uri in before.called(name)
                }
                record = record._replace(
                    needs=[key for key, other in pending.items() if other in needed],
                    adds=sorted(new - old),
                    removes=sorted(old - new),
                    touches=_referring(graph, named),
                )
        except ReqgraphError as error:
            record = record._replace(problem=str(error))
        records.append(record)
    best: dict[str, float] = defaultdict(float)
    for record in records:
        best[record.bundle or record.id] = max(best[record.bundle or record.id], record.score or 1)
    return sorted(
        records, key=lambda r: (-best[r.bundle or r.id], r.bundle or r.id, len(r.needs), r.text)
    )


def _referring(graph: Graph, terms: set[str]) -> list[str]:
    links = graph.links(touching=terms, relations=["refersTo"], statuses=["proposed", *FACTS])
    return sorted({node.id for node in graph.nodes(uris={k.source for k in links}, brief=True)})


def history(graph: Graph) -> list[Step]:
    return [
        Step(
            int(v.part),
            v.id,
            v.text("statement"),
            v.text("by"),
            v.text("at"),
            *orjson.loads(v.text("difference")),
        )
        for v in versions(graph)
    ]


def delta(graph: Graph, old: int | None, new: int | None) -> Delta:
    """By default, what the last version did. Version 0 is the ontology before any change."""
    steps = history(graph)
    new = len(steps) if new is None else new
    old = max(new - 1, 0) if old is None else old
    if not 0 <= old <= new <= len(steps):
        raise ReqgraphError(f"The versions run from 0 to {len(steps)}. Name the older one first.")
    net: Counter[str] = Counter()
    for step in steps[old:new]:
        net.update(step.added)
        net.subtract(step.removed)
    return Delta(old, new, sorted(+net), sorted(-net))
