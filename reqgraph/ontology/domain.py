"""A project's services and features as plain data, and what is wrong with them."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from reqgraph.errors import ReqgraphError, suggest
from reqgraph.ontology.changes import fold
from reqgraph.ontology.schema import Schema, read_schema

Triple = tuple[str, str, str]

HIERARCHY = ("isSubFeatureOf", "hasFeature")


class Term(NamedTuple):
    kind: str
    key: str
    name: str
    synonyms: tuple[str, ...] = ()


class UnknownTermError(ReqgraphError):
    def __init__(self, name: str, hint: str) -> None:
        super().__init__(f'No feature or service is called "{name}". {hint}'.strip())
        self.name = name


@dataclass(frozen=True)
class Domain:
    """`terms` are by URI. `links` are the facts that end at one, those from requirements too."""

    terms: Mapping[str, Term]
    links: frozenset[Triple]
    extensions: tuple[str, ...] = ()

    @property
    def schema(self) -> Schema:
        return read_schema(*self.extensions)

    def called(self, name: str) -> list[str]:
        """The URIs of the terms with this name or key or, failing that, this synonym."""
        if name in self.terms:
            return [name]
        names, synonyms = self._names
        return names.get(fold(name)) or synonyms.get(fold(name), [])

    def find(self, name: str) -> str:
        if not (found := self.called(name)):
            known = (term.name for term in self.terms.values())
            raise UnknownTermError(name, suggest(name, known, listing=False))
        found = [uri for uri in found if self.terms[uri].key == name] or found
        if len(found) > 1:
            keys = ", ".join(self.terms[uri].key for uri in found[:5])
            raise ReqgraphError(f'"{name}" fits {len(found)} terms. Write one of: {keys}.')
        return found[0]

    @cached_property
    def parents(self) -> Mapping[str, list[str]]:
        found = defaultdict(list)
        for source, relation, target in sorted(self.links):
            if relation in HIERARCHY:
                lower, upper = (target, source) if relation == "hasFeature" else (source, target)
                found[lower].append(upper)
        return dict(found)

    def statements(self) -> set[str]:
        """All that the ontology says, one fact to a sentence."""
        said = set()
        for uri, term in self.terms.items():
            said.add(f'{term.kind} "{term.name}"')
            said |= {f'"{term.name}" is also called "{other}"' for other in term.synonyms}
            said |= {
                f'"{term.name}" is under "{self.terms[p].name}"' for p in self.parents.get(uri, ())
            }
        for source, relation, target in self.links:
            if relation not in HIERARCHY and source in self.terms:
                said.add(f'"{self.terms[source].name}" {relation} "{self.terms[target].name}"')
        core, own = read_schema(), self.schema
        said |= {f"Class {name}" for name in own.classes.keys() - core.classes.keys()}
        return said | {f"Relation {name}" for name in {*own.below("relation")} - {*core.relations}}

    def faults(self) -> set[str]:
        wholes, needs = defaultdict(list, self.parents), defaultdict(list)
        depending = self.schema.below("requires")
        for source, relation, target in self.links:
            if relation == "isPartOf":
                wholes[source] = [*wholes[source], target]
            elif relation in depending:
                needs[source].append(target)
        names = {uri: term.name for uri, term in self.terms.items()}
        found = {f'"{names[uri]}" would be under itself' for uri in _on_cycles(wholes)}
        for source, relation, target in self.links:
            for one, other in ((source, target), (target, source)) * (relation == "conflictsWith"):
                if other in _reached(needs, one):
                    found.add(
                        f'"{names[one]}" would both require and conflict with "{names[other]}"'
                    )
        return found

    @cached_property
    def _names(self) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        names, synonyms = defaultdict(list), defaultdict(list)
        for uri, term in self.terms.items():
            for spelling in {fold(term.name), fold(term.key)}:
                names[spelling].append(uri)
            for spelling in set(map(fold, term.synonyms)):
                synonyms[spelling].append(uri)
        return dict(names), dict(synonyms)


def _reached(edges: Mapping[str, Collection[str]], start: str) -> set[str]:
    found: set[str] = set()
    waiting = [start]
    for node in waiting:
        fresh = set(edges.get(node, ())) - found
        found |= fresh
        waiting += fresh
    return found


def _on_cycles(edges: Mapping[str, Collection[str]]) -> set[str]:
    return {node for node in list(edges) if node in _reached(edges, node)}
