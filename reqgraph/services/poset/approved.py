"""The poset over the links that people declared or approved."""

from reqgraph.kg.links import FACTS, Link
from reqgraph.kg.store import Graph, Names, ends_of, remembered, schema_of
from reqgraph.ontology.batch import Batch
from reqgraph.progress import Progress
from reqgraph.services.drawings import related_first
from reqgraph.services.poset.concepts import add_poset
from reqgraph.services.service import Options


def build(graph: Graph, options: Options, progress: Progress) -> Batch:
    return poset_over(graph, None)


@remembered
def implemented(graph: Graph) -> list[str]:
    """The requirements that have code, with those that share some together."""
    pairs = [(link.source, link.target) for link in _facts(graph, None)]
    requirements = {source for source, _ in pairs}
    return [uri for uri in related_first(pairs) if uri in requirements]


def poset_over(graph: Graph, uris: Names) -> Batch:
    """Of these requirements, or of all."""
    links = _facts(graph, uris)
    batch, ends = Batch(), ends_of(graph, links)
    if links:
        requirements = [ends[uri] for uri in sorted({link.source for link in links})]
        code = [ends[uri] for uri in sorted({link.target for link in links})]
        context = [(link.source, link.target) for link in links]
        add_poset(batch, "poset", "approved", requirements, code, context)
    return batch


def _facts(graph: Graph, uris: Names) -> list[Link]:
    relations = schema_of(graph).below("implementedBy")
    return graph.links(relations=relations, statuses=FACTS, touching=uris)
