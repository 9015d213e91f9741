"""Columns that give the label away, such as a priority that was worked out from the level."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import cross_val_predict
from sklearn.tree import DecisionTreeClassifier

from reqgraph.services.evaluation.folds import Fold
from reqgraph.services.risk.encoding import encode, fit_columns, rows_of

# A leak alone puts right this share of the rows that the commonest level gets wrong. An honest
# estimate made beforehand does not come near it; a copy with a few typing errors still does.
TELLING = 0.9


class Leak(NamedTuple):
    """`accuracy` is that of this column alone, on held-out rows."""

    column: str
    accuracy: float
    kept: bool


def find_leaks(
    texts: Sequence[str], labels: Sequence[str], folds: Sequence[Fold], *, kept: bool
) -> list[Leak]:
    columns, truth = fit_columns(texts), np.array(labels)
    chance = np.unique(truth, return_counts=True)[1].max() / len(truth)
    leaks = []
    for column, block in zip(columns, encode(columns, rows_of(texts)), strict=True):
        tree = DecisionTreeClassifier(
            max_leaf_nodes=len({*labels}) + block.shape[1], random_state=0
        )
        accuracy = float(np.mean(cross_val_predict(tree, block, truth, cv=folds) == truth))
        if accuracy - chance >= TELLING * (1 - chance):
            leaks.append(Leak(column.heading, accuracy, kept))
    return leaks
