"""The shipped kind of classifier: softmax regression on a text's vector and its word pairs."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
from scipy import sparse

from reqgraph.services.text.vectors import Array, Matrix

WEIGHTS = Path(__file__).parents[1] / "weights"
SLOTS = 2**16  # words are hashed, so the weights hold none of the training text
# Chosen on PROMISE and CLAP together, with folds by project and app.
DAMPING, SMOOTHING = 0.25, 8
WORD = re.compile(r"[^\W\d_]+|\d+|[?!%]")


class Inputs(NamedTuple):
    """For each text, its encoder vector and the counts of its hashed words and word pairs."""

    vectors: Array
    counts: Matrix

    def rows(self, chosen: Array) -> "Inputs":
        return Inputs(self.vectors[chosen], self.counts[chosen])


class Linear(NamedTuple):
    """`weights` has a column for each class, and rows for the bias, the vector and the slots."""

    classes: tuple[str, ...]
    telling: Array
    weights: Array

    def chances(self, inputs: Inputs) -> Array:
        return softmax(
            _logits(inputs.vectors, _weighted(inputs.counts, self.telling), self.weights)
        )

    def save(self, path: Path) -> None:
        telling, weights = self.telling.astype(np.float16), self.weights.astype(np.float16)
        np.savez_compressed(path, classes=np.array(self.classes), telling=telling, weights=weights)


def load_linear(path: Path) -> Linear:
    with np.load(path) as arrays:
        telling, weights = (arrays[name].astype(np.float32) for name in ("telling", "weights"))
        return Linear(tuple(map(str, arrays["classes"])), telling, weights)


@cache
def shipped(task: str) -> Linear:
    return load_linear(WEIGHTS / f"{task}.npz")


def inputs_of(texts: Sequence[str], vectors: Array) -> Inputs:
    words = [WORD.findall(text.lower().replace("'", "").replace("’", "")) for text in texts]
    sizes = np.fromiter(map(len, words), np.int64, len(words))
    codes = np.fromiter(map(_code, chain.from_iterable(words)), np.int64, sizes.sum())
    rows = np.repeat(np.arange(len(words)), sizes)
    joined = rows[1:] == rows[:-1]
    pairs = (codes[:-1] * 1_000_003 + (codes[1:] >> 7))[joined]
    cells = np.concatenate([rows, rows[1:][joined]]), np.concatenate([codes, pairs]) % SLOTS
    counts = sparse.csr_array((np.ones(len(cells[0]), np.float32), cells), (len(words), SLOTS))
    return Inputs(vectors, counts)


def fit_linear(
    inputs: Inputs,
    labels: Sequence[str],
    *,
    looseness: float = 5,
    wordiness: float = 0.1,
    importance: Array | None = None,
    start: Linear | None = None,
) -> Linear:
    """The weights stay near those of `start`, or near zero, as tightly as `looseness` says.

    Each text counts by its `importance`; by default each class counts the same. `wordiness` is
    the weight of words beside the vector: more pays only with thousands of texts.
    """
    from scipy.optimize import minimize

    known = start.classes if start else ()
    classes = (*known, *sorted(set(labels) - set(known)))
    wanted = np.array(labels)[:, None] == np.array(classes)
    if importance is None:
        sizes = wanted.sum(axis=0)
        importance = len(labels) / np.count_nonzero(sizes) / (wanted @ sizes)
    telling = start.telling if start else _telling(inputs.counts, wanted) * wordiness
    words = _weighted(inputs.counts, telling)
    dense = np.hstack([np.ones((len(labels), 1), np.float32), inputs.vectors])
    weights = np.zeros((dense.shape[1] + SLOTS, len(classes)), np.float32)
    if start:
        weights[:, : len(known)] = start.weights
    offset = _logits(inputs.vectors, words, weights)
    used = np.unique(words.indices)
    words = words[:, used]

    def loss(flat: Array) -> tuple[float, Array]:
        change = flat.astype(np.float32).reshape(-1, len(classes))
        chances = softmax(
            offset + dense @ change[: dense.shape[1]] + words @ change[dense.shape[1] :]
        )
        error = ((chances - wanted) * importance[:, None]).astype(np.float32)
        slope = np.vstack([dense.T @ error, words.T @ error]).ravel() + flat / looseness
        return -importance @ np.log(chances[wanted] + 1e-30) + flat @ flat / looseness / 2, slope

    rows = np.concatenate([np.arange(dense.shape[1]), dense.shape[1] + used])
    found = minimize(
        loss, np.zeros(len(rows) * len(classes)), jac=True, method="L-BFGS-B", tol=1e-6
    )
    weights[rows] += found.x.reshape(-1, len(classes))
    return Linear(classes, telling, weights)


def softmax(logits: Array) -> Array:
    powers: Array = np.exp(logits - logits.max(axis=1, keepdims=True))
    powers /= powers.sum(axis=1, keepdims=True)
    return powers


def _logits(vectors: Array, words: Matrix, weights: Array) -> Array:
    """BLAS sums in an order that depends on the number of rows, and einsum does not."""
    dense = np.einsum("ij,jk->ik", vectors, weights[1:-SLOTS])
    logits: Array = weights[0] + dense + words @ weights[-SLOTS:]
    return logits


def _telling(counts: Matrix, wanted: Array) -> Array:
    """How far apart the classes are in their use of each slot, as naive Bayes would weigh it."""
    uses = counts.sign().T @ wanted.astype(np.float32)
    seen = uses.sum(axis=1) > 1  # a slot that one text alone has would only learn that text
    shares = uses.sum(axis=0) / max(uses.sum(), 1) + 1e-9
    # Each class starts with a few uses, in proportion to its size, so that rare classes are calm.
    odds = np.log(uses / shares + SMOOTHING)
    telling: Array = (seen * np.ptp(odds, axis=1)).astype(np.float32)
    return telling


def _weighted(counts: Matrix, telling: Array) -> Matrix:
    """Length is damped, not removed: a request at the end of a long review is still one."""
    rows, sizes = counts.copy(), np.diff(counts.indptr)
    rows.data = telling[rows.indices] / np.repeat(sizes, sizes).astype(np.float32) ** DAMPING
    rows.eliminate_zeros()
    return rows


@lru_cache(maxsize=200_000)
def _code(word: str) -> int:
    return crc32(b"0" if word.isdigit() else word.encode())
