"""Taking in decisions on changes. This makes their nodes; their links have entries of their own."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import accumulate, product

import orjson

from reqgraph.errors import ReqgraphError
from reqgraph.kg.decisions import Decision, histories, in_force, put_logs, standing
from reqgraph.kg.domain import read_domain
from reqgraph.kg.editor import Editor
from reqgraph.kg.links import Link
from reqgraph.kg.store import ends_of
from reqgraph.ontology.applying import applied
from reqgraph.ontology.batch import Node, Value, digest, node_uri
from reqgraph.ontology.changes import KINDS, Change, tidied
from reqgraph.ontology.domain import Domain
from reqgraph.project import evolving
from reqgraph.project.ledger.entries import Entry, Proposed, Turn
from reqgraph.project.ledger.logs import Logged, decisions, disagreement, identified, logged, merged
from reqgraph.project.needs import ADD, CANDIDATE, requirement_for

LINKS_ONLY = ("addRelation", "removeRelation", "move")


class Changes:
    """`added` has the entries that were new, `left` those that cannot be applied with the reason,
    and `disputed` what came of each subject on which the two sides disagreed."""

    def __init__(self, editor: Editor, subjects: Mapping[str, list[Entry]]) -> None:
        self.added: list[Entry] = []
        self.left: dict[Entry, str] = {}
        self.disputed: dict[Entry, str] = {}
        self._editor, self._domain = editor, _terms(editor)
        self._logs: dict[str, list[Logged]] = {}
        self._taken: dict[str, set[Logged]] = {}
        stored = histories(editor.graph, subjects)
        turns: dict[Entry, Turn] = {}
        for key, entries in subjects.items():
            own, need = identified(stored[key], worded=True), entries[0].statement.startswith(ADD)
            log = merged(own, entries) if need else _approvals_last(merged(own, entries))
            read = {logged(entry): entry for entry in entries}
            if not (new := [read[each] for each in log if each not in own]):
                continue
            if outcome := disagreement(own, entries, log):
                self.disputed[new[-1]] = outcome
            self._logs[key], self._taken[key] = log, set(own)
            if need:
                self._take_need(new, decisions(log))
            else:
                # One that made no version has no step, and must not hold up those after it.
                turns |= dict(
                    zip(new, [*accumulate(map(_step, new[::-1]), min)][::-1], strict=True)
                )
        self._replay(sorted(turns, key=turns.__getitem__))

    def connect(self, links: Collection[Link], logs: Mapping[str, list[Decision]]) -> None:
        """Tell each change of its links, so that it can be undone or reworded here too."""
        editor, keys = self._editor, {entry.change for entry in self.added}
        made: dict[str, list[Link]] = {key: [] for key in keys}
        needs = {node_uri("", "need", key): key for key in keys}
        for link in links:
            owners = {decision.note for decision in logs[link.id]}
            for key in keys & {
                *owners,
                needs.get(link.source, "") * (link.relation == "derivedFrom"),
            }:
                made[key].append(link)
        nodes = []
        for version in evolving.versions(editor.graph):
            if (own := made.get(version.id)) and version.text("before"):
                effect = orjson.loads(version.text("before"))
                ids = sorted({*effect["links"], *(link.id for link in own)})
                ends = [*effect["involved"], *(end for k in own for end in (k.source, k.target))]
                nodes.append(
                    _with(version, before=evolving.effect_text(effect["nodes"], ids, ends))
                )
        for node in editor.graph.nodes(kinds=[CANDIDATE], ids=keys, retired=None):
            found = ends_of(editor.graph, made[node.id]).values()
            members = {review.uri: review.digest for review in found if review.kind == "Review"}
            members |= orjson.loads(node.text("members") or "{}")
            nodes.append(_with(node, members=orjson.dumps(members).decode()))
        editor.put_nodes(nodes)

    def _take_need(self, new: list[Entry], log: list[Decision]) -> None:
        editor, key, last = self._editor, new[0].change, in_force(log)
        stored = editor.graph.nodes(uris=[node_uri("", "candidate", key)], retired=None)
        proposed = self._proposal(new, stored)
        if not (proposed or stored) and last:
            proposed = Proposed("reviews", text=last.statement.removeprefix(ADD))
        nodes = [_candidate(key, proposed, stored)] if proposed else stored
        nodes = [node._replace(retired=last is not None) for node in nodes]
        approved = last is not None and last.verdict == "approved"
        approvals = [d for d in (*log, *standing(log)) if d.verdict == "approved"]
        for decision in approvals[-1:]:
            requirement = requirement_for(key, decision.statement.removeprefix(ADD))
            nodes.append(requirement._replace(retired=not approved))
        editor.put_nodes(nodes)
        put_logs(editor, {key: log})
        self.added += new

    def _proposal(self, new: list[Entry], stored: list[Node]) -> Proposed | None:
        """Both sides keep the proposal as it was where it was first decided."""
        first = self._logs[new[0].change][0] == logged(new[0])
        return next((e.proposed for e in new if e.proposed), None) if first or not stored else None

    def _replay(self, entries: list[Entry]) -> None:
        """One that fails is tried again after the rest, which may bring what it needs."""
        while entries:
            reasons: dict[str, str] = {}
            left = []
            for entry in entries:
                if why := reasons.get(entry.change) or self._take_change(entry):
                    reasons[entry.change] = why
                    left.append(entry)
            if len(left) == len(entries):
                self.left |= {entry: reasons[entry.change] for entry in left}
                return
            entries = left

    def _take_change(self, entry: Entry) -> str | None:
        """Returns why it cannot be taken, in which case nothing was written."""
        editor, key, taken = self._editor, entry.change, self._taken[entry.change]
        before = decisions(each for each in self._logs[key] if each in taken)
        log = decisions(each for each in self._logs[key] if each in taken or each == logged(entry))
        approving, undoing = _approved(log) > _approved(before), _approved(log) < _approved(before)
        stored = editor.graph.nodes(kinds=[evolving.CHANGE], ids=[key])
        try:
            proposed = self._proposal([entry], stored)
            nodes = [_change_node(key, proposed, stored)] if proposed else []
            after = self._domain
            if approving and (change := _change_in(entry)).kind not in LINKS_ONLY:
                after = replace(applied(after, change), links=frozenset())
            effect = evolving.effect_to_undo(editor.graph, key) if undoing else {}
        except ReqgraphError as error:
            return str(error).removesuffix(".")
        editor.put_nodes(nodes)
        editor.now, turn = entry.at, orjson.dumps(_step(entry)).decode()
        if approving:
            was = evolving.put_terms(editor, key, self._domain, after)
            difference, text = [entry.adds, entry.removes], evolving.effect_text(was, [], [])
            evolving.add_version(editor, key, entry.statement, entry.by, difference, text, turn)
            self._domain = after
        elif undoing:
            evolving.restore_terms(editor, effect["nodes"])
            *_, approval = (v for v in evolving.versions(editor.graph) if v.id == key)
            difference = orjson.loads(approval.text("difference"))[::-1]
            evolving.add_version(
                editor, key, f"Undo: {entry.statement}", entry.by, difference, "", turn
            )
            self._domain = _terms(editor)
        put_logs(editor, {key: log})
        taken.add(logged(entry))
        self.added.append(entry)
        return None


def _step(entry: Entry) -> Turn:
    return entry.step or (entry.at, 0)


def _terms(editor: Editor) -> Domain:
    return replace(read_domain(editor.graph), links=frozenset())


def _approved(log: Iterable[Decision]) -> bool:
    return any(decision.verdict == "approved" for decision in standing(log))


def _approvals_last(log: list[Logged]) -> list[Logged]:
    """An approval has had its effects, so it outranks a rejection that did not see it."""
    stands = standing(decisions(log))
    if not stands or stands[-1].verdict == "approved":
        return log
    return sorted(log, key=lambda e: e.decision.verdict == "approved" and e.decision in stands)


def _change_in(entry: Entry) -> Change:
    """An edit is kept only in the decision's sentence."""
    if entry.proposed and (change := _change(entry.proposed)).sentence == entry.statement:
        return change
    for kind, target in product([change.kind] if entry.proposed else KINDS, ("<target>", "")):
        form = re.escape(Change(kind, "<term>", "<name>", "<relation>", target).sentence)
        if found := re.fullmatch(re.sub(r"<\w+>", r"(?P\g<0>.{1,100})", form), entry.statement):
            return Change(kind, **found.groupdict())
    raise ReqgraphError("Its statement is no change to the ontology.")


def _change(proposed: Proposed) -> Change:
    return tidied(Change._make(getattr(proposed, name) for name in Change._fields))


def _change_node(key: str, proposed: Proposed, stored: list[Node]) -> Node:
    change, uri = _change(proposed), node_uri("", "change", key)
    return _with(
        (stored or [Node(uri, evolving.CHANGE, key)])[0]._replace(part=proposed.owner),
        kind=change.kind,
        change=orjson.dumps(change._asdict()).decode(),
        text=change.sentence,
        proposer=proposed.proposer,
        reason=proposed.reason,
    )


def _candidate(key: str, proposed: Proposed, stored: list[Node]) -> Node:
    node = (stored or [Node(node_uri("", "candidate", key), CANDIDATE, key)])[0]
    return _with(
        node._replace(part=proposed.owner, digest=digest(proposed.text)),
        text=proposed.text,
        kind=proposed.kind,
        quotes=orjson.dumps(proposed.quotes).decode(),
        features=orjson.dumps(proposed.features).decode(),
        reviews=proposed.reviews,
        rating=proposed.rating,
        trend=proposed.trend,
    )


def _with(node: Node, **values: Value | None) -> Node:
    merged = {**node.properties, **values}.items()
    return node._replace(properties={k: v for k, v in merged if v is not None and v != ""})
