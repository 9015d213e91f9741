"""What the graph knows against each requirement. A proposal is always named as one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from math import log2
from typing import NamedTuple

import orjson

from reqgraph.kg.coverage import Means, coverage
from reqgraph.kg.links import FACTS, Link, origin
from reqgraph.kg.store import Graph, schema_of
from reqgraph.ontology.batch import Node
from reqgraph.ontology.labels import value_node

SHOWN = 3  # keys or words in one cause
PROPOSED = "proposed, not approved: "
UNCOVERED: Mapping[str, tuple[Means, str]] = {
    "no_code": ("implementedBy", "no code is linked to it"),
    "no_tests": ("verifiedBy", "no test is linked to it"),
}


class Sign(NamedTuple):
    """`factor` names its weight in the settings. One of anything has the `strength` 1."""

    uri: str
    factor: str
    strength: float
    cause: str


def graph_signs(graph: Graph, nodes: Sequence[Node], proposals: float) -> Iterator[Sign]:
    """A proposal counts as `proposals` of a fact."""
    keys = {node.uri: node.id for node in nodes}
    yield from _neighbours(graph, keys, proposals)
    yield from _wording(graph, keys)
    for factor, (means, cause) in UNCOVERED.items():
        # Until a team has traced something, a missing link tells nothing about a requirement.
        if (covered := coverage(graph, means)).direct:
            yield from (Sign(uri, factor, 1, cause) for uri in keys if not covered.covers(uri))
    yield from _churn(graph, nodes)
    yield from _bug_reviews(graph, keys, proposals)


def _neighbours(graph: Graph, keys: Mapping[str, str], proposals: float) -> Iterator[Sign]:
    schema = schema_of(graph)

    def between(*relations: str) -> list[Link]:
        kinds = [kind for relation in relations for kind in schema.below(relation)]
        links = graph.links(relations=kinds, statuses=[*FACTS, "proposed"])
        return [link for link in links if link.source in keys and link.target in keys]

    conflicts = [
        (one, other, link.status in FACTS)
        for link in between("conflictsWith")
        for one, other in ((link.source, link.target), (link.target, link.source))
    ]
    triggers = schema.below("triggers")  # what is set off depends on its trigger
    dependants = [
        (k.source, k.target, k.status in FACTS)
        if k.relation in triggers
        else (k.target, k.source, k.status in FACTS)
        for k in between("dependsOn", "refines", "isPartOf")
    ]
    for factors, pairs, words in (
        (["conflicts"], conflicts, "conflicts with"),
        (["dependants", "coupling"], dependants, "needed by"),
    ):
        for uri, strength, facts, guesses in _tally(pairs, proposals):
            parts = (
                f"{lead}{words} {_listed(sorted(keys[other] for other in others))}"
                for lead, others in (("", facts), (PROPOSED, guesses))
                if others
            )
            cause = "; ".join(parts)
            yield from (Sign(uri, factor, strength, cause) for factor in factors)


def _wording(graph: Graph, keys: Mapping[str, str]) -> Iterator[Sign]:
    subjects = {k.target: k.source for k in graph.links(touching=keys, relations=["hasReading"])}
    for reading in graph.nodes(uris=[uri for uri, subject in subjects.items() if subject in keys]):
        if faults := orjson.loads(reading.text("faults") or "[]"):
            named = _listed([f'{fault["kind"]} "{fault["words"]}"' for fault in faults])
            yield Sign(subjects[reading.uri], "wording", log2(1 + len(faults)), f"wording: {named}")


def _churn(graph: Graph, nodes: Sequence[Node]) -> Iterator[Sign]:
    """A new key or a new row is no change of meaning."""
    meanings: dict[str, list[str]] = defaultdict(list)
    for version in sorted(graph.nodes(kinds=["Version"]), key=lambda v: int(v.part)):
        for uri, old in orjson.loads(version.text("before")).items():
            meanings[uri] += old[3:4] if old else []
    for node in nodes:
        if times := sum(a != b for a, b in pairwise([*meanings.get(node.uri, ()), node.digest])):
            often = "once" if times == 1 else f"{times} times"
            yield Sign(node.uri, "churn", log2(1 + times), f"reworded {often}")


def _bug_reviews(graph: Graph, keys: Mapping[str, str], proposals: float) -> Iterator[Sign]:
    """A review is a fact only if both its link and its label are."""
    labels = graph.links(touching=[value_node("intent", "bug").uri], statuses=[*FACTS, "derived"])
    bugs = {link.source: origin(link) != "predicted" for link in labels}
    pairs = [
        (link.source, link.target, link.status in FACTS and bugs[link.target])
        for link in graph.links(relations=["derivedFrom"], statuses=[*FACTS, "proposed"])
        if link.source in keys and link.target in bugs
    ]
    for uri, strength, facts, guesses in _tally(pairs, proposals):
        parts = (
            f"{lead}bugs reported in {len(found):,} review" + "s" * (len(found) > 1)
            for lead, found in (("", facts), (PROPOSED, guesses))
            if found
        )
        yield Sign(uri, "bug_reviews", strength, "; ".join(parts))


def _tally(
    pairs: Iterable[tuple[str, str, bool]], proposals: float
) -> Iterator[tuple[str, float, set[str], set[str]]]:
    """For each URI: the strength, the others that are facts, and those that are only proposed."""
    found: dict[str, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
    for uri, other, fact in pairs:
        if fact or proposals:
            found[uri][not fact].add(other)
    for uri, (facts, guesses) in found.items():
        guesses -= facts
        yield uri, log2(1 + len(facts) + proposals * len(guesses)), facts, guesses


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:SHOWN]) + f" and {len(names) - SHOWN:,} more" * (len(names) > SHOWN)
