"""What each kind of change does to the domain, and why it cannot, if it cannot."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace

from reqgraph.errors import ReqgraphError, suggest
from reqgraph.ontology.batch import node_uri
from reqgraph.ontology.changes import Change, fold, tidied
from reqgraph.ontology.domain import HIERARCHY, Domain, Term, Triple, UnknownTermError
from reqgraph.ontology.extension import check_extensions
from reqgraph.ontology.schema import OWL, RDFS, RG

OWN = "urn:reqgraph:own#"
ADDING = ("addService", "addFeature", "addSynonym", "rename")


def applied(domain: Domain, change: Change) -> Domain:
    """A fault that an imported ontology already has stops no change that does not add to it."""
    change = tidied(change)
    after = _KINDS[change.kind](domain, change)
    if after.links - domain.links and (faults := after.faults() - domain.faults()):
        raise ReqgraphError(f"{min(faults)}.")
    return after


def with_prerequisites(
    domain: Domain, change: Change, pending: Collection[Change]
) -> tuple[Domain, list[Change]]:
    """The domain that the change would meet, after the pending changes that add what it names."""
    needed: list[Change] = []
    waiting = [other for other in pending if other.id != change.id]
    while True:
        try:
            applied(domain, change)
        except UnknownTermError as unknown:
            giving = (
                other
                for other in waiting
                if (other.kind in ADDING or other.kind == "addRelationKind")
                and fold(other.name or other.term) == fold(unknown.name)
            )
            if (other := next(giving, None)) is None:
                raise
            waiting.remove(other)
            domain, earlier = with_prerequisites(domain, other, waiting)
            domain, needed = applied(domain, other), [*needed, *earlier, other]
        else:
            return domain, needed


def _add(domain: Domain, change: Change) -> Domain:
    _check_free(domain, change.term)
    key = "-".join(re.findall(r"[\w+#]+", change.term.casefold()))
    while (uri := node_uri("", "ontology", key)) in domain.terms:
        key += "-2"
    term = Term(change.kind.removeprefix("add"), key, change.term)
    after = replace(domain, terms={**domain.terms, uri: term})
    return _linked(after, [_under(after, uri, domain.find(change.target))] if change.target else [])


def _add_synonym(domain: Domain, change: Change) -> Domain:
    uri = domain.find(change.term)
    _check_free(domain, change.name)
    return _named(domain, uri, domain.terms[uri].name, [change.name])


def _rename(domain: Domain, change: Change) -> Domain:
    """The old name stays as a synonym, since texts go on using it."""
    uri = domain.find(change.term)
    if domain.called(change.name) != [uri] or domain.terms[uri].name == change.name:
        _check_free(domain, change.name)
    return _named(domain, uri, change.name, [domain.terms[uri].name])


def _add_relation(domain: Domain, change: Change) -> Domain:
    if (triple := _relation(domain, change)) in domain.links:
        raise ReqgraphError("The ontology says so already.")
    return _linked(domain, [triple])


def _remove_relation(domain: Domain, change: Change) -> Domain:
    if (triple := _relation(domain, change)) not in domain.links:
        raise ReqgraphError("The ontology does not say so.")
    return _linked(domain, [], [triple])


def _move(domain: Domain, change: Change) -> Domain:
    uri = domain.find(change.term)
    old = {_under(domain, uri, parent) for parent in domain.parents.get(uri, ())}
    new = {_under(domain, uri, domain.find(change.target))} if change.target else set()
    if old == new:
        raise ReqgraphError(f'"{change.term}" is there already.')
    return _linked(domain, new, old - new)


def _merge(domain: Domain, change: Change) -> Domain:
    """The target takes over its names and links, but keeps its own place in the hierarchy."""
    uri, into = domain.find(change.term), domain.find(change.target)
    gone, kept = domain.terms[uri], domain.terms[into]
    if uri == into or gone.kind != kept.kind:
        raise ReqgraphError(f"A {gone.kind.lower()} merges only into another {gone.kind.lower()}.")
    above = {_under(domain, uri, parent) for parent in domain.parents.get(uri, ())}
    stays = set(domain.parents.get(into, ())) - {uri}
    moved = [
        _ordered(domain, *(into if end == uri else end for end in link))
        for link in domain.links - (above if stays else set())
        if uri in link and into not in link
    ]
    after = _named(_without(domain, uri), into, kept.name, [gone.name, *gone.synonyms])
    return _linked(after, moved)


def _retire(domain: Domain, change: Change) -> Domain:
    uri = domain.find(change.term)
    if below := [domain.terms[c].name for c, above in domain.parents.items() if uri in above]:
        raise ReqgraphError(f'"{min(below)}" is under "{change.term}". Move or retire that first.')
    return _without(domain, uri)


def _add_to_schema(domain: Domain, change: Change) -> Domain:
    schema, iri = domain.schema, f"<{OWN}{change.term}>"
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*", change.term):
        raise ReqgraphError(f"The name {change.term!r} must be made of letters and digits.")
    if change.term.lower() in map(str.lower, (*schema.classes, *schema.relations)):
        raise ReqgraphError(f"The name {change.term} is already taken in the ontology.")
    if change.kind == "addClass":
        known, parent = [*schema.item_kinds()], change.target or "Requirement"
    else:
        known, parent = schema.below("requirementRelation"), change.target or "requirementRelation"
    if parent not in (*known, "requirementRelation" * (change.kind != "addClass")):
        raise ReqgraphError(f"{change.term} cannot be a kind of {parent}. {suggest(parent, known)}")
    if change.kind == "addClass":
        text = f"{iri} a <{OWL}Class> ; <{RDFS}subClassOf> <{schema.classes[parent].iri}> .\n"
    else:
        above = schema.relations[parent].iri if change.target else RG + parent
        text = f"{iri} a <{OWL}ObjectProperty> ; <{RDFS}subPropertyOf> <{above}> .\n"
    check_extensions(*domain.extensions, text)
    return replace(domain, extensions=(*domain.extensions, text))


def _relation(domain: Domain, change: Change) -> Triple:
    try:
        relation, inverse = domain.schema.read_relation(change.relation)
    except ReqgraphError as error:
        raise UnknownTermError(change.relation, str(error)) from error
    ends = domain.find(change.term), domain.find(change.target)
    source, target = reversed(ends) if inverse else ends
    kinds = domain.terms[source].kind, domain.terms[target].kind
    if kinds not in domain.schema.relations[relation].ends:
        raise ReqgraphError(f"{relation} cannot lead from a {kinds[0]} to a {kinds[1]}.")
    if source == target:
        raise ReqgraphError(f'"{change.term}" cannot be linked to itself.')
    return _ordered(domain, source, relation, target)


def _ordered(domain: Domain, source: str, relation: str, target: str) -> Triple:
    turned = domain.schema.relations[relation].symmetric and target < source
    return (target, relation, source) if turned else (source, relation, target)


def _under(domain: Domain, lower: str, upper: str) -> Triple:
    if domain.terms[lower].kind == "Service":
        raise ReqgraphError("A service stands at the top, under nothing.")
    service = domain.terms[upper].kind == "Service"
    return (upper, HIERARCHY[1], lower) if service else (lower, HIERARCHY[0], upper)


def _check_free(domain: Domain, name: str) -> None:
    for uri in domain.called(name):
        term = domain.terms[uri]
        raise ReqgraphError(f'"{name}" is already a name of the {term.kind.lower()} "{term.name}".')


def _named(domain: Domain, uri: str, name: str, more: Iterable[str]) -> Domain:
    term = domain.terms[uri]
    others = {fold(other): other for other in (*term.synonyms, *more) if fold(other) != fold(name)}
    renamed = term._replace(name=name, synonyms=tuple(others.values()))
    return replace(domain, terms={**domain.terms, uri: renamed})


def _linked(domain: Domain, added: Iterable[Triple], removed: Iterable[Triple] = ()) -> Domain:
    return replace(domain, links=domain.links.difference(removed).union(added))


def _without(domain: Domain, uri: str) -> Domain:
    terms = {other: term for other, term in domain.terms.items() if other != uri}
    return replace(domain, terms=terms, links=frozenset(k for k in domain.links if uri not in k))


_KINDS: Mapping[str, Callable[[Domain, Change], Domain]] = {
    "addService": _add,
    "addFeature": _add,
    "addSynonym": _add_synonym,
    "addRelation": _add_relation,
    "removeRelation": _remove_relation,
    "move": _move,
    "rename": _rename,
    "merge": _merge,
    "retire": _retire,
    "addClass": _add_to_schema,
    "addRelationKind": _add_to_schema,
}
