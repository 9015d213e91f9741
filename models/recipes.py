"""What each shipped model is trained on, and how."""

import csv
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reqgraph.ontology.labels import value_named
from reqgraph.services.classify.qualities import ADAPTER, quality_inputs
from reqgraph.services.reviews.sentences import read_sentences
from reqgraph.services.text.encoder import token_reader
from reqgraph.services.text.linear import Inputs, fit_linear, inputs_of

WRITTEN = Path(__file__).with_name("data")
LOOSENESS, WORDINESS = 5, 0.4
CLAP = {
    "BUG": "bug",
    "PERFORMANCE": "bug",
    "ENERGY": "bug",
    "FEATURE": "request",
    "USABILITY": "enhancement",
    "SECURITY": "enhancement",
    "OTHER": "other",
}


class Examples(NamedTuple):
    """People's rows come first, each with its project or app in `groups`; then the written ones."""

    texts: list[str]
    inputs: Inputs
    labels: np.ndarray
    groups: list[str]
    written_weight: float = 1

    def fit(self, chosen=None):
        """On the chosen rows of people's, or all, and on every written row."""
        people = np.arange(len(self.groups)) if chosen is None else chosen
        places = np.concatenate([people, np.arange(len(self.groups), len(self.labels))]).astype(int)
        labels = self.labels[places].tolist()
        sizes = Counter(labels)
        # Halfway between counting rows and counting classes alike.
        importance = np.array([sizes[label] ** -0.5 for label in labels])
        importance[len(people) :] *= self.written_weight
        return fit_linear(
            self.inputs.rows(places),
            labels,
            looseness=LOOSENESS,
            wordiness=WORDINESS,
            importance=importance / importance.mean(),
        )


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def quality_rows(data):
    """Texts, labels and people's projects."""
    people, written = rows(data / "promise.csv"), rows(WRITTEN / "requirements.csv")
    labels = [value_named("quality", row["class"]) or "functional" for row in people]
    labels += [row["label"] for row in written]
    return [r["text"] for r in people + written], np.array(labels), [r["project"] for r in people]


def quality(data, encoder, adapter=ADAPTER):
    texts, labels, groups = quality_rows(data)
    inputs = inputs_of(texts, encoder.vectors(texts))
    return Examples(texts, quality_inputs(inputs, encoder.vectors(texts, adapter)), labels, groups)


def intent(data, encoder):
    """Any ordinary statement of a specification asks for a feature."""
    written = rows(WRITTEN / "requirement_intents.csv")
    written += [{**row, "label": "feature"} for row in rows(WRITTEN / "requirements.csv")[::2]]
    texts, labels = ([row[name] for row in written] for name in ("text", "label"))
    return Examples(texts, inputs_of(texts, encoder.vectors(texts)), np.array(labels), [])


def review_intent(data, encoder):
    """CLAP does not tell features from enhancements, so the written rows decide that."""
    people, texts, inputs, written = _reviews(data, encoder)
    labels = np.array([CLAP[r["category"]] for r in people] + [r["label"] for r in written], "U12")
    kinds = len(people) + np.flatnonzero(np.isin(labels[len(people) :], ["feature", "enhancement"]))
    model = fit_linear(
        inputs.rows(kinds), labels[kinds].tolist(), looseness=LOOSENESS, wordiness=WORDINESS
    )
    requests = np.flatnonzero(labels == "request")
    labels[requests] = np.array(model.classes)[model.chances(inputs.rows(requests)).argmax(axis=1)]
    return Examples(texts, inputs, labels, [row["app"] for row in people], 0.4)


def sentiment(data, encoder):
    people, texts, inputs, written = _reviews(data, encoder)
    stars = ["negative", "negative", "neutral", "positive", "positive"]
    labels = [stars[int(row["rating"]) - 1] for row in people] + [r["sentiment"] for r in written]
    return Examples(texts, inputs, np.array(labels), [row["app"] for row in people])


def span_examples(path):
    read = token_reader()
    return [(read(row["text"]), features_of(row)) for row in rows(path)]


def features_of(row):
    return {feature.strip().lower() for feature in row["features"].split(";")} - {""}


def _reviews(data, encoder):
    people, written = rows(data / "review_intents.csv"), rows(WRITTEN / "reviews.csv")
    texts = [row["text"] for row in people + written]
    return people, texts, read_sentences(texts, encoder).of_reviews(texts)[0], written


LINEAR = {
    "quality": quality,
    "intent": intent,
    "review-intent": review_intent,
    "sentiment": sentiment,
}
