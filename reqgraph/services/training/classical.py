"""The EARS paper's TF-IDF with its classical models."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB, GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from reqgraph.services.text.linear import softmax
from reqgraph.services.text.vectors import Array, Matrix, Vocabulary, unit
from reqgraph.services.training.lexicon import fit_lexicon, load_lexicon
from reqgraph.services.training.models import SEED, Settings, Watch
from reqgraph.services.training.skops_files import load_skops, save_skops

LEMMAS = 10_000  # as for the paper's CNN; it bounds the dense rows that gaussian-nb needs
CHUNK = 1_000
# What skops may build from a file, beside the types that it trusts itself.
TRUSTED = ["sklearn.tree._tree.Tree", "scipy.sparse._csr.csr_array", "scipy.sparse._csr.csr_matrix"]


def _estimator(name: str, rows: int) -> Any:
    """The paper gives no settings. These are usual for short texts in unequal classes."""
    even = {"class_weight": "balanced", "random_state": SEED}
    return {
        "logistic": LogisticRegression(C=10, max_iter=1_000, **even),
        "svc": SVC(kernel="linear", **even),
        "multinomial-nb": MultinomialNB(alpha=0.1),
        "gaussian-nb": GaussianNB(),
        "bernoulli-nb": BernoulliNB(alpha=0.1),
        "knn": KNeighborsClassifier(min(5, rows), weights="distance", metric="cosine"),
        "tree": DecisionTreeClassifier(**even),
        "forest": RandomForestClassifier(**even),
    }[name]


class Classical:
    def __init__(self, name: str, settings: Settings) -> None:
        self._name, self._settings = name, settings

    def fit(self, texts: Sequence[str], labels: Sequence[str], watch: Watch | None = None) -> None:
        self._lexicon = fit_lexicon(texts, LEMMAS, self._settings.keep_stop_words)
        counts = self._counts(texts)
        seen = np.bincount(counts.indices, minlength=counts.shape[1]).clip(1)
        self._rarity = (np.log(len(texts) / seen) + 1).astype(np.float32)
        self._estimator = _estimator(self._name, len(texts)).fit(self._weighted(counts), labels)
        self.classes = tuple(self._estimator.classes_.tolist())

    def chances(self, texts: Sequence[str]) -> Array:
        counts = self._counts(texts)
        chunks = (self._weighted(counts[at : at + CHUNK]) for at in range(0, len(texts), CHUNK))
        if self._name != "svc":
            # gaussian-nb divides by zero when all of its training texts are alike.
            with np.errstate(all="ignore"):
                found = np.vstack([self._estimator.predict_proba(chunk) for chunk in chunks])
            return np.where(np.isnan(found), 1 / len(self.classes), found)
        # Calibration needs folds within the fold, which a class of one or two rows cannot fill.
        margins = np.concatenate([self._estimator.decision_function(chunk) for chunk in chunks])
        return softmax(margins if margins.ndim == 2 else np.column_stack([-margins, margins]))

    def save(self, folder: Path) -> None:
        self._lexicon.save(folder)
        save_skops([self._rarity, self._estimator], folder)

    def load(self, folder: Path, classes: tuple[str, ...]) -> None:
        self.classes, self._lexicon = classes, load_lexicon(folder)
        self._rarity, self._estimator = load_skops(folder, TRUSTED)

    def _counts(self, texts: Sequence[str]) -> Matrix:
        return Vocabulary([self._lexicon.lemmas]).counts(self._lexicon.read(texts))

    def _weighted(self, counts: Matrix) -> Matrix:
        rows = unit(counts, self._rarity).astype(np.float64).sorted_indices()
        return rows.toarray() if self._name == "gaussian-nb" else rows
