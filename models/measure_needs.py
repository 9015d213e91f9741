"""Grouping and matching of reviews, beside TF-IDF."""

import csv
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from recipes import rows
from sklearn.cluster import AgglomerativeClustering
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score, f1_score, roc_auc_score

from reqgraph import Project
from reqgraph.services.reviews.matching import chances_in_blocks
from reqgraph.services.reviews.sentences import split
from reqgraph.services.text.terms import Terms

FEWEST = 20  # reviews of an app


def by_app(path):
    apps = defaultdict(list)
    for row in rows(path):
        apps[row["app"]].append(row)
    return apps.values()


def tfidf():
    return TfidfVectorizer(analyzer=Terms("english").of, sublinear_tf=True)


def candidates(reviews):
    """As a user gets them: a review counts for its first candidate, or else stands alone."""
    with tempfile.TemporaryDirectory() as scratch:
        with Path(scratch, "reviews.csv").open("w", encoding="utf-8", newline="") as file:
            table = [(at, row["text"], row["rating"]) for at, row in enumerate(reviews)]
            csv.writer(file).writerows([("reviewId", "content", "score"), *table])
        project = Project(Path(scratch, "project"))
        project.import_(file.name)
        project.analyze("reviews")
        ranks = {need.id: rank for rank, need in enumerate(project.needs())}
        links = sorted(project.links(), key=lambda link: -ranks[link.source])
    found = {link.target: link.source for link in links}
    return [found.get(str(at), str(at)) for at in range(len(reviews))]


def clusters(data):
    apps = [app for app in by_app(data / "review_clusters.csv") if len(app) >= FEWEST]

    def score(group):
        known = ([row["category"] + row["cluster"] for row in app] for app in apps)
        return np.average(
            list(map(adjusted_rand_score, known, map(group, apps))), weights=list(map(len, apps))
        )

    def plain(app, alike):
        vectors = tfidf().fit_transform([row["text"] for row in app])
        linkage = AgglomerativeClustering(
            None, metric="precomputed", linkage="average", distance_threshold=1 - alike
        )
        return linkage.fit_predict(1 - (vectors @ vectors.T).toarray())

    best = max(
        score(lambda app, alike=alike: plain(app, alike)) for alike in np.arange(0.02, 0.2, 0.02)
    )
    return {"Clusters, adjusted Rand index": (best, score(candidates))}


def search(data, encoder):
    relevant, plain, ours = [], [], []
    for app in by_app(data / "review_search.csv"):
        features = sorted({row["feature"] for row in app})
        texts, asked = [row["text"] for row in app], [features.index(row["feature"]) for row in app]
        words = tfidf().fit(texts + features)
        plain += list(
            (words.transform(texts) @ words.transform(features).T).toarray()[range(len(app)), asked]
        )
        pieces = [split(text) or [text] for text in texts]
        sentences = [sentence for own in pieces for sentence in own]
        blocks = chances_in_blocks(
            sentences, encoder.vectors(sentences), features, encoder.vectors(features)
        )
        tables = np.split(np.vstack(list(blocks)), np.cumsum(list(map(len, pieces)))[:-1])
        ours += [table[:, at].max() for table, at in zip(tables, asked, strict=True)]
        relevant += [row["relevant"] == "Y" for row in app]
    best = max(f1_score(relevant, np.array(plain) > cut) for cut in np.arange(0, 0.5, 0.02))
    return {
        "Matching, ROC-AUC": (roc_auc_score(relevant, plain), roc_auc_score(relevant, ours)),
        "Matching, F1": (best, f1_score(relevant, np.array(ours) > 0.5)),
    }
