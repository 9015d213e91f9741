"""Measure the default trace method on projects that it was not trained on, or train it.

    python benchmarks/trace.py SET...           figures, each set left out of its own training
    python benchmarks/trace.py SET... --write   also train on all sets and write the weights

A set is a folder with requirements.csv, code/ and links.csv, whose targets are paths.
"""

import argparse
import csv
import json
import os
import random
import tempfile
from pathlib import Path
from statistics import mean

import numpy as np
from scipy import sparse

from reqgraph import Project
from reqgraph.kg.stores import open_store
from reqgraph.services.ranking.labels import Labels
from reqgraph.services.ranking.learning import Model, prior_logits, rank
from reqgraph.services.ranking.logistic import fit
from reqgraph.services.ranking.votes import decision_signals
from reqgraph.services.text.vectors import rarity, unit
from reqgraph.services.trace.corpus import read_corpus
from reqgraph.services.trace.features import candidates
from reqgraph.services.trace.lsi import TOPICS
from reqgraph.services.trace.pool import Pool
from reqgraph.services.trace.rank import WEIGHTS

PRIOR_STIFFNESS = 0.05  # against a loss in which all of the true links together weigh 1
DECISION_STIFFNESS = 0.003
TRAINING_SEEDS, TEST_SEEDS = range(100, 106), range(200, 220)


class Set:
    def __init__(self, folder):
        self.name = folder.name
        with (folder / "links.csv").open(encoding="utf-8") as file:
            answers = {(row["source"], row["target"]) for row in csv.DictReader(file)}
        with tempfile.TemporaryDirectory() as scratch:
            project = Project(scratch)
            project.import_(folder / "requirements.csv", folder / "code")
            corpus = open_store(project.folder, None).read(read_corpus)._replace(settled=[])
            project.analyze("trace", method="lsi")
            found = {(link.source, link.target_path) for link in project.links(status="proposed")}
        self.lsi = 2 * len(found & answers) / (len(found) + len(answers))
        self.pool = pool = Pool(corpus, corpus.pools["implementedBy"])
        keys = [requirement.id for requirement in corpus.requirements]
        self.gold = np.array([[(key, file.path) in answers for file in pool.files] for key in keys])
        # Answers that name a file which is not code count as missed.
        self.totals = np.array([sum(source == key for source, _ in answers) for key in keys])
        self.nothing = np.zeros_like(self.gold)
        self.unlabelled, _ = self.shortlist(self.nothing, self.nothing)

    def shortlist(self, right, wrong, stated=True):
        matrices = (sparse.csr_array(cells, dtype=np.float32) for cells in (right, wrong))
        self.pool.labels = Labels(*matrices, right.any(axis=1) & stated)
        return candidates(self.pool), self.pool.labels

    def proposals(self, model, right, wrong, stated=True):
        """Each pair's score, and 0 where it is not proposed."""
        found, labels = self.shortlist(right, wrong, stated)
        ranking = rank(found, labels, model)
        return found.pairs.matrix(ranking.chances * ranking.proposed).toarray()

    def draw(self, seed, share):
        rows = np.zeros((len(self.gold), 1), bool)
        rows[random.Random(seed).sample(range(len(rows)), max(round(share * len(rows)), 1))] = True
        return rows

    def f1(self, proposed, known=None):
        """Over the pairs that are not `known`."""
        known = self.nothing | (False if known is None else known)
        proposed, whole = (proposed > 0) & ~known, known.all(axis=1)
        missing = self.totals[~whole].sum() - (self.gold & known)[~whole].sum()
        return 2 * (proposed & self.gold).sum() / (proposed.sum() + missing)

    def baseline(self):
        """TF-IDF cosine over the whole file; the five best files of each requirement."""
        weights = rarity(sparse.vstack([self.pool.asked, self.pool.whole], format="csr"))
        cosines = (unit(self.pool.asked, weights) @ unit(self.pool.whole, weights).T).toarray()
        return self.f1((-cosines).argsort(axis=1).argsort(axis=1) < 5)


def train(sets):
    """Each set has an intercept of its own, so that its density does not bend the weights."""
    names, parts = list(sets[0].unlabelled.features), []
    for at, one in enumerate(sets):
        truth = one.unlabelled.pairs.take(one.gold)
        intercepts = np.tile(np.eye(len(sets))[at], (len(truth), 1))
        columns = np.column_stack([*one.unlabelled.features.values(), intercepts])
        parts.append((columns, truth, np.full(len(truth), 1 / truth.sum() / len(sets))))
    start = np.repeat([0.0, -3.0], [len(names), len(sets)])
    stiffness = np.repeat([PRIOR_STIFFNESS, 1e-6], [len(names), len(sets)])
    found = fit(*map(np.concatenate, zip(*parts, strict=True)), start, stiffness)
    prior = dict(zip(names, found.round(3).tolist(), strict=False))

    parts = []
    for one in sets:
        first = one.proposals(Model(prior, {}), one.nothing, one.nothing) > 0
        for seed in TRAINING_SEEDS:
            rows = one.draw(seed, 0.2)
            found, labels = one.shortlist(one.gold & rows, first & ~one.gold & rows)
            logits = prior_logits(found, prior)
            signals, _ = decision_signals(found.pairs, found.strength, found.voters, labels, logits)
            unseen = ~rows[found.pairs.rows, 0]
            truth = found.pairs.take(one.gold)[unseen]
            weight = 1 / truth.sum() / len(sets) / len(TRAINING_SEEDS)
            columns = np.column_stack(list(signals.values()))[unseen]
            parts.append((columns, truth, np.full(len(truth), weight)))
    start = np.array([float(name == "prior") for name in signals])
    stiffness = np.full(len(start), DECISION_STIFFNESS)
    found = fit(*map(np.concatenate, zip(*parts, strict=True)), start, stiffness)
    return Model(prior, dict(zip(signals, found.round(3).tolist(), strict=True)))


def measure(one, model):
    first = one.proposals(model, one.nothing, one.nothing)
    proposed, ordered = first > 0, np.sort(first, axis=None)[::-1]

    def after(known, wrong, stated=True):
        """F1 on what is still open, before and after learning from the known pairs."""
        learnt = one.proposals(model, one.gold & known, wrong & known & ~one.gold, stated)
        return one.f1(first, known), one.f1(learnt, known)

    def settled(share, wrong):
        return np.mean([after(one.draw(seed, share), wrong) for seed in TEST_SEEDS], axis=0)

    def marked(seed):
        """One link each for a fifth of the requirements, as comments in the code give."""
        chance = np.random.default_rng(seed).random(one.gold.shape) * one.gold
        return one.gold & (chance == chance.max(axis=1, keepdims=True)) & one.draw(seed, 0.2)

    def gain(scores):
        return scores[1] - scores[0]

    return {
        "TF-IDF 5": one.baseline(),
        f"LSI {TOPICS}": one.lsi,
        "no labels": one.f1(first),
        "first 20": one.gold[first >= ordered[19]].mean(),
        "score": first[proposed].mean(),
        "precision": one.gold[proposed].mean(),
        "1/5 settled": settled(0.2, proposed)[1],
        "gain 3%": gain(settled(0.03, proposed)),
        "gain stated": gain(settled(0.2, one.nothing)),
        "gain marked": gain(np.mean([after(marked(seed), one.nothing) for seed in TEST_SEEDS], 0)),
        "gain top 30": gain(after(first >= ordered[29], proposed, stated=False)),
    }


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    sets = [Set(folder) for folder in arguments.sets]
    rows = {one.name: measure(one, train([s for s in sets if s is not one])) for one in sets}
    names = list(rows[sets[0].name])
    rows["mean"] = {name: mean(row[name] for row in rows.values()) for name in names}
    print(" " * 10, *(f"{name:>11}" for name in names))
    for name, row in rows.items():
        print(f"{name:10}", *(f"{value:11.3f}" for value in row.values()))
    if arguments.write:
        WEIGHTS.write_text(json.dumps(train(sets)._asdict(), indent=2) + "\n")


if __name__ == "__main__":
    os.environ.pop("REQGRAPH_NEO4J_URI", None)  # never in someone's database
    main()
