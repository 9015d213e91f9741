"""What a project may add to the core ontology."""

import re

from pyoxigraph import NamedNode

from reqgraph.errors import ReqgraphError
from reqgraph.ontology.schema import (
    OWL,
    PREFIXES,
    RDF,
    RDFS,
    RG,
    VALUE_TYPES,
    Schema,
    local_name,
    read_schema,
    read_turtle,
)

TERM_TYPES = {OWL + "Class", OWL + "ObjectProperty", OWL + "DatatypeProperty"}
# Only axioms that every write is checked against: any other would be a promise that is not kept.
PREDICATES = {
    *(RDFS + name for name in ("subClassOf", "subPropertyOf", "domain", "range")),
    *(RDFS + name for name in ("label", "comment", "seeAlso")),
    *(OWL + name for name in ("inverseOf", "unionOf", "onProperty", "allValuesFrom")),
    *(RDF + name for name in ("type", "first", "rest")),
    *(OWL + name for name in ("disjointWith", "versionInfo")),
    PREFIXES["schema"] + "domainIncludes",
    RG + "abstract",
}
TYPES = TERM_TYPES | {OWL + name for name in ("Ontology", "SymmetricProperty", "Restriction")}


def check_extensions(*texts: str) -> Schema:
    """The schema with these extensions, or an error that says which term is at fault."""
    quads = [quad for text in texts for quad in read_turtle(text)]
    triples = [
        (getattr(q.subject, "value", ""), q.predicate.value, getattr(q.object, "value", ""))
        for q in quads
    ]
    for subject, predicate, target in triples:
        if subject.startswith(RG):
            raise ReqgraphError(f"An extension cannot define or change rg:{local_name(subject)}.")
        annotation = predicate.startswith((PREFIXES["skos"], PREFIXES["dcterms"]))
        used = target if predicate == RDF + "type" else predicate
        if not annotation and used not in PREDICATES | TYPES:
            raise ReqgraphError(f"An extension cannot use <{used}>: writes are not checked for it.")
    named = {q.subject.value for q in quads if isinstance(q.subject, NamedNode)}
    terms = {s: o for s, _, o in triples if o in TERM_TYPES and s in named}
    ranges = {s: o for s, p, o in triples if p == RDFS + "range"}
    _check_names(list(terms))
    for iri, kind in terms.items():
        if kind == OWL + "DatatypeProperty" and ranges.get(iri) not in VALUE_TYPES:
            allowed = ", ".join(f"xsd:{local_name(t)}" for t in VALUE_TYPES)
            raise ReqgraphError(f"{local_name(iri)} needs an rdfs:range, one of {allowed}.")
    schema = read_schema(*texts)
    inverses = {s for s, p, _ in triples if p == OWL + "inverseOf"}
    disjoint = [{local_name(s), local_name(o)} for s, p, o in triples if p == OWL + "disjointWith"]
    for iri, kind in terms.items():
        if iri not in inverses:
            _check_place(schema, local_name(iri), kind, disjoint)
    return schema


def _check_names(iris: list[str]) -> None:
    """Names become labels, relationship types and property keys, where they must stay apart."""
    core = (q.subject.value for q in read_schema().axioms if isinstance(q.subject, NamedNode))
    taken = {"uri", "class", "domain", "range", "subclassof", "subpropertyof", "rejectedlink"}
    taken |= {f"ontology{end}" for end in ("", "term", "class", "relation", "property")}
    taken |= {local_name(iri).lower() for iri in core if iri.startswith(RG)}
    for name in map(local_name, iris):
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*", name):
            raise ReqgraphError(f"The name {name!r} must be made of letters and digits.")
        if name.lower() in taken:
            raise ReqgraphError(f"The name {name} is already taken in the ontology.")
        taken.add(name.lower())


def _check_place(schema: Schema, name: str, kind: str, disjoint: list[set[str]]) -> None:
    if kind == OWL + "Class":
        if name not in schema.classes:
            raise ReqgraphError(f"{name} must be a subclass of an rg: class, as rg:Requirement.")
        labels = set(schema.classes[name].labels)
        # The core's classes are all disjoint, so those above this one must lie on one line.
        core = read_schema().classes
        lowest = max((core[label].labels for label in labels & core.keys()), key=len)
        if labels & core.keys() != set(lowest) or any(pair <= labels for pair in disjoint):
            raise ReqgraphError(f"{name} is a subclass of two classes that exclude each other.")
    elif kind == OWL + "ObjectProperty":
        if name not in schema.relations:
            raise ReqgraphError(f"{name} must be a sub-property of an rg: relation.")
        if schema.relations[name].storable and not schema.relations[name].ends:
            raise ReqgraphError(f"No class fits the domain and range of {name}.")
    elif not any(name in c.properties for c in schema.classes.values()):
        raise ReqgraphError(f"{name} needs schema:domainIncludes to name a class that has it.")
