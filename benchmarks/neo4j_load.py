"""Load one graph into an empty Neo4j database in several ways, and time each.

    REQGRAPH_NEO4J_URI=... REQGRAPH_NEO4J_PASSWORD=... python benchmarks/neo4j_load.py [ROUNDS]

It needs the extra `benchmarks`. Every way meets the same constraints and indexes. Only the load is
timed, and the first round warms the server up.
"""

import gc
import random
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import redirect_stdout
from statistics import median

import rdflib
from neo4j import GraphDatabase
from rdflib_neo4j import HANDLE_VOCAB_URI_STRATEGY, Neo4jStore, Neo4jStoreConfig

from reqgraph import Project
from reqgraph.kg.links import basis_of, new_link
from reqgraph.kg.property_graph import of_records
from reqgraph.kg.stores import configured_server, open_store
from reqgraph.kg.views import LINK_PREFIX, link_properties
from reqgraph.ontology.batch import Node, digest, node_uri
from reqgraph.ontology.schema import RG, read_schema

NODES, EDGES, BATCH = 50_000, 300_000, 10_000
RELATIONS = ("requires", "refines", "triggers")


def make_graph():
    chance, schema = random.Random(0), read_schema()
    words = [f"{chance.getrandbits(24):x}" for _ in range(5_000)]
    nodes = []
    for row in range(NODES):
        key, text = f"R-{row}", " ".join(chance.choices(words, k=16))
        where = (node_uri("spec.csv", "", key), "Requirement", key, "spec.csv", "", digest(text))
        nodes.append(Node(*where, properties={"text": text, "row": row}))
    links = {}
    while len(links) < EDGES:
        source, target = chance.sample(nodes, 2)
        link = new_link(schema, source.uri, chance.choice(RELATIONS), target.uri)
        stated = {"stated_in": {"links.csv": f"row {len(links)}"}, "status": "declared"}
        links[link.id] = link._replace(stated_basis=basis_of(source, target), **stated)
    return nodes, list(links.values())


def main(rounds):
    server = configured_server() or sys.exit(__doc__)
    driver = GraphDatabase.driver(server.uri, auth=(server.user, server.password))
    session = driver.session(database=server.database)
    if session.run("MATCH (n) RETURN count(n)").single()[0]:
        sys.exit("The database must be empty: this deletes everything in it between loads.")
    nodes, links = make_graph()
    ready = of_records(read_schema(), nodes, links)
    scratch = tempfile.TemporaryDirectory()

    def fill(transaction):
        transaction.put_nodes(nodes)
        transaction.put_links(links)

    def unwind():
        """The same nodes, edges and properties, made ready beforehand; one commit a batch."""
        jobs = [
            (f"CREATE (n:{':'.join(labels)}) SET n = row", rows)
            for labels, rows in ready.vertices.items()
        ]
        ends = "MATCH (a:Resource {uri: row[0]}), (b:Resource {uri: row[1]})"
        jobs += [
            (f"{ends} CREATE (a)-[l:{kind}]->(b) SET l = row[2]", rows)
            for kind, rows in ready.edges.items()
        ]
        for query, rows in jobs:
            for at in range(0, len(rows), BATCH):
                session.run(f"UNWIND $rows AS row {query}", rows=rows[at : at + BATCH]).consume()

    term, rg = rdflib.URIRef, rdflib.Namespace(RG)
    bare = [(term(node.uri), rdflib.RDF.type, rg.Requirement) for node in nodes]
    for row in ready.vertices["Requirement", "Resource"]:
        values = ((name, value) for name, value in row.items() if name != "uri")
        bare += [(term(row["uri"]), rg[name], rdflib.Literal(value)) for name, value in values]
    bare += [(term(link.source), rg[link.relation], term(link.target)) for link in links]
    bare.sort(key=lambda triple: str(triple[0]))  # it wants a subject's triples together
    whole = list(bare)
    for link in links:  # an edge's properties, as in reqgraph's own RDF
        holder = term(LINK_PREFIX + link.id)
        whole += [
            (holder, rg.linkSource, term(link.source)),
            (holder, rg.linkTarget, term(link.target)),
        ]
        whole += [(holder, rg[k], rdflib.Literal(v)) for k, v in link_properties(link).items()]

    def with_rdflib(triples):
        login = {"uri": server.uri, "database": server.database or "neo4j", "user": server.user}
        config = Neo4jStoreConfig(
            auth_data=login | {"pwd": server.password},
            handle_vocab_uri_strategy=HANDLE_VOCAB_URI_STRATEGY.IGNORE,
            batching=True,
            batch_size=BATCH,
        )
        with redirect_stdout(sys.stderr):
            graph = rdflib.Graph(store=Neo4jStore(config=config))
            for triple in triples:
                graph.add(triple)
            graph.close(True)

    open_store(Project(scratch.name).folder, None).write(fill)
    ways = {
        "reqgraph's store, one transaction": lambda: open_store(None, server).write(fill),
        "bare UNWIND": unwind,
        "rdflib-neo4j": lambda: with_rdflib(whole),
        "rdflib-neo4j, no edge properties": lambda: with_rdflib(bare),
        "reqgraph copy: read, check, load": lambda: Project(scratch.name).copy("neo4j"),
    }
    gc.freeze()  # the prepared graphs are no part of any way's work
    seconds = defaultdict(list)
    for _ in range(rounds + 1):
        for name, load in ways.items():
            started = time.perf_counter()
            load()
            seconds[name].append(time.perf_counter() - started)
            loaded = session.run("MATCH (:Requirement)-[l]->() RETURN count(l)").single()[0]
            assert loaded == EDGES, f"{name} loaded {loaded} edges"
            session.run("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS").consume()
            print(f"{name}: {seconds[name][-1]:.1f} s", file=sys.stderr)
    for name, times in seconds.items():
        print(f"{name:36}{median(times[1:]):7.1f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 3)
