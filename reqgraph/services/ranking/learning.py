"""From a shortlist's features and people's decisions to each pair's chance of being a link."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson

from reqgraph.services.ranking.labels import Labels
from reqgraph.services.ranking.logistic import balance, cut, fit, shift_to, sigmoid
from reqgraph.services.ranking.pairs import Pairs
from reqgraph.services.ranking.votes import decision_signals
from reqgraph.services.text.threads import calm_blas
from reqgraph.services.text.vectors import Array, Matrix

# These were chosen with benchmarks/trace.py.
STIFFNESS = 10.0  # how firmly a project's own weights are held to the shipped ones
TRAIT_STIFFNESS = 3.0
HALF_TRUST = 20  # with so few labels, what a project taught counts half at most
LOWEST_CHANCE = 0.1  # a weaker proposal wastes more time than it saves
FOLDS = 4
MOST_EXAMPLES = 100_000


class Candidates(NamedTuple):
    """A service's shortlist, and all that the core needs to know about it.

    `strength` is near 1 for a row's strong matches and near 0 for the rest. Before any decision,
    `expected` is the number of links to assume if rows and columns belong together at all, and
    `belief` the chance that they do. With no `expected`, a constant feature sets the number.
    `voters` comes from `find_voters`. `traits` has a row for each column: facts about it that a
    project may learn from.
    """

    pairs: Pairs
    features: Mapping[str, Array]
    strength: Array
    expected: float | None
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


def load_model(path: Path) -> Model:
    return Model(**orjson.loads(path.read_bytes()))


@calm_blas()
def rank(candidates: Candidates, labels: Labels, model: Model) -> Ranking:
    pairs, belief = candidates.pairs, candidates.belief
    logits = prior_logits(candidates, model.prior)
    chances = sigmoid(logits)
    decided = pairs.take(labels.right + labels.wrong) > 0
    taught = labels.taught()
    judged = pairs.take(taught.right + taught.wrong) > 0
    if judged.any():
        signals, weights = decision_signals(
            pairs, candidates.strength, candidates.voters, labels, logits
        )
        right = np.sign(pairs.take(taught.right))
        factors, offsets = balance(right, judged & ~decided)
        learnt, merit = _learn(
            candidates, signals, logits, right, weights * factors, offsets, model
        )
        experience = weights @ judged / (weights @ judged + HALF_TRUST)
        chances += min(merit, experience) * (sigmoid(learnt) - chances)
        belief += experience * (1 - belief)
    # Decided pairs take part in the cut, or it would sink with each decision and never end.
    above = (chances >= cut(chances)) & (belief * chances >= LOWEST_CHANCE)
    return Ranking(belief * chances, above & ~decided)


def prior_logits(candidates: Candidates, weights: Mapping[str, float]) -> Array:
    """How densely code is linked differs widely, so `expected` takes the place of an intercept."""
    logits: Array = np.sum(
        [weights[name] * value for name, value in candidates.features.items()], axis=0
    )
    if candidates.expected is None:
        return logits
    total = min(candidates.expected, 0.7 * len(logits))
    shifted: Array = logits + shift_to(logits, np.ones(len(logits)), total)
    return shifted


def _learn(
    candidates: Candidates,
    signals: Mapping[str, Array],
    prior: Array,
    right: Array,
    weights: Array,
    offsets: Array,
    model: Model,
) -> tuple[Array, float]:
    """The logits of a model fitted to this project, and how far to move towards them.

    The second is found on decided rows that the model has not seen, so that decisions which
    teach nothing leave the ranking as it was.
    """
    pairs, traits = candidates.pairs, candidates.traits.toarray()
    columns = [*signals.values(), *candidates.features.values()]
    start = np.zeros(len(columns) + traits.shape[1])
    start[: len(signals)] = [model.decisions[name] for name in signals]
    stiffness = np.repeat([STIFFNESS, TRAIT_STIFFNESS], [len(columns), traits.shape[1]])
    examples = np.flatnonzero(weights)
    examples = examples[:: len(examples) // MOST_EXAMPLES + 1]
    features = np.empty((len(examples), len(start)), order="F")
    for at, column in enumerate(columns):
        features[:, at] = column[examples]
    features[:, len(columns) :] = np.take(traits.T, pairs.columns[examples], axis=1).T
    prior, right, weights, offsets = (a[examples] for a in (prior, right, weights, offsets))

    found = fit(features, right, weights, start, stiffness, offsets)

    folds = np.unique(pairs.rows[examples], return_inverse=True)[1] % FOLDS
    unseen = np.zeros(len(examples))
    for held in (folds == fold for fold in range(FOLDS)):
        taught = fit(features, right, weights * ~held, start, stiffness, offsets, found)
        unseen[held] = (features @ taught)[held]
    blend = np.column_stack([prior, unseen - prior])
    _, step = fit(blend, right, weights, np.array([1, 0.5]), np.array([1e6, STIFFNESS]), offsets)

    of_columns, of_traits = np.split(found, [len(columns)])
    logits = (traits @ of_traits)[pairs.columns]
    for weight, column in zip(of_columns, columns, strict=True):
        logits += weight * column
    # Squared, because a step that a few rows only half support did harm on the others.
    return logits, np.clip(step, 0, 1) ** 2
