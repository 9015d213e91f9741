"""Compare the learning loop's choice of pairs with a random one.

    python benchmarks/learning.py DATA_FOLDER [SEEDS]

DATA_FOLDER has links/. The known answers stand in for the labeller, and count as model labels.
Both choices start from the same decisions and draw from one fixed pool. F1 is on a third of the
requirements, whose pairs are in neither.
"""

import csv
import os
import random
import sys
import tempfile
from pathlib import Path

import numpy as np

from reqgraph import Project
from reqgraph.kg.stores import open_store
from reqgraph.ontology.batch import file_order
from reqgraph.progress import silent
from reqgraph.services.learn import rankers
from reqgraph.services.learn.loop import Known, Labeller, loop, pick
from reqgraph.services.service import Options

BATCHES = (400, 200, 200, 200, 200)
START = 10  # links, and as many rejections: the fewest that `learn` starts with


def prepared(folder, scratch):
    project, flat = Project(scratch), (folder / "requirements.csv").exists()
    if flat:
        project.import_(folder / "requirements.csv", source="low")
    else:
        project.import_(folder / "high.csv", source="high")
        project.import_(folder / "low.csv", source="low", refines="high")

    def read(graph):
        nodes = sorted(graph.nodes(kinds=["Requirement"]), key=file_order)
        make = rankers.depend if flat else rankers.refine
        return nodes, make(graph, nodes, Options(folder=scratch), silent)

    nodes, learner = open_store(scratch, None).read(read)
    low, high = ({n.id: n.uri for n in nodes if n.source == side} for side in ("low", "high"))
    with (folder / "links.csv").open(encoding="utf-8") as file:
        gold = {(low[r["source"]], (high or low)[r["target"]]) for r in csv.DictReader(file)}
    return learner, sorted(low.values()), gold


def trial(learner, rows, gold, seed):
    """F1 with no labels, with the starting decisions, and for each choice after each batch."""
    chance = random.Random(seed)
    tested = set(chance.sample(rows, len(rows) // 3))
    wanted = {pair for pair in gold if pair[0] in tested}

    def f1(scores):
        found = {pair for pair in scores.linked if pair[0] in tested}
        return 2 * len(found & wanted) / (len(found) + len(wanted))

    untaught = learner(Known({}, {}))
    right = sorted(pair for pair in gold if pair[0] not in tested)
    offered = [pair for pair in right if pair in untaught.linked]
    right = offered if len(offered) >= START else right  # else a person has to state some
    wrong = sorted(pair for pair in untaught.linked - gold if pair[0] not in tested)
    people = {p: p in gold for side in (right, wrong) for p in chance.sample(side, START)}
    first = learner(Known(people, {}))
    pool = sorted(p for p in first.chances if p[0] not in tested and p not in people)
    chance.shuffle(pool)
    curves = []
    for uncertain in (True, False):
        scores, said = first, {}
        for size in BATCHES:
            if uncertain:
                listed = scores._replace(chances={p: scores.chances.get(p, 0) for p in pool})
                batch = pick(listed, said, size)
            else:
                batch = pool[len(said) : len(said) + size]
            said |= {pair: pair in gold for pair in batch}
            scores = learner(Known(people, said))
            curves.append(f1(scores))
    return len(pool), f1(untaught), f1(first), *whole(learner, people, pool, gold, f1), *curves


def whole(learner, people, pool, gold, f1):
    """F1 and labels spent when half of the decisions judge each round and say when to stop."""
    held, said, spent = dict([*people.items()][::2]), {}, []

    def pooled(known):
        scores = learner(known)
        return scores._replace(chances={p: scores.chances.get(p, 0) for p in (*pool, *held)})

    def record(outcome):
        said.update(outcome.answers if outcome.adopted else {})
        spent.append(outcome.asked)

    known = Known({pair: linked for pair, linked in people.items() if pair not in held}, {})
    oracle = Labeller(lambda batch: {pair: pair in gold for pair in batch}, BATCHES[:2], False)
    loop(pooled, known, held, (), oracle, record, sum(BATCHES))
    return f1(learner(Known(people, said))), len(said), sum(spent)


def main(data, seeds):
    labels = np.cumsum(BATCHES).tolist()
    for name in ("dronology", "cchit", "banking"):
        with tempfile.TemporaryDirectory() as scratch:
            found = prepared(data / "links" / name, Path(scratch))
        trials = np.array([trial(*found, seed) for seed in range(seeds)])
        pool, untaught, first, gated, kept, spent = trials[:, :6].mean(axis=0)
        print(f"{name}: pool {pool:.0f}, no labels {untaught:.3f}, at the start {first:.3f}")
        entropy, drawn = np.split(trials[:, 6:], 2, axis=1)
        print(f"  whole loop {gated:.3f}, with {kept:.0f} of {spent:.0f} labels adopted")
        print("  labels ", *(f"{n:6}" for n in labels))
        for choice, curve in (("entropy", entropy), ("random ", drawn)):
            print(f"  {choice}", *(f"{value:6.3f}" for value in curve.mean(axis=0)))
        for half in (n for n in labels if 2 * n in labels):
            lead = entropy[:, labels.index(half)] - drawn[:, labels.index(2 * half)]
            error = lead.std(ddof=1) / seeds**0.5
            print(
                f"  entropy at {half} less random at {2 * half}: {lead.mean():+.3f} ± {error:.3f}"
            )


if __name__ == "__main__":
    os.environ.pop("REQGRAPH_NEO4J_URI", None)  # never in someone's database
    if not sys.argv[1:]:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 10)
