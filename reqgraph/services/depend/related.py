"""What a relation between two features says of their requirements."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from reqgraph.kg.links import FACTS, Link
from reqgraph.ontology.batch import Claim
from reqgraph.ontology.domain import Domain
from reqgraph.services.depend.cues import Cue
from reqgraph.services.depend.likeness import Likeness

SHORTLIST = 3
LIKELY = 0.7  # a weaker alignment is too unsure to build another guess on

Members = Mapping[str, Mapping[int, float]]
"""By a feature's URI, the places of its requirements, each with the chance that it is one."""


class Related(NamedTuple):
    source: str
    relation: str
    target: str
    sentence: str


def relations_of(domain: Domain, kind: str) -> list[Related]:
    terms, kinds = domain.terms, domain.schema.below(kind)
    return [
        Related(source, relation, target, f"{terms[source].name} {relation} {terms[target].name}")
        for source, relation, target in sorted(domain.links)
        if source in terms and relation in kinds
    ]


def members_of(links: Iterable[Link | Claim], places: Mapping[str, int]) -> Members:
    found: dict[str, dict[int, float]] = defaultdict(dict)
    for link in links:
        chance = 1 if isinstance(link, Link) and link.status in FACTS else link.score or 0
        if link.source in places and chance >= LIKELY:
            found[link.target][places[link.source]] = chance
    return dict(found)


def related_cues(related: Iterable[Related], members: Members, likeness: Likeness) -> Iterator[Cue]:
    """For each requirement of the one feature, the closest of the other; the closest pairs first.

    One that refers to both features already holds the relation within itself.
    """
    for source, relation, target, sentence in related:
        waiting, theirs = dict(members.get(source, {})), members.get(target, {})
        rows, columns = sorted(waiting.keys() - theirs.keys()), sorted(theirs)
        if rows and columns:
            cells = likeness.nearest(np.array(rows), np.array(columns), SHORTLIST).tocoo()
            fits = cells.data * np.array([theirs[column] for column in columns])[cells.col] ** 2
            for at in np.argsort(-fits, kind="stable"):
                row, column = rows[cells.row[at]], columns[cells.col[at]]
                if chance := waiting.pop(row, 0):
                    strength = chance * theirs[column]
                    yield Cue(row, column, relation, "related features", strength, sentence)
