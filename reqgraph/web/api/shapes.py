"""How requests and records travel as JSON, and how OpenAPI describes them."""

import dataclasses
import operator
from collections.abc import Callable, Mapping, Sequence
from functools import cache, reduce, wraps
from types import UnionType
from typing import Annotated, Any, Generic, NamedTuple, Union, get_args, get_origin, get_type_hints

from fastapi import APIRouter, Depends, Query, Response
from pydantic import BaseModel, ConfigDict, create_model

from reqgraph.kg.store import T, Work
from reqgraph.project.files import as_json
from reqgraph.web.problems import MEDIA_TYPE, ProblemDetails

PROBLEM = {MEDIA_TYPE: {"schema": ProblemDetails.model_json_schema()}}


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", str_max_length=100_000, allow_inf_nan=False)


class Page(NamedTuple, Generic[T]):
    """`next` is the offset of the following page, if there is one."""

    items: Sequence[T]
    total: int
    next: int | None


class Window(NamedTuple):
    offset: int
    limit: int

    def of(self, found: Sequence[Any], record: Callable[[Any], Sequence[Any]] = list) -> Page[Any]:
        """`record` is given only what is on the page."""
        end = self.offset + self.limit
        return Page(record(found[self.offset : end]), len(found), end if end < len(found) else None)


async def _window(
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> Window:
    return Window(offset, limit)


Paged = Annotated[Window, Depends(_window)]


class Api(APIRouter):
    def __init__(self, tag: str) -> None:
        failures = {"description": "What went wrong, and how to mend it", "content": PROBLEM}
        super().__init__(tags=[tag], responses={"4XX": failures, "5XX": failures})

    def json(self, method: str, path: str, status: int = 200) -> Callable[[Work], Work]:
        """Serve what a function returns, as the command line's --json prints it."""

        def register(work: Work) -> Work:
            @wraps(work)
            def endpoint(**given: Any) -> Response:
                return Response(as_json(work(**given)), status, media_type="application/json")

            self.add_api_route(
                f"/api{path}",
                endpoint,
                methods=[method],
                status_code=status,
                response_model=shape(get_type_hints(work)["return"]),
            )
            return work

        return register


@cache
def shape(kind: Any) -> Any:
    """The type with a model in place of each record, which pydantic would take for an array."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Page:
        fields = {**get_type_hints(Page), "items": list[parts[0]]}  # type: ignore[valid-type]
        return _model(f"{getattr(parts[0], '__name__', 'Change')}Page", Page, fields)
    if origin in (Union, UnionType):
        return reduce(operator.or_, map(shape, parts))
    if origin in (list, Sequence):
        return list[shape(parts[0])]  # type: ignore[misc]
    if origin in (dict, Mapping):
        return dict[str, shape(parts[1])]  # type: ignore[misc]
    if hasattr(kind, "_fields") or dataclasses.is_dataclass(kind):
        return _model(kind.__name__, kind, get_type_hints(kind))
    return kind


def _model(name: str, record: Any, fields: Mapping[str, Any]) -> type[BaseModel]:
    told = None if record.__doc__.startswith(f"{record.__name__}(") else record.__doc__
    shapes: dict[str, Any] = {field: (shape(kind), ...) for field, kind in fields.items()}
    return create_model(name, __doc__=told, __module__=record.__module__, **shapes)
