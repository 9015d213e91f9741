"""The Python API of the domain ontology, which is `Project.ontology`."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from reqgraph.errors import ReqgraphError
from reqgraph.kg.domain import PERSON, read_domain
from reqgraph.kg.editor import Editor, edit
from reqgraph.kg.store import Graph, Store
from reqgraph.ontology.changes import Change, Proposal, fields_of
from reqgraph.project.evolving import decide_changes, queue, versions
from reqgraph.project.files import spare_sources, write_whole
from reqgraph.project.lookup import named
from reqgraph.project.views import ontology
from reqgraph.project.views.ontology import ChangeRecord, Delta, Ontology, Step


class Consistency(NamedTuple):
    consistent: bool
    faults: list[str]
    reasoner: str


class Curation:
    def __init__(self, store: Store, root: Path, user: Callable[[], str]) -> None:
        self._store, self._root, self._user = store, root, user

    def tree(self) -> Ontology:
        return self._store.read(ontology.ontology)

    def history(self) -> list[Step]:
        return self._store.read(ontology.history)

    def diff(self, old: int | None = None, new: int | None = None) -> Delta:
        return self._store.read(lambda graph: ontology.delta(graph, old, new))

    def check(self) -> Consistency:
        from reqgraph.kg.exports.owl import reasoned

        def work(graph: Graph) -> Consistency:
            found, note = reasoned(graph)
            own = [_present(fault) for fault in sorted(read_domain(graph).faults())]
            return Consistency(not own and not found, own + found, note)

        return self._store.read(work)

    def export(self, path: str | PathLike[str]) -> None:
        from reqgraph.kg.exports.owl import export_owl

        spare_sources(self._store, self._root, Path(path))
        content = self._store.read(lambda g: export_owl(g, Path(path), len(versions(g))))
        write_whole(Path(path), content)

    def propose(
        self,
        kind: str,
        *values: str,
        reason: str = "",
        grounds: tuple[str, ...] = (),
        approve: bool = False,
    ) -> ChangeRecord:
        """`values` are the kind's fields in order. `grounds` names requirements or reviews."""
        fields, by = fields_of(kind), self._user()
        if not sum(not field.endswith("?") for field in fields) <= len(values) <= len(fields):
            usage = " ".join(f"[{f[:-1]}]" if f.endswith("?") else f for f in fields).upper()
            raise ReqgraphError(f"{kind} takes {usage}. Put quotes around a name with spaces.")
        change = Change(kind, **{f.rstrip("?"): v for f, v in zip(fields, values, strict=False)})

        def work(editor: Editor) -> ChangeRecord:
            uris = tuple(named(editor.graph, name).uri for name in grounds)
            nodes, refused = queue(editor, [Proposal(change, by, reason, uris)], PERSON)
            for _, why in refused:
                raise ReqgraphError(why)
            if approve:
                decide_changes(editor, nodes, "approved", by, "", {})
            return ontology.change_records(editor.graph, [nodes[0].id])[0]

        return edit(self._store, work)


def _present(fault: str) -> str:
    return fault.replace("would be", "is").replace(
        "would both require and conflict", "both requires and conflicts"
    )
