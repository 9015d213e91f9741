"""The weights of subject, predicate and object, by particle swarm optimisation."""

from collections.abc import Callable
from unittest.mock import patch

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score

from reqgraph.services.evaluation.folds import Fold
from reqgraph.services.pairs.features import Parts
from reqgraph.services.text.vectors import Array
from reqgraph.services.training.models import SEED

# The paper's settings.
PARTICLES, ITERATIONS, FASTEST = 50, 30, 0.1
PULLS = {"c1": 2.0, "c2": 2.0, "w": 0.5}
ROLES = 6
FINALISTS = 6
RIDGE = 1.0

Search = Callable[[Parts, Array, Fold], Array]
"""Finds weights that tell the labels apart, judged on the tested part of a fold."""


def role_weights(parts: Parts, labels: Array, fold: Fold) -> Array:
    """The paper fits a forest for each of the swarm's 1,500 positions. Here the swarm follows the
    error of ridge regression, and the forest chooses among its leaders on the way."""
    wanted = (labels[:, None] == np.unique(labels)).astype(float)
    wanted -= wanted[fold.train].mean(axis=0)

    def error(weights: Array) -> float:
        features = parts.weighted(weights)
        features -= features[fold.train].mean(axis=0)
        known = features[fold.train]
        square = known.T @ known + RIDGE * np.eye(known.shape[1])
        slopes = np.linalg.solve(square, known.T @ wanted[fold.train])
        return float(np.square(features[fold.test] @ slopes - wanted[fold.test]).mean())

    leaders = fly(error)
    finalists = leaders[np.linspace(len(leaders) - 1, 0, FINALISTS).astype(int)]
    best: Array = max(finalists, key=lambda w: forest_f1(parts.weighted(w), labels, fold))
    return best


def forest_f1(features: Array, labels: Array, fold: Fold) -> float:
    forest = RandomForestClassifier(random_state=SEED).fit(features[fold.train], labels[fold.train])
    return float(f1_score(labels[fold.test], forest.predict(features[fold.test]), average="macro"))


def fly(cost: Callable[[Array], float], iterations: int = ITERATIONS) -> Array:
    """The swarm's best position after each iteration."""
    state = np.random.get_state()
    np.random.seed(SEED)  # pyswarms draws from NumPy's global generator
    try:
        # Its import and each of its objects would replace the root logger and open report.log.
        with patch("logging.config.dictConfig"):
            from pyswarms.single import GlobalBestPSO

            bounds = (np.zeros(ROLES), np.ones(ROLES))
            swarm = GlobalBestPSO(
                PARTICLES,
                ROLES,
                PULLS,
                bounds,
                bh_strategy="nearest",
                velocity_clamp=(-FASTEST, FASTEST),
            )
        costs: list[float] = []

        def judge(positions: Array) -> Array:
            costs.extend(map(cost, positions))
            return np.array(costs[-PARTICLES:])

        swarm.optimize(judge, iterations, verbose=False)
    finally:
        np.random.set_state(state)
    leaders = [np.argmin(costs[: PARTICLES * (done + 1)]) for done in range(iterations)]
    found: Array = np.vstack(swarm.pos_history)[leaders]
    return found
