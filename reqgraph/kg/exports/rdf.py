"""The whole graph, with its ontology, as RDF."""

from itertools import chain
from pathlib import Path

from pyoxigraph import RdfFormat, serialize

from reqgraph.errors import ReqgraphError
from reqgraph.kg.store import Graph, schema_of
from reqgraph.kg.views import quads
from reqgraph.ontology.schema import PREFIXES

FORMATS = {".ttl": RdfFormat.TURTLE, ".nt": RdfFormat.N_TRIPLES}


def export_rdf(graph: Graph, path: Path) -> bytes:
    """The content for `path`, in the format that its suffix names."""
    form = FORMATS.get(path.suffix.lower())
    if form is None:
        raise ReqgraphError(f"{path}: the name must end in {' or '.join(FORMATS)}.")
    schema = schema_of(graph)
    data = quads(schema, graph.nodes(retired=None), graph.links(retired=None))
    return serialize(chain(schema.axioms, data), format=form, prefixes=PREFIXES) or b""
