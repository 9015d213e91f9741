"""The overview, the needs, and the pages about the server itself."""

from typing import Any, Literal

from fastapi import Request, Response

from reqgraph.kg.exports import WRITERS
from reqgraph.kg.store import Graph
from reqgraph.project.analysis import runs_of
from reqgraph.project.needs import list_changes, list_needs
from reqgraph.project.views.overview import overview, pairs
from reqgraph.web.pages.rendering import Number, error_page, leaf, new_router, page
from reqgraph.web.site import Admin, Viewer

router = new_router()
SHOWN = 4


@router.get("/")
def home(request: Request, caller: Viewer) -> Response:
    def view(graph: Graph) -> dict[str, Any]:
        summary = overview(graph)
        rising = [need for need in summary.needs if need.trend == "rising"]
        return {
            "overview": summary,
            "conflicts": pairs(graph, (summary.conflicts + summary.suspected)[:SHOWN]),
            "needs": (rising + [n for n in summary.needs[: 2 * SHOWN] if n not in rising])[:5],
            "analysed": runs_of(graph),
        }

    return page(request, caller, "overview", view, formats=[suffix[1:] for suffix in WRITERS])


@router.get("/needs")
def needs(
    request: Request,
    caller: Viewer,
    show: Literal["pending", "covered", "decided"] = "pending",
    p: Number = 1,
) -> Response:
    def view(graph: Graph) -> dict[str, Any]:
        found = list_needs(graph)
        listed: list[Any] = [need for need in found if need.status == show]
        if show == "decided":
            listed = [change for change in list_changes(graph) if change.status != "pending"]
        shown = leaf(listed, p, 20)
        changes = list_changes(graph, [need.id for need in shown.items])
        return {"shown": shown, "changes": {change.id: change for change in changes}}

    return page(request, caller, "needs", view, show=show)


@router.get("/users")
def users(request: Request, caller: Admin, p: Number = 1) -> Response:
    return page(request, caller, "users", shown=leaf(caller.project.users.all(), p))


@router.get("/api")
def api(request: Request, caller: Viewer) -> Response:
    operations = [
        {"method": method.upper(), "path": path, **operation}
        for path, methods in request.app.openapi()["paths"].items()
        for method, operation in methods.items()
    ]
    return page(request, caller, "api", operations=operations)


@router.get("/sign-in")
def sign_in(request: Request) -> Response:
    response = error_page(request, 401, "", None)
    response.status_code = 200
    return response
