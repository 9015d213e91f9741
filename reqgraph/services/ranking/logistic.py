"""Logistic regression that starts from given weights, and the cut that its probabilities imply."""

import numpy as np

from reqgraph.services.text.vectors import Array


def sigmoid(logits: Array) -> Array:
    chances: Array = 0.5 + 0.5 * np.tanh(logits / 2)
    return chances


def fit(
    features: Array,
    labels: Array,
    weights: Array,
    start: Array,
    stiffness: Array,
    offsets: Array | float = 0,
) -> Array:
    """The likeliest coefficients under a normal prior around `start`, by Newton's method.

    scikit-learn can only shrink towards zero, and takes longer to import than a trace takes.
    """

    def loss(coefficients: Array) -> float:
        logits = features @ coefficients + offsets
        misfit = weights @ (np.logaddexp(0, logits) - labels * logits)
        return float(misfit + stiffness @ (coefficients - start) ** 2 / 2)

    found = start.astype(float)
    for _ in range(50):
        chances = sigmoid(features @ found + offsets)
        slope = features.T @ (weights * (chances - labels)) + stiffness * (found - start)
        curvature = (features.T * (weights * chances * (1 - chances))) @ features
        step = np.linalg.solve(curvature + np.diag(stiffness), slope)
        before = loss(found)
        while np.abs(step).max() > 1e-5 and loss(found - step) > before:
            step /= 2
        found -= step
        if np.abs(step).max() <= 1e-5:
            break
    return found


def balance(labels: Array, among: Array) -> tuple[Array, Array]:
    """Factors of at most 1 that give both answers equal weight `among` some examples, and the
    offsets that `fit` needs so that its chances stay those of the unbalanced examples."""
    sizes = np.array([among @ (1 - labels), among @ labels]) + 1
    factors = sizes.min() / sizes
    offset = np.log(factors[1] / factors[0])
    return np.where(among, factors[labels.astype(int)], 1), among * offset


def shift_to(logits: Array, weights: Array, total: float) -> float:
    """The constant which, added to the logits, makes their weighted chances sum to `total`."""
    low, high = -30.0, 30.0
    for _ in range(24):
        middle = (low + high) / 2
        low, high = (middle, high) if weights @ sigmoid(logits + middle) < total else (low, middle)
    return low


def cut(chances: Array) -> float:
    """The lowest chance worth proposing: the one that gives the best expected F1."""
    ordered = np.sort(chances)[::-1]
    right = np.cumsum(ordered)
    return float(ordered[np.argmax(right / (np.arange(1, len(right) + 1) + right[-1]))])
