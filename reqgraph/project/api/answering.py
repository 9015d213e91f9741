"""What the graph is opened for: impact, plans, checks, reports and exports."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from reqgraph.errors import ReqgraphError
from reqgraph.kg.exports import export
from reqgraph.progress import silent
from reqgraph.project.analysis import run_service
from reqgraph.project.api.handle import Handle, Location
from reqgraph.project.bulk import bulk
from reqgraph.project.files import spare_sources, write_whole
from reqgraph.services.matrix.formats import matrix_file
from reqgraph.services.matrix.matrix import Matrix
from reqgraph.services.poset.drawing import draw_poset
from reqgraph.services.service import POSET, Options

if TYPE_CHECKING:
    from reqgraph.project.answers.checking import Checked
    from reqgraph.project.answers.impact import Impact
    from reqgraph.project.answers.planning import Plan


class Answering(Handle):
    def impact(self, *names: str, **options: Any) -> "Impact":
        """What a change to the named items, or in a git range, touches."""
        from reqgraph.project.answers.impact import impact

        return impact(self._store, self.root, names, **options)

    def plan(self, capacity: float, **options: Any) -> "Plan":
        """Order the requirements into releases that each cost at most `capacity`."""
        from reqgraph.project.answers.planning import plan

        return plan(self._store, self.folder, capacity, **options)

    def check(self, **options: Any) -> "Checked":
        """Apply the rules of the settings to what is stored."""
        from reqgraph.project.answers.checking import check

        return check(self._store, self.root, self.folder, **options)

    @bulk()
    def report(self, path: Location, *, title: str = "") -> None:
        """Write what is stored as one HTML file. It runs no analysis."""
        from reqgraph.project.views.report import report

        if Path(path).suffix.lower() not in (".html", ".htm"):
            raise ReqgraphError(f"{path}: the name must end in .html.")
        spare_sources(self._store, self.root, Path(path))
        write_whole(Path(path), self._store.read(lambda g: report(g, title or self.root.name)))

    def poset(self, path: Location, *, over: Literal["approved", "lsi"] = "approved") -> None:
        """Draw the AOC-poset as SVG: built now over facts, or as LSI last stored it."""
        if Path(path).suffix.lower() != ".svg":
            raise ReqgraphError(f"{path}: the name must end in .svg.")
        notes = []
        if over == "approved":
            notes = run_service(self._store, POSET, over, Options(), silent).notes
        drawing = self._store.read(lambda graph: draw_poset(graph, over))
        if drawing is None:
            fix = (
                "Run `reqgraph analyze --method lsi`" if over == "lsi" else "Approve a link to code"
            )
            raise ReqgraphError(" ".join(notes) or f"There is no poset to draw. {fix} first.")
        write_whole(Path(path), drawing.encode())

    @bulk()
    def matrix(self, path: Location, *, proposed: bool = False) -> Matrix:
        """Write the dependency structure matrix as CSV or SVG."""
        spare_sources(self._store, self.root, Path(path))
        matrix, content = self._store.read(lambda graph: matrix_file(graph, Path(path), proposed))
        write_whole(Path(path), content)
        return matrix

    @bulk()
    def export(self, path: Location) -> None:
        """Write the project in the format that the suffix names."""
        spare_sources(self._store, self.root, Path(path))
        write_whole(Path(path), self._store.read(lambda graph: export(graph, Path(path))))
