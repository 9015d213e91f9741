"""The trace and dependency matrices, the concept poset and the plan."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import orjson
from fastapi import Request, Response
from markupsafe import Markup

from reqgraph.kg.store import Graph
from reqgraph.project.views.searching import search
from reqgraph.project.views.traces import trace_links, traces
from reqgraph.services.matrix.matrix import linked_requirements, matrix_excerpt
from reqgraph.services.poset.approved import implemented, poset_over
from reqgraph.services.poset.drawing import poset_svg
from reqgraph.web.api.reading import Searched
from reqgraph.web.pages.rendering import Number, leaf, new_router, page
from reqgraph.web.site import Viewer

router = new_router()
TRACE_ROWS, TRACE_COLUMNS, MATRIX_ROWS, POSET_ROWS = 25, 150, 60, 40


@router.get("/matrices/trace")
def trace_matrix(
    request: Request, caller: Viewer, wanted: Searched, proposed: bool = False, p: Number = 1
) -> Response:
    def view(graph: Graph) -> dict[str, Any]:
        shown = leaf(search(graph, wanted), p, TRACE_ROWS)
        links = trace_links(graph, [node.uri for node in shown.items], proposed=proposed)
        rows = traces(graph, shown.items, links)
        code, tests = ({e.uri: e for t in rows for e in getattr(t, n)} for n in ("code", "tests"))
        columns = [*code.values(), *(end for uri, end in tests.items() if uri not in code)]
        return {
            "shown": shown,
            "rows": [(t, {end.uri: end for end in reversed(t.code + t.tests)}) for t in rows],
            "columns": columns[:TRACE_COLUMNS],
            "more": len(columns[TRACE_COLUMNS:]),
        }

    return page(request, caller, "trace-matrix", view, wanted=wanted, proposed=proposed)


@router.get("/matrices/dependencies")
def dependency_matrix(
    request: Request, caller: Viewer, proposed: bool = False, p: Number = 1
) -> Response:
    def view(graph: Graph) -> dict[str, Any]:
        shown = leaf(linked_requirements(graph, proposed), p, MATRIX_ROWS)
        return {
            "shown": shown,
            "excerpt": matrix_excerpt(graph, proposed, shown.start, MATRIX_ROWS),
        }

    return page(request, caller, "dependency-matrix", view, proposed=proposed)


@router.get("/poset")
def poset(request: Request, caller: Viewer, p: Number = 1) -> Response:
    def view(graph: Graph) -> dict[str, Any]:
        shown = leaf(implemented(graph), p, POSET_ROWS)
        drawing = poset_svg(graph, poset_over(graph, shown.items))
        return {"shown": shown, "drawing": drawing and Markup(drawing)}

    return page(request, caller, "poset", view)


@router.get("/plan")
def plan(
    request: Request, caller: Viewer, job: str = "", release: int = 1, p: Number = 1
) -> Response:
    """The plan of `job`, or the last one that anybody made. Release 0 has what is not planned."""
    jobs = caller.site.jobs
    plans = [jobs.get(job)] if job else [j for j in jobs.all() if j.state == "done"]
    last = next((found for found in plans if found.kind == "plan"), None)
    facts: dict[str, Any] = {"job": last, "plan": None, "release": release}
    if last and last.state == "done":
        made = _read_plan(jobs.output(last.id))
        placed = [row for row in made["placements"] if (row["release"] or 0) == release]
        releases = leaf(made["releases"], max(release - 1, 0) // 12 + 1, 12)
        facts |= {"plan": made, "shown": leaf(placed, p), "releases": releases}
    return page(request, caller, "plan", lambda graph: facts)


@lru_cache(maxsize=2)
def _read_plan(path: Path) -> Any:
    return orjson.loads(path.read_bytes())
