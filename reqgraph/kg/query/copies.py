"""Disposable copies of the graph for the query engines, built on demand and then patched."""

import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

import orjson
from filelock import ReadWriteLock

from reqgraph.kg.links import Link
from reqgraph.kg.store import Graph, Store, extensions_of, schema_of
from reqgraph.ontology.batch import Node, digest
from reqgraph.ontology.schema import CORE, Schema

LAYOUT = 1  # raise it when `views` or an engine shows the same graph in another way
PATCH_LIMIT = 2_000  # nodes; deleting more one by one takes longer than a bulk load

Rows = Iterator[dict[str, Any]]


class Engine(Protocol):
    def load(
        self,
        path: Path,
        schema: Schema,
        stale: Collection[str],
        nodes: list[Node],
        links: list[Link],
    ) -> None:
        """Create the copy if need be, take out the stale nodes with their edges, add the rest."""

    def select(
        self, path: Path, text: str, parameters: Mapping[str, Any]
    ) -> tuple[list[str], Rows]:
        """The columns, if the engine knows them before the rows, and the rows."""


@contextmanager
def current_copy(store: Store, engine: Engine, path: Path) -> Iterator[Path]:
    """The path of a copy that is up to date, and that nobody changes until the block ends."""
    lock = ReadWriteLock(path.with_suffix(".lock"))
    with lock.read_lock():
        if store.read(lambda graph: _revision(graph, path) == graph.revision()):
            yield path
            return
    while True:
        with lock.write_lock():
            store.read(lambda graph: _refresh(graph, engine, path))
        with lock.read_lock():
            if path.with_suffix(".json").exists():  # else another refresh died in between
                yield path
                return


def _refresh(graph: Graph, engine: Engine, path: Path) -> None:
    revision, stamp = _revision(graph, path), path.with_suffix(".json")
    if revision == graph.revision():
        return
    stale = graph.changes_since(revision) if revision else None
    stamp.unlink(missing_ok=True)
    if stale is None or len(stale) > PATCH_LIMIT:
        stale = None
        shutil.rmtree(path, ignore_errors=True)
    nodes, links = graph.nodes(uris=stale, retired=None), graph.links(touching=stale, retired=None)
    engine.load(path, schema_of(graph), stale or (), nodes, links)
    stamp.write_bytes(orjson.dumps([_fingerprint(graph, path), graph.revision()]))


def _revision(graph: Graph, path: Path) -> str | None:
    """The revision that the copy shows, or None if it is missing, half written or damaged."""
    try:
        fingerprint, revision = orjson.loads(path.with_suffix(".json").read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    return str(revision) if fingerprint == _fingerprint(graph, path) else None


def _fingerprint(graph: Graph, path: Path) -> str:
    files = sorted((f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in path.glob("*"))
    return digest(repr((LAYOUT, CORE.read_text("utf-8"), extensions_of(graph), files)))
