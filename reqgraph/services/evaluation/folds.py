"""Dividing examples into folds, so that what is tested was not seen in training."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Literal, NamedTuple

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

from reqgraph.errors import ReqgraphError
from reqgraph.services.evaluation.extra import train_extra
from reqgraph.services.text.vectors import Array


class Fold(NamedTuple):
    train: Array
    test: Array


class Split(NamedTuple):
    kind: Literal["grouped", "stratified", "random"]
    folds: list[Fold]
    notes: list[str]


@train_extra()
def split(
    labels: Sequence[str],
    *,
    groups: Sequence[Hashable] = (),
    contents: Sequence[Hashable] = (),
    count: int = 5,
    random: bool = False,
) -> Split:
    """Each group stays in one fold; with no groups, each set of examples with equal `contents`.

    With `random` nothing stays together. Classes are spread as evenly as that allows.
    """
    if count < 2:
        raise ReqgraphError("--folds is a number of 2 or more.")
    kind: Literal["grouped", "stratified", "random"]
    if random:
        kind, units = "random", _numbered(range(len(labels)))
        notes = ["Random folds test on projects seen in training. Expect less on a new one."]
    elif len(set(groups)) > 1:
        kind, units, notes = "grouped", _numbered(groups), []
    else:
        kind, units = "stratified", _numbered(contents or range(len(labels)))
        notes = [
            f"There {'is only one group' if groups else 'are no groups'}, so the folds are "
            "stratified, with equal rows kept in one fold. Expect less on a new project; "
            "--group names the column of projects."
        ]
    if units.max() < count:
        tests = [np.flatnonzero(units == unit) for unit in range(units.max() + 1)]
    elif (possible := min(count, max(Counter(labels).values()))) > 1:
        splitter = StratifiedGroupKFold(possible, shuffle=True, random_state=0)
        tests = [test for _, test in splitter.split(units, labels, units) if len(test)]
    else:
        tests = []
    if len(tests) < 2:
        raise ReqgraphError("There are too few different rows of each class to make two folds.")
    if len(tests) < count:
        notes.append(f"The rows allow only {len(tests)} folds.")
    folds = [Fold(np.setdiff1d(np.arange(len(labels)), test), test) for test in tests]
    return Split(kind, folds, notes + _caveats(labels, contents, folds))


def _numbered(keys: Sequence[Hashable]) -> Array:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def _caveats(labels: Sequence[str], contents: Sequence[Hashable], folds: list[Fold]) -> list[str]:
    notes, named = [], np.array(labels)
    if unseen := sorted({c for train, test in folds for c in set(named[test]) - set(named[train])}):
        notes.append(f"No model can find a class that only one fold has: {', '.join(unseen)}.")
    if contents:
        same = _numbered(contents)
        if repeated := sum(np.isin(same[test], same[train]).sum() for train, test in folds):
            notes.append(f"{repeated:,} rows have an equal in another fold, which flatters models.")
    return notes
