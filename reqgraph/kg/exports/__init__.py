"""The graph as a file, in the format that the file's suffix names."""

from pathlib import Path
from pkgutil import resolve_name

from reqgraph.errors import ReqgraphError
from reqgraph.kg.store import Graph

# Each is a function of the graph and the path that returns the content.
WRITERS = {
    ".ttl": "rdf:export_rdf",
    ".nt": "rdf:export_rdf",
    ".jsonld": "rdf:export_rdf",
    ".rdf": "rdf:export_rdf",
    ".owl": "rdf:export_rdf",
    ".graphml": "graphml:export_graphml",
    ".csv": "tables:export_csv",
    ".xlsx": "workbook:export_workbook",
    ".reqif": "reqif:export_reqif",
    ".reqifz": "reqif:export_reqif",
}


def export(graph: Graph, path: Path) -> bytes:
    if (writer := WRITERS.get(path.suffix.lower())) is None:
        raise ReqgraphError(f"{path}: the name must end in one of {', '.join(WRITERS)}.")
    content: bytes = resolve_name(f"{__name__}.{writer}")(graph, path)
    return content
