"""Running models over the same folds, beside the majority class."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from time import perf_counter
from typing import NamedTuple

import numpy as np

from reqgraph.errors import ReqgraphError
from reqgraph.progress import Progress, silent
from reqgraph.services.evaluation.extra import train_extra
from reqgraph.services.evaluation.figures import Epoch, Figures, figures_of
from reqgraph.services.evaluation.folds import Fold
from reqgraph.services.text.vectors import Array

BASELINE = "majority"


class Guess(NamedTuple):
    """`chances` has a row for each tested example and a column for each of `classes`."""

    classes: Sequence[str]
    chances: Array
    curve: Sequence[Epoch] = ()


Model = Callable[[Array, Array], Guess]
"""Learns from the examples at the first positions, and guesses those at the second."""


class Result(NamedTuple):
    """`fold_accuracy` is for paired tests between models, and `curve` is the mean of the folds."""

    model: str
    figures: Figures
    fold_accuracy: list[float]
    seconds: float
    curve: list[Epoch]


class Comparison(NamedTuple):
    """The best macro-F1 comes first. `chances` has each model's, for every example."""

    labels: Array
    classes: tuple[str, ...]
    tests: list[Array]
    results: list[Result]
    chances: dict[str, Array]


@train_extra()
def compare(
    models: Mapping[str, Model],
    labels: Sequence[str],
    folds: Sequence[Fold],
    progress: Progress = silent,
) -> Comparison:
    """The folds must test each example once. A tie goes to the baseline, then to the earlier."""
    truth, classes = np.array(labels), tuple(sorted(set(labels)))
    if len(classes) < 2:
        raise ReqgraphError("Comparing models takes rows of two classes or more.")

    def majority(train: Array, test: Array) -> Guess:
        return Guess([Counter(truth[train]).most_common(1)[0][0]], np.ones((len(test), 1)))

    tests, results, chances = [fold.test for fold in folds], [], {}
    for name, model in {BASELINE: majority, **models}.items():
        found, curves, start = np.zeros((len(truth), len(classes))), [], perf_counter()
        for done, (train, test) in enumerate(folds):
            progress(name, done, len(folds))
            guess = (model if len(set(truth[train])) > 1 else majority)(train, test)
            found[test[:, None], [classes.index(c) for c in guess.classes]] = guess.chances
            curves += [guess.curve] if guess.curve else []
        seconds = perf_counter() - start
        progress(name, len(folds), len(folds))
        right = truth == np.array(classes)[found.argmax(axis=1)]
        by_fold = [float(right[test].mean()) for test in tests]
        curve = [Epoch(*np.mean(epoch, axis=0).tolist()) for epoch in zip(*curves, strict=False)]
        figures = figures_of(truth, classes, found, tests)
        results.append(Result(name, figures, by_fold, seconds, curve))
        chances[name] = found
    results.sort(key=lambda result: -result.figures.macro_f1)
    return Comparison(truth, classes, tests, results, chances)
