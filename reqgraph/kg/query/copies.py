"""Disposable copies of the graph for the query engines, built on demand and then patched.

An engine's folder has one copy that its stamp names. A copy that a query is reading is never
changed: a duplicate is patched and takes its place, so that nobody waits for a slow query.
"""

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Protocol

import orjson
from filelock import FileLock, Timeout

from reqgraph.errors import ReqgraphError
from reqgraph.kg.links import Link
from reqgraph.kg.query import Answer, Request
from reqgraph.kg.store import Graph, Store, extensions_of, schema_of
from reqgraph.ontology.batch import Node, digest
from reqgraph.ontology.schema import CORE, Schema, read_schema

LAYOUT = 2  # raise it when `views` or an engine shows the same graph in another way
PATCH_LIMIT = 2_000  # nodes; deleting more one by one takes longer than a bulk load


class Engine(Protocol):
    @property
    def SCRATCH(self) -> Collection[str]:  # noqa: N802
        """Files that even a reader rewrites, and that the engine can do without."""

    def load(
        self,
        path: Path,
        schema: Schema,
        stale: Collection[str],
        nodes: list[Node],
        links: list[Link],
    ) -> None:
        """Create the copy if need be, take out the stale nodes with their edges, add the rest."""

    def answer(self, path: Path, request: Request) -> Answer:
        """Leaves the copy closed."""


class Stamp(NamedTuple):
    name: str
    files: str
    ontology: str
    revision: str


class Update(NamedTuple):
    """What brings a copy to `revision`. With `stale` None, it is the whole graph."""

    ontology: str
    revision: str
    schema: Schema
    stale: set[str] | None
    nodes: list[Node]
    links: list[Link]


class Copies:
    def __init__(self, store: Store, engine: Engine, folder: Path) -> None:
        self.store, self.engine, self.folder = store, engine, folder
        self.stamp = folder.with_suffix(".json")
        self.built = False

    @contextmanager
    def current(self, *, anew: bool = False) -> Iterator[tuple[Path, Stamp]]:
        """A copy that is up to date, and that nobody changes until the block ends."""
        for folder in (self.folder.parent, self.folder):
            if folder.is_file():
                folder.unlink(missing_ok=True)
            folder.mkdir(parents=True, exist_ok=True)
        # Queries begin in turn, so a copy that is found unread stays so until this lock goes.
        if (lock := self.folder.with_suffix(".lock")).is_dir():
            _remove(lock)
        with FileLock(lock).acquire(poll_interval=0.002):
            stamp = self._refresh(None if anew else self._intact())
            copy = self.folder / stamp.name
            mark = copy.with_suffix(f".{os.urandom(8).hex()}")
            reading = FileLock(mark)
            reading.acquire()
        try:
            yield copy, stamp
        finally:
            reading.release()
            with suppress(OSError):
                mark.unlink()

    def _intact(self) -> Stamp | None:
        """None if the copy is missing, half written or damaged."""
        try:
            stamp = Stamp(*orjson.loads(self.stamp.read_bytes()))
            return stamp if stamp.files == self._fingerprint(self.folder / stamp.name) else None
        except (OSError, TypeError, ValueError):
            return None

    def _fingerprint(self, copy: Path) -> str:
        files = [file for file in os.scandir(copy) if file.name not in self.engine.SCRATCH]
        return digest(repr(sorted((f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files)))

    def _refresh(self, stamp: Stamp | None) -> Stamp:
        update = self.store.read(lambda graph: patch_since(graph, stamp) or _read(graph, None))
        old = self.folder / stamp.name if stamp and update.stale is not None else None
        read = self._sweep(keep=old)
        if stamp and old and stamp.revision == update.revision:
            return stamp
        copy = old if old and old.name not in read else self.folder / os.urandom(8).hex()
        if old and copy != old:
            shutil.copytree(old, copy, ignore=lambda *_: self.engine.SCRATCH)
        _remove(self.stamp)
        self.built |= old is None
        try:
            self.engine.load(copy, update.schema, update.stale or (), update.nodes, update.links)
        except ReqgraphError:
            raise
        except Exception as error:
            if old:
                return self._refresh(None)  # engines have many ways to report a damaged file
            _remove(copy)  # or on a full disk it would keep the room that a decision needs
            raise OSError(str(error)[:300]) from error
        done = Stamp(copy.name, self._fingerprint(copy), update.ontology, update.revision)
        self.stamp.write_bytes(orjson.dumps(list(done)))
        return done

    def _sweep(self, keep: Path | None) -> set[str]:
        """Delete what nobody needs any more, and name the copies that are being read."""
        others = [path for path in self.folder.iterdir() if path != keep]
        read = {mark.stem for mark in others if mark.is_file() and _held(mark)}
        for path in others:
            if path.stem not in read:
                _remove(path)
        return read


def patch_since(graph: Graph, stamp: Stamp | None) -> Update | None:
    """None if a copy with that stamp is too far behind to be patched."""
    revision, extensions = graph.revision(), extensions_of(graph)
    if not stamp or stamp.ontology != _ontology(extensions):
        return None
    if stamp.revision == revision:
        return Update(stamp.ontology, revision, read_schema(*extensions), set(), [], [])
    stale = graph.changes_since(stamp.revision)
    return None if stale is None or len(stale) > PATCH_LIMIT else _read(graph, stale)


def _read(graph: Graph, stale: set[str] | None) -> Update:
    nodes, links = graph.nodes(uris=stale, retired=None), graph.links(touching=stale, retired=None)
    ontology = _ontology(extensions_of(graph))
    return Update(ontology, graph.revision(), schema_of(graph), stale, nodes, links)


def _ontology(extensions: list[str]) -> str:
    return digest(repr((LAYOUT, CORE.read_text("utf-8"), extensions)))


def _held(mark: Path) -> bool:
    """The system frees the lock of a process that was killed."""
    try:
        with FileLock(mark, blocking=False):
            return False
    except Timeout:
        return True


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()
