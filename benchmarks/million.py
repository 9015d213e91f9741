"""Fill an empty Neo4j database with a million requirements, and try the commands on it.

    REQGRAPH_NEO4J_URI=... REQGRAPH_NEO4J_PASSWORD=... python benchmarks/million.py DATA_FOLDER

They go in through the store, 50,000 to a transaction, each with a link to an earlier one.
A command is stopped after a minute.
"""

import sys
import tempfile
import time
from pathlib import Path

from inputs import requirement_texts, write_table
from timing import REQGRAPH, timed

from reqgraph.kg.links import basis_of, new_link
from reqgraph.kg.stores import configured_server, open_store
from reqgraph.ontology.batch import Node, digest, node_uri
from reqgraph.ontology.schema import read_schema

NODES, SOURCE, PATIENCE = 1_000_000, 50_000, 60


def main(data):
    store = open_store(None, configured_server() or sys.exit(__doc__))
    if store.exists():
        sys.exit("The database must be empty.")
    texts, schema = requirement_texts(data, SOURCE), read_schema()

    def node(number):
        key, source, text = f"R-{number}", f"part{number // SOURCE}.csv", texts[number % SOURCE]
        where = node_uri(source, "", key), "Requirement", key, source, "", digest(text)
        return Node(*where, properties={"text": text, "row": number % SOURCE})

    def link(lower):
        upper = node(int(lower.id[2:]) // 6)
        stated = {"stated_in": {lower.source: ""}, "stated_basis": basis_of(lower, upper)}
        return new_link(schema, lower.uri, "requires", upper.uri)._replace(
            status="declared", **stated
        )

    started = time.perf_counter()
    for first in range(1, NODES, SOURCE):
        nodes = list(map(node, range(first - (first == 1), first + SOURCE)))
        links = [link(lower) for lower in nodes if lower.id != "R-0"]
        store.write(lambda t, nodes=nodes, links=links: (t.put_nodes(nodes), t.put_links(links)))
    print(f"{'load':44}{time.perf_counter() - started:7.1f} s", flush=True)
    path = "MATCH (:Requirement {id: 'R-999999'})-[:REQUIRES*]->(p) RETURN p.id"
    count = "MATCH (r:Requirement) WHERE NOT (r)<-[:REQUIRES]-() RETURN count(r)"
    with tempfile.TemporaryDirectory() as scratch:
        more = write_table(Path(scratch, "more.csv"), [("id", "text"), ("N-1", "It shall beep.")])
        for name, *command in (
            ("Cypher, a path from a key", "cypher", path),
            ("Cypher, over all requirements", "cypher", count),
            ("show", "show", "R-5000"),
            ("impact", "impact", "R-500"),
            ("link", "link", "R-7", "triggers", "R-9"),
            ("approve", "approve", links[0].id),
            ("status", "status"),
            ("import of one row", "import", more),
            ("SPARQL, first", "sparql", "ASK { ?r a rg:Requirement }"),
        ):
            seconds, megabytes = timed([REQGRAPH, *command], scratch, PATIENCE)
            stopped = ", stopped" * (seconds >= PATIENCE)
            print(f"{name:44}{seconds:7.1f} s{megabytes:7.0f} MB{stopped}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
