"""Where items and stated links stand, as far as the graph knows."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

from reqgraph.kg.store import Graph
from reqgraph.ontology.batch import Node

TABLES = ("table", "requirements", "links", "reviews")
FOLDERS = ("code", "doorstop", "strictdoc")  # these can also be single files
STATED = re.compile(r"(?s)(?P<file>.*?)(?:(?::|, line )(?P<line>\d+))?")


class Place(NamedTuple):
    where: str
    file: str | None = None
    line: int | None = None


class Places:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._sources = {
            source.id: source for source in graph.nodes(kinds=["Source"], retired=None)
        }

    def of(self, node: Node) -> Place:
        if not (source := self._sources.get(node.source)):
            return self._of_need(node)
        if source.text("kind") == "code":
            return self.stated(node.source, f"{node.text('path')}:{node.text('line')}")
        file, rows = source.text("location"), source.text("kind") in TABLES
        row = f"row {node.text('row')}" if node.text("row") else ""
        return Place(", ".join(filter(None, (file, node.part * rows, row * rows))), file)

    def stated(self, name: str, where: str) -> Place:
        """`where` is a reader's own account, which starts with a path from the imported folder."""
        source, found = self._sources[name], STATED.fullmatch(where)
        assert found
        file, own = source.text("location"), PurePosixPath(source.text("location")).name
        line = int(found["line"]) if found["line"] else None
        if source.text("kind") in FOLDERS and found["file"] not in (own, ""):
            file = str(PurePosixPath(file, found["file"]))
        elif not line:
            return Place(file + where.removeprefix(own) * where.startswith(own), file)
        return Place(f"{file}:{line}" if line else file, file, line)

    def _of_need(self, node: Node) -> Place:
        """A requirement that was approved from reviews is in no file but theirs."""
        links = self._graph.links(touching=[node.uri], relations=["derivedFrom"])
        reviews = self._graph.nodes(uris=[k.target for k in links], kinds=["Review"], brief=True)
        if not reviews:
            return Place("the project")
        file = self._sources[reviews[0].source].text("location")
        return Place(f"from {file}", file)
