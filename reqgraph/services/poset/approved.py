"""The poset over the links that people declared or approved."""

from reqgraph.kg.links import FACTS
from reqgraph.kg.store import Graph, ends_of, schema_of
from reqgraph.ontology.batch import Batch
from reqgraph.progress import Progress
from reqgraph.services.poset.concepts import add_poset
from reqgraph.services.service import Options


def build(graph: Graph, options: Options, progress: Progress) -> Batch:
    links = graph.links(relations=schema_of(graph).below("implementedBy"), statuses=FACTS)
    batch, ends = Batch(), ends_of(graph, links)
    if links:
        requirements = [ends[uri] for uri in sorted({link.source for link in links})]
        code = [ends[uri] for uri in sorted({link.target for link in links})]
        context = [(link.source, link.target) for link in links]
        add_poset(batch, "poset", "approved", requirements, code, context)
    return batch
