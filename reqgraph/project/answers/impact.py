"""From the names that a user gives to what a change there touches."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from reqgraph.errors import ReqgraphError, suggest
from reqgraph.kg.domain import read_domain
from reqgraph.kg.store import Graph, Store, schema_of
from reqgraph.ontology.batch import Node
from reqgraph.project.answers.ranges import Changed, changed_in, code_files
from reqgraph.project.bulk import bulk
from reqgraph.project.names import Names
from reqgraph.services.impact.listing import Affected, Impact, Start, Step, Unknown, impact_of

__all__ = ["Affected", "Impact", "Start", "Step", "Unknown", "impact", "impact_of"]

RANGE = re.compile(r"^HEAD\b|[^./\\]\.\.|\.\.[^./\\]|\^!$")
CHANGEABLE = ("Requirement", "TestCase", "Section", "CodeUnit", "Feature", "Service", "Review")


@bulk()
def impact(
    store: Store, root: Path, names: Sequence[str], *, git: bool = False, **options: Any
) -> Impact:
    """Each name is a node, a source, a path or a git range; with `git` only the last.

    This reads paths and runs git, so a server calls `impact_of`, whose options these are.
    """
    if not names or not all(name.strip() and "\0" not in name for name in names):
        raise ReqgraphError("Name a requirement, a feature, a file, a folder or a git range.")

    def work(graph: Graph) -> Impact:
        finder = _Finder(graph, root)
        found = [finder.changed(name, git) for name in dict.fromkeys(names)]
        result = impact_of(graph, {uri for one in found for uri in one.uris}, **options)
        return result._replace(
            unknown=list(dict.fromkeys(unknown for one in found for unknown in one.unknown)),
            notes=[note for one in found for note in one.notes] + result.notes,
        )

    return store.read(work)


class _Finder:
    def __init__(self, graph: Graph, root: Path) -> None:
        self._graph, self._root, self._schema = graph, root, schema_of(graph)
        self._kinds = [kind for top in CHANGEABLE for kind in self._schema.kinds(top)]
        self._sources = {record.id: record for record in graph.nodes(kinds=["Source"])}
        self._places: Mapping[str, Path] = {
            name: (root / record.text("location")).resolve()
            for name, record in self._sources.items()
        }
        self._names: Names | None = None

    def changed(self, name: str, git: bool) -> Changed:
        ranged = git or bool(RANGE.search(name))
        if ranged and (found := changed_in(self._graph, self._places, name)):
            return found
        if not git and (nodes := self._nodes(name)):
            return Changed({node.uri for node in nodes}, [], [])
        if not ranged and (found := changed_in(self._graph, self._places, name)):
            return found
        if ranged:
            raise ReqgraphError(
                f"No git repository that holds an imported file knows {name}. "
                "A range is written as main..HEAD; a shallow clone may lack its commits."
            )
        known = [node.id for node in self._index().nodes if node.kind in self._kinds]
        raise ReqgraphError(
            f"No requirement, feature, imported file, folder or commit is called {name}. "
            f"{suggest(name, known, listing=False)}".strip()
        )

    def _nodes(self, name: str) -> list[Node]:
        """A key is looked up before the index of all spellings is paid for."""
        if len(exact := self._graph.nodes(ids=[name], kinds=self._kinds, brief=True)) == 1:
            return exact
        if nodes := self._under(self._places.get(name) or Path(name)):
            return nodes
        if any(node.kind in self._kinds for node in self._index().find(name, self._kinds)):
            node = self._index().one(name, self._kinds, retired=True)
            if node.retired and node.kind == "CodeFile" and node.source in self._places:
                return self._under(self._places[node.source] / node.part) or [node]
            return [node]
        if (domain := read_domain(self._graph)).called(name):
            return self._graph.nodes(uris=[domain.find(name)], brief=True)
        folder = "/" + name.replace("\\", "/").removeprefix("./").strip("/") + "/"
        files = self._graph.nodes(kinds=["CodeFile"], brief=True)
        return [file for file in files if folder in f"/{file.source}/{file.part}"]

    def _under(self, path: Path) -> list[Node]:
        """What was imported from a file, or from within a folder."""
        try:
            path = path.resolve()
        except (OSError, RuntimeError):
            return []
        nodes = []
        for source, place in self._places.items():
            if self._sources[source].text("kind") != "code":
                if place.is_relative_to(path):
                    nodes += self._graph.nodes(sources=[source], kinds=self._kinds, brief=True)
            elif path.is_relative_to(place) or place.is_relative_to(path):
                nodes += [
                    node
                    for file, node in code_files(self._graph, source, place)
                    if file == path or (not node.retired and file.is_relative_to(path))
                ]
        return nodes

    def _index(self) -> Names:
        self._names = self._names or Names(self._graph, self._schema)
        return self._names
