"""From a template and its facts to a page."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from http import HTTPStatus
from pathlib import Path
from typing import Annotated, Any, Generic, NamedTuple
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment

from reqgraph.kg.store import Graph, T
from reqgraph.loaders.files import MEGABYTES
from reqgraph.pages import environment
from reqgraph.project.names import names_of
from reqgraph.project.views.traces import name_of, place_of
from reqgraph.project.views.waiting import backlog
from reqgraph.web.pages.advice import advice
from reqgraph.web.site import Caller

Number = Annotated[int, Query(ge=1, le=10**9)]


class Leaf(NamedTuple, Generic[T]):
    """One page of a list. `start` counts the items before it."""

    items: Sequence[T]
    number: int
    last: int
    start: int
    total: int


def leaf(found: Sequence[T], number: int, size: int = 50) -> Leaf[T]:
    """A number past the end gives the last page, since lists shrink as people decide."""
    last = max(-(-len(found) // size), 1)
    start = size * (min(number, last) - 1)
    return Leaf(found[start : start + size], min(number, last), last, start, len(found))


def new_router() -> APIRouter:
    return APIRouter(include_in_schema=False, default_response_class=HTMLResponse)


def addresses(graph: Graph) -> Callable[[str], str]:
    names = names_of(graph)

    def href(uri: str) -> str:
        name = names.shortest(uri)
        return "/items/" + quote(name if name.strip(".") else uri, safe="")

    return href


def page(
    request: Request,
    caller: Caller,
    name: str,
    view: Callable[[Graph], Mapping[str, Any]] | None = None,
    **facts: Any,
) -> HTMLResponse:
    """`view` gives the facts that come from the graph. An empty project says how to begin."""

    def work(graph: Graph) -> dict[str, Any]:
        return {
            "href": addresses(graph),
            "backlog": backlog(graph),
            **(view(graph) if view else {}),
        }

    if caller.project.exists():
        facts |= caller.project.read(work)
    elif view:
        name = "begin"
    return _render(request, name, me=caller.user, project=caller.project.root.name, **facts)


def error_page(
    request: Request, status: int, detail: str, headers: Mapping[str, str] | None
) -> HTMLResponse:
    """Whoever is not signed in is asked to, at the address that they wanted."""
    name, title = "sign-in" if status == 401 else "error", HTTPStatus(status).phrase
    response = _render(request, name, title=title, detail=detail)
    response.status_code = status
    response.headers.update(headers or {})
    return response


@cache
def templates() -> Environment:
    found = environment(Path(__file__).parents[1] / "templates")
    found.globals["megabytes"] = MEGABYTES
    found.filters |= {"advice": advice, "name": name_of, "place": place_of}
    return found


def _render(request: Request, name: str, /, **facts: Any) -> HTMLResponse:
    def here(**changes: object) -> str:
        """This page's address with other parameters. None takes one out."""
        given = {k: v for k, v in {**request.query_params, **changes}.items() if v is not None}
        return quote(request.scope["path"]) + f"?{urlencode(given)}" * bool(given)

    shared = {"here": here, "path": request.scope["path"], "href": {}.get, "backlog": None}
    text = templates().get_template(f"{name}.html").render(shared | facts)
    return HTMLResponse(text.encode(errors="replace"))
