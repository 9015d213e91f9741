"""Read-only Cypher and SPARQL: what is asked, what is answered, and the limits of both."""

import json
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any, Literal, NamedTuple, get_args

import orjson

from reqgraph.errors import ReqgraphError

Language = Literal["cypher", "sparql"]

ROW_LIMIT = 10_000
TIME_LIMIT = 30.0
MAX_LENGTH = 100_000
MEMORY_GB = 4
READ_ONLY = "Queries are read-only. Use import, link, approve and reject to change the graph."


class BusyError(ReqgraphError):
    """As many queries as are allowed at once are running."""


class NotAcceptableError(ReqgraphError):
    """None of the media types that the client accepts fits the query."""


class DamagedCopyError(ReqgraphError):
    """An engine cannot read its copy of the graph."""


class Request(NamedTuple):
    """`accept` and the graphs are those of the SPARQL 1.1 Protocol; the preferred type is first."""

    language: Language
    text: str
    parameters: Mapping[str, Any]
    limit: int
    timeout: float
    accept: tuple[str, ...] = ()
    default_graphs: tuple[str, ...] = ()
    named_graphs: tuple[str, ...] = ()
    megabytes: int = 1024


class Answer(NamedTuple):
    """`cut` is true when the query had more rows than the limit; `notes` name likely slips.

    A request with `accept` gets `body` and `media_type` in place of columns and rows.
    """

    columns: list[str]
    rows: list[dict[str, Any]]
    cut: bool
    notes: tuple[str, ...] = ()
    body: bytes = b""
    media_type: str = ""


def out_of_time(request: Request) -> ReqgraphError:
    return ReqgraphError(
        f"The query was stopped at the time limit of {request.timeout:g} s. "
        "Narrow it, or raise --timeout."
    )


def check_size(size: int, request: Request) -> None:
    if size > request.megabytes << 20:
        raise ReqgraphError(
            f"The answer is larger than the limit of {request.megabytes:,} MB. "
            "Ask for fewer rows or columns."
        )


def check_request(request: Request) -> None:
    if request.language not in get_args(Language):
        raise ReqgraphError("The language of a query is cypher or sparql.")
    if len(request.text) > MAX_LENGTH:
        raise ReqgraphError(f"The query is longer than the limit of {MAX_LENGTH:,} characters.")
    if "\0" in request.text or request.text.encode(errors="replace").decode() != request.text:
        raise ReqgraphError("The query has a NUL or is not valid Unicode. Send it as UTF-8 text.")
    if not 1 <= request.limit <= 10**9 or not 0 < request.timeout <= 86_400:
        raise ReqgraphError(
            "The row limit must be 1 to a billion, and the time limit at most a day."
        )
    if request.language != "sparql" and (
        request.accept or request.default_graphs or request.named_graphs
    ):
        raise ReqgraphError("Media types and graph URIs are for SPARQL only.")
    try:
        orjson.dumps(dict(request.parameters))  # refuses lone surrogates and deep nesting
        json.dumps(dict(request.parameters), allow_nan=False)
    except (TypeError, ValueError) as error:
        raise ReqgraphError(f"A parameter must be a JSON value: {error}.") from error


def within_limits(columns: list[str], found: Iterable[dict[str, Any]], request: Request) -> Answer:
    rows, size, remaining = [], 0, iter(found)
    try:
        for row in islice(remaining, request.limit):
            size += len(orjson.dumps(row))
            check_size(size, request)
            rows.append(row)
        cut = next(remaining, None) is not None
    except (orjson.JSONEncodeError, RecursionError, UnicodeError) as error:
        raise ReqgraphError("The answer nests too deeply, or is not valid Unicode.") from error
    return Answer(columns or list(dict.fromkeys(name for row in rows for name in row)), rows, cut)
