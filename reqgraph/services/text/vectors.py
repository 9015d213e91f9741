"""Lists of terms as sparse matrices."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Array = NDArray[Any]
Matrix = Any  # a scipy.sparse.csr_array


class Vocabulary:
    """The terms of some documents; matrices of any documents then have these columns."""

    def __init__(self, documents: Iterable[Iterable[str]]) -> None:
        self.terms = sorted(set(chain.from_iterable(documents)))
        self._columns = defaultdict(lambda: len(self.terms), zip(self.terms, count()))

    def counts(self, documents: Sequence[Sequence[str]]) -> Matrix:
        sizes = np.fromiter(map(len, documents), np.int64, len(documents))
        terms = chain.from_iterable(documents)
        columns = np.fromiter(map(self._columns.__getitem__, terms), np.int32, sizes.sum())
        rows = np.repeat(np.arange(len(documents), dtype=np.int32), sizes)
        known = columns < len(self.terms)
        cells = (np.ones(known.sum(), np.float32), (rows[known], columns[known]))
        return sparse.csr_array(cells, shape=(len(documents), len(self.terms)))

    def adopt(self, counts: Matrix, terms: Sequence[str]) -> Matrix:
        """From `counts` with a column for each of `terms`, which are in order."""
        columns = np.fromiter(map(self._columns.__getitem__, terms), np.int32, len(terms))
        known = counts[:, np.flatnonzero(columns < len(self.terms))]
        cells = known.data, columns[columns < len(self.terms)][known.indices], known.indptr
        return sparse.csr_array(cells, shape=(counts.shape[0], len(self.terms)))


def rarity(counts: Matrix) -> Array:
    """Inverse document frequency, smoothed so that a term in every document keeps some weight."""
    frequency = np.bincount(counts.indices, minlength=counts.shape[1])
    weights: Array = np.log((counts.shape[0] + 1) / (frequency + 0.5)).astype(np.float32)
    return weights


def unit(counts: Matrix, weights: Array) -> Matrix:
    """Rows of damped, weighted counts with length 1."""
    rows = counts.log1p()
    rows.data *= weights[rows.indices]
    rows.eliminate_zeros()
    return normalised(rows)


def normalised(rows: Matrix) -> Matrix:
    return sparse.diags_array(1 / (np.sqrt(rows.power(2).sum(axis=1)) + 1e-9), format="csr") @ rows


def bm25(counts: Matrix) -> Matrix:
    """Okapi BM25's document weights, with the usual k1 = 1.2 and b = 0.75."""
    lengths = counts.sum(axis=1)
    damping = np.repeat(
        1.2 * (0.25 + 0.75 * lengths / (lengths.mean() + 1e-9)), np.diff(counts.indptr)
    )
    rows = counts.copy()
    rows.data = rarity(counts)[rows.indices] * rows.data * 2.2 / (rows.data + damping)
    return rows
