"""Records as JSON and back, by their declared types. Unlike a pickle, the text names no code."""

import json
from collections.abc import Callable
from functools import cache
from types import UnionType
from typing import Any, Literal, get_args, get_origin, get_type_hints

Reader = Callable[[Any], Any]


def written(value: object) -> str:
    """orjson would turn the infinite end of a range into null."""
    return json.dumps(value, default=sorted, separators=(",", ":"))


@cache
def reader(kind: Any) -> Reader | None:
    """What makes a `kind` of its parsed JSON, or None if that already is one."""
    origin, parts = get_origin(kind), get_args(kind)
    if hasattr(kind, "_fields"):
        return _fields(kind._make, *get_type_hints(kind).values())
    if origin is tuple and ... not in parts:
        return _fields(tuple, *parts)
    if origin in (tuple, list, set, frozenset):
        inner = reader(parts[0])
        return (lambda values: origin(map(inner, values))) if inner else origin
    if origin is dict and parts[0] is str and not reader(parts[1]):
        return None
    if origin is Literal or kind in (str, int, float, bool, type(None)):
        return None
    if origin is UnionType and not any(map(reader, parts)):
        return None
    if origin is UnionType and parts[1:] == (type(None),) and (given := reader(parts[0])):
        return lambda value: None if value is None else given(value)
    raise TypeError(f"{kind} cannot be read back from JSON.")


def _fields(make: Reader, *kinds: Any) -> Reader:
    readers = [(at, read) for at, kind in enumerate(kinds) if (read := reader(kind))]

    def record(values: list[Any]) -> Any:
        for at, read in readers:
            values[at] = read(values[at])
        return make(values)

    return record
