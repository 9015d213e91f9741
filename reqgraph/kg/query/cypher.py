"""Cypher on a copy in ArcadeDB."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from reqgraph.errors import ReqgraphError
from reqgraph.kg.links import Link
from reqgraph.kg.query import MEMORY_GB
from reqgraph.kg.query.copies import Rows
from reqgraph.kg.views import (
    edge_relation,
    labels,
    link_properties,
    node_properties,
    relationship_type,
)
from reqgraph.ontology.batch import Node
from reqgraph.ontology.schema import Schema

JAVA_OPTIONS = [
    "-Darcadedb.opencypher.loadCsv.allowFileUrls=false",
    "-Darcadedb.opencypher.loadCsv.allowRemoteUrls=false",
    "-XX:TieredStopAtLevel=1",  # the process is short-lived: start fast rather than peak late
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
]


@cache
def _java(name: str) -> Any:
    try:
        import jpype
        from arcadedb_embedded.jvm import start_jvm
    except ImportError as error:
        raise ReqgraphError(
            "Embedded Cypher needs the package arcadedb-embedded, which has no build for Intel "
            "Macs. SPARQL works without it."
        ) from error
    if not jpype.isJVMStarted():
        start_jvm(heap_size=f"{MEMORY_GB}g", jvm_args=JAVA_OPTIONS)
    return jpype.JClass(name)


def load(
    path: Path, schema: Schema, stale: Collection[str], nodes: list[Node], links: list[Link]
) -> None:
    composites = _java("com.arcadedb.query.opencypher.Labels")
    from arcadedb_embedded import create_database, open_database

    by_labels, by_type = defaultdict(list), defaultdict(list)
    for node in nodes:
        by_labels[labels(schema, node)].append(node)
    for link in links:
        if relation := edge_relation(schema, link):
            by_type[relationship_type(relation)].append(link)
    with (open_database if path.exists() else create_database)(str(path)) as db:
        types = db.get_java_database().getSchema()
        rids = {}
        if stale:
            among = "MATCH (n:Resource) WHERE n.uri IN $uris "
            with db.transaction():
                db.command("opencypher", among + "DETACH DELETE n", {"uris": list(stale)})
            ends = list({uri for link in links for uri in (link.source, link.target)})
            kept = db.query(
                "opencypher", among + "RETURN n.uri AS uri, elementId(n) AS rid", {"uris": ends}
            )
            rids = {row["uri"]: row["rid"] for row in kept.to_list()}
        vertex_types = {
            names: str(composites.ensureCompositeType(types, _java("java.util.ArrayList")(names)))
            for names in by_labels
        }
        for name in by_type:
            types.getOrCreateEdgeType(name)
        with db.graph_batch(use_wal=False, light_edges=False) as batch:
            for names, group in by_labels.items():
                rows = [{"uri": node.uri, **node_properties(node)} for node in group]
                made = batch.create_vertices(vertex_types[names], rows)
                rids.update(zip((node.uri for node in group), made, strict=True))
            for name, edges in by_type.items():
                sources, targets = [rids[e.source] for e in edges], [rids[e.target] for e in edges]
                batch.new_edges(sources, name, targets, map(link_properties, edges))


def select(path: Path, text: str, parameters: Mapping[str, Any]) -> tuple[list[str], Rows]:
    return [], _rows(path, text, parameters)


def _rows(path: Path, text: str, parameters: Mapping[str, Any]) -> Rows:
    read_only = _java("com.arcadedb.engine.ComponentFile$MODE").READ_ONLY
    db = _java("com.arcadedb.database.DatabaseFactory")(str(path)).open(read_only)
    from arcadedb_embedded.type_conversion import convert_python_to_java

    try:
        arguments = _java("java.util.Map") @ convert_python_to_java(dict(parameters))
        results = db.query("opencypher", text, arguments)
        while results.hasNext():
            yield _plain(results.next())
    except _java("java.lang.Throwable") as error:
        raise ReqgraphError(_explain(error)) from error


def _explain(error: Any) -> str:
    said = " ".join(str(error).split())
    if "NotIdempotent" in said or "ReadOnly" in said:
        return "Queries are read-only. Use import, link, approve and reject to change the graph."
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
