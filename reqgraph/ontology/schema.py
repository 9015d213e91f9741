"""The schema: classes, relations and properties, as the OWL files define them."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from pyoxigraph import BlankNode, Quad, RdfFormat, parse

from reqgraph.errors import ReqgraphError, suggest
from reqgraph.ontology.batch import digest
from reqgraph.ontology.nesting import NESTING, too_deep

PREFIXES = {
    "rg": "urn:reqgraph:core#",
    "dcterms": "http://purl.org/dc/terms/",
    "oslc_qm": "http://open-services.net/ns/qm#",
    "oslc_rm": "http://open-services.net/ns/rm#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "prov": "http://www.w3.org/ns/prov#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "schema": "https://schema.org/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}
RG, OWL, RDF, RDFS, SKOS, XSD = (PREFIXES[p] for p in ("rg", "owl", "rdf", "rdfs", "skos", "xsd"))
CORE = Path(__file__).with_name("core.ttl")
VALUE_TYPES: Mapping[str, type] = {
    XSD + "string": str,
    XSD + "integer": int,
    XSD + "double": float,
    XSD + "boolean": bool,
}


class Class(NamedTuple):
    """`labels` are the class and all those above it, nearest first."""

    iri: str
    labels: tuple[str, ...]
    abstract: bool
    properties: Mapping[str, type]


class Relation(NamedTuple):
    """`ends` holds every (source class, target class) that the relation allows."""

    iri: str
    above: tuple[str, ...]
    storable: bool
    symmetric: bool
    twin: str | None
    ends: frozenset[tuple[str, str]]
    inverse: str | None

    @property
    def kinds(self) -> tuple[set[str], set[str]]:
        """The classes that a link can start from, and those that it can point at."""
        return {source for source, _ in self.ends}, {target for _, target in self.ends}

    @property
    def traced(self) -> bool:
        return "traceRelation" in self.above


class Schema(NamedTuple):
    classes: Mapping[str, Class]
    relations: Mapping[str, Relation]
    property_iris: Mapping[str, str]
    spellings: Mapping[str, tuple[str, bool]]
    axioms: tuple[Quad, ...]

    def kinds(self, label: str) -> list[str]:
        """The class and all those below it."""
        return [name for name, kind in self.classes.items() if label in kind.labels]

    def item_kinds(self) -> list[str]:
        """The classes that a specification is made of."""
        return [kind for top in ("Requirement", "TestCase", "Section") for kind in self.kinds(top)]

    def below(self, relation: str) -> list[str]:
        """The relation and all its kinds that links are stored under."""
        return [name for name, r in self.relations.items() if r.storable and relation in r.above]

    def read_relation(self, spelling: str) -> tuple[str, bool]:
        """The relation that a person means, and whether they named its inverse."""
        if found := self.spellings.get(_fold(spelling)):
            return found
        hint = suggest(spelling, self.below("relation"))
        raise ReqgraphError(f"{spelling!r} is not a relation. {hint}")


class _Axioms:
    """Triples as plain strings, looked up by subject and predicate."""

    def __init__(self, quads: tuple[Quad, ...]) -> None:
        self.objects: dict[tuple[str, str], list[str]] = defaultdict(list)
        for quad in quads:
            subject, target = (getattr(t, "value", "") for t in (quad.subject, quad.object))
            self.objects[subject, quad.predicate.value].append(target)

    def get(self, subject: str, predicate: str) -> list[str]:
        return self.objects.get((subject, predicate), [])

    def typed(self, kind: str) -> list[str]:
        return [s for (s, p), o in self.objects.items() if p == RDF + "type" and kind in o]

    def closure(self, subject: str, predicate: str) -> list[str]:
        found = [subject]
        for item in found:
            found.extend(o for o in self.get(item, predicate) if o not in found)
        return found

    def members(self, head: str) -> list[str]:
        return [
            m for cell in self.closure(head, RDF + "rest") for m in self.get(cell, RDF + "first")
        ]

    def alternatives(self, expression: str) -> list[str]:
        """The classes of a union, or the class itself."""
        unions = self.get(expression, OWL + "unionOf")
        return self.members(unions[0]) if unions else [expression]

    def hierarchy(self, kind: str, predicate: str, root: str) -> dict[str, list[str]]:
        """The terms under `root`, each with all that is above it."""
        above = {iri: self.closure(iri, predicate) for iri in self.typed(kind)}
        return {iri: chain for iri, chain in above.items() if root in chain}


@lru_cache(maxsize=8)
def read_schema(*extensions: str) -> Schema:
    """The core ontology together with a project's extensions, each given as Turtle."""
    quads = tuple(q for text in (CORE.read_text("utf-8"), *extensions) for q in read_turtle(text))
    axioms = _Axioms(quads)
    lineages = axioms.hierarchy(OWL + "Class", RDFS + "subClassOf", RG + "Resource")
    chains = axioms.hierarchy(OWL + "ObjectProperty", RDFS + "subPropertyOf", RG + "relation")
    properties = axioms.typed(OWL + "DatatypeProperty")
    twins = {plain: local_name(t) for t in chains for plain in axioms.get(t, RG + "twinOf")}
    inverses = {
        plain: local_name(iri)
        for iri in axioms.typed(OWL + "ObjectProperty")
        for plain in axioms.get(iri, OWL + "inverseOf")
    }

    def abstract(iri: str) -> bool:
        return "true" in axioms.get(iri, RG + "abstract")

    classes = {
        local_name(iri): Class(
            iri,
            labels=tuple(local_name(above) for above in lineage if above in lineages),
            abstract=abstract(iri),
            properties={
                local_name(p): VALUE_TYPES[axioms.get(p, RDFS + "range")[0]]
                for p in properties
                if set(lineage) & set(axioms.get(p, PREFIXES["schema"] + "domainIncludes"))
            },
        )
        for iri, lineage in lineages.items()
    }
    relations = {}
    for iri, chain in chains.items():
        storable = not abstract(iri) and RG + "proposedRelation" not in chain
        relations[local_name(iri)] = Relation(
            iri,
            above=tuple(local_name(above) for above in chain if above in chains),
            storable=storable,
            symmetric=OWL + "SymmetricProperty" in axioms.get(iri, RDF + "type"),
            twin=twins.get(iri),
            ends=_allowed_ends(axioms, chain, lineages) if storable else frozenset(),
            inverse=inverses.get(iri),
        )
    stored = {r.iri: name for name, r in relations.items() if r.storable}
    iris = {local_name(iri): iri for iri in properties}
    return Schema(classes, relations, iris, _spellings(axioms, stored), quads)


def read_turtle(text: str) -> list[Quad]:
    """Blank nodes are numbered, so that an unchanged project exports the same bytes."""
    if too_deep(text.encode()):
        raise SyntaxError(f"it nests deeper than the limit of {NESTING}")
    blanks: dict[BlankNode, BlankNode] = {}
    prefix = digest(text)

    def stable(term: Any) -> Any:
        if isinstance(term, BlankNode):
            return blanks.setdefault(term, BlankNode(f"b{prefix}n{len(blanks)}"))
        return term

    return [Quad(stable(s), p, stable(o)) for s, p, o, _ in parse(text, RdfFormat.TURTLE)]


def local_name(iri: str) -> str:
    return re.split(r"[#/:]", iri)[-1]


def _allowed_ends(
    axioms: _Axioms, chain: list[str], lineages: Mapping[str, list[str]]
) -> frozenset[tuple[str, str]]:
    """Apply every domain, range and `allValuesFrom` restriction along the relation's chain."""

    def fitting(expressions: list[str]) -> list[str]:
        choices = [set(axioms.alternatives(expression)) for expression in expressions]
        return [c for c, above in lineages.items() if not any(o.isdisjoint(above) for o in choices)]

    domains, ranges = (
        [e for relation in chain for e in axioms.get(relation, RDFS + side)]
        for side in ("domain", "range")
    )
    ends = set()
    for source in fitting(domains):
        restricted = [
            expression
            for above in lineages[source]
            if set(axioms.get(above, OWL + "onProperty")) & set(chain)
            for expression in axioms.get(above, OWL + "allValuesFrom")
        ]
        ends |= {(local_name(source), local_name(t)) for t in fitting(ranges + restricted)}
    return frozenset(ends)


def _spellings(axioms: _Axioms, stored: Mapping[str, str]) -> dict[str, tuple[str, bool]]:
    readings = {
        iri: (stored[plain], True)
        for iri in axioms.typed(OWL + "ObjectProperty")
        for plain in axioms.get(iri, OWL + "inverseOf")
        if plain in stored
    }
    readings |= {iri: (name, False) for iri, name in stored.items()}
    spellings = {
        _fold(label): reading
        for iri, reading in readings.items()
        for label in axioms.get(iri, SKOS + "altLabel") + axioms.get(iri, RDFS + "label")
    }
    return spellings | {_fold(local_name(iri)): reading for iri, reading in readings.items()}


def _fold(spelling: str) -> str:
    """`is implemented by`, `IMPLEMENTED_BY` and `rg:implementedBy` are one name."""
    plain = normalize("NFKC", spelling).casefold().removeprefix("rg:")
    return re.sub(r"[\W_]+", "", plain).removeprefix("is")
