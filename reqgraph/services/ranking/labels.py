"""People's links as matrices over a service's rows and columns."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import numpy as np
from scipy import sparse

from reqgraph.kg.links import FACTS, Link
from reqgraph.services.text.vectors import Array, Matrix

Places = Mapping[str, int]


class Labels(NamedTuple):
    """Ones where people stated or approved a link, and where they rejected one.

    `volunteered` marks the rows with a link that a person gave without being offered it.
    """

    right: Matrix
    wrong: Matrix
    volunteered: Array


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
    """A one for each link whose ends both have a place."""
    cells = {
        (rows[k.source], columns[k.target])
        for k in links
        if k.source in rows and k.target in columns
    }
    places = np.array(sorted(cells), np.int32).reshape(-1, 2).T
    return sparse.csr_array((np.ones(len(cells), np.float32), tuple(places)), shape=shape)
