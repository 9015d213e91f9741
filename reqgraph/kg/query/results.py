"""SPARQL results in the media types of the SPARQL 1.1 Protocol."""

import re
from collections.abc import Mapping
from io import BytesIO
from typing import Any, TypeVar

from pyoxigraph import (
    QueryBoolean,
    QueryResultsFormat,
    QuerySolutions,
    QueryTriples,
    RdfFormat,
    parse,
    parse_query_results,
    serialize,
)

from reqgraph.errors import ReqgraphError
from reqgraph.kg.query import Answer, NotAcceptableError, Request, check_size

Format = TypeVar("Format")

TABLES = {
    "application/sparql-results+json": QueryResultsFormat.JSON,
    "application/json": QueryResultsFormat.JSON,
    "application/sparql-results+xml": QueryResultsFormat.XML,
    "text/csv": QueryResultsFormat.CSV,
    "text/tab-separated-values": QueryResultsFormat.TSV,
}
GRAPHS = {
    "text/turtle": RdfFormat.TURTLE,
    "application/n-triples": RdfFormat.N_TRIPLES,
    "application/rdf+xml": RdfFormat.RDF_XML,
    "application/ld+json": RdfFormat.JSON_LD,
}
NOT_IN_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")


def serialised(result: QuerySolutions | QueryBoolean | QueryTriples, request: Request) -> Answer:
    """Oxigraph writes only whole results, so rows are counted in a format with a line for each."""
    body = _Bounded(request)
    if isinstance(result, QueryTriples):
        graph = _choose(GRAPHS, request.accept)
        result.serialize(lines := _Bounded(request, lines=request.limit), RdfFormat.N_TRIPLES)
        serialize(parse(lines.getvalue(), RdfFormat.N_TRIPLES, lenient=True), body, graph)
        media_type = graph.media_type
    else:
        table = _choose(TABLES, request.accept)
        if isinstance(result, QuerySolutions):
            lines = _Bounded(request, lines=request.limit + 1)
            result.serialize(lines, QueryResultsFormat.TSV)
            result = parse_query_results(lines.getvalue(), QueryResultsFormat.TSV)
        result.serialize(body, table)
        media_type = table.media_type
    content = body.getvalue()
    if media_type.endswith("+xml"):
        if NOT_IN_XML.search(content):
            raise NotAcceptableError(
                "The answer has a control character that XML cannot hold. Accept another type."
            )
        content = content.replace(b"\r", b"&#13;")  # else a parser reads it as a line feed
    return Answer([], [], False, body=content, media_type=media_type)


def _choose(formats: Mapping[str, Format], accept: tuple[str, ...]) -> Format:
    for entry in accept:
        wanted = entry.partition(";")[0].strip().lower()
        for name, found in formats.items():
            if wanted in (name, name.partition("/")[0] + "/*", "*/*"):
                return found
    raise NotAcceptableError(f"This form of query is answered as one of: {', '.join(formats)}.")


class _Bounded(BytesIO):
    def __init__(self, request: Request, lines: float = float("inf")) -> None:
        self.request, self.lines = request, lines

    def write(self, data: Any) -> int:
        self.lines -= data.count(b"\n")
        if self.lines < 0:
            raise ReqgraphError(
                f"The answer has more than the limit of {self.request.limit:,} rows. "
                "Ask for it in parts, with ORDER BY, LIMIT and OFFSET."
            )
        check_size(self.tell() + len(data), self.request)
        return super().write(data)
