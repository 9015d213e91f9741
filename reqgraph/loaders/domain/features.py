"""An ontology's terms as services and features, and its hierarchy and relations as links."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import orjson

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.domain.terms import STANDARD, Ontology, Text, split_iri
from reqgraph.loaders.items import Items
from reqgraph.ontology.batch import Node
from reqgraph.ontology.schema import OWL, RDF, RDFS, RG, SKOS

WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
SUB = "isSubFeatureOf"
RELATIONS = {
    RDFS + "subClassOf": (SUB, False),
    SKOS + "broader": (SUB, False),
    SKOS + "narrower": (SUB, True),
    SKOS + "related": ("relatesTo", False),
    OWL + "equivalentClass": ("similarTo", False),
}
TRANSITIVE = {SKOS + "broaderTransitive": (SUB, False), SKOS + "narrowerTransitive": (SUB, True)}
PLACING = {RDF + "type", RDFS + "isDefinedBy", SKOS + "inScheme", SKOS + "topConceptOf"}

Stated = tuple[str, str, str]


def read_domain(path: Path, items: Items) -> None:
    ontology = Ontology(path)
    if ontology.typed(RG + "Resource"):
        raise ReqgraphError(f"{path} is a project's backup. Import it with --kind backup.")
    terms = ontology.terms()
    if not terms:
        raise ReqgraphError(f"{path} has no named class and no SKOS concept to import.")
    own, deprecated = ontology.defined_here(terms), set(filter(ontology.deprecated, terms))
    features: dict[str, Node] = {}
    people: set[str] = set()
    items.read += len(terms)
    for iri in terms:
        where, (namespace, key) = _where(items, iri), split_iri(iri)
        if iri in deprecated:
            items.skip(where, "it is deprecated")
        elif iri not in own:
            items.skip(where, f"it is only mentioned here, and is defined in {namespace}")
        else:
            fields, columns = _describe(ontology, iri, people)
            kind = "Service" if ontology.is_service(iri) else "Feature"
            if node := items.add(where, kind, fields | {"id": key}, columns, part=namespace):
                features[iri] = node
    unread: Counter[str] = Counter()
    links = _links(ontology, [iri for iri in terms if iri not in deprecated], items, unread)
    for start, relation, end in links:
        where = _where(items, start if start in features else end)
        if gone := deprecated & {start, end}:
            items.skip(where, f"no link is made to {split_iri(min(gone))[1]}: it is deprecated")
        else:
            items.link(where, features.get(start, start), relation, features.get(end, end))
    for cycle in _cycles([(start, end) for start, relation, end in links if relation == SUB]):
        names = ", ".join(split_iri(iri)[1] for iri in cycle[:10]) + ", ..." * (len(cycle) > 10)
        items.note(f"The hierarchy has a cycle, which is kept: {names}")
    _account(ontology, set(terms), items, unread, people)


def _describe(
    ontology: Ontology, iri: str, people: set[str]
) -> tuple[dict[str, str], dict[str, str]]:
    """A term's fields, and its other annotations as columns. Adds those withheld to `people`."""
    texts = ontology.texts(iri)
    name = _take(texts, WORDS["name"]) or Text("", "", _in_words(split_iri(iri)[1]))
    definition = _take(texts, WORDS["text"])
    synonyms, columns = {}, defaultdict(list)
    for text in texts:
        heading = split_iri(text.predicate)[1]
        foreign = text.language not in ("", name.language or "en")
        if heading.lower() in WORDS["name"] + WORDS["synonyms"] and not foreign:
            synonyms[" ".join(text.value.split())] = True
        elif _is_personal(ontology, text.predicate):
            people.add(heading)
        else:
            columns[f"{heading}@{text.language}" if foreign else heading].append(text.value)
    fields = {"name": " ".join(name.value.split()), "text": definition.value if definition else ""}
    synonyms.pop(fields["name"], None)
    if synonyms:
        fields["synonyms"] = orjson.dumps(sorted(synonyms)).decode()
    return fields, {heading: "\n".join(values) for heading, values in columns.items()}


def _take(texts: list[Text], properties: list[str]) -> Text | None:
    """Remove and return the best text: English or untagged, and then of the first property."""
    ranked = [
        (text.language not in ("en", ""), properties.index(name), text)
        for text in texts
        if (name := split_iri(text.predicate)[1].lower()) in properties
    ]
    return texts.pop(texts.index(min(ranked)[2])) if ranked else None


def _is_personal(ontology: Ontology, predicate: str) -> bool:
    names = [_in_words(name).lower().split() for name in ontology.names(predicate)]
    return any(set(words) & set(WORDS["people"]) and words[-1] != "note" for words in names)


def _in_words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[_/#-]", " ", unquote(name))
    return " ".join(spaced.split()) or name


def _links(
    ontology: Ontology, terms: list[str], items: Items, unread: Counter[str]
) -> list[Stated]:
    """Counts in `unread` the statements that no relation between features can hold."""
    statements = [(iri, *said) for iri in terms for said in ontology.statements(iri)]
    used = {predicate for _, predicate, _ in statements}
    readings = {predicate: _spelled(ontology, predicate, items) for predicate in used} | RELATIONS
    if used.isdisjoint({SKOS + "broader", SKOS + "narrower"}):  # else they only repeat those
        readings |= TRANSITIVE
    links = set()
    for iri, predicate, other in statements:
        if predicate in PLACING or other.startswith(STANDARD):
            continue
        if other and (reading := readings[predicate]):
            relation, inverse = reading
            start, end = (other, iri) if inverse else (iri, other)
            if relation == SUB and ontology.is_service(end):
                start, relation, end = end, "hasFeature", start
            links.add((start, relation, end))
        else:
            unread[split_iri(predicate)[1]] += 1
    return sorted(links)


def _spelled(ontology: Ontology, predicate: str, items: Items) -> tuple[str, bool] | None:
    for name in ontology.names(predicate):
        try:
            relation, inverse = items.schema.read_relation(name)
        except ReqgraphError:
            continue
        if relation == "hasFeature" or ("Feature",) * 2 in items.schema.relations[relation].ends:
            return relation, inverse
    return None


def _cycles(pairs: list[tuple[str, str]]) -> Iterator[list[str]]:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    places = {iri: n for n, iri in enumerate(sorted({iri for pair in pairs for iri in pair}))}
    if places:
        ends = tuple([places[pair[side]] for pair in pairs] for side in (0, 1))
        matrix = coo_array(([1] * len(pairs), ends), shape=(len(places),) * 2)
        groups = defaultdict(list)
        for iri, n in zip(places, connected_components(matrix, True, "strong")[1], strict=True):
            groups[n].append(iri)
        yield from (group for group in groups.values() if len(group) > 1)


def _account(
    ontology: Ontology, terms: set[str], items: Items, unread: Counter[str], people: set[str]
) -> None:
    if imports := ontology.imports():
        items.note(f"Imported ontologies are not fetched ({len(imports):,}): {_some(imports)}")
    others = {
        "individuals": len(ontology.individuals(terms)),
        "properties": len(ontology.properties()),
        "concepts with no IRI": sum(map(ontology.is_blank, ontology.typed(SKOS + "Concept"))),
    }
    if left := [f"{what} ({number:,})" for what, number in others.items() if number]:
        items.note(f"Left out because they are not named classes: {_some(left)}")
    if unread:
        left = [f"{name} ({n:,})" for name, n in sorted(unread.items(), key=lambda c: (-c[1], c))]
        items.note(
            f"Restrictions and statements that fit no relation ({unread.total():,}): {_some(left)}"
        )
    if people:
        items.note(f"Left out because they name people: {', '.join(sorted(people))}")


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + " and more" * (len(names) > 3)


def _where(items: Items, iri: str) -> str:
    return f"{items.source}, {split_iri(iri)[1]}"
