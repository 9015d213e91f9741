"""Neo4j as the record."""
