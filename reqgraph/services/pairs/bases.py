"""The stacking paper's nine base models, each giving a score for every class."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.multioutput import MultiOutputRegressor
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier

from reqgraph.services.text.linear import softmax
from reqgraph.services.text.vectors import Array
from reqgraph.services.training.models import SEED

# The paper gives no settings. Each is made for a number of examples.
BASES: dict[str, Callable[[int], Any]] = {
    "knn": lambda size: KNeighborsClassifier(min(5, size)),
    "tree": lambda _: DecisionTreeClassifier(random_state=SEED),
    "logistic": lambda _: LogisticRegression(max_iter=1_000),
    "forest": lambda _: RandomForestClassifier(random_state=SEED),
    "svc": lambda _: SVC(class_weight="balanced"),
    "gaussian-nb": lambda _: GaussianNB(),
    "multinomial-nb": lambda _: MultinomialNB(),
    "svr": lambda _: MultiOutputRegressor(SVR()),
    "linear": lambda _: LinearRegression(),
}


def fit_base(name: str, features: Array, labels: Array, classes: Array) -> Callable[[Array], Array]:
    """The two regressions learn a column of ones and zeros for each class."""
    present = np.isin(classes, labels)
    if present.sum() == 1:
        return lambda rows: np.tile(present.astype(float), (len(rows), 1))
    scaler = MinMaxScaler(clip=True) if name == "multinomial-nb" else StandardScaler()
    model = make_pipeline(scaler, BASES[name](len(labels)))
    model.fit(
        features, labels if is_classifier(model) else 1.0 * (labels[:, None] == classes[present])
    )

    def scores(rows: Array) -> Array:
        found = np.zeros((len(rows), len(classes)))
        if name == "svc":
            margins = model.decision_function(rows)
            both = margins if margins.ndim == 2 else np.column_stack([-margins, margins])
            found[:, present] = softmax(both)
        else:
            found[:, present] = (model.predict_proba if is_classifier(model) else model.predict)(
                rows
            )
        return np.nan_to_num(found).clip(0, 1)

    return scores
