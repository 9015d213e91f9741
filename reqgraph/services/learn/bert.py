"""The method `bert` as a learner."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from reqgraph.kg.store import Graph
from reqgraph.ontology.batch import Node
from reqgraph.progress import Progress
from reqgraph.services.depend.context import Context
from reqgraph.services.evaluation.extra import train_extra
from reqgraph.services.learn.loop import Known, Learner, Scores
from reqgraph.services.pairs.examples import answered, read_examples, texts_of
from reqgraph.services.pairs.propose import CHUNK
from reqgraph.services.service import Options

with train_extra():
    from reqgraph.services.pairs.bert import fit_bert


def depend(graph: Graph, nodes: Sequence[Node], options: Options, progress: Progress) -> Learner:
    examples, context = read_examples(graph, options.learning), Context(graph, nodes)
    texts, signals = texts_of(examples), [context.labels, context.structure]
    places = {node.uri: at for at, node in enumerate(nodes)}

    @train_extra()
    def train(known: Known) -> Scores:
        hidden = [(places[a], places[b]) for a, b in known.hidden]
        pairs = examples.pairs.without([*hidden, *(pair[::-1] for pair in hidden)])
        linked = {*examples.links}
        new = {p: a for p, a in known.people.items() if (places[p[0]], places[p[1]]) not in linked}
        pairs = pairs.joined(answered(examples, new))
        said = answered(examples, known.model)
        fitted = fit_bert(texts, pairs, signals, options.learning, progress, said)
        asked, parts = np.array([*hidden, *examples.open]), []
        for at in range(0, len(asked), CHUNK):
            parts.append(fitted.odds(fitted.chances(*asked[at : at + CHUNK].T)))
            progress("Scoring the shortlist", min(at + CHUNK, len(asked)), len(asked))
        odds, named = np.concatenate(parts), [(nodes[a].uri, nodes[b].uri) for a, b in asked]
        threshold, _ = fitted.threshold(fitted.held.weights + 1e-6)
        chances = dict(zip(named, fitted.corrected(odds).tolist(), strict=True))
        return Scores(chances, {*compress(named, odds >= threshold)})

    return train
