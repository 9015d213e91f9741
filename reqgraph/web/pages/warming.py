"""Working out beforehand what the pages will ask of a large graph."""

import gc

from reqgraph.kg.store import Graph
from reqgraph.project.names import names_of
from reqgraph.project.sources.versions import earlier_texts
from reqgraph.project.views.ontology import change_records, ontology
from reqgraph.project.views.overview import overview
from reqgraph.project.views.searching import facets, matching
from reqgraph.project.views.waiting import backlog
from reqgraph.services.matrix.matrix import matrix_excerpt
from reqgraph.services.poset.approved import implemented


def warm(graph: Graph) -> None:
    for view in (names_of, backlog, overview, facets, earlier_texts, ontology, change_records):
        view(graph)
    matching(graph, "")
    matrix_excerpt(graph, False, 0, 1)
    implemented(graph)
    gc.freeze()  # else each full collection walks all of that, and stalls a request
