"""The SPARQL copy in a warm worker's memory, where Oxigraph is four times as fast as on disk."""

from contextlib import suppress

import pyoxigraph

from reqgraph.kg.query.copies import Copies, Stamp, patch_since
from reqgraph.kg.query.sparql import patch
from reqgraph.kg.store import Store

LARGEST = 200 << 20  # bytes on disk; in memory a copy takes about five times as much


class Mirror:
    def __init__(self, quads: pyoxigraph.Store, stamp: Stamp) -> None:
        self.quads, self._stamp = quads, stamp

    def catch_up(self, store: Store) -> bool:
        """False if it is too far behind, and so of no more use."""
        update = store.read(lambda graph: patch_since(graph, self._stamp))
        if update and update.revision != self._stamp.revision:
            patch(self.quads, update.schema, update.stale or (), update.nodes, update.links)
            self._stamp = self._stamp._replace(revision=update.revision)
        return update is not None


def mirror_of(copies: Copies) -> Mirror | None:
    """None if the copy is too large. If it is damaged, the query that meets that rebuilds it."""
    with copies.current() as (path, stamp), suppress(OSError, RuntimeError):
        if sum(file.stat().st_size for file in path.iterdir()) <= LARGEST:
            quads = pyoxigraph.Store()
            quads.bulk_extend(pyoxigraph.Store.read_only(str(path)))
            return Mirror(quads, stamp)
    return None
