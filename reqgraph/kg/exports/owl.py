"""The domain ontology alone, as OWL classes for an ontology editor, and HermiT's view of it."""

import shutil
from collections.abc import Iterator
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, RdfFormat, serialize

from reqgraph.errors import ReqgraphError
from reqgraph.kg.domain import read_domain
from reqgraph.kg.exports.rdf import FORMATS, NOT_IN_XML
from reqgraph.kg.links import FACTS
from reqgraph.kg.store import Graph, schema_of
from reqgraph.kg.views import TYPE, quads
from reqgraph.ontology.domain import HIERARCHY
from reqgraph.ontology.schema import OWL, PREFIXES, RDFS, RG, SKOS

NAMESPACE = "urn:reqgraph:domain#"
REASONED = 5_000  # terms; HermiT has no time limit


def export_owl(graph: Graph, path: Path, version: int) -> bytes:
    if (form := FORMATS.get(path.suffix.lower())) is None:
        raise ReqgraphError(f"{path}: the name must end in one of {', '.join(FORMATS)}.")
    return serialize(_classes(graph, version), format=form, prefixes=PREFIXES) or b""


def _classes(graph: Graph, version: int) -> Iterator[Quad]:
    """An imported term keeps its IRI. A relation is a restriction: each A has it to some B."""
    domain, blanks = read_domain(graph), count()
    nodes = {node.uri: node for node in graph.nodes(uris=domain.terms)}
    iris = {
        uri: NamedNode(quote(n.part + n.id if n.source else NAMESPACE + quote(n.id), ":/#%?=&@~"))
        for uri, n in nodes.items()
    }

    def said(
        subject: NamedNode | BlankNode, predicate: str, value: str | NamedNode | BlankNode
    ) -> Quad:
        target = Literal(NOT_IN_XML.sub("\ufffd", value)) if isinstance(value, str) else value
        return Quad(subject, NamedNode(predicate), target)

    yield Quad(top := NamedNode(NAMESPACE[:-1]), TYPE, NamedNode(OWL + "Ontology"))
    yield said(top, OWL + "versionInfo", str(version))
    for name in ("altLabel", "definition"):
        yield Quad(NamedNode(SKOS + name), TYPE, NamedNode(OWL + "AnnotationProperty"))
    for uri, term in domain.terms.items():
        yield Quad(iris[uri], TYPE, NamedNode(OWL + "Class"))
        yield said(iris[uri], RDFS + "label", term.name)
        if term.kind == "Service":
            yield Quad(service := NamedNode(RG + "Service"), TYPE, NamedNode(OWL + "Class"))
            yield said(iris[uri], RDFS + "subClassOf", service)
        yield from (said(iris[uri], SKOS + "altLabel", other) for other in term.synonyms)
        yield from (said(iris[uri], SKOS + "definition", t) for t in [nodes[uri].text("text")] if t)
        yield from (
            said(iris[uri], RDFS + "subClassOf", iris[p]) for p in domain.parents.get(uri, ())
        )
    for source, relation, target in sorted(domain.links):
        if source in iris and relation not in HIERARCHY:
            kind, blank = (
                NamedNode(domain.schema.relations[relation].iri),
                BlankNode(f"r{next(blanks)}"),
            )
            yield Quad(kind, TYPE, NamedNode(OWL + "ObjectProperty"))
            yield said(iris[source], RDFS + "subClassOf", blank)
            yield Quad(blank, TYPE, NamedNode(OWL + "Restriction"))
            yield said(blank, OWL + "onProperty", kind)
            yield said(blank, OWL + "someValuesFrom", iris[target])


def reasoned(graph: Graph) -> tuple[list[str], str]:
    """What HermiT finds wrong with the schema and the terms, and whether it ran."""
    schema, terms = schema_of(graph), read_domain(graph).terms
    if not shutil.which("java"):
        return [], "HermiT did not run, as it needs Java."
    if len(terms) > REASONED:
        return [], f"HermiT did not run, as there are over {REASONED:,} terms."
    import owlready2

    links = [
        k
        for k in graph.links(touching=terms, statuses=FACTS)
        if k.source in terms and k.target in terms
    ]
    triples = chain(schema.axioms, quads(schema, graph.nodes(uris=terms, brief=True), links))
    with TemporaryDirectory() as scratch:
        serialize(triples, path := Path(scratch, "domain.nt"), RdfFormat.N_TRIPLES)
        world = owlready2.World()
        world.get_ontology(path.as_uri()).load(format="ntriples")
        try:
            owlready2.sync_reasoner_hermit(world, debug=0)
        except owlready2.OwlReadyInconsistentOntologyError:
            return ["HermiT finds the ontology inconsistent"], "HermiT ran."
        except owlready2.OwlReadyJavaError as error:
            return [], f"HermiT could not run: {str(error).strip().splitlines()[-1][:200]}"
        empty = sorted({kind.name for kind in world.inconsistent_classes()} - {"Nothing"})
    return [f"HermiT finds that nothing can be a {name}" for name in empty], "HermiT ran."
