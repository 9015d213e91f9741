"""People's decisions on links and changes. The log only grows; an undo is one more entry."""

from collections import defaultdict
from collections.abc import Collection
from typing import Literal, NamedTuple, cast

from reqgraph.errors import ReqgraphError
from reqgraph.kg.editor import Editor
from reqgraph.kg.links import Link, Verdict, basis_of
from reqgraph.kg.store import Graph, ends_of
from reqgraph.ontology.batch import Node, node_uri
from reqgraph.ontology.labels import LABELS

Action = Verdict | Literal["undone"]


class Decision(NamedTuple):
    verdict: Action
    by: str
    at: str
    note: str
    statement: str
    basis: str


def histories(graph: Graph, link_ids: Collection[str]) -> dict[str, list[Decision]]:
    """Each link's decisions, oldest first."""
    found = defaultdict(list)
    for node in sorted(graph.nodes(kinds=["Decision"], ids=link_ids), key=lambda n: int(n.part)):
        found[node.id].append(Decision._make(map(node.text, Decision._fields)))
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
        entries.append(_entry(link.id, log, decision))
        decided.append(_under(link, in_force([*log, decision])))
    editor.put_nodes(entries)
    editor.put_links(decided)


def verdicts(graph: Graph, ids: Collection[str]) -> dict[str, str]:
    """The verdict in force, for each id that has one."""
    standing = {key: in_force(log) for key, log in histories(graph, ids).items()}
    return {key: decision.verdict for key, decision in standing.items() if decision}


def log_decision(
    editor: Editor, key: str, action: Action, by: str, note: str, statement: str
) -> str | None:
    """Decide on something that is no link. Returns the verdict that is then in force."""
    log = histories(editor.graph, [key])[key]
    last = in_force(log)
    if action == "undone" and not last:
        raise ReqgraphError(f"{key} has no decision to undo.")
    if not last or note or (last.verdict, last.statement) != (action, statement):
        editor.put_nodes([_entry(key, log, Decision(action, by, editor.now, note, statement, ""))])
    return verdicts(editor.graph, [key]).get(key)


def _entry(key: str, log: list[Decision], decision: Decision) -> Node:
    number = str(len(log) + 1)
    properties = {name: value for name, value in decision._asdict().items() if value}
    uri = node_uri("", f"decision-{number}", key)
    return Node(uri, "Decision", key, part=number, properties=properties)


def in_force(log: list[Decision]) -> Decision | None:
    standing: list[Decision] = []
    for decision in log:
        if decision.verdict == "undone":
            standing.pop()
        else:
            standing.append(decision)
    return standing[-1] if standing else None


def _under(link: Link, decision: Decision | None) -> Link:
    if decision is None:
        return link._replace(verdict=None, decided_by="", decided_at="", basis="")
    return link._replace(
        verdict=cast(Verdict, decision.verdict),
        decided_by=decision.by,
        decided_at=decision.at,
        basis=decision.basis,
    )
