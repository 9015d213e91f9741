"""Ordinal logistic regression: one weighted sum, cut into levels. The other models take the
levels as unrelated classes, and must learn each boundary from the few rows beside it."""

from itertools import product

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from reqgraph.services.text.vectors import Array

RIDGES = (0.01, 0.1, 1.0, 10.0, 1000.0)
INNER_FOLDS = 4


def fit_ordinal(inputs: Array, levels: Array, categories: Array) -> Array:
    """The weights, then the cuts. `levels` count from 0; `categories` marks the 0-or-1 inputs.

    Numbers and categories each get the ridge that does best on folds within these rows.
    """
    count = int(levels.max()) + 1
    folds = np.argsort(np.argsort(levels, kind="stable")) % INNER_FOLDS

    def loss(ridge: Array) -> float:
        total = 0.0
        for held in (folds == fold for fold in np.unique(folds)):
            fitted = _fit(inputs[~held], levels[~held], count, ridge)
            chances = ordinal_chances(fitted, inputs[held])
            total -= np.log(chances[np.arange(held.sum()), levels[held]] + 1e-6).sum()
        return total

    pairs = product(RIDGES[:4], RIDGES[2:] if categories.any() else RIDGES[:1])
    ridges = (np.where(categories, sparse, dense) for dense, sparse in pairs)
    return _fit(inputs, levels, count, min(ridges, key=loss))


def ordinal_chances(fitted: Array, inputs: Array) -> Array:
    weights, cuts = np.split(fitted, [inputs.shape[1]])
    at_most: Array = expit(cuts - (inputs @ weights)[:, None])
    return np.diff(at_most, prepend=0, append=1)


def _fit(inputs: Array, levels: Array, count: int, ridge: Array) -> Array:
    """The optimiser sees the first cut and the gaps after it, so that cuts stay in order."""
    width = inputs.shape[1]

    def objective(values: Array) -> tuple[float, Array]:
        weights, cuts = values[:width], np.r_[-np.inf, values[width:].cumsum(), np.inf]
        upper, lower = (expit(cuts[levels + side] - inputs @ weights) for side in (1, 0))
        chance = upper - lower + 1e-12
        up, down = upper * (1 - upper) / chance, lower * (1 - lower) / chance
        by_cut = np.bincount(levels, down, count + 1) - np.bincount(levels + 1, up, count + 1)
        slope = np.r_[inputs.T @ (up - down) + ridge * weights, by_cut[-2:0:-1].cumsum()[::-1]]
        return ridge @ weights**2 / 2 - np.log(chance).sum(), slope

    start = np.r_[np.zeros(width), 1 - count / 2, np.ones(count - 2)]
    bounds = [(None, None)] * (width + 1) + [(1e-3, None)] * (count - 2)
    values = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    found: Array = np.r_[values[:width], values[width:].cumsum()]
    return found
