"""What the risk paper reports of a comparison: seven measures, paired tests and importance."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import orjson
from scipy import stats
from sklearn import metrics

from reqgraph.errors import ReqgraphError
from reqgraph.services.estimates import heading_key
from reqgraph.services.evaluation.comparison import Comparison, Guess, Model
from reqgraph.services.evaluation.folds import Fold
from reqgraph.services.risk.encoding import fit_columns
from reqgraph.services.risk.leaks import Leak, find_leaks
from reqgraph.services.risk.learners import FAMILIES
from reqgraph.services.risk.model import Driver, RiskModel
from reqgraph.services.text.vectors import Array

MEASURES = ("accuracy", "auc", "precision", "recall", "f1", "rmse", "error_rate")


class Measure(NamedTuple):
    """`t_test` and `wilcoxon` are two-sided p-values of the folds against the best model's."""

    mean: float
    deviation: float
    folds: list[float]
    t_test: float | None
    wilcoxon: float | None


class Prediction(NamedTuple):
    """The best model's, for a row that it had not seen."""

    where: str
    level: int
    predicted: int
    drivers: list[Driver]


class Study(NamedTuple):
    """`measures` is by model and measure. `importance` has each column's share, by family."""

    leaks: list[Leak]
    measures: dict[str, dict[str, Measure]]
    importance: dict[str, dict[str, float]]
    predictions: list[Prediction]


class Trial:
    """`texts` are the rows as the models see them: without the leaks, unless those are kept."""

    def __init__(
        self, texts: Sequence[str], labels: Sequence[str], folds: Sequence[Fold], keep_leaks: bool
    ) -> None:
        self.leaks = find_leaks(texts, labels, folds, kept=keep_leaks)
        gone = {heading_key(leak.column) for leak in self.leaks if not leak.kept}
        rows = (orjson.loads(text).items() for text in texts)
        self.texts = [
            orjson.dumps({h: c for h, c in row if heading_key(h) not in gone}).decode()
            for row in rows
        ]
        if gone and not fit_columns(self.texts):
            raise ReqgraphError(
                f"{self.leaks[0].column} gives the level away, and no other column is left to "
                "learn from. Add some, or keep it with --keep-leaks."
            )
        self._labels = labels
        self._effects: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        self._drivers: dict[str, dict[int, list[Driver]]] = defaultdict(dict)

    def model(self, name: str) -> Model:
        """Encoding, scaling and SMOTE are all fitted on a fold's training rows alone."""
        RiskModel(name)  # a wrong name fails before any work

        def guess(train: Array, test: Array) -> Guess:
            model, tested = RiskModel(name), [self.texts[at] for at in test]
            model.fit([self.texts[at] for at in train], [self._labels[at] for at in train])
            effects = model.effects(tested)
            self._drivers[name].update(
                zip(test.tolist(), model.drivers(tested, effects), strict=True)
            )
            for column, total in zip(model.columns, abs(effects).sum(axis=0), strict=True):
                self._effects[name][column.heading] += float(total)
            return Guess(model.classes, model.chances(tested))

        return guess

    def study(self, comparison: Comparison, places: Sequence[str]) -> Study:
        levels, truth = np.array(comparison.classes, int), comparison.labels.astype(int)
        tables = {
            result.model: np.array(
                [
                    fold_measures(truth[test], levels, comparison.chances[result.model][test])
                    for test in comparison.tests
                ]
            ).T
            for result in comparison.results
        }
        best = comparison.results[0].model
        measures = {
            name: {
                measure: _measure(table[at], None if name == best else tables[best][at])
                for at, measure in enumerate(MEASURES)
            }
            for name, table in tables.items()
        }
        guessed = levels[comparison.chances[best].argmax(axis=1)]
        predictions = [
            Prediction(place, int(truth[at]), int(guessed[at]), self._drivers[best].get(at, []))
            for at, place in enumerate(places)
        ]
        return Study(self.leaks, measures, _by_family(self._effects), predictions)


def fold_measures(truth: Array, levels: Array, chances: Array) -> list[float]:
    """In the order of `MEASURES`. The means are over the levels that the fold has."""
    guessed, present = levels[chances.argmax(axis=1)], np.unique(truth)
    accuracy = float(np.mean(guessed == truth))
    areas = [
        metrics.roc_auc_score(truth == level, chances[:, at])
        for at, level in enumerate(levels)
        if level in present and len(present) > 1
    ]
    macro = metrics.precision_recall_fscore_support(
        truth, guessed, labels=present, average="macro", zero_division=0
    )[:3]
    rmse = metrics.root_mean_squared_error(truth, guessed)
    return [accuracy, float(np.mean(areas or [0.5])), *macro, rmse, 1 - accuracy]


def _measure(folds: Array, best: Array | None) -> Measure:
    tests: list[float | None] = [None if best is None else 1.0] * 2
    if best is not None and (gaps := (folds - best).round(12)).any():  # equal gaps must tie
        tests = [float(stats.ttest_1samp(gaps, 0).pvalue), float(stats.wilcoxon(gaps).pvalue)]
    return Measure(float(folds.mean()), float(folds.std()), folds.tolist(), *tests)


def _by_family(effects: Mapping[str, Mapping[str, float]]) -> dict[str, dict[str, float]]:
    """Each model's shares add up to 1, so that each counts the same in its family's mean."""
    found: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for name, totals in effects.items():
        members = sum(FAMILIES[other] == FAMILIES[name] for other in effects)
        for heading, total in totals.items():
            found[FAMILIES[name]][heading] += total / (sum(totals.values()) or 1) / members
    return {
        family: dict(sorted(shares.items(), key=lambda pair: -pair[1]))
        for family, shares in found.items()
    }
