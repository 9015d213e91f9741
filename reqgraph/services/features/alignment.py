"""Which features each requirement refers to."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from reqgraph.kg.links import FACTS, Link
from reqgraph.ontology.batch import Claim, Node
from reqgraph.ontology.domain import Domain
from reqgraph.services.depend.likeness import Likeness
from reqgraph.services.features.names import Hit, Names
from reqgraph.services.ranking.logistic import fit, sigmoid
from reqgraph.services.text.vectors import Array

# Set by judgement, and checked on tests/demo_features.csv. Decisions move them.
WEIGHTS = {
    "constant": -4.2,
    "named": 2.0,
    "named exactly": 0.4,
    "named in several words": 0.6,
    "named in the title": 0.8,
    "likeness": 4.0,
    "share of the best likeness": 1.6,
}
STIFFNESS = 8.0  # at 2, a single rejection withdrew the plain links of the same feature
VOTE = 4.0  # what a decision on the same feature weighs, for a requirement with the same wording
SHORTLIST = 3
LEAST = 0.4

Pair = tuple[int, int]


def align(
    nodes: Sequence[Node], size: int, domain: Domain, known: Sequence[Link], likeness: Likeness
) -> list[Claim]:
    """`nodes` are `size` requirements and then the features. `known` are people's links."""
    places = {node.uri: at for at, node in enumerate(nodes)}
    decided = {
        (places[link.source], places[link.target]): link
        for link in known
        if link.source in places and link.target in places
    }
    features = {node.uri: domain.terms[node.uri] for node in nodes[size:]}
    names = Names(features, likeness.texts[:size], likeness.terms)
    hits: dict[Pair, list[Hit]] = defaultdict(list)
    for row in range(size):
        for hit in names.hits(likeness.texts[row]):
            hits[row, places[hit.uri]].append(hit)
    close = likeness.nearest(np.arange(size), np.arange(size, len(nodes)), SHORTLIST).tocoo()
    votes = _votes(decided, size, likeness)
    alike = zip(close.row.tolist(), (close.col + size).tolist(), strict=True)
    if not (pairs := sorted({*hits, *alike, *decided, *votes})):
        return []
    table = _table(pairs, hits, nodes, likeness)
    start = np.array(list(WEIGHTS.values()))
    # Files state only right links, so only verdicts can teach how likely one is.
    judged = [at for at, pair in enumerate(pairs) if pair in decided and decided[pair].verdict]
    right = np.array([decided[pairs[at]].status in FACTS for at in judged], float)
    weights = fit(table[judged], right, np.ones(len(judged)), start, 0 * start + STIFFNESS)
    chances = sigmoid(table @ weights + VOTE * np.array([votes.get(p, (0,))[0] for p in pairs]))
    chosen = {
        pair: chance
        for pair, chance in zip(pairs, chances.tolist(), strict=True)
        if (decided[pair].status in FACTS if pair in decided else chance >= LEAST)
    }
    general = {(row, uri) for row, column in chosen for uri in above(domain, nodes[column].uri)}
    claims = []
    for (row, column), chance in chosen.items():
        if (row, column) not in decided and (row, nodes[column].uri) not in general:
            quotes = {hit.quote.lower(): f'"{hit.quote}"' for hit in hits.get((row, column), ())}
            said = f"{nodes[row].id} says {', '.join(list(quotes.values())[:3])}"
            reasons = [said if quotes else likeness.shared(row, column) or "close in meaning"]
            vote, voter = votes.get((row, column), (0, 0))
            reasons += [f"{nodes[voter].id}, which is like it, refers to it"] * (vote > 0.1)
            ends = nodes[row].uri, "refersTo", nodes[column].uri
            claims.append(Claim(*ends, "; ".join(reasons), min(round(chance, 2), 0.99)))
    return claims


def above(domain: Domain, uri: str) -> list[str]:
    """The ancestors, the nearest first. An imported hierarchy may have cycles."""
    found = [uri]
    for lower in found:
        found += [parent for parent in domain.parents.get(lower, ()) if parent not in found]
    return found[1:]


def _table(
    pairs: Sequence[Pair], hits: dict[Pair, list[Hit]], nodes: Sequence[Node], likeness: Likeness
) -> Array:
    """A column for each of `WEIGHTS`."""
    rows, columns = np.array(pairs).T
    words, meaning = likeness.cosines(rows, columns)
    match, best = (words + 2 * meaning) / 3, np.full(len(nodes), 0.2)
    np.maximum.at(best, rows, match)
    named = np.zeros((len(pairs), 4))
    for at, pair in enumerate(pairs):
        for hit in hits.get(pair, ()):
            titled = hit.quote in nodes[pair[0]].text("title")
            named[at] = np.maximum(named[at], (1, hit.exact, hit.size > 1, titled))
    return np.column_stack([np.ones(len(pairs)), named, match, (match / best[rows]) ** 2])


def _votes(
    decided: dict[Pair, Link], size: int, likeness: Likeness
) -> dict[Pair, tuple[float, int]]:
    """The likest requirement that is decided for the feature: for or against, and its place."""
    verdicts = defaultdict(list)
    for (row, column), link in decided.items():
        verdicts[row].append((column, 1 if link.status in FACTS else -1))
    found: dict[Pair, tuple[float, int]] = {}
    if voters := sorted(verdicts):
        cells = likeness.nearest(np.arange(size), np.array(voters), SHORTLIST).tocoo()
        for at in np.argsort(cells.data, kind="stable"):
            voter = voters[cells.col[at]]
            for column, sign in verdicts[voter]:
                found[int(cells.row[at]), column] = sign * float(cells.data[at]) ** 2, voter
    return found
