"""The learners of the risk paper, with its settings, and their files. None is a pickle."""

from pathlib import Path
from typing import Any

import numpy as np

from reqgraph.services.text.vectors import Array

SEED = 42  # the paper's
FAMILIES = {
    "ordinal": "ordinal",
    **dict.fromkeys(("forest", "extra-trees", "bagged-trees"), "bagging"),
    **dict.fromkeys(("gradient-boosting", "xgboost", "lightgbm"), "boosting"),
    **dict.fromkeys(("tree", "svm", "mlp"), "baseline"),
}
# What skops may build from a file, beside the types that it trusts itself.
TRUSTED = [
    "sklearn.tree._tree.Tree",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
]


def learner(name: str, rarest: int = 5) -> Any:
    """`rarest` counts the rows of the smallest class; two learners hold some of them back."""
    if name == "xgboost":
        from xgboost import XGBClassifier

        return XGBClassifier(n_estimators=100, n_jobs=1, random_state=SEED)
    if name == "lightgbm":
        from lightgbm import LGBMClassifier

        return LGBMClassifier(max_depth=31, n_jobs=1, verbose=-1, random_state=SEED)
    from sklearn import calibration, ensemble, neural_network, svm, tree

    return {
        "forest": ensemble.RandomForestClassifier(random_state=SEED),
        "extra-trees": ensemble.ExtraTreesClassifier(random_state=SEED),
        "bagged-trees": ensemble.BaggingClassifier(n_estimators=50, random_state=SEED),
        "gradient-boosting": ensemble.GradientBoostingClassifier(random_state=SEED),
        "tree": tree.DecisionTreeClassifier(random_state=SEED),
        "svm": calibration.CalibratedClassifierCV(svm.SVC(), cv=min(5, rarest), ensemble=False),
        "mlp": neural_network.MLPClassifier(
            (128, 64), early_stopping=rarest > 10, random_state=SEED
        ),
    }[name]


def balanced(inputs: Array, levels: Array) -> tuple[Array, Array]:
    """SMOTE. A class of one row has no neighbour to move towards, so that row is doubled."""
    from imblearn.over_sampling import SMOTE

    rows = np.r_[np.arange(len(levels)), np.flatnonzero(np.bincount(levels)[levels] == 1)]
    neighbours = min(5, np.bincount(levels[rows]).min() - 1)
    smote = SMOTE(k_neighbors=int(neighbours), random_state=SEED)
    inputs, levels = smote.fit_resample(inputs[rows], levels[rows])
    return inputs, levels


def fit_learner(name: str, inputs: Array, levels: Array, categories: Array) -> Any:
    """`ordinal` places its cuts by how common the levels are, so it learns from the real rows."""
    if name == "ordinal":
        from reqgraph.services.risk.ordinal import fit_ordinal

        return fit_ordinal(inputs, levels, categories)
    inputs, levels = balanced(inputs, levels)
    fitted = learner(name, int(np.bincount(levels).min())).fit(inputs, levels)
    return fitted.booster_ if name == "lightgbm" else fitted


def learner_chances(name: str, fitted: Any, inputs: Array) -> Array:
    if name == "ordinal":
        from reqgraph.services.risk.ordinal import ordinal_chances

        return ordinal_chances(fitted, inputs)
    found: Array
    found = (
        fitted.predict(inputs, num_threads=1)
        if name == "lightgbm"
        else fitted.predict_proba(inputs)
    )
    return found if found.ndim == 2 else np.column_stack([1 - found, found])


def save_learner(name: str, fitted: Any, folder: Path) -> None:
    if name == "ordinal":
        np.save(folder / "model.npy", fitted)
    elif name in ("xgboost", "lightgbm"):
        fitted.save_model(folder / ("model.json" if name == "xgboost" else "model.txt"))
    else:
        from reqgraph.services.training.skops_files import save_skops

        save_skops(fitted, folder)


def load_learner(name: str, folder: Path) -> Any:
    if name == "ordinal":
        return np.load(folder / "model.npy")
    if name == "xgboost":
        (fitted := learner(name)).load_model(folder / "model.json")
        return fitted
    if name == "lightgbm":
        from lightgbm import Booster

        return Booster(model_file=folder / "model.txt")
    from reqgraph.services.training.skops_files import load_skops

    return load_skops(folder, TRUSTED)
