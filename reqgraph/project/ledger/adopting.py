"""Taking another project's entries into this one."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from reqgraph.kg.decisions import WAITING, Decision, histories, in_force, put_logs, under
from reqgraph.kg.domain import read_domain
from reqgraph.kg.editor import Editor
from reqgraph.kg.links import Link, new_link
from reqgraph.ontology.batch import Problem
from reqgraph.ontology.labels import LABELS, RELATIONS, own_value, value_node
from reqgraph.ontology.validation import link_fault
from reqgraph.project.labels import REPLACED, displace
from reqgraph.project.ledger.changes import Changes
from reqgraph.project.ledger.ends import Ends, Sought
from reqgraph.project.ledger.entries import Entry, waiting_entries, waiting_node
from reqgraph.project.ledger.logs import decisions, disagreement, identified, merged
from reqgraph.project.ledger.writing import turned

EARLIER = "an earlier file"


class Adopted(NamedTuple):
    """`read` counts the file's decisions, and `added` those that were new to the project.

    Those that are `waiting`, as for an end, are kept, written out and tried again. `disputed` has
    what was decided one way here and another in the file. `suspect` counts the file's approved
    links whose text has changed since.
    """

    read: int
    added: int
    suspect: int
    waiting: list[Problem]
    disputed: list[Problem]
    notes: list[str]


def adopt(editor: Editor, read: Mapping[Entry, str]) -> Adopted:
    """`read` has each entry's place."""
    graph = editor.graph
    places = dict.fromkeys(waiting_entries(graph), EARLIER) | dict(read)
    subjects, faults = defaultdict(list), read_domain(graph).faults()
    for entry in places:
        subjects[entry.change].append(entry)
    of_links = subjects.pop("", [])
    changes = Changes(editor, subjects)
    links = _Links(editor, of_links)
    changes.connect(links.changed, links.logs)
    left, disputed = changes.left | links.left, changes.disputed | links.disputed
    if left:
        editor.put_nodes([waiting_node(left)])
    elif graph.nodes(uris=[WAITING]):
        editor.delete_nodes([WAITING])
    notes = [f"Known by its wording alone, as an earlier item: {key}" for key in links.reworded]
    notes += [
        f"Together with the decisions here, {fault}. See `reqgraph ontology check`."
        for fault in sorted(read_domain(graph).faults() - faults)
    ]

    def problems(reasons: Mapping[Entry, str]) -> list[Problem]:
        return [
            Problem(at, f"{_subject(e)}: {reasons[e]}") for e, at in places.items() if e in reasons
        ]

    suspect = len(graph.links(ids=links.read, statuses=["approved"], suspect=True))
    added = len(changes.added) + links.added
    return Adopted(len(read), added, suspect, problems(left), problems(disputed), notes)


class _Links:
    def __init__(self, editor: Editor, entries: list[Entry]) -> None:
        self.left: dict[Entry, str] = {}
        self.disputed: dict[Entry, str] = {}
        self.logs: dict[str, list[Decision]] = {}
        self.read: dict[str, dict[Entry, Entry]] = defaultdict(dict)
        self.added, self._editor = 0, editor
        editor.put_nodes(
            [value_node(*value) for value in sorted({*filter(None, map(_label, entries))})]
        )
        self._ends = ends = Ends(editor.graph)
        self._found, reworded = ends.find({end: None for e in entries for end in _sought(e)})
        self.reworded = sorted(node.id for node in reworded)
        links = {link.id: link for entry in entries if (link := self._place(entry))}
        links |= editor.stored_links(links)
        stored = histories(editor.graph, links)
        for link in links.values():
            self._merge(link, stored[link.id])
        self.changed = [under(links[key], in_force(log)) for key, log in self.logs.items()]
        put_logs(editor, self.logs)
        editor.put_links(self.changed)
        _keep_one_label(editor, self.changed)

    def _place(self, entry: Entry) -> Link | None:
        """The entry's link here. The entry is filed under it, in this project's terms."""
        schema, sought = self._editor.schema, _sought(entry)
        for end, _ in (each for each in sought if each not in self._found):
            state = "has left" if end.gone else "is not in"
            self.left[entry] = f"{end.key} {state} {end.file or 'the project'}"
            return None
        source, target = (self._found[each] for each in sought)
        if fault := link_fault(schema, source, entry.relation, target):
            self.left[entry] = fault
            return None
        link, local = new_link(schema, source.uri, entry.relation, target.uri), entry
        if link.source != source.uri:
            local = local._replace(basis=turned(entry.basis))
        if entry.replaced_by and (label := _label(entry)):
            value = value_node(label[0], entry.replaced_by)
            winner = new_link(schema, source.uri, entry.relation, value.uri)
            local = local._replace(note=REPLACED + winner.id)
        self.read[link.id][local] = entry
        return link

    def _merge(self, link: Link, stored: list[Decision]) -> None:
        own, entries = identified(stored, worded=False), list(self.read[link.id])
        log = merged(own, entries)
        if len(log) == len(own):
            return
        if outcome := disagreement(own, entries, log):
            self.disputed[self.read[link.id][entries[-1]]] = outcome
        source, target = self._ends.nodes[link.source], self._ends.nodes[link.target]
        said = {each: decision.statement for each, decision in zip(own, stored, strict=True)}
        statement = f"{source.id} {link.relation} {target.id}"
        self.logs[link.id] = [
            decision._replace(statement=said.get(each, statement))
            for each, decision in zip(log, decisions(log), strict=True)
        ]
        self.added += len(log) - len(own)


def _keep_one_label(editor: Editor, changed: Iterable[Link]) -> None:
    """Of two people's values the later wins, in its author's name, so that all projects agree."""
    items = {link.source for link in changed if link.relation in LABELS}
    chosen = defaultdict(list)
    for link in editor.graph.links(touching=items, relations=LABELS, statuses=["approved"]):
        chosen[link.source, link.relation].append(link)
    displace(editor, [links[0] for links in chosen.values() if len(links) == 1], "")
    for links in chosen.values():
        if len(links) > 1:
            winner = max(links, key=lambda link: (link.decided_at, link.target))
            editor.now = winner.decided_at
            displace(editor, [winner], winner.decided_by)


def _sought(entry: Entry) -> list[Sought]:
    return list(
        zip(filter(None, (entry.source, entry.target)), entry.basis.split("/"), strict=True)
    )


def _label(entry: Entry) -> tuple[str, str] | None:
    """The label and value that the entry is about. Only `analyze` or a person brings a value in."""
    if entry.relation in LABELS and entry.target and (key := entry.target.key):
        (label,) = (name for name, relation in RELATIONS.items() if relation == entry.relation)
        return (label, key) if key == own_value(key) else None
    return None


def _subject(entry: Entry) -> str:
    if entry.source and entry.target:
        return f"{entry.source.key} {entry.relation} {entry.target.key}"
    return f"{entry.change} ({entry.statement})"
