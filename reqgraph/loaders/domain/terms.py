"""What an ontology says about its terms, whichever of OWL, RDFS and SKOS it says it in."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.files import UNPACKED_MEGABYTES
from reqgraph.loaders.rdf import ontology_triples
from reqgraph.ontology.schema import OWL, RDF, RDFS, RG, SKOS, XSD

STANDARD = (OWL, RDF, RDFS, RG, SKOS, XSD)
TERM_TYPES = (OWL + "Class", OWL + "DeprecatedClass", RDFS + "Class", SKOS + "Concept")
PROPERTY_TYPES = (
    RDF + "Property",
    *(f"{OWL}{kind}Property" for kind in ("Object", "Datatype", "Annotation")),
)
SERVICE = RG + "Service"
SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
OTHER_TYPES = (
    *(*PROPERTY_TYPES, OWL + "Ontology", RDFS + "Datatype", SKOS_XL + "Label"),
    *(SKOS + name for name in ("ConceptScheme", "Collection", "OrderedCollection")),
)
HIERARCHY = {RDFS + "subClassOf", SKOS + "broader", SKOS + "narrower"}
ONLY_OF_TERMS = HIERARCHY | {SKOS + "inScheme", SKOS + "topConceptOf"}
DEFINING = (RDFS + "subClassOf", OWL + "equivalentClass")


class Text(NamedTuple):
    """`language` has no region: en-GB is en."""

    predicate: str
    language: str
    value: str


class Ontology:
    def __init__(self, path: Path) -> None:
        self._texts: dict[str, set[Text]] = defaultdict(set)
        self._objects: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        self._typed: dict[str, set[str]] = defaultdict(set)
        size = 0
        for triple in ontology_triples(path):
            subject, predicate, target = _key(triple.subject), triple.predicate.value, triple.object
            value = target.value.strip() if isinstance(target, Literal) else _key(target)
            size += len(subject) + len(predicate) + len(value)
            if size > UNPACKED_MEGABYTES * 1_000_000:  # a long prefix counts at every use
                raise ReqgraphError(f"{path} unfolds past the limit of {UNPACKED_MEGABYTES:,} MB.")
            if not isinstance(target, Literal):
                self._objects[subject][predicate].add(value)
                if predicate == RDF + "type":
                    self._typed[value].add(subject)
            elif value:
                language = re.split("[-_]", target.language or "")[0].lower()
                self._texts[subject].add(Text(predicate, language, value))

    @staticmethod
    def is_blank(key: str) -> bool:
        return key.startswith("_:")

    def typed(self, *kinds: str) -> set[str]:
        return {subject for kind in kinds for subject in self._typed.get(kind, ())}

    def terms(self) -> list[str]:
        """Named classes and concepts, whether typed as such or only used so."""
        used = {s for s, said in self._objects.items() if not ONLY_OF_TERMS.isdisjoint(said)}
        found = self.typed(*TERM_TYPES, SERVICE) | (used - self.typed(*OTHER_TYPES))
        return sorted(iri for iri in found if not iri.startswith(("_:", *STANDARD)))

    def defined_here(self, terms: Collection[str]) -> set[str]:
        """Editors also declare each foreign class that a file uses, but give it no words."""
        homes = {iri.rstrip("#/") for iri in self.typed(OWL + "Ontology")}
        alone = not self.imports()
        namespaces = {
            split_iri(iri)[0]
            for iri in terms
            if self.texts(iri)
            or split_iri(iri)[0].rstrip("#/") in homes
            or (alone and not HIERARCHY.isdisjoint(self._objects[iri]))
        }
        return {iri for iri in terms if not namespaces or split_iri(iri)[0] in namespaces}

    def is_service(self, iri: str) -> bool:
        said = self._objects[iri]
        return any(SERVICE in said.get(way, ()) for way in (RDF + "type", RDFS + "subClassOf"))

    def deprecated(self, iri: str) -> bool:
        flags = {t.value.lower() for t in self._texts[iri] if t.predicate == OWL + "deprecated"}
        return bool(flags & {"true", "1"}) or iri in self._typed[OWL + "DeprecatedClass"]

    def imports(self) -> list[str]:
        return sorted({o for said in self._objects.values() for o in said.get(OWL + "imports", ())})

    def properties(self) -> set[str]:
        return self.typed(*PROPERTY_TYPES)

    def individuals(self, terms: set[str]) -> set[str]:
        return self.typed(OWL + "NamedIndividual", *terms) - terms

    def names(self, predicate: str) -> list[str]:
        """A property's local name and its labels, since the former may be only a number."""
        labels = (t.value for t in self._texts[predicate] if t.predicate == RDFS + "label")
        return [split_iri(predicate)[1], *sorted(labels)]

    def texts(self, iri: str) -> list[Text]:
        """Also labels and notes that stand on a resource of their own, as in SKOS-XL."""
        held = (
            text._replace(predicate=predicate)
            for predicate, targets in self._objects[iri].items()
            if predicate.startswith((SKOS, SKOS_XL))
            for target in targets
            for text in self._texts.get(target, ())
            if text.predicate in (SKOS_XL + "literalForm", RDF + "value")
        )
        return sorted({*self._texts[iri], *held})

    def statements(self, iri: str) -> Iterator[tuple[str, str]]:
        """Each predicate with its object, which is empty when no IRI stands for it."""
        worded = {text.predicate for text in self.texts(iri)}
        for predicate, targets in self._objects[iri].items():
            for target in targets if predicate not in worded else ():
                if self.is_blank(target) and predicate in DEFINING:
                    yield from self._conditions(target)
                else:
                    yield predicate, "" if self.is_blank(target) else target
        if OWL + "intersectionOf" in self._objects[iri]:  # how OWL 1 wrote a defined class
            yield from self._conditions(iri, nested=False)

    def _conditions(self, expression: str, *, nested: bool = True) -> Iterator[tuple[str, str]]:
        """A class lies under each part of an intersection, and has a relation that it must have
        some value of."""
        parts, seen = [expression], {expression}
        for part in parts:
            said = self._objects.get(part, {})
            inner = {
                member
                for predicate in (OWL + "intersectionOf", RDF + "first", RDF + "rest")
                for member in said.get(predicate, ())
            }
            if not self.is_blank(part) and (nested or part != expression):
                yield RDFS + "subClassOf", part
            elif inner:
                parts += inner - seen
                seen |= inner
            else:
                target = min(said.get(OWL + "someValuesFrom") or [""])
                predicate = min(
                    said.get(OWL + "onProperty") or said.keys() - {RDF + "type"} or [""]
                )
                named = predicate and not self.is_blank(predicate)
                yield (
                    predicate if named else OWL + "Restriction",
                    "" if self.is_blank(target) else target,
                )


def split_iri(iri: str) -> tuple[str, str]:
    """The namespace and the local name, which together spell the IRI."""
    cut = max(map(iri.rstrip("#/:").rfind, "#/:")) + 1
    return iri[:cut], iri[cut:]


def _key(term: object) -> str:
    return term.value if isinstance(term, NamedNode) else f"_:{term}"
