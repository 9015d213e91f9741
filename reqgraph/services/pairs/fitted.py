"""What a method has learnt, and the threshold and scores that its held-out guesses imply."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import logit
from sklearn.metrics import precision_recall_curve

from reqgraph.services.evaluation.folds import Fold, split
from reqgraph.services.pairs.examples import INDEPENDENT, Labelled
from reqgraph.services.ranking.logistic import fit, sigmoid
from reqgraph.services.text.vectors import Array

STIFFNESS = (
    2.0,
    0.1,
)  # a few held-out links may move the level freely, but the slope only a little


class Fitted(NamedTuple):
    """`chances(rows, columns)` has a column for each of `classes`. `held` are training pairs, and
    `guesses` their chances from models that had not learnt them."""

    classes: Array
    chances: Callable[[Array, Array], Array]
    held: Labelled
    guesses: Array
    note: str = ""

    def odds(self, chances: Array) -> Array:
        """The log-odds of a link of any kind."""
        linked = chances[:, self.classes != INDEPENDENT].sum(axis=1, dtype=float)
        odds: Array = logit(linked.clip(1e-6, 1 - 1e-6))
        return odds

    def threshold(self, weights: Array | None = None) -> tuple[float, float]:
        """The log-odds from which links give the best held-out F1, and that F1."""
        linked = self.held.labels != INDEPENDENT
        precision, recall, cuts = precision_recall_curve(
            linked, self.odds(self.guesses), sample_weight=weights
        )
        f1 = (2 * precision * recall / (precision + recall + 1e-9))[:-1]
        best = int(f1.argmax())
        # Halfway to the next pair, or a clean gap would put the cut at the weakest link itself.
        return float(cuts[max(best - 1, 0) : best + 1].mean()), float(f1[best])

    def corrected(self, odds: Array) -> Array:
        """Platt's scaling, with each held-out pair counted as the pairs that it was drawn from."""
        features = np.column_stack([self.odds(self.guesses), np.ones(len(self.guesses))])
        linked, start = self.held.labels != INDEPENDENT, np.array([1.0, 0.0])
        slope, level = fit(features, linked, self.held.weights, start, np.array(STIFFNESS))
        return sigmoid(max(slope, 0) * odds + level)


def inner_folds(pairs: Labelled) -> list[Fold]:
    """A source stays in one fold, as most proposals are for requirements that have no link yet."""
    return split(pairs.labels.tolist(), groups=pairs.rows.tolist()).folds


def validation(pairs: Labelled) -> Fold:
    """The inner fold whose share of the links is nearest a fifth."""
    linked = pairs.labels != INDEPENDENT
    folds = inner_folds(pairs)
    shares = np.array([linked[fold.test].sum() for fold in folds]) / linked.sum()
    return folds[int(np.argmin(abs(shares - 0.2) + (shares == 0)))]
