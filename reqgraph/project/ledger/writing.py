"""A project's decisions as entries that mean the same in any other."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import product

import orjson

from reqgraph.kg.decisions import Decision, histories, in_force
from reqgraph.kg.links import Link, new_link
from reqgraph.kg.store import Graph, schema_of
from reqgraph.ontology.batch import Node
from reqgraph.ontology.labels import KINDS, LABELS
from reqgraph.project.evolving import CHANGE, versions
from reqgraph.project.labels import REPLACED
from reqgraph.project.ledger.ends import Ends
from reqgraph.project.ledger.entries import Entry, Proposed, waiting_entries
from reqgraph.project.ledger.logs import entries_of, next_turn
from reqgraph.project.needs import CANDIDATE

Logs = Mapping[str, list[Decision]]


def all_entries(graph: Graph) -> list[Entry]:
    logs = histories(graph, None)
    links = {key: log for key, log in logs.items() if log[0].basis}
    changes = {key: log for key, log in logs.items() if key not in links}
    return [*_of_links(graph, links), *_of_changes(graph, changes), *waiting_entries(graph)]


def turned(basis: str) -> str:
    return "/".join(reversed(basis.split("/")))


def _of_links(graph: Graph, logs: Logs) -> Iterator[Entry]:
    schema, ends = schema_of(graph), Ends(graph)
    links = graph.links(ids=logs, retired=None)
    values = graph.nodes(kinds=KINDS.values(), brief=True)
    stored = {link.id for link in links}
    for link in links + _removed(graph, ends, {k: v for k, v in logs.items() if k not in stored}):
        source, target = ends.nodes[link.source], ends.nodes[link.target]
        rule = schema.relations.get(link.relation)
        turn = rule and rule.symmetric and ends.name(target, "") < ends.name(source, "")
        for entry in entries_of(logs[link.id], worded=False):
            basis = turned(entry.basis) if turn else entry.basis
            nodes = (target, source) if turn else (source, target)
            start, end = map(ends.name, nodes, basis.split("/"))
            entry = entry._replace(source=start, relation=link.relation, target=end, basis=basis)
            if link.relation in LABELS and entry.note.startswith(REPLACED):
                for value in values:  # the note has a link's id, which holds only in this project
                    winner = new_link(schema, link.source, link.relation, value.uri)
                    if entry.note == REPLACED + winner.id:
                        entry = entry._replace(note="", replaced_by=value.id)
            yield entry


def _removed(graph: Graph, ends: Ends, logs: Logs) -> list[Link]:
    """The links that went with an undo, which others must learn of. Their logs still have the
    keys and digests of their ends, and their ids tell which nodes those were."""
    schema, nodes, found = schema_of(graph), defaultdict(set), {}
    for node in ends.states() if logs else ():
        nodes[node.id, node.digest].add(node.uri)
        nodes[node.id, ""].add(node.uri)
    for key, log in logs.items():
        for decision, worded in product(log, (True, False)):
            words = decision.statement.split(" ")
            first, second = decision.basis.split("/") if worded else ("", "")
            for at in range(1, len(words) - 1) if key not in found else ():
                starts = nodes.get((" ".join(words[:at]), first), ())
                targets = nodes.get((" ".join(words[at + 1 :]), second), ())
                for start, target in product(starts, targets):
                    if (link := new_link(schema, start, words[at], target)).id == key:
                        found[key] = link
    return list(found.values())


def _of_changes(graph: Graph, logs: Logs) -> Iterator[Entry]:
    nodes = {n.id: n for n in graph.nodes(kinds=[CHANGE, CANDIDATE], ids=logs, retired=None)}
    steps, differences = defaultdict(list), {}
    latest = ("", 0)
    for version in versions(graph):
        key, at, approval = version.id, version.text("at"), bool(version.text("before"))
        # A version that came from a file keeps the turn that it had there.
        turn = tuple(orjson.loads(version.digest)) if version.digest else next_turn(latest, at)
        latest = max(latest, turn)
        steps[key, at, version.text("by"), "approved" if approval else "undone"].append(turn)
        differences[key, at, version.text("statement")] = version.text("difference")
        differences.setdefault((key, "", version.text("statement")), version.text("difference"))
    for key, log in logs.items():
        node = nodes.get(key)
        proposed = _proposed(node) if node and (in_force(log) or not node.retired) else None
        approvals = {decision.mark for decision in log if decision.verdict == "approved"}
        for entry in entries_of(log, worded=True):
            entry = entry._replace(change=key, proposed=proposed)
            own = steps[key, entry.at, entry.by, str(entry.verdict)]
            if own and (entry.verdict == "approved" or entry.undoes in approvals):
                entry = entry._replace(step=step if (step := own.pop(0))[1] else None)
            said = (differences.get((key, at, entry.statement)) for at in (entry.at, ""))
            if entry.verdict == "approved" and (difference := next(filter(None, said), None)):
                adds, removes = map(tuple, orjson.loads(difference))
                entry = entry._replace(adds=adds, removes=removes)
            yield entry


def _proposed(node: Node) -> Proposed:
    if node.kind == CHANGE:
        fields = orjson.loads(node.text("change"))
        return Proposed(
            node.part, **fields, proposer=node.text("proposer"), reason=node.text("reason")
        )
    return Proposed(
        node.part,
        node.text("kind"),
        quotes=tuple(orjson.loads(node.text("quotes") or "[]")),
        text=node.text("text"),
        features=tuple(orjson.loads(node.text("features") or "[]")),
        reviews=int(node.properties.get("reviews", 0)),
        rating=float(node.text("rating")) if node.text("rating") else None,
        trend=node.text("trend"),
    )
