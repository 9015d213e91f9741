"""What a database holds beside the records: indexes, the ontology and the root node."""

import os
from typing import NamedTuple

from neo4j import ManagedTransaction

from reqgraph.kg.property_graph import ROOT, TERM_PREFIX, of_schema
from reqgraph.ontology.schema import RG, Schema, read_schema

FORMAT = 1


class Root(NamedTuple):
    """The `Ontology` node. `number` counts reqgraph's commits, and `token` names the last.

    `changes` is the log of `revisions`. `terms` is a digest of the ontology's nodes as written.
    `items` is the number of the last commit that wrote any node but a decision.
    """

    format: int
    number: int
    token: str
    changes: str
    terms: str
    items: int | None = None


FIELDS = ", ".join(f"root.{name}" for name in Root._fields)


def read_root(transaction: ManagedTransaction) -> Root | None:
    query = f"MATCH (root:OntologyTerm {{uri: $uri}}) RETURN {FIELDS}"
    found = transaction.run(query, uri=ROOT).single()
    return Root(*found) if found else None


def lock(transaction: ManagedTransaction) -> Root:
    """Writers queue at the root node, which the first of them makes."""
    first = Root(FORMAT, 0, os.urandom(12).hex(), "[]", "")._asdict()
    query = (
        "MERGE (root:OntologyTerm {uri: $uri}) ON CREATE SET root += $first "
        "SET root.locked = true REMOVE root.locked"
    )
    transaction.run(query, uri=ROOT, first=first).consume()
    root = read_root(transaction)
    assert root
    return root


def unknown_terms(transaction: ManagedTransaction) -> set[str]:
    """The core's classes and relations that the last writer had and this release lacks."""
    query = "MATCH (n:OntologyClass|OntologyRelation) WHERE n.iri STARTS WITH $core RETURN n.name"
    found, schema = {str(name) for (name,) in transaction.run(query, core=RG)}, read_schema()
    return found - schema.classes.keys() - schema.relations.keys()


def create_indexes(transaction: ManagedTransaction) -> None:
    """Besides the store's own, one on the key of each class that people link and look up."""
    schema = read_schema()
    linked = {
        schema.classes[kind].labels[-2]
        for relation in schema.below("traceRelation")
        for kinds in schema.relations[relation].kinds
        for kind in kinds
    }
    for label in ("Resource", "OntologyTerm", "RejectedLink"):
        transaction.run(
            f"CREATE CONSTRAINT reqgraph_{label}_uri IF NOT EXISTS "
            f"FOR (n:{label}) REQUIRE n.uri IS UNIQUE"
        ).consume()
    indexed = [(label, "id") for label in sorted({*linked, "Decision"})]
    indexed += [
        ("Resource", "source"),
        ("RejectedLink", "linkSource"),
        ("RejectedLink", "linkTarget"),
    ]
    for label, key in indexed:
        transaction.run(
            f"CREATE INDEX reqgraph_{label}_{key} IF NOT EXISTS FOR (n:{label}) ON (n.{key})"
        ).consume()


def write_terms(transaction: ManagedTransaction, schema: Schema) -> None:
    graph = of_schema(schema)
    uris = [row["uri"] for rows in graph.vertices.values() for row in rows]
    ours = "MATCH (n:OntologyTerm) WHERE n.uri STARTS WITH $prefix "
    for query in (
        ours + "AND NOT n.uri IN $uris DETACH DELETE n",
        ours + f"MATCH (n)-[l:{'|'.join(graph.edges)}]->(:OntologyTerm) DELETE l",
    ):
        transaction.run(query, prefix=TERM_PREFIX, uris=uris).consume()
    for (_, label), rows in graph.vertices.items():
        query = (
            f"UNWIND $rows AS row MERGE (n:OntologyTerm {{uri: row.uri}}) SET n:{label}, n += row"
        )
        transaction.run(query, rows=rows).consume()
    for kind, edges in graph.edges.items():
        transaction.run(
            "UNWIND $edges AS edge MATCH (a:OntologyTerm {uri: edge[0]}), "
            f"(b:OntologyTerm {{uri: edge[1]}}) CREATE (a)-[:{kind}]->(b)",
            edges=edges,
        ).consume()
