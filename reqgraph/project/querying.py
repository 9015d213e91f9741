"""Which engine answers a query, and saved questions as people ask them."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reqgraph.kg.query import Answer, Request, check_request
from reqgraph.kg.query.spelling import unknown_names
from reqgraph.kg.store import Graph, Store, schema_of
from reqgraph.kg.stores import Server
from reqgraph.project.lookup import named

if TYPE_CHECKING:
    from reqgraph.kg.query.pool import Workers


def answer(
    store: Store,
    folder: Path,
    server: Server | None,
    request: Request,
    workers: "Workers | None" = None,
) -> Answer:
    check_request(request)
    notes = unknown_names(store.read(schema_of), request.language, request.text)
    if workers:
        return workers.answer(request)._replace(notes=notes)
    if server and request.language == "cypher":
        from reqgraph.kg.neo4j.cypher import run_cypher
        from reqgraph.kg.neo4j.store import Neo4jStore

        assert isinstance(store, Neo4jStore)
        return run_cypher(store, request)._replace(notes=notes)
    from reqgraph.kg.query.process import Worker

    with closing(Worker(folder, server, request.language)) as worker:
        return worker.answer(request)._replace(notes=notes)


def as_stored(graph: Graph, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """A saved question's `key` or `path` as the graph spells it, or an error."""
    schema, exact = schema_of(graph), dict(parameters)
    if "key" in exact:
        exact["key"] = named(graph, str(exact["key"]), schema.kinds("Requirement")).id
    if "path" in exact:
        exact["path"] = named(graph, str(exact["path"]), ["CodeFile"]).part
    return exact
