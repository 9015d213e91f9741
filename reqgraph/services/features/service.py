"""The service `features`: `refersTo` links, and a short queue of changes to the ontology."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np
import orjson

from reqgraph.errors import MissingModelError
from reqgraph.kg.decisions import verdicts
from reqgraph.kg.domain import change_of, checked, read_domain
from reqgraph.kg.links import FACTS, Link
from reqgraph.kg.store import Graph, requirements_of
from reqgraph.ontology.batch import Batch, Node, file_order, wording
from reqgraph.ontology.domain import Domain
from reqgraph.progress import Progress
from reqgraph.services.cache import Cache
from reqgraph.services.depend.likeness import Likeness
from reqgraph.services.depend.related import members_of
from reqgraph.services.features.alignment import align
from reqgraph.services.features.phrases import find_phrases
from reqgraph.services.features.relations import mutual_links, propose_relations
from reqgraph.services.features.terms import PROPOSER, areas_of, propose_terms
from reqgraph.services.service import Options
from reqgraph.services.text.encoder import Encoder
from reqgraph.services.text.terms import language_of
from reqgraph.services.text.vectors import Array

TERMS, RELATIONS = 15, 4  # changes at a time; deciding on some brings up the next


def propose(graph: Graph, options: Options, progress: Progress) -> Batch:
    domain, batch = read_domain(graph), Batch()
    schema = domain.schema
    requirements = requirements_of(graph)
    reviews = sorted(graph.nodes(kinds=["Review"]), key=file_order)
    items = {node.uri: node for node in (*requirements, *reviews)}
    if not items:
        return Batch(
            notes=["features needs requirements or reviews: add some with `reqgraph import`."]
        )
    links = graph.links(relations=schema.below("requirementRelation"))
    features = _aligned(graph, requirements, domain, links, batch, options, progress)

    def encode(names: Sequence[str]) -> Array:
        try:
            return Encoder(options.cache).vectors(names)
        except MissingModelError as error:
            batch.notes = batch.notes or [f"Only words were compared, which finds less. {error}"]
            return np.zeros((len(names), 1))

    progress("Finding terms", 0, 1)
    if language_of(map(wording, list(items.values())[:: len(items) // 1_000 + 1])) == "english":
        products = [node.text("name") or node.id for node in graph.nodes(kinds=["App"])]
        named = _named(graph, reviews)
        phrases = find_phrases(requirements, reviews, named, products, Cache(options.cache))
    else:
        phrases = {}
        batch.notes.append("New terms are proposed only from English texts.")
    changes = graph.nodes(kinds=["OntologyChange"])
    decided = verdicts(graph, [node.id for node in changes])
    past = [change_of(node) for node in changes if node.id in decided or node.part != PROPOSER]
    titles = {node.uri: node.text("title") for node in graph.nodes(kinds=["Section"])}
    outline = graph.links(relations=["isPartOf"], statuses=FACTS)
    areas = areas_of(
        requirements, {k.source: titles[k.target] for k in outline if k.target in titles}
    )
    terms = propose_terms(phrases, domain, past, items, features, areas, encode, TERMS)
    closed = {change.id for change in past}
    relations = (
        p for p in propose_relations(links, features, domain, items) if p.change.id not in closed
    )
    proposals = [*terms, *islice(relations, RELATIONS)]
    batch.nodes = checked(graph, proposals, PROPOSER, replacing=True).nodes
    if batch.nodes:
        count = len(batch.nodes)
        batch.notes.append(f"Changes to the ontology: {count}. See `reqgraph list changes`.")
    progress("Finding terms", 1, 1)
    return batch


def _aligned(
    graph: Graph,
    requirements: Sequence[Node],
    domain: Domain,
    links: Sequence[Link],
    batch: Batch,
    options: Options,
    progress: Progress,
) -> Mapping[str, list[str]]:
    """Adds the links to `batch`, and gives each requirement's likely features."""
    described = [
        node._replace(
            properties={"title": ", ".join((t.name, *t.synonyms)), "text": node.text("text")}
        )
        for node in graph.nodes(uris=domain.terms)
        if (t := domain.terms[node.uri]).kind != "Service"
    ]
    if not described or not requirements:
        return {}
    nodes = [*requirements, *described]
    likeness = Likeness(nodes, options, progress)
    known = graph.links(relations=["refersTo"], statuses=[*FACTS, "rejected"])
    claims = align(nodes, len(requirements), domain, known, likeness)
    places = {node.uri: at for at, node in enumerate(requirements)}
    members = members_of([*claims, *(link for link in known if link.status in FACTS)], places)
    batch.links += [*claims, *mutual_links(nodes, members, domain, links, likeness)]
    batch.notes += likeness.notes
    features = defaultdict(list)
    for uri, rows in members.items():
        for row in rows:
            features[nodes[row].uri].append(uri)
    return features


def _named(graph: Graph, reviews: Sequence[Node]) -> dict[str, list[str]]:
    """The features that `reviews` found in each review, if it has run."""
    if not reviews:
        return {}
    readings = {node.uri: node.text("features") for node in graph.nodes(kinds=["Reading"])}
    return {
        link.source: orjson.loads(named)
        for link in graph.links(relations=["hasReading"])
        if (named := readings.get(link.target))
    }
