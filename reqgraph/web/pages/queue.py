"""The queue, and the page of one link."""

from typing import Annotated, Any

from fastapi import Query, Request, Response

from reqgraph.kg.links import basis_of
from reqgraph.kg.store import Graph
from reqgraph.project.views.cases import case
from reqgraph.project.views.overview import pairs
from reqgraph.project.views.waiting import waiting
from reqgraph.web.api.reading import Sieved
from reqgraph.web.pages.rendering import leaf, new_router, page
from reqgraph.web.reranking import rescored
from reqgraph.web.site import Viewer

router = new_router()
ROWS = 20


@router.get("/queue")
def queue(
    request: Request,
    caller: Viewer,
    sieve: Sieved,
    at: str = "",
    place: Annotated[int, Query(ge=0)] = 0,
) -> Response:
    """The link `at`. If that no longer waits, the one that now has its `place`."""

    def view(graph: Graph) -> dict[str, Any]:
        ranking = caller.site.reranking.current(graph)
        if not (links := waiting(graph, sieve, ranking.scores)):
            return {"case": None, "ranking": ranking}
        found = (n for n, link in enumerate(links if at else ()) if link.id == at)
        current = next(found, min(place, len(links) - 1))
        shown = leaf(links, current // ROWS + 1, ROWS)
        (link,) = rescored(ranking, [links[current]])
        rows = pairs(graph, rescored(ranking, shown.items))
        return {
            "case": case(graph, caller.project.root, link.id)._replace(link=link),
            "ranking": ranking,
            "place": current,
            "before": links[current - 1].id,
            "following": "".join(link.id for link in links[current + 1 : current + 2]),
            "shown": shown,
            "rows": rows,
            "bases": " ".join(basis_of(row.source, row.target) for row in rows),
        }

    return page(request, caller, "queue", view, sieve=sieve, size=ROWS)


@router.get("/links/{key}")
def link(request: Request, caller: Viewer, key: str) -> Response:
    return page(request, caller, "link", lambda g: {"case": case(g, caller.project.root, key)})
