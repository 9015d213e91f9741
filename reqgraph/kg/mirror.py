"""A store whose reads come from memory, for a process that stays up."""

import gc
from collections.abc import Callable, Collection
from contextlib import suppress
from threading import Lock
from typing import Any, cast

from reqgraph.errors import ReqgraphError
from reqgraph.kg.links import Link
from reqgraph.kg.snapshot import Snapshot
from reqgraph.kg.store import Graph, Names, Store, T, Transaction
from reqgraph.ontology.batch import Node

PATCH_LIMIT = 20_000  # nodes; looking up more, each with its links, is slower than reading all


class Mirror:
    """Each read first asks the store what changed, so it never misses another writer's commit."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._snapshot = Snapshot()
        self._lock = Lock()  # so that the snapshot only moves forward, and writers take turns

    def exists(self) -> bool:
        return self.store.exists()

    def read(self, work: Callable[[Graph], T]) -> T:
        if self.store.read(lambda graph: graph.revision()) != self._snapshot.revision():
            with self._lock:
                self.store.survey(self._follow)  # the bulk, without holding up other writers
                self.store.read(self._follow)
        return work(self._snapshot)

    survey = read

    def write(self, work: Callable[[Transaction], T]) -> T:
        def both(transaction: Transaction) -> T:
            return work(cast(Transaction, _WriteThrough(transaction, self._follow(transaction))))

        with self._lock:
            result = self.store.write(both)
            # Readers must not need the lock while the next writer waits with it for an import.
            with suppress(ReqgraphError):
                self.store.read(self._follow)
            return result

    def _follow(self, graph: Graph) -> Snapshot:
        old, revision = self._snapshot, graph.revision()
        if revision == old.revision():
            return old
        stale = graph.changes_since(old.revision())
        if stale is not None and len(stale) > PATCH_LIMIT:
            stale = None
        now, before = _around(graph, stale), _around(old, stale)
        self._snapshot = old.after(revision, now, [record[0] for record in before])
        if stale is None:
            gc.freeze()  # else every full collection walks the graph, and stalls a request
        return self._snapshot


def _around(graph: Graph, uris: Names) -> list[Node | Link]:
    return [*graph.nodes(uris=uris, retired=None), *graph.links(touching=uris, retired=None)]


class _WriteThrough:
    """Writes go to the store and to a snapshot of its own, which answers the reads."""

    def __init__(self, transaction: Transaction, snapshot: Snapshot) -> None:
        self._transaction, self._snapshot = transaction, snapshot

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transaction if name == "changes_since" else self._snapshot, name)

    def put_nodes(self, nodes: Collection[Node]) -> None:
        self._apply(self._transaction.put_nodes, nodes, nodes)

    def put_links(self, links: Collection[Link]) -> None:
        self._apply(self._transaction.put_links, links, links)

    def delete_nodes(self, uris: Collection[str]) -> None:
        self._apply(self._transaction.delete_nodes, uris, (), uris)

    def delete_links(self, links: Collection[Link]) -> None:
        self._apply(self._transaction.delete_links, links, (), [link.id for link in links])

    def _apply(
        self,
        write: Callable[[Any], None],
        given: Collection[object],
        put: Collection[Node | Link],
        gone: Collection[str] = (),
    ) -> None:
        if given:
            write(given)
            self._snapshot = self._snapshot.after(self._snapshot.revision(), put, gone)
