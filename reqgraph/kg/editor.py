"""The only way that product code writes: checked against the ontology, with links kept settled."""

from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import UTC, datetime

from reqgraph.errors import ReqgraphError
from reqgraph.kg.links import Link, settle, without_prediction
from reqgraph.kg.store import Graph, Store, T, Transaction, ends_of, extensions_of, schema_of
from reqgraph.kg.views import labels
from reqgraph.ontology.batch import Node
from reqgraph.ontology.extension import check_extensions
from reqgraph.ontology.labels import LABELS
from reqgraph.ontology.validation import check_node, link_fault


class Editor:
    """What is already stored as given is not written again, so a repeated job changes nothing.

    `newly_suspect` has the ids of the live links that are suspect now and were not at its start.
    """

    def __init__(self, transaction: Transaction) -> None:
        self._transaction = transaction
        self.graph: Graph = transaction
        self.schema = schema_of(transaction)
        self.now = datetime.now(UTC).isoformat(timespec="seconds")
        self.newly_suspect: set[str] = set()
        self._once_suspect: set[str] = set()

    def put_nodes(self, nodes: Collection[Node]) -> None:
        stored = {n.uri: n for n in self.graph.nodes(uris=[n.uri for n in nodes], retired=None)}
        changed = [node for node in nodes if stored.get(node.uri) != node]
        for node in changed:
            check_node(self.schema, node)
        self._adopt([node for node in changed if node.kind == "Extension"])
        self._transaction.put_nodes([node for node in changed if node.kind != "Extension"])
        moved = [
            node.uri
            for node in changed
            if (old := stored.get(node.uri))
            and (old.kind, old.digest, old.retired) != (node.kind, node.digest, node.retired)
        ]
        links = self.graph.links(touching=moved, retired=None)
        # What was read from an earlier text says nothing of this one.
        read = {*LABELS, "hasReading", "hasRisk"}
        fresh = [without_prediction(link) if link.relation in read else link for link in links]
        self._put(fresh, {link.id: link for link in links})

    def put_links(self, links: Collection[Link]) -> None:
        """Store each link under the status that follows from it, or drop it if none does."""
        self._put(links, self.stored_links(link.id for link in links))

    def stored_links(self, ids: Iterable[str]) -> dict[str, Link]:
        return {link.id: link for link in self.graph.links(ids=list(ids), retired=None)}

    def delete_nodes(self, uris: Collection[str]) -> None:
        """For what a service computed. What people made is retired instead."""
        self._transaction.delete_links(self.graph.links(touching=uris, retired=None))
        self._transaction.delete_nodes(uris)

    def _put(self, links: Collection[Link], stored: Mapping[str, Link]) -> None:
        ends = ends_of(self.graph, links)
        changed, dropped = [], []
        for link in links:
            source, target, old = ends.get(link.source), ends.get(link.target), stored.get(link.id)
            if source is None or target is None:
                raise ReqgraphError(
                    f"An end of {link.source} {link.relation} {link.target} is missing."
                )
            if old and old[:4] != link[:4]:
                raise ReqgraphError(f"Two different links have the id {link.id}.")
            if fault := link_fault(self.schema, source, link.relation, target):
                raise ReqgraphError(f"The ontology does not allow a link: {fault}.")
            settled = settle(self.schema, link, source, target)
            if settled is None:
                dropped.extend([old] if old else [])
            elif settled.status == "proposed" and not self.schema.relations[link.relation].twin:
                raise ReqgraphError(f"{link.relation} has no twin, so it cannot be proposed.")
            elif settled != old:
                changed.append(settled)
            self._note_suspicion(link.id, old, settled)
        self._transaction.put_links(changed)
        self._transaction.delete_links(dropped)

    def _note_suspicion(self, link_id: str, old: Link | None, new: Link | None) -> None:
        if old and old.suspect and not old.retired and link_id not in self.newly_suspect:
            self._once_suspect.add(link_id)
        if new and new.suspect and not new.retired and link_id not in self._once_suspect:
            self.newly_suspect.add(link_id)
        else:
            self.newly_suspect.discard(link_id)

    def _adopt(self, extensions: list[Node]) -> None:
        """All that is stored must still be valid under the new schema, and appear as it says."""
        if not extensions:
            return
        old, nodes, links = (
            self.schema,
            self.graph.nodes(retired=None),
            self.graph.links(retired=None),
        )
        self._transaction.put_nodes(extensions)
        self.schema = check_extensions(*extensions_of(self.graph))
        try:
            for node in nodes:
                check_node(self.schema, node)
            self._transaction.put_nodes(
                [n for n in nodes if labels(old, n) != labels(self.schema, n)]
            )
            self._put(links, {link.id: link for link in links})
        except ReqgraphError as error:
            raise ReqgraphError(f"The graph needs the extension as it was. {error}") from error


def edit(store: Store, work: Callable[[Editor], T]) -> T:
    """Write to a project that exists. A bare write would make one."""
    store.read(lambda graph: None)
    return store.write(lambda transaction: work(Editor(transaction)))
