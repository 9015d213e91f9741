"""Batched writes to Neo4j. Labels and properties that people added stay."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import Any

from neo4j import ManagedTransaction

from reqgraph.errors import ReqgraphError
from reqgraph.kg.links import Link
from reqgraph.kg.neo4j.connection import Connection
from reqgraph.kg.neo4j.layout import Root, write_terms
from reqgraph.kg.neo4j.reading import Reader
from reqgraph.kg.neo4j.revisions import logged
from reqgraph.kg.property_graph import ROOT, PropertyGraph, of_records, relationship_type
from reqgraph.kg.views import LINK_PREFIX, link_values
from reqgraph.ontology.batch import NODE_PREFIX, Node, digest
from reqgraph.ontology.schema import read_schema

BATCH = 10_000
LINK_KEYS = {*link_values(Link("", "", "", "")), "uri", "name", "linkSource", "linkTarget"}


class Writer(Reader):
    def __init__(self, connection: Connection, transaction: ManagedTransaction, root: Root) -> None:
        super().__init__(connection, transaction, root)
        self._touched: set[str] = set()
        self._items = False  # whether a node other than a decision was written
        self._unlinked: set[str] = set()  # made in this transaction, and with no link yet
        self._element_ids: dict[str, str] = {}
        self._labels = set(self.schema.classes)  # with those of an extension that is replaced

    def rows(self, query: str, /, **parameters: Any) -> list[Any]:
        """The lock keeps other writers out."""
        return list(self.transaction.run(query, parameters))

    def put_nodes(self, nodes: Collection[Node]) -> None:
        found = "UNWIND $rows AS uri MATCH (n:Resource {uri: uri}) RETURN uri, labels(n), keys(n)"
        stored = {row[0]: row[1:] for row in self._batches(found, [node.uri for node in nodes])}
        if any(not uri.startswith(NODE_PREFIX) for uri in stored):
            raise ReqgraphError("reqgraph does not change a node that it did not make.")
        extensions = [node for node in nodes if node.kind == "Extension"]
        schema = read_schema() if len(extensions) == len(nodes) else self.schema
        updates = defaultdict(list)
        for labels, rows in of_records(schema, nodes, ()).vertices.items():
            new = [row for row in rows if row["uri"] not in stored]
            create = f"UNWIND $rows AS row CREATE (n:{':'.join(labels)}) SET n = row "
            made = self._batches(create + "RETURN collect(elementId(n))", new)
            uris = [str(row["uri"]) for row in new]
            self._element_ids.update(zip(uris, (i for (ids,) in made for i in ids), strict=True))
            self._unlinked.update(uris)
            for row in rows:
                if old := stored.get(row["uri"]):
                    gone = tuple(sorted(self._labels.intersection(old[0]).difference(labels)))
                    ours = {"was", *schema.classes[str(row["class"])].properties}
                    emptied = dict.fromkeys(ours.intersection(old[1]))
                    updates[labels, gone].append(emptied | row)
        for (labels, gone), changed in updates.items():
            self._batches(
                "UNWIND $rows AS row MATCH (n:Resource {uri: row.uri}) "
                f"SET n += row, n:{':'.join(labels)}" + f" REMOVE n:{':'.join(gone)}" * bool(gone),
                changed,
            )
        self._touch(node.uri for node in nodes)
        self._items |= any(node.kind != "Decision" for node in nodes)
        if extensions:
            del self.schema

    def put_links(self, links: Collection[Link]) -> None:
        unlinked = self._unlinked
        added = self._take([k for k in links if not (k.source in unlinked or k.target in unlinked)])
        ends = {link.source for link in links} | {link.target for link in links}
        unlinked -= ends
        found = "UNWIND $rows AS uri MATCH (n:Resource {uri: uri}) RETURN uri, elementId(n)"
        self._element_ids.update(
            map(tuple, self._batches(found, list(ends - self._element_ids.keys())))
        )
        graph = of_records(self.schema, (), links)
        edges = (values for group in graph.edges.values() for _, _, values in group)
        for values in chain(edges, *graph.vertices.values()) if added else ():
            values |= added.get(values["id"], {})
        self._create(graph)
        self._touch(link.source for link in links)

    def delete_nodes(self, uris: Collection[str]) -> None:
        self._batches(
            "UNWIND $rows AS uri MATCH (n:Resource {uri: uri}) DETACH DELETE n", list(uris)
        )
        self._touch(uris)
        self._items |= bool(uris)

    def delete_links(self, links: Collection[Link]) -> None:
        self._take(links)
        self._touch(link.source for link in links)

    def finish(self) -> bool:
        """Log the commit, and show the ontology as it now is. False if nothing was written."""
        if not self._touched:
            return False
        terms = digest(repr(self.schema.axioms))
        if terms != self.root.terms:
            write_terms(self.transaction, self.schema)
        root = self.root._replace(
            number=self.root.number + 1,
            token=os.urandom(12).hex(),
            changes=logged(self.root, self._touched),
            terms=terms,
            items=self.root.number + 1 if self._items else self.root.items,
        )
        self.rows(
            "MATCH (root:OntologyTerm {uri: $uri}) SET root += $new", uri=ROOT, new=root._asdict()
        )
        return True

    def _touch(self, uris: Iterable[str]) -> None:
        self._touched.update(uris)
        self.results.clear()

    def _take(self, links: Collection[Link]) -> dict[object, dict[str, Any]]:
        """Delete links, and edges drawn by hand that say the same. Returns, by link, the
        properties that people had added."""
        rows = [
            (k.source, k.target, k.id, relationship_type(k.relation), self._symmetric(k))
            for k in links
        ]
        delete = " WITH row, l, properties(l) AS had {} DELETE l RETURN row[2], had"
        taken = self._batches(
            "UNWIND $rows AS row MATCH (a:Resource {uri: row[0]}), (b:Resource {uri: row[1]}) "
            "MATCH (a)-[l]-(b) WHERE l.id = row[2] OR (l.relationName IS NULL "
            "AND type(l) = row[3] AND (row[4] OR startNode(l) = a))" + delete.format(""),
            rows,
        )
        rejected = f"UNWIND $rows AS row MATCH (l:RejectedLink {{uri: '{LINK_PREFIX}' + row[2]}})"
        added: dict[object, dict[str, Any]] = {}
        for link_id, had in taken + self._batches(rejected + delete.format("DETACH"), rows):
            if theirs := {name: value for name, value in had.items() if name not in LINK_KEYS}:
                added[link_id] = added.get(link_id, {}) | theirs
        return added

    def _symmetric(self, link: Link) -> bool:
        return (
            link.relation in self.schema.relations
            and self.schema.relations[link.relation].symmetric
        )

    def _create(self, graph: PropertyGraph) -> None:
        for rows in graph.vertices.values():
            self._batches("UNWIND $rows AS row CREATE (l:RejectedLink) SET l = row", rows)
        places = self._element_ids
        for kind, edges in graph.edges.items():
            self._batches(
                "UNWIND $rows AS row MATCH (a) WHERE elementId(a) = row[0] "
                f"MATCH (b) WHERE elementId(b) = row[1] CREATE (a)-[l:{kind}]->(b) SET l = row[2]",
                [(places[source], places[target], values) for source, target, values in edges],
            )

    def _batches(self, query: str, rows: Sequence[object]) -> list[Any]:
        starts = range(0, len(rows), BATCH)
        return [found for at in starts for found in self.rows(query, rows=rows[at : at + BATCH])]
