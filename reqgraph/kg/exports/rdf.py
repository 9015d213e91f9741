"""The whole graph, with its ontology, as RDF from which `kg.backup` gets all of it back."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, serialize

from reqgraph.kg.backup import EXACT_VALUE, HEADER, LINK_COUNT, NODE_COUNT, VALUE_COUNT
from reqgraph.kg.store import Graph, schema_of
from reqgraph.kg.views import LINK, TYPE, quads
from reqgraph.ontology.schema import OWL, PREFIXES, RG

FORMATS = {
    ".ttl": RdfFormat.TURTLE,
    ".nt": RdfFormat.N_TRIPLES,
    ".jsonld": RdfFormat.JSON_LD,
    ".rdf": RdfFormat.RDF_XML,
    ".owl": RdfFormat.RDF_XML,
}
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# Oxigraph reads no literal of over 16 MiB, and an escaped character takes up to 14 bytes.
PIECE = 1_000_000
RESOURCE, INDIVIDUAL = NamedNode(RG + "Resource"), NamedNode(OWL + "NamedIndividual")


def export_rdf(graph: Graph, path: Path) -> bytes:
    """The content for `path`, in the format that its suffix names."""
    form = FORMATS[path.suffix.lower()]
    xml = form == RdfFormat.RDF_XML
    content = serialize(_triples(graph, xml), format=form, prefixes=PREFIXES) or b""
    if form == RdfFormat.JSON_LD:  # a line for each subject, so that versions can be compared
        return content.replace(b']},{"@id"', b']},\n{"@id"') + b"\n"
    return content.replace(b"\r", b"&#13;") if xml else content  # XML reads a bare CR as LF


def _triples(graph: Graph, xml: bool) -> Iterator[Quad]:
    """Counts stand first and last, so that a file that is cut anywhere shows it."""
    schema, nodes, links = schema_of(graph), graph.nodes(retired=None), graph.links(retired=None)
    yield _count(NODE_COUNT, len(nodes))
    yield _count(LINK_COUNT, len(links))
    for axiom in schema.axioms:
        yield from _fitted(axiom, xml)[:1]
    values = 0
    for triple in quads(schema, nodes, links):
        target = triple.object
        if type(target) is Literal:
            fitted = _fitted(triple, xml)
            values += len(fitted)
            yield from fitted
        else:
            yield triple
            if target in (RESOURCE, LINK):  # OWL tools list only what is declared an individual
                yield Quad(triple.subject, TYPE, INDIVIDUAL)
    yield _count(VALUE_COUNT, values)


def _fitted(triple: Quad, xml: bool) -> list[Quad]:
    """The triple or, if the file cannot hold its text, a likeness and then the text in pieces."""
    text = getattr(triple.object, "value", "")
    if len(text) <= PIECE and not (xml and NOT_IN_XML.search(text)):
        return [triple]
    subject, predicate = triple.subject, triple.predicate
    pieces = ([predicate.value, at, text[at : at + PIECE]] for at in range(0, len(text), PIECE))
    return [
        Quad(subject, predicate, Literal(NOT_IN_XML.sub("\ufffd", text[:PIECE]))),
        *(Quad(subject, NamedNode(EXACT_VALUE), Literal(json.dumps(piece))) for piece in pieces),
    ]


def _count(what: str, number: int) -> Quad:
    return Quad(NamedNode(HEADER), NamedNode(what), Literal(number))
