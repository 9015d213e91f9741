"""People's links as matrices over a service's rows and columns."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import numpy as np
from scipy import sparse

from reqgraph.kg.links import FACTS, Link
from reqgraph.services.text.vectors import Array, Matrix

Places = Mapping[str, int]
Pair = tuple[str, str]

TRUST = 0.5  # a model's label counts half of a person's; a judgement, as no model was measured


class Labels(NamedTuple):
    """Ones where people stated or approved a link, and where they rejected one.

    `volunteered` marks the rows with a link that a person gave without being offered it.
    `said` has a model's labels, 1 for yes and -1 for no. They teach, but decide nothing.
    """

    right: Matrix
    wrong: Matrix
    volunteered: Array
    said: Matrix | None = None

    def taught(self) -> "Labels":
        """With a model's labels among people's, each as its weight. Never for evidence."""
        if self.said is None:
            return self
        yes, no = (TRUST * side.maximum(0) for side in (self.said, -self.said))
        return Labels(self.right + yes, self.wrong + no, self.volunteered)

    def told(self, answers: Mapping[Pair, bool], rows: Places, columns: Places) -> "Labels":
        yes, no = (
            cells_of((p for p in answers if answers[p] == side), rows, columns, self.right.shape)
            for side in (True, False)
        )
        return self._replace(said=yes - no if yes.nnz + no.nnz else None)


def read_labels(
    links: Collection[Link], rows: Places, columns: Places, shape: tuple[int, int]
) -> Labels:
    facts = [link for link in links if link.status in FACTS]
    right = link_cells(facts, rows, columns, shape)
    wrong = link_cells((link for link in links if link.status == "rejected"), rows, columns, shape)
    unasked = link_cells((link for link in facts if not link.service), rows, columns, shape)
    return Labels(right, wrong - wrong.multiply(right), unasked.sum(axis=1) > 0)


def link_cells(
    links: Iterable[Link], rows: Places, columns: Places, shape: tuple[int, int]
) -> Matrix:
    return cells_of(((link.source, link.target) for link in links), rows, columns, shape)


def cells_of(
    pairs: Iterable[Pair], rows: Places, columns: Places, shape: tuple[int, int]
) -> Matrix:
    """A one for each pair whose ends both have a place."""
    cells = {(rows[a], columns[b]) for a, b in pairs if a in rows and b in columns}
    places = np.array(sorted(cells), np.int32).reshape(-1, 2).T
    return sparse.csr_array((np.ones(len(cells), np.float32), tuple(places)), shape=shape)
