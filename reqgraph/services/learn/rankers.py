"""The default ranker as a learner. Each reads the graph once, and needs it no more to train."""

from collections.abc import Sequence

import numpy as np

from reqgraph.errors import ReqgraphError
from reqgraph.kg.links import FACTS
from reqgraph.kg.store import Graph, higher_sources, schema_of
from reqgraph.ontology.batch import Node
from reqgraph.progress import Progress
from reqgraph.services.depend import dependencies, refinement
from reqgraph.services.depend.context import Context
from reqgraph.services.depend.depending import shortlist
from reqgraph.services.depend.likeness import Likeness
from reqgraph.services.depend.refining import candidates
from reqgraph.services.learn.loop import Known, Learner, Scores
from reqgraph.services.ranking.labels import Labels, Pair, cells_of
from reqgraph.services.ranking.learning import Candidates, Ranking, load_model, rank
from reqgraph.services.service import Options


def depend(graph: Graph, nodes: Sequence[Node], options: Options, progress: Progress) -> Learner:
    likeness, context = Likeness(nodes, options, progress), Context(graph, nodes)
    above = higher_sources(graph)
    levels = {frozenset(sources) for sources in above.items() if all(sources)}
    sources = {node.uri: node.source for node in nodes}

    def train(known: Known) -> Scores:
        labels = _labels(known, nodes, nodes)
        found = shortlist(nodes, likeness, context, labels).candidates
        scores = _scores(found, rank(found, labels, load_model(dependencies.WEIGHTS)), nodes, nodes)
        level = (p for p in scores.chances if {sources[p[0]], sources[p[1]]} not in levels)
        return scores._replace(chances={pair: scores.chances[pair] for pair in level})

    return train


def refine(graph: Graph, nodes: Sequence[Node], options: Options, progress: Progress) -> Learner:
    links = graph.links(relations=schema_of(graph).below("refines"), statuses=FACTS)
    levels = [
        (low, high, Likeness([*low, *high], options, progress))
        for low, high in refinement.find_levels(graph, nodes, links)
    ]
    if not levels:
        raise ReqgraphError("refine needs two levels: `reqgraph import LOWER --refines SOURCE`.")

    def train(known: Known) -> Scores:
        chances: dict[Pair, float] = {}
        linked: set[Pair] = set()
        for low, high, likeness in levels:
            labels, places = _labels(known, low, high), np.arange(len(low) + len(high))
            found = candidates(likeness, places[: len(low)], places[len(low) :], labels)
            if len(found.pairs.rows):
                ranking = rank(found, labels, load_model(refinement.WEIGHTS))
                scores = _scores(found, ranking, low, high)
                chances.update(scores.chances)
                linked.update(scores.linked)
        return Scores(chances, linked)

    return train


def _labels(known: Known, starts: Sequence[Node], ends: Sequence[Node]) -> Labels:
    rows, columns = ({node.uri: at for at, node in enumerate(side)} for side in (starts, ends))
    # Silence in a volunteered row reads as no, which a hidden pair must not be taken for.
    partial = {uri for pair in known.hidden for uri in pair}
    right, wrong, stated = (
        cells_of(pairs, rows, columns, (len(rows), len(columns)))
        for pairs in (
            (pair for pair, linked in known.people.items() if linked),
            (pair for pair, linked in known.people.items() if not linked),
            (pair for pair in known.stated if pair[0] not in partial),
        )
    )
    return Labels(right, wrong, stated.sum(axis=1) > 0).told(known.model, rows, columns)


def _scores(
    found: Candidates, ranking: Ranking, starts: Sequence[Node], ends: Sequence[Node]
) -> Scores:
    places = zip(found.pairs.rows.tolist(), found.pairs.columns.tolist(), strict=True)
    pairs = [(starts[row].uri, ends[column].uri) for row, column in places]
    chances = dict(zip(pairs, ranking.chances.tolist(), strict=True))
    return Scores(chances, {pairs[at] for at in np.flatnonzero(ranking.proposed)})
