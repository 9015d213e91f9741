"""P-Stacking: base models that differ, the best subset of them, and a logistic meta-model."""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from reqgraph.progress import Progress, silent
from reqgraph.services.evaluation.folds import Fold
from reqgraph.services.pairs.backbone import Parse
from reqgraph.services.pairs.bases import BASES, fit_base
from reqgraph.services.pairs.examples import Labelled
from reqgraph.services.pairs.features import Embedding
from reqgraph.services.pairs.fitted import Fitted, inner_folds, validation
from reqgraph.services.pairs.swarm import Search, role_weights
from reqgraph.services.text.vectors import Array

WEAK, DROPPED = 0.6, 2  # the paper's
FEWEST = 3  # on hard data every model is weak, and the paper's rule would leave none


def fit_stacking(
    parses: Sequence[Parse],
    pairs: Labelled,
    *,
    per_type: bool = True,
    search: Search = role_weights,
    progress: Progress = silent,
) -> Fitted:
    """With `per_type` each class has weights of its own, and is scored on the features that they
    give. Two classes would get the same ones."""
    embedding = Embedding(parses, np.union1d(pairs.rows, pairs.columns))
    parts, folds, fold = embedding.parts(*pairs[:2]), inner_folds(pairs), validation(pairs)
    classes, labels = np.unique(pairs.labels, return_inverse=True)
    numbers = np.arange(len(classes))
    targets = [labels == c for c in numbers] if per_type and len(classes) > 2 else [labels]
    weights: list[Array] = []
    for target in targets:
        progress("Weighing subject, predicate and object", len(weights), len(targets))
        weights.append(search(parts, target, fold))
    progress("Weighing subject, predicate and object", len(weights), len(targets))
    views = np.array([parts.weighted(w) for w in weights])

    def learn(name: str, train: Array) -> Callable[[Array], Array]:
        models = [fit_base(name, view[train], labels[train], numbers) for view in views]

        def scores(tested: Array) -> Array:
            found = np.array([model(view) for model, view in zip(models, tested, strict=True)])
            return found[numbers % len(models), :, numbers].T

        return scores

    held = {name: np.zeros((len(labels), len(classes))) for name in BASES}
    for done, name in enumerate(BASES, 1):
        for train, test in folds:
            held[name][test] = learn(name, train)(views[:, test])
        progress("Trying the base models", done, len(BASES))
    chosen, guesses = best_subset(
        {name: held[name] for name in unlike(held, labels)}, labels, folds
    )
    bases = [learn(name, np.arange(len(labels))) for name in chosen]
    meta = _meta(np.hstack([held[name] for name in chosen]), labels, len(classes))

    def chances(rows: Array, columns: Array) -> Array:
        asked = embedding.parts(rows, columns)
        tested = np.array([asked.weighted(w) for w in weights])
        return meta(np.hstack([base(tested) for base in bases]))

    return Fitted(classes, chances, pairs, guesses, f"The stack is {', '.join(chosen)}.")


def unlike(held: Mapping[str, Array], labels: Array) -> list[str]:
    """The low-correlation filter. Weak models go. Then, until two have gone, so does the weaker
    of the two whose scores correlate most."""
    f1 = {name: _f1(labels, scores) for name, scores in held.items()}
    ranked = sorted(held, key=lambda name: -f1[name])
    kept = [name for at, name in enumerate(ranked) if f1[name] >= WEAK or at < FEWEST]
    while len(kept) > max(len(held) - DROPPED, FEWEST):
        # Centred by class, or any two models would agree merely on which class is common.
        centred = [(held[name] - held[name].mean(axis=0)).ravel() for name in kept]
        alike = np.triu(np.nan_to_num(np.corrcoef(centred)) + 2, 1)
        del kept[int(alike.argmax()) % len(kept)]
    return kept


def best_subset(
    held: Mapping[str, Array], labels: Array, folds: Sequence[Fold]
) -> tuple[tuple[str, ...], Array]:
    """The subset whose meta-model has the best out-of-fold F1, and that model's chances."""

    def tried(names: tuple[str, ...]) -> tuple[tuple[str, ...], Array]:
        scores, chances = np.hstack([held[name] for name in names]), np.zeros_like(held[names[0]])
        for train, test in folds:
            chances[test] = _meta(scores[train], labels[train], chances.shape[1])(scores[test])
        return names, chances

    def merit(trial: tuple[tuple[str, ...], Array]) -> tuple[float, float]:
        return _f1(labels, trial[1]), trial[1][np.arange(len(labels)), labels].mean()

    subsets = (names for size in range(len(held)) for names in combinations(held, size + 1))
    return max(map(tried, subsets), key=merit)


def _meta(scores: Array, labels: Array, size: int) -> Callable[[Array], Array]:
    columns = np.eye(size)[np.unique(labels)]
    if len(columns) == 1:
        return lambda rows: np.repeat(columns, len(rows), axis=0)
    model = LogisticRegression(max_iter=1_000).fit(scores, labels)
    return lambda rows: model.predict_proba(rows) @ columns


def _f1(labels: Array, scores: Array) -> float:
    return float(f1_score(labels, scores.argmax(axis=1), average="macro"))
