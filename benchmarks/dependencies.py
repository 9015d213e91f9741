"""Measure `refine` and `depend` on sets that they were not trained on, or train them.

    python benchmarks/dependencies.py DATA_FOLDER [--write]

DATA_FOLDER has links/ and inputs/. Pairs count in either direction, as a person would see them.
"""

import csv
import json
import os
import random
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy import sparse

from reqgraph import Project
from reqgraph.ontology.batch import Node
from reqgraph.progress import silent
from reqgraph.services.depend import dependencies, refinement
from reqgraph.services.depend.context import Context
from reqgraph.services.depend.depending import shortlist
from reqgraph.services.depend.likeness import Likeness
from reqgraph.services.depend.refining import candidates
from reqgraph.services.ranking.labels import Labels
from reqgraph.services.ranking.learning import Model, prior_logits, rank
from reqgraph.services.ranking.logistic import fit
from reqgraph.services.ranking.pairs import Pairs
from reqgraph.services.ranking.votes import decision_signals
from reqgraph.services.service import Options

WRITTEN = Path(__file__).parents[1] / "models/data/dependencies"
# Against a loss in which each set's true links together weigh 1.
STIFFNESS, DECISION_STIFFNESS = {2: 0.002, 1: 0.02}, 0.01  # by the number of sides
# No set has these, or too few, so they start from a judgement. Projects then learn their own.
START = {
    "constant": -3,
    "names it": 5,
    "related features": 1.5,
    "same review": 2,
    "path similarity": 1,
    "depth similarity": 0.5,
    "same parent": 0.2,
}


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


class Set:
    """`sides` has the (key, text) of rows and columns, or of one list that is both."""

    def __init__(self, name, sides, links, options):
        self.name, self.sides = name, [len(side) for side in sides]
        self.nodes = [
            Node(k, "", k, properties={"text": text}) for side in sides for k, text in side
        ]
        starts, ends = (
            {key: at for at, (key, _) in enumerate(side)} for side in (sides[0], sides[-1])
        )
        cells = np.array([(starts[a], ends[b]) for a, b in links if a in starts and b in ends])
        self.gold = (
            Pairs(*cells.T, (len(starts), len(ends))).matrix(np.ones(len(cells), "f")).sign()
        )
        self.likeness = Likeness(self.nodes, options, silent)
        self.none = np.zeros(len(starts), bool)
        self.first = self.listed(self.none)

    def listed(self, settled, wrong=None):
        chosen = sparse.diags_array(settled.astype("f"))
        right = sparse.csr_array(chosen @ self.gold)
        right.eliminate_zeros()
        wrong = 0 * right if wrong is None else sparse.csr_array(chosen @ wrong)
        labels = Labels(right, wrong - wrong * right, right.sum(axis=1) > 0)
        if len(self.sides) == 2:
            places = np.split(np.arange(len(self.nodes)), self.sides[:1])
            return candidates(self.likeness, *places, labels), labels
        return shortlist(
            self.nodes, self.likeness, Context(None, self.nodes), labels
        ).candidates, labels

    def truth(self, pairs):
        return pairs.take(self.gold if len(self.sides) == 2 else self.gold + self.gold.T) > 0

    def reviewed(self, model, seed):
        """A fifth settled: their links stated, and their wrong proposals rejected."""
        settled = self.none.copy()
        settled[random.Random(seed).sample(range(len(settled)), len(settled) // 5)] = True
        proposed = self.first[0].pairs.matrix(rank(*self.first, model).proposed.astype("f"))
        return *self.listed(settled, proposed), settled

    def measure(self, model, found, labels, settled):
        ranking = rank(found, labels, model)
        chosen = ranking.proposed & ~settled[found.pairs.rows]
        right, scores = self.truth(found.pairs)[chosen], ranking.chances[chosen]
        f1 = 2 * right.sum() / (len(right) + self.gold[~settled].sum())
        return f1, right[np.argsort(-scores)[:20]].mean(), right.mean(), scores.mean()

    def baseline(self):
        """TF-IDF: each requirement's best match."""
        words, size = self.likeness.words, self.sides[0]
        cosines = (words[:size] @ words[-self.sides[-1] :].T).toarray()
        np.fill_diagonal(cosines, 0) if len(self.sides) == 1 else None
        found = set(enumerate(cosines.argmax(axis=1).tolist()))
        found = {(max(p), min(p)) for p in found} if len(self.sides) == 1 else found
        right = self.truth(Pairs(*np.array(list(found)).T, self.gold.shape))
        return 2 * right.sum() / (len(right) + self.gold.sum())


def train(sets):
    names = list(sets[0].first[0].features)
    parts = []
    for one in sets:
        truth, columns = one.truth(one.first[0].pairs), one.first[0].features.values()
        parts.append(
            (np.column_stack(list(columns)), truth, np.full(len(truth), 1 / one.gold.sum()))
        )
    stiffness = [1e-5 if n == "constant" else STIFFNESS[len(sets[0].sides)] for n in names]
    start = np.array([START.get(name, 0.0) for name in names])
    found = fit(*map(np.concatenate, zip(*parts, strict=True)), start, np.array(stiffness))
    prior, parts = dict(zip(names, found.round(3).tolist(), strict=True)), []
    for one in sets:
        for seed in range(100, 103):
            found, labels, settled = one.reviewed(Model(prior, {}), seed)
            logits = prior_logits(found, prior)
            signals, _ = decision_signals(found.pairs, found.strength, found.voters, labels, logits)
            unseen = ~settled[found.pairs.rows]
            truth = found.pairs.take(one.gold)[unseen]
            columns = np.column_stack(list(signals.values()))[unseen]
            parts.append((columns, truth, np.full(len(truth), 1 / one.gold.sum() / 3)))
    start = np.array([float(name == "prior") for name in signals])
    found = fit(
        *map(np.concatenate, zip(*parts, strict=True)),
        start,
        np.full(len(start), DECISION_STIFFNESS),
    )
    return Model(prior, dict(zip(signals, found.round(3).tolist(), strict=True)))


def public(folder, options, half=None):
    names = ("low", "high") if (folder / "low.csv").exists() else ("requirements",)
    sides = [[(r["id"], r["text"]) for r in rows(folder / f"{name}.csv")] for name in names]
    if half is not None:
        middle = len(sides[0]) // 2
        sides = [sides[0][middle:] if half else sides[0][:middle]]
    links = [(row["source"], row["target"]) for row in rows(folder / "links.csv")]
    return Set(folder.name + ("" if half is None else f" {half + 1}"), sides, links, options)


def imported(name, paths, low, high, options):
    """Two levels of an imported specification, told apart by how their keys start."""
    with tempfile.TemporaryDirectory() as scratch:
        project = Project(scratch)
        project.import_(*paths)
        items, links = project.requirements(), project.links(relation="refines")
    sides = [
        [(r.id, f"{r.title or ''}\n{r.text}".strip()) for r in items if r.id.startswith(start)]
        for start in (low, high)
    ]
    return Set(name, sides, [(link.source, link.target) for link in links], options)


def written(path, options):
    links = []
    for row in rows(path):
        for relation, target in map(str.split, filter(None, row["links"].split(";"))):
            links.append((row["id"], target)[:: -1 if relation == "triggeredBy" else 1])
    return Set(path.stem, [[(row["id"], row["text"]) for row in rows(path)]], links, options)


def main(data, write):
    links, inputs = data / "links", data / "inputs"
    with tempfile.TemporaryDirectory() as scratch:
        options = Options(folder=Path(scratch))
        refining = [public(links / name, options) for name in ("warc", "dronology", "cchit")] + [
            imported("zephyr", [inputs / "strictdoc/zephyr"], "ZEP-SRS", "ZEP-SYRS", options),
            imported("oft", list(inputs.glob("srs_md/oft_*.md")), "dsn~", "req~", options),
        ]
        depending = [
            *(public(links / "firefox", options, half) for half in (0, 1)),
            public(links / "banking", options),
            *(written(path, options) for path in sorted(WRITTEN.glob("*.csv"))),
        ]
    print(
        " " * 10,
        *(f"{n:>11}" for n in ("TF-IDF", "F1", "first 20", "precision", "score", "1/5 settled")),
    )
    for sets, path in ((refining, refinement.WEIGHTS), (depending, dependencies.WEIGHTS)):
        for one in sets:
            model = train([other for other in sets if other is not one])
            after = np.mean(
                [one.measure(model, *one.reviewed(model, seed))[0] for seed in range(5)]
            )
            figures = one.baseline(), *one.measure(model, *one.first, one.none), after
            print(f"{one.name:10}", *(f"{value:11.3f}" for value in figures), flush=True)
        if write:
            path.write_text(json.dumps(train(sets)._asdict(), indent=2) + "\n")


if __name__ == "__main__":
    os.environ.pop("REQGRAPH_NEO4J_URI", None)  # never in someone's database
    main(Path(sys.argv[1]), "--write" in sys.argv) if sys.argv[1:] else sys.exit(__doc__)
