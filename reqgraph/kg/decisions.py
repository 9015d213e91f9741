"""People's decisions on links and changes. The log only grows; an undo is one more entry."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Literal, NamedTuple, cast

from reqgraph.errors import ReqgraphError
from reqgraph.kg.editor import Editor
from reqgraph.kg.links import Link, Verdict, basis_of
from reqgraph.kg.store import Graph, ends_of
from reqgraph.ontology.batch import Node, digest, node_uri
from reqgraph.ontology.labels import LABELS

Action = Verdict | Literal["undone"]

PROPERTIES = ("verdict", "by", "at", "note", "statement", "basis")
WAITING = node_uri("", "decisions", "waiting")  # holds what a file has and the graph cannot take


class Decision(NamedTuple):
    """An undo takes back the decision with the mark `undoes`, or else the one in force. Only in a
    log that was merged with another can the two differ."""

    verdict: Action
    by: str
    at: str
    note: str
    statement: str
    basis: str
    undoes: str = ""

    @property
    def mark(self) -> str:
        return digest(f"{self.verdict} {self.by} {self.at}")


def histories(graph: Graph, link_ids: Collection[str] | None) -> dict[str, list[Decision]]:
    """Each link's decisions, oldest first."""
    found = defaultdict(list)
    for node in sorted(graph.nodes(kinds=["Decision"], ids=link_ids), key=lambda n: int(n.part)):
        found[node.id].append(Decision._make((*map(node.text, PROPERTIES), node.digest)))
    return found


def decide(
    editor: Editor,
    links: Collection[Link],
    action: Action,
    by: str,
    note: str,
    *,
    structure: bool = False,
) -> None:
    """Approve, reject or undo. Repeating the verdict in force adds nothing to the log.

    Only an ontology change decides on `structure`.
    """
    ends = ends_of(editor.graph, links)
    logs = histories(editor.graph, [link.id for link in links])
    entries, decided = [], []
    for link in links:
        source, target, log = ends[link.source], ends[link.target], logs[link.id]
        statement = f"{source.id} {link.relation} {target.id}"
        if not (
            structure or editor.schema.relations[link.relation].traced or link.relation in LABELS
        ):
            raise ReqgraphError(f"{statement} is structure, which is not decided.")
        if action == "undone" and not in_force(log):
            raise ReqgraphError(f"{link.id} ({statement}) has no decision to undo.")
        if action == link.verdict and not link.suspect and not note:
            continue
        decision = Decision(action, by, editor.now, note, statement, basis_of(source, target))
        entries.append(_entry(link.id, len(log), decision))
        decided.append(under(link, in_force([*log, decision])))
    editor.put_nodes(entries)
    editor.put_links(decided)


def verdicts(graph: Graph, ids: Collection[str]) -> dict[str, str]:
    """The verdict in force, for each id that has one."""
    last = {key: in_force(log) for key, log in histories(graph, ids).items()}
    return {key: decision.verdict for key, decision in last.items() if decision}


def log_decision(
    editor: Editor, key: str, action: Action, by: str, note: str, statement: str
) -> str | None:
    """Decide on something that is no link. Returns the verdict that is then in force."""
    log = histories(editor.graph, [key])[key]
    last = in_force(log)
    if action == "undone" and not last:
        raise ReqgraphError(f"{key} has no decision to undo.")
    if not last or note or (last.verdict, last.statement) != (action, statement):
        decision = Decision(action, by, editor.now, note, statement, "")
        editor.put_nodes([_entry(key, len(log), decision)])
    return verdicts(editor.graph, [key]).get(key)


def put_logs(editor: Editor, logs: Mapping[str, list[Decision]]) -> None:
    """Store logs that have all their stored entries, and others before, between or after them."""
    editor.put_nodes([_entry(key, *entry) for key, log in logs.items() for entry in enumerate(log)])


def _entry(key: str, place: int, decision: Decision) -> Node:
    number = str(place + 1)
    properties = {name: value for name, value in zip(PROPERTIES, decision, strict=False) if value}
    uri = node_uri("", f"decision-{number}", key)
    return Node(uri, "Decision", key, part=number, digest=decision.undoes, properties=properties)


def standing(log: Iterable[Decision]) -> list[Decision]:
    """The approvals and rejections that are not undone."""
    found: list[Decision] = []
    for decision in log:
        if decision.verdict != "undone":
            found.append(decision)
            continue
        for place in reversed(range(len(found))):
            if not decision.undoes or decision.undoes == found[place].mark:
                del found[place]
                break
    return found


def in_force(log: Iterable[Decision]) -> Decision | None:
    return next(reversed(standing(log)), None)


def under(link: Link, decision: Decision | None) -> Link:
    if decision is None:
        return link._replace(verdict=None, decided_by="", decided_at="", basis="")
    return link._replace(
        verdict=cast(Verdict, decision.verdict),
        decided_by=decision.by,
        decided_at=decision.at,
        basis=decision.basis,
    )
