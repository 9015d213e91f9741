"""Cypher on a copy in ArcadeDB."""

import math
import os
import re
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

from reqgraph.errors import ReqgraphError
from reqgraph.kg.links import Link
from reqgraph.kg.property_graph import PropertyGraph, of_records, of_schema
from reqgraph.kg.query import MEMORY_GB, READ_ONLY, Answer, DamagedCopyError, Request, within_limits
from reqgraph.ontology.batch import Node
from reqgraph.ontology.schema import Schema

SCRATCH = ("statistics.json",)
JAVA_OPTIONS = [
    "-Darcadedb.opencypher.loadCsv.allowFileUrls=false",
    "-Darcadedb.opencypher.loadCsv.allowRemoteUrls=false",
    "-XX:TieredStopAtLevel=1",  # start fast rather than peak late
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
]


def _start(copy: Path) -> None:
    """Start Java with these options, before ArcadeDB starts it with its own."""
    try:
        import jpype
        from arcadedb_embedded.jvm import start_jvm
    except ImportError as error:
        raise ReqgraphError(
            "Embedded Cypher needs the package arcadedb-embedded, which has no build for Intel "
            "Macs. SPARQL works without it."
        ) from error
    if not jpype.isJVMStarted():
        os.chdir(copy.parents[1])  # ArcadeDB writes its log into the working folder
        start_jvm(heap_size=f"{MEMORY_GB}g", jvm_args=JAVA_OPTIONS)


@cache
def _java(name: str) -> Any:
    import jpype

    return jpype.JClass(name)


def load(
    path: Path, schema: Schema, stale: Collection[str], nodes: list[Node], links: list[Link]
) -> None:
    _start(path)
    from arcadedb_embedded import create_database, open_database

    if not path.exists():
        with create_database(str(path)) as db:
            _add(db, of_schema(schema), {})
            _add(db, of_records(schema, nodes, links), {})
        return
    with open_database(str(path)) as db:
        among = "MATCH (n:Resource) WHERE n.uri IN $uris "
        rejected = "MATCH (n:RejectedLink) WHERE n.linkSource IN $uris OR n.linkTarget IN $uris "
        with db.transaction():
            for match in (among, rejected):
                db.command("opencypher", match + "DETACH DELETE n", {"uris": list(stale)})
        ends = list({uri for link in links for uri in (link.source, link.target)})
        kept = db.query(
            "opencypher", among + "RETURN n.uri AS uri, elementId(n) AS rid", {"uris": ends}
        )
        _add(
            db, of_records(schema, nodes, links), {row["uri"]: row["rid"] for row in kept.to_list()}
        )


def _add(db: Any, graph: PropertyGraph, rids: dict[Any, str]) -> None:
    """`rids` has the places of the stored vertices that the new edges lead to."""
    types, composites = (
        db.get_java_database().getSchema(),
        _java("com.arcadedb.query.opencypher.Labels"),
    )
    vertex_types = {
        labels: str(composites.ensureCompositeType(types, _java("java.util.ArrayList")(labels)))
        for labels in graph.vertices
    }
    for kind in graph.edges:
        types.getOrCreateEdgeType(kind)
    with db.graph_batch(use_wal=False, light_edges=False) as batch:
        for labels, rows in graph.vertices.items():
            made = batch.create_vertices(vertex_types[labels], rows)
            rids.update(zip((row["uri"] for row in rows), made, strict=True))
        for kind, edges in graph.edges.items():
            sources, targets, properties = zip(*edges, strict=True)
            batch.new_edges(map(rids.get, sources), kind, map(rids.get, targets), properties)


def answer(path: Path, request: Request) -> Answer:
    _start(path)
    from arcadedb_embedded.type_conversion import convert_python_to_java

    read_only = _java("com.arcadedb.engine.ComponentFile$MODE").READ_ONLY
    try:
        db = _java("com.arcadedb.database.DatabaseFactory")(str(path)).open(read_only)
    except _java("java.lang.Exception") as error:
        raise DamagedCopyError(f"{path} cannot be read: {error}") from error
    try:
        arguments = _java("java.util.Map") @ convert_python_to_java(dict(request.parameters))
        with db.query("opencypher", request.text, arguments) as results:
            found = within_limits([], map(_plain, results), request)
        return found if found.rows else found._replace(columns=_columns(db, request.text))
    except _java("java.lang.VirtualMachineError"):
        raise  # out of memory or stack, after which this process is not to be trusted
    except _java("java.lang.Throwable") as error:
        raise ReqgraphError(_explain(error)) from error
    finally:
        db.kill()  # a plain close rewrites more than SCRATCH, even when opened to read
        db.close()


def _columns(db: Any, text: str) -> list[str]:
    """Only rows carry names, so those of an empty answer come from the parsed RETURN clause."""
    try:
        clause = db.getCypherStatementCache().get(text).getReturnClause()
    except _java("java.lang.Exception"):  # EXPLAIN and PROFILE are no part of the grammar
        return []
    if clause is None or clause.isReturnAll():
        return []
    return [str(item.getOutputName()) for item in clause.getReturnItems()]


def _explain(error: Any) -> str:
    said = " ".join(str(error).split())
    if "NotIdempotent" in said or "ReadOnly" in said:
        return READ_ONLY
    if "LOAD CSV" in said and "disabled" in said:
        return "LOAD CSV is refused: queries reach no file and no network."
    return "The Cypher query failed: " + re.sub(r"^(com|java)\.[\w.]+Exception: ", "", said)[:400]


def _plain(value: Any) -> Any:
    """A node or a relationship becomes its properties, and a path the list of both in turn."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str | _java("java.lang.String")):
        return str(value)
    if isinstance(value, _java("java.lang.Boolean")):
        return bool(value)
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float | _java("java.lang.Number")):
        number = float(str(value))
        return number if math.isfinite(number) else str(value)
    if isinstance(value, _java("com.arcadedb.database.Document")):
        return _plain(value.toMap(False))
    if isinstance(value, _java("com.arcadedb.query.sql.executor.Result")):
        return {str(name): _plain(value.getProperty(name)) for name in value.getPropertyNames()}
    if isinstance(value, _java("com.arcadedb.query.opencypher.traversal.TraversalPath")):
        nodes, edges = list(value.getVertices()), value.getEdges()
        steps = [step for pair in zip(edges, nodes[1:], strict=True) for step in pair]
        return [_plain(step) for step in (nodes[0], *steps)]
    if isinstance(value, _java("java.util.Map")):
        return {str(entry.getKey()): _plain(entry.getValue()) for entry in value.entrySet()}
    if isinstance(value, _java("java.lang.Iterable")) or value.getClass().isArray():
        return [_plain(item) for item in value]
    return str(value)
