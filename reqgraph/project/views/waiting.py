"""What waits for a decision, in the order that it is best decided in."""

from collections.abc import Mapping
from operator import attrgetter
from typing import Literal, NamedTuple

from reqgraph.kg.decisions import verdicts
from reqgraph.kg.links import FACTS, Link
from reqgraph.kg.store import Graph, remembered
from reqgraph.project.needs import CANDIDATE
from reqgraph.project.views.records import kinds_of
from reqgraph.project.views.searching import matching

LAST = ("refersTo", "derivedFrom")  # they score highest, but are the least news


class Sieve(NamedTuple):
    """`words` must all be in the key or text of one end. `least` is a score."""

    relation: str | None = None
    only: Literal["suspect", "proposed"] | None = None
    least: float = 0
    words: str = ""


class Backlog(NamedTuple):
    """`proposals` are by relation, `needs` are candidates, and `changes` are to the ontology."""

    suspect: int
    proposals: dict[str, int]
    needs: int
    changes: int


def waiting(graph: Graph, sieve: Sieve, fresh: Mapping[str, float] | None = None) -> list[Link]:
    """Suspect links, then proposals from the best down, with those to features and reviews last.

    `fresh` has scores by id that outrank the stored ones.
    """
    newer = (fresh or {}).get
    relations = kinds_of(graph, sieve.relation)
    ends = matching(graph, sieve.words) if sieve.words.strip() else None

    def sifted(links: list[Link]) -> list[Link]:
        return links if ends is None else [k for k in links if k.source in ends or k.target in ends]

    found = [] if sieve.only == "proposed" else sifted(suspect_links(graph, relations))
    tiers = [[r for r in relations if r not in LAST], *([r] for r in LAST if r in relations)]
    for tier in () if sieve.only == "suspect" else tiers:
        links = [link for relation in tier for link in sifted(proposals(graph, relation))]
        if sieve.least:
            links = [link for link in links if newer(link.id, link.score or 0) >= sieve.least]
        links.sort(key=(lambda k: newer(k.id, k.score or 0)) if fresh else _score, reverse=True)
        found += links
    return found


def backlog(graph: Graph) -> Backlog:
    relations = kinds_of(graph)
    counts = {relation: len(proposals(graph, relation)) for relation in relations}
    changes = {node.id for node in graph.nodes(kinds=["OntologyChange"], brief=True)}
    return Backlog(
        len(suspect_links(graph, relations)),
        {relation: number for relation, number in counts.items() if number},
        len(graph.nodes(kinds=[CANDIDATE], brief=True)),
        len(changes) - len(verdicts(graph, changes)),
    )


def suspect_links(graph: Graph, relations: list[str]) -> list[Link]:
    return [link for relation in relations for link in _suspect(graph, relation)]


@remembered
def _suspect(graph: Graph, relation: str) -> list[Link]:
    found = graph.links(relations=[relation], statuses=FACTS, suspect=True)
    return sorted(found, key=attrgetter("source"))


@remembered
def proposals(graph: Graph, relation: str) -> list[Link]:
    links = graph.links(relations=[relation], statuses=["proposed"])
    if candidates := {node.uri for node in graph.nodes(kinds=[CANDIDATE], brief=True)}:
        links = [link for link in links if link.source not in candidates]  # decided as a whole
    return sorted(links, key=_score, reverse=True)


def _score(link: Link) -> float:
    return link.score or 0
