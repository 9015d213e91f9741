"""The pairs that are worth scoring."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise, permutations

from reqgraph.kg.links import FACTS
from reqgraph.kg.store import Graph
from reqgraph.ontology.batch import Node, wording
from reqgraph.services.ranking.pairs import nearest
from reqgraph.services.text.terms import Terms, language_of
from reqgraph.services.text.vectors import Vocabulary, rarity, unit

NEAREST = 10  # bert reads every pair, so a run's time grows with these two
HUBS = 5

Pair = tuple[int, int]


def shortlist(graph: Graph | None, nodes: Sequence[Node], links: Iterable[Pair]) -> set[Pair]:
    """Each requirement with those most like it, its neighbours in its file, those drawn from the
    same review, and those that most `links` lead to, which often share no word with it."""
    texts = [wording(node) for node in nodes]
    documents = list(map(Terms(language_of(texts)).of, texts))
    counts = Vocabulary(documents).counts(documents)
    vectors = unit(counts, rarity(counts))
    alike = nearest(vectors, vectors.T, NEAREST + 1).nonzero()
    pairs = set(zip(alike[0].tolist(), alike[1].tolist(), strict=True))
    led_to = Counter(target for _, target in links if target < len(nodes))
    hubs = [hub for hub, number in led_to.most_common(HUBS) if number > 1]
    pairs |= {(row, hub) for row in range(len(nodes)) for hub in hubs}
    places, reviews = {node.uri: at for at, node in enumerate(nodes)}, defaultdict(list)
    for link in (
        graph.links(relations=["derivedFrom"], statuses=["proposed", *FACTS]) if graph else ()
    ):
        if link.source in places:
            reviews[link.target].append(places[link.source])
    neighbours = [
        (a, b) for a, b in pairwise(range(len(nodes))) if nodes[a].source == nodes[b].source
    ]
    pairs |= {pair for group in (*reviews.values(), *neighbours) for pair in permutations(group, 2)}
    return {(row, column) for row, column in pairs if row != column}
