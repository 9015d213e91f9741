"""How good a classifier's chances were."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn import metrics

from reqgraph.services.text.vectors import Array


class ClassFigures(NamedTuple):
    """`roc_auc` is of this class against the rest."""

    name: str
    precision: float
    recall: float
    f1: float
    support: int
    roc_auc: float


class Figures(NamedTuple):
    """In the means each class counts the same. `confusion` has a row for each true class."""

    accuracy: float
    macro_f1: float
    roc_auc: float
    classes: list[ClassFigures]
    confusion: list[list[int]]


class Epoch(NamedTuple):
    """Cross-entropy and accuracy after one pass of a network over its examples."""

    train_loss: float
    train_accuracy: float
    test_loss: float
    test_accuracy: float


def figures_of(
    labels: Array, classes: tuple[str, ...], chances: Array, tests: Sequence[Array]
) -> Figures:
    """`classes` are those of `labels`, as the columns of `chances`; `tests` are the folds."""
    guessed = np.array(classes)[chances.argmax(axis=1)]
    precision, recall, f1, support = metrics.precision_recall_fscore_support(
        labels, guessed, labels=classes, zero_division=0
    )
    areas = np.array(
        [metrics.auc(*roc(labels == c, chances[:, at], tests)) for at, c in enumerate(classes)]
    )
    columns = (column.tolist() for column in (precision, recall, f1, support.astype(int), areas))
    return Figures(
        float(np.mean(labels == guessed)),
        float(f1.mean()),
        float(areas.mean()),
        [ClassFigures(*row) for row in zip(classes, *columns, strict=True)],
        metrics.confusion_matrix(labels, guessed, labels=classes).tolist(),
    )


def roc(wanted: Array, scores: Array, tests: Sequence[Array]) -> tuple[Array, Array]:
    """False and true positive rates: the mean of the folds' curves, by their wanted examples.

    Each fold's model has a scale of its own, so one curve over all scores would mostly rank folds.
    It is the last resort, when no fold has examples of both kinds.
    """
    parts = [t for t in tests if 0 < wanted[t].sum() < len(t)] or [np.arange(len(wanted))]
    curves = [metrics.roc_curve(wanted[part], scores[part])[:2] for part in parts]
    corners = np.unique(np.concatenate([wrong for wrong, _ in curves]))
    # A curve rises upright at a corner, so it is read just before each one and at it.
    wrong = np.column_stack([corners - 1e-12, corners]).ravel()
    rights = [np.interp(wrong, across, up, left=0) for across, up in curves]
    return wrong.clip(0), np.average(rights, 0, [wanted[part].sum() for part in parts])


def loss_and_accuracy(
    labels: Array, classes: tuple[str, ...], chances: Array
) -> tuple[float, float]:
    """A label outside `classes` is a miss. Its loss would be infinite, so it is left out there."""
    wanted = labels[:, None] == np.array(classes)
    loss = -np.log(chances[wanted] + 1e-30).sum() / max(wanted.sum(), 1)
    return float(loss), float(np.mean(labels == np.array(classes)[chances.argmax(axis=1)]))
