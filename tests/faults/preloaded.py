"""What the fork server loads once for all children."""

import gc
from importlib import import_module

from faults.small import SERVICES

from reqgraph.ontology.schema import read_schema
from reqgraph.services import service

for name in ("pytest", "hypothesis", "faults.parsers", "reqgraph.kg.neo4j.store"):
    import_module(name)
for name in ("code", "table", "reqif", "document.markdown", "document.word"):
    import_module(f"reqgraph.loaders.{name}")
import_module("reqgraph.project.sources.intake")
for found in map(service.SERVICES.get, SERVICES):
    found.load(next(iter(found.methods)))
read_schema()
gc.freeze()
