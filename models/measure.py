"""The shipped kinds of model on projects and apps that they were not trained on, beside TF-IDF.

python models/measure.py LABELS_FOLDER SCRATCH_FOLDER

The scratch folder keeps vectors and each fold's adapter. Empty it after changing a recipe.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
import recipes
from adapter_training import fit_adapter
from measure_needs import clusters, search
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import GroupKFold, StratifiedKFold
from sklearn.pipeline import make_pipeline
from span_training import fit_spans

from reqgraph.services.classify.models import Chances, tuned
from reqgraph.services.reviews.reading import request_first
from reqgraph.services.reviews.spans import features_in
from reqgraph.services.text.encoder import Encoder


def macro(wanted, found):
    return f1_score(wanted, found, average="macro")


def folds(groups, count=5):
    return list(GroupKFold(count).split(groups, groups, groups))


def plain(texts, labels, splits):
    texts, found = np.array(texts[: len(labels)]), labels.copy()
    for train, test in splits:
        model = make_pipeline(
            TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True),
            LogisticRegression(C=10, class_weight="balanced", max_iter=500),
        )
        found[test] = model.fit(texts[train], labels[train]).predict(texts[test])
    return macro(labels, found)


def best(model, inputs):
    return np.array(model.classes)[model.chances(inputs).argmax(axis=1)]


def qualities(data, encoder, scratch):
    texts, labels, groups = recipes.quality_rows(data)
    wanted, splits = labels[: len(groups)], folds(groups)
    found, rest = wanted.copy(), []
    for number, (train, test) in enumerate(splits):
        if not (adapter := scratch / f"adapter{number}.npz").exists():
            seen = [*train, *range(len(groups), len(labels))]
            fit_adapter([texts[at] for at in seen], labels[seen], adapter)
        examples = recipes.quality(data, encoder, adapter)
        model = examples.fit(train)
        found[test] = best(model, examples.inputs.rows(test))
        for project in sorted({groups[at] for at in test}):
            own = np.flatnonzero(np.array(groups) == project)
            given = np.random.default_rng(0).random(len(own)) < 0.2
            known = {int(row): str(wanted[own[row]]) for row in np.flatnonzero(given)}
            after = best(tuned(model, examples.inputs.rows(own), known), examples.inputs.rows(own))
            rest += zip(wanted[own[~given]], found[own[~given]], after[~given], strict=True)
    right, before, after = np.array(rest).T
    functional = wanted == "functional"
    return {
        "Functional or not": (
            plain(texts, functional, splits),
            macro(functional, found == "functional"),
        ),
        "12 classes": (plain(texts, wanted, splits), macro(wanted, found)),
        "Accuracy without, and with, a fifth labelled": (
            np.mean(right == before),
            np.mean(right == after),
        ),
    }


def intents(data, encoder):
    examples = recipes.review_intent(data, encoder)
    labels, splits = examples.labels[: len(examples.groups)], folds(examples.groups)
    found = labels.copy()
    for train, test in splits:
        model = examples.fit(train)
        chances = Chances(model.classes, model.chances(examples.inputs.rows(test)), "")
        found[test] = np.array(model.classes)[request_first(chances).argmax(axis=1)]
    wanted, found = (np.where(np.isin(x, ["bug", "other"]), x, "request") for x in (labels, found))
    return {"Bug, request or other": (plain(examples.texts, wanted, splits), macro(wanted, found))}


def sentiments(data, encoder):
    examples = recipes.sentiment(data, encoder)
    labels, splits = examples.labels[: len(examples.groups)], folds(examples.groups)
    found = labels.copy()
    for train, test in splits:
        found[test] = best(examples.fit(train), examples.inputs.rows(test))
    return {
        "Sentiment, against stars": (plain(examples.texts, labels, splits), macro(labels, found))
    }


def requirement_intents(data, encoder):
    examples = recipes.intent(data, encoder)
    labels = examples.labels
    splits = list(StratifiedKFold(5, shuffle=True, random_state=0).split(labels, labels))
    found = labels.copy()
    for train, test in splits:
        part = recipes.Examples([], examples.inputs.rows(train), labels[train], [])
        found[test] = best(part.fit(), examples.inputs.rows(test))
    return {
        "Intent of written requirements": (
            plain(examples.texts, labels, splits),
            macro(labels, found),
        )
    }


def spans(data):
    """The baseline finds the phrases that were features in half of their uses in training."""
    examples = recipes.span_examples(data / "review_features.csv")
    written = recipes.span_examples(recipes.WRITTEN / "reviews.csv")
    apps = [row["app"] for row in recipes.rows(data / "review_features.csv")]
    padded = [f" {' '.join(t.text[a:b].lower() for _, a, b in t.words)} " for t, _ in examples]
    hits, sizes = np.zeros(2), np.zeros(2)
    for train, test in folds(apps, 4):
        weights = fit_spans([examples[at] for at in train] + written)
        named = Counter(feature for at in train for feature in examples[at][1])
        known = [
            f for f, n in named.items() if 2 * n >= sum(f" {f} " in padded[at] for at in train)
        ]
        for at in test:
            tokens, wanted = examples[at]
            listed = {feature for feature in known if f" {feature} " in padded[at]}
            both = listed, {feature.lower() for feature in features_in(tokens, weights)}
            hits += [len(found & wanted) for found in both]
            sizes += [len(found) + len(wanted) for found in both]
    return {"Feature spans, exact": tuple(2 * hits / sizes)}


def main(data, scratch):
    encoder = Encoder(scratch)
    scratch.mkdir(exist_ok=True)
    for measure in (
        lambda: qualities(data, encoder, scratch),
        lambda: intents(data, encoder),
        lambda: sentiments(data, encoder),
        lambda: requirement_intents(data, encoder),
        lambda: spans(data),
        lambda: clusters(data),
        lambda: search(data, encoder),
    ):
        for name, (baseline, ours) in measure().items():
            print(f"{name:48}{baseline:7.3f}{ours:7.3f}", flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:])) if len(sys.argv) == 3 else sys.exit(__doc__)
