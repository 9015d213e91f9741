"""Logistic regression that starts from given weights, and the cut that its probabilities imply."""

import numpy as np

from reqgraph.services.text.vectors import Array

PIECE = 1_000  # examples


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
    guess: Array | None = None,
) -> Array:
    """The likeliest coefficients under a normal prior around `start`, by Newton's method.

    scikit-learn can only shrink towards zero, and takes longer to import than a trace takes.
    A `guess` near the answer only saves steps.
    """

    def loss(coefficients: Array) -> tuple[float, Array]:
        logits = features @ coefficients + offsets
        softplus = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits)))
        misfit = weights @ (softplus - labels * logits)
        return float(misfit + stiffness @ (coefficients - start) ** 2 / 2), logits

    found = (start if guess is None else guess).astype(float)
    before, logits = loss(found)
    for _ in range(50):
        chances = sigmoid(logits)
        slope = features.T @ (weights * (chances - labels)) + stiffness * (found - start)
        curvature = _curvature(features, weights * chances * (1 - chances))
        step = np.linalg.solve(curvature + np.diag(stiffness), slope)
        while np.abs(step).max() > 1e-5 and (tried := loss(found - step))[0] > before:
            step /= 2
        found -= step
        if np.abs(step).max() <= 1e-5:
            break
        before, logits = tried
    return found


def _curvature(features: Array, weights: Array) -> Array:
    """In pieces that fit the processor's cache, and as squares, of which BLAS works out half.
    Single precision will do: it steers the steps, but has no say in where they end."""
    total, roots = np.zeros((features.shape[1],) * 2), np.sqrt(weights, dtype=np.float32)[:, None]
    for at in range(0, len(features), PIECE):
        scaled = features[at : at + PIECE].astype(np.float32)
        scaled *= roots[at : at + PIECE]
        total += scaled.T @ scaled
    return total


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
