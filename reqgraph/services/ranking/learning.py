"""From a shortlist's features and people's decisions to each pair's chance of being a link."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy import sparse

from reqgraph.services.ranking.labels import Labels
from reqgraph.services.ranking.logistic import cut, fit, shift_to, sigmoid
from reqgraph.services.ranking.pairs import Pairs, nearest
from reqgraph.services.text.vectors import Array, Matrix

# These were chosen with benchmarks/trace.py, on projects left out of the training.
VOTERS = 20  # the most similar decided rows, which vote on a row's pairs
STIFFNESS = 10.0  # how firmly a project's own weights are held to the shipped ones
TRAIT_STIFFNESS = 3.0
HALF_TRUST = 20  # the labels at which what a project taught counts half; a few mislead
LOWEST_CHANCE = 0.1  # a weaker proposal wastes more time than it saves
MOST_EXAMPLES = 200_000


class Candidates(NamedTuple):
    """A service's shortlist, and all that the core needs to know about it.

    Before any decision, `expected` is the number of links to assume if rows and columns belong
    together at all, and `belief` the chance that they do. `voters` comes from `find_voters`.
    `traits` has a row for each column: facts about it that a project may learn from.
    """

    pairs: Pairs
    features: Mapping[str, Array]
    expected: float
    belief: float
    voters: Matrix
    traits: Matrix


class Model(NamedTuple):
    """Shipped weights: of the features alone, and of the signals that decisions add."""

    prior: Mapping[str, float]
    decisions: Mapping[str, float]


class Ranking(NamedTuple):
    """`proposed` marks the undecided pairs above the cut."""

    chances: Array
    proposed: Array


def find_voters(vectors: Matrix, labels: Labels) -> Matrix:
    """For each row, its similarity to the nearest other rows that have a label."""
    decided = sparse.diags_array(((labels.right + labels.wrong).sum(axis=1) > 0).astype(np.float32))
    return nearest(vectors, (decided @ vectors).T, VOTERS, but_self=True)


def rank(candidates: Candidates, labels: Labels, model: Model) -> Ranking:
    pairs = candidates.pairs
    logits = prior_logits(candidates, model.prior)
    decided = pairs.take(labels.right + labels.wrong) > 0
    belief = candidates.belief
    if labels.right.nnz or labels.wrong.nnz:
        signals, weights = decision_signals(candidates, labels, logits)
        learnt = _adapt(candidates, signals, pairs.take(labels.right), weights, model)
        trust = weights @ decided / (weights @ decided + HALF_TRUST)
        logits, belief = logits + trust * (learnt - logits), belief + trust * (1 - belief)
    chances = sigmoid(logits)
    # Decided pairs take part in the cut, or it would sink with each decision and never end.
    above = (chances >= cut(chances)) & (belief * chances >= LOWEST_CHANCE)
    return Ranking(belief * chances, above & ~decided)


def prior_logits(candidates: Candidates, weights: Mapping[str, float]) -> Array:
    """How densely projects are linked differs widely, so no intercept is shipped."""
    logits = np.sum([weights[name] * value for name, value in candidates.features.items()], axis=0)
    total = min(candidates.expected, 0.7 * len(logits))
    shifted: Array = logits + shift_to(logits, np.ones(len(logits)), total)
    return shifted


def decision_signals(
    candidates: Candidates, labels: Labels, prior: Array
) -> tuple[dict[str, Array], Array]:
    """What the other rows' labels say of each pair, and each pair's weight as an example.

    No signal of a row draws on its own labels, so it can be trained on.
    """
    pairs, voters = candidates.pairs, candidates.voters
    right, judged = pairs.take(labels.right), pairs.take(labels.right + labels.wrong) > 0
    complete = _completeness(pairs, labels, sigmoid(prior), judged)
    weights = np.where(labels.volunteered[pairs.rows], complete[pairs.rows], judged)
    assumed = weights @ sigmoid(prior)
    logits = prior + shift_to(prior, weights, assumed * (weights @ right + 5) / (assumed + 5))
    expected = np.where(judged, 1, weights) * sigmoid(logits)
    votes = voters.power(2)
    linked = pairs.product(votes, labels.right)
    foreseen = pairs.product(votes, pairs.matrix(expected))
    seen = votes.sum(axis=1)[pairs.rows]
    column_right = labels.right.sum(axis=0)[pairs.columns] - right
    column_expected = np.bincount(pairs.columns, expected, pairs.shape[1])[pairs.columns] - expected
    signals = {
        "prior": logits,
        "voters' links against the prior": np.log((linked + 0.03) / (foreseen + 0.03)),
        "voters' surplus": (linked - foreseen) / (seen + 0.1),
        "voters' share": linked / (seen + 0.05),
        "voters' weight": np.sqrt(linked),
        "column's links against the prior": np.log((column_right + 0.3) / (column_expected + 0.3)),
        "constant": np.ones(len(logits)),
    }
    return signals, weights


def _completeness(pairs: Pairs, labels: Labels, chances: Array, judged: Array) -> Array:
    """How far a row's silence on a pair means no: by the share of its likely pairs that are decided.

    It counts only in volunteered rows: who answers proposals says nothing of what was not proposed.
    """
    open_pairs = np.bincount(pairs.rows, (chances >= cut(chances)) & ~judged, pairs.shape[0])
    decided = (labels.right + labels.wrong).sum(axis=1)
    share: Array = decided / np.maximum(decided + open_pairs, 1)
    return share**2


def _adapt(
    candidates: Candidates, signals: Mapping[str, Array], right: Array, weights: Array, model: Model
) -> Array:
    columns = np.column_stack([*signals.values(), *candidates.features.values()])
    traits = candidates.traits.toarray()
    examples = np.flatnonzero(weights)
    examples = examples[:: len(examples) // MOST_EXAMPLES + 1]
    start = np.zeros(columns.shape[1] + traits.shape[1])
    start[: len(signals)] = [model.decisions[name] for name in signals]
    stiffness = np.repeat([STIFFNESS, TRAIT_STIFFNESS], [columns.shape[1], traits.shape[1]])
    features = np.hstack([columns[examples], traits[candidates.pairs.columns[examples]]])
    found = fit(features, right[examples], weights[examples], start, stiffness)
    of_columns, of_traits = np.split(found, [columns.shape[1]])
    logits: Array = columns @ of_columns + (traits @ of_traits)[candidates.pairs.columns]
    return logits
