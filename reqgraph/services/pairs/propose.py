"""The trained methods of `depend`: learn, score the shortlist, and say why."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np
from scipy.special import logit

from reqgraph.errors import MissingModelError
from reqgraph.kg.store import Graph
from reqgraph.ontology.batch import Batch, Claim
from reqgraph.progress import Progress
from reqgraph.services.depend.context import Context
from reqgraph.services.evaluation.extra import train_extra
from reqgraph.services.pairs.backbone import Parse
from reqgraph.services.pairs.examples import (
    INDEPENDENT,
    Examples,
    answered,
    read_examples,
    texts_of,
)
from reqgraph.services.pairs.parsers import parse
from reqgraph.services.ranking.logistic import shift_to, sigmoid
from reqgraph.services.ranking.model_labels import model_labels
from reqgraph.services.service import Options
from reqgraph.services.text.terms import Terms, language_of

with train_extra():
    from reqgraph.services.pairs.fitted import Fitted

CHUNK = 1_000
SHOWN_WORDS = 4
LEAST = 0.05  # the best F1 of a model that has learnt nothing comes from proposing everything


@train_extra()
def stacking(graph: Graph, options: Options, progress: Progress) -> Batch:
    from reqgraph.services.pairs.stacking import fit_stacking

    examples = read_examples(graph, options.learning)
    parses = parse(texts_of(examples), options.learning.lexicon, progress)
    fitted = fit_stacking(parses, examples.pairs, progress=progress)
    return _batch(examples, fitted, _explainer(None, examples, parses), progress)


@train_extra()
def bert(graph: Graph, options: Options, progress: Progress) -> Batch:
    from reqgraph.services.pairs.bert import fit_bert

    examples = read_examples(graph, options.learning)
    texts, context, parses = texts_of(examples), Context(graph, examples.nodes), []
    with suppress(MissingModelError):  # only the evidence is poorer without a parser
        parses = parse(texts, options.learning.lexicon, progress)
    signals = [context.labels, context.structure]
    said = answered(examples, model_labels(graph, "depend"))
    fitted = fit_bert(texts, examples.pairs, signals, options.learning, progress, said)
    if len(said.rows):
        examples.notes.append(f"It also learnt from {len(said.rows):,} labels of a language model.")
    return _batch(examples, fitted, _explainer(context, examples, parses), progress)


def _batch(
    examples: Examples, fitted: Fitted, explain: Callable[[int, int], str], progress: Progress
) -> Batch:
    kinds = Counter(examples.pairs.labels.tolist()).most_common()
    weights = fitted.held.weights + 1e-6  # they are all 0 if no held-out pair is on the shortlist
    threshold, f1 = fitted.threshold(weights)
    share = np.average(fitted.held.labels != INDEPENDENT, weights=weights)
    notes = [
        f"Learnt from these pairs: {', '.join(f'{n:,} {kind}' for kind, n in kinds)}.",
        *examples.notes,
        f"{fitted.note} Its F1 on held-out pairs was {f1:.2f}, at a threshold chosen on them; "
        f"calling every pair a link gives {2 * share / (1 + share):.2f}.",
    ]
    if skipped := examples.skipped:
        notes.append(f"Rows skipped: {len(skipped):,}. The first is {': '.join(skipped[0])}")
    claims, nodes = {}, examples.nodes
    for score, row, relation, column in sorted(_scored(examples, fitted, threshold, progress)):
        claim = Claim(nodes[row].uri, relation, nodes[column].uri, explain(row, column), score)
        claims[frozenset((row, column))] = claim  # of two directions the likelier stays
    return Batch(links=list(claims.values()), notes=notes)


def _scored(
    examples: Examples, fitted: Fitted, threshold: float, progress: Progress
) -> Iterator[tuple[float, int, str, int]]:
    linked = fitted.classes != INDEPENDENT
    if not examples.open or not linked.any():
        return
    rows, columns = np.array(examples.open).T
    chunks = []
    for at in range(0, len(rows), CHUNK):
        chunks.append(fitted.chances(rows[at : at + CHUNK], columns[at : at + CHUNK]))
        progress("Scoring the shortlist", min(at + CHUNK, len(rows)), len(rows))
    chances = np.vstack(chunks)
    odds, kinds = fitted.odds(chances), chances[:, linked]
    corrected = logit(fitted.corrected(odds).clip(1e-6, 1 - 1e-6))
    # How a table's independent pairs were picked is unknown, so its scores may still be too high.
    # No more links are expected of a requirement than the linked ones have.
    most = len(examples.links) / len({row for row, _ in examples.links}) * len(set(rows))
    corrected += min(shift_to(corrected, np.ones(len(odds)), most), 0)
    scores = sigmoid(corrected) * kinds.max(axis=1) / (kinds.sum(axis=1) + 1e-12)
    for at in np.flatnonzero((odds >= threshold) & (scores >= LEAST)).tolist():
        relation = str(fitted.classes[linked][kinds[at].argmax()])
        yield min(round(float(scores[at]), 3), 0.999), int(rows[at]), relation, int(columns[at])


def _explainer(
    context: Context | None, examples: Examples, parses: Sequence[Parse]
) -> Callable[[int, int], str]:
    texts, nodes = texts_of(examples), examples.nodes
    terms = Terms(language_of(texts))
    spread = Counter(term for text in texts for term in set(terms.of(text)))
    led_to: Mapping[int, int] = Counter(column for _, column in examples.links)

    def explain(row: int, column: int) -> str:
        reasons = [
            f"{nodes[at].id}: {parses[at].backbone.spelled()}" for at in (row, column) if parses
        ]
        spellings = terms.spellings(texts[row])
        shared = sorted(spellings.keys() & terms.of(texts[column]), key=lambda t: (spread[t], t))
        quoted = ", ".join(f'"{spellings[term]}"' for term in shared[:SHOWN_WORDS])
        reasons.append(f"both say {quoted}" if shared else "no word in common")
        if led_to[column] > 1:
            reasons.append(f"{led_to[column]:,} known links lead to {nodes[column].id}")
        if context:
            pair = np.array([row]), np.array([column])
            reasons += [name for name, same in context.labels(*pair).items() if same[0]]
            reasons += [
                f"{name} {v[0]:.2f}" for name, v in context.structure(*pair).items() if v[0]
            ]
        return "; ".join(reasons)

    return explain
