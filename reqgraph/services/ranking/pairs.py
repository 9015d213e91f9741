"""Shortlists of (row, column) pairs. Products are taken in blocks, so nothing holds all pairs."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np
from scipy import sparse

from reqgraph.services.text.threads import side_by_side
from reqgraph.services.text.vectors import Array, Matrix

BLOCK_CELLS = 4_000_000
BLOCK_ROWS = 500  # so that a usual project has work for several threads

Result = TypeVar("Result")


class Pairs(NamedTuple):
    """Pairs in row order; a feature is an array with one value a pair."""

    rows: Array
    columns: Array
    shape: tuple[int, int]

    @classmethod
    def of(cls, matrix: Matrix) -> "Pairs":
        cells = matrix.sorted_indices().tocoo()
        return cls(cells.row, cells.col, matrix.shape)

    def matrix(self, values: Array) -> Matrix:
        found = sparse.csr_array((values, (self.rows, self.columns)), shape=self.shape)
        found.eliminate_zeros()
        return found

    def take(self, matrix: Matrix) -> Array:
        found: Array = matrix[self.rows, self.columns] if len(self.rows) else np.zeros(0)
        return found

    def product(self, left: Matrix, right: Matrix, groups: Array | None = None) -> Array:
        """`left @ right` at each pair. With `groups`, the best of the columns in each group."""
        values = np.zeros(len(self.rows), np.float32)

        def fill(start: int, block: Matrix) -> None:
            first, last = np.searchsorted(self.rows, (start, start + block.shape[0]))
            if groups is None:
                dense = block.toarray()
            else:
                cells, dense = block.tocoo(), np.zeros((block.shape[0], self.shape[1]), np.float32)
                flat = cells.row.astype(np.int64) * self.shape[1] + groups[cells.col]
                np.maximum.at(dense.reshape(-1), flat, cells.data)
            values[first:last] = dense[self.rows[first:last] - start, self.columns[first:last]]

        _in_blocks(fill, left, right)
        return values

    def row_best(self, values: Array) -> Array:
        best = np.zeros(self.shape[0], values.dtype)
        np.maximum.at(best, self.rows, values)
        return best

    def column_best(self, values: Array) -> Array:
        return Pairs(self.columns, self.rows, self.shape[::-1]).row_best(values)

    def relative(self, values: Array) -> Array:
        """Values scaled to about 1 for a typical row's best pair.

        A row's own best as the scale would hide a weak row, and the mean of all would favour long
        ones, so the scale lies between the two.
        """
        best = self.row_best(values)
        scaled: Array = values / (np.sqrt(best[self.rows] * best.mean()) + 1e-9)
        return scaled


def ranks(groups: Array, values: Array) -> Array:
    """Each value's place in its group, from 0 for the largest. Equal values share a place."""
    order = np.argsort(-values)
    small = groups.astype(np.min_scalar_type(-1 - groups.max(initial=0)))  # sorts in linear time
    order = order[np.argsort(small[order], kind="stable")]
    index = np.arange(len(order))
    new_group = np.diff(groups[order], prepend=-1) != 0
    new_value = new_group | (np.diff(values[order], prepend=0) != 0)
    starts = [np.maximum.accumulate(np.where(new, index, 0)) for new in (new_value, new_group)]
    places = np.empty_like(index)
    places[order] = starts[0] - starts[1]
    return places


def nearest(
    left: Matrix, right: Matrix, count: int, more: tuple[Array, Array] | None = None
) -> Matrix:
    """The `count` largest positive cells in each row of `left @ right` plus the product `more`."""

    def best(start: int, block: Matrix) -> Matrix:
        dense = block.toarray()
        if more:
            extra = more[0][start : start + len(dense)] @ more[1]
            dense += extra.clip(0, out=extra)
        if count >= dense.shape[1]:
            return sparse.csr_array(dense)
        np.negative(dense, out=dense)
        columns = np.sort(np.argpartition(dense, count)[:, :count]).astype(np.int32)
        values = -np.take_along_axis(dense, columns, axis=1)
        starts = np.arange(len(dense) + 1, dtype=np.int32) * count
        kept = sparse.csr_array((values.ravel(), columns.ravel(), starts), shape=dense.shape)
        kept.eliminate_zeros()
        return kept

    return sparse.vstack(_in_blocks(best, left, right), format="csr")


def band(size: int, reach: int, decay: float, *, itself: bool) -> Matrix:
    """Each place's neighbours in a document, with weights that fade and sum to 1."""
    steps = [step for step in range(-reach, reach + 1) if abs(step) < size and (step or itself)]
    if not steps:
        return sparse.csr_array((size, size), dtype=np.float32)
    weights = [decay ** abs(step) for step in steps]
    cells = sparse.diags_array(weights, offsets=steps, shape=(size, size), dtype=np.float32)
    return sparse.csr_array(sparse.diags_array(1 / cells.sum(axis=1)) @ cells)


def _in_blocks(work: Callable[[int, Matrix], Result], left: Matrix, right: Matrix) -> list[Result]:
    """`work` gets each block of rows of `left @ right`, after the place of its first row."""
    right = right.tocsr()
    step = min(max(1, BLOCK_CELLS // max(right.shape[1], 1)), BLOCK_ROWS)
    starts = range(0, left.shape[0], step)
    return side_by_side(lambda start: work(start, left[start : start + step] @ right), starts)
