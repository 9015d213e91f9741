"""Repeat the risk paper's accuracy, measure it honestly, and time the score.

    python benchmarks/risk.py labels/risk.csv [REQUIREMENTS]

The table is the paper's: Shaukat, Naseem and Zubair's 299 requirements with a Risk Level each.
"""

import csv
import random
import sys
import time
import warnings
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.preprocessing import LabelEncoder

from reqgraph import Project
from reqgraph.loaders.table.history import read_history
from reqgraph.services.evaluation.comparison import compare
from reqgraph.services.evaluation.folds import Fold
from reqgraph.services.risk.learners import SEED, learner
from reqgraph.services.risk.study import Trial

RESHUFFLES = 10


def as_in_the_paper(path: Path) -> None:
    """Its Algorithm 1: whole rows only, no text, label codes, and five unshuffled folds."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file) if all(row.values())]
    levels = np.array([int(row["Risk Level"]) - 1 for row in rows])
    columns = {}
    for heading in [h for h in rows[0] if h not in ("Requirements", "Risk Level")]:
        cells = [row[heading] for row in rows]
        try:
            columns[heading] = np.array(cells, float)
        except ValueError:
            columns[heading] = LabelEncoder().fit_transform(cells)
    print(f"Bagged trees on {len(rows)} rows, as the paper encodes them")
    smote, trees = SMOTE(random_state=SEED), learner("bagged-trees")
    for dropped in ("", "Priority"):
        inputs = np.column_stack([cells for name, cells in columns.items() if name != dropped])
        before = cross_val_score(trees, *smote.fit_resample(inputs, levels)).mean()
        inside = cross_val_score(make_pipeline(smote, trees), inputs, levels).mean()
        print(
            f"  {'without' if dropped else 'with'} Priority: {before:.2%} with SMOTE before the "
            f"folds, {inside:.2%} inside them"
        )


def as_shipped(path: Path, project: Project) -> None:
    kept, honest = (
        project.evaluate(path, task="risk", keep_leaks=keep).risk for keep in (True, False)
    )
    assert kept and honest
    print("\nreqgraph evaluate --task risk")
    for leak in honest.leaks:
        print(f"  leak: {leak.column}, alone {leak.accuracy:.1%}")
    print(
        f"  {'':18} leaks kept", *(f"{name:>10}" for name in honest.measures["majority"]), "t-test"
    )
    for model, measures in honest.measures.items():
        print(
            f"  {model:18} {kept.measures[model]['accuracy'].mean:10.3f}",
            *(f"{measure.mean:10.3f}" for measure in measures.values()),
            f"{measures['accuracy'].t_test or np.nan:6.3f}",
        )
    others = {row for table in read_history(path, {}, ()).rows for row in table.cells}
    alone = project.evaluate(
        path, task="risk", models=["ordinal"], drop=sorted(others - {"Probability"})
    )
    print(f"  ordinal on Probability alone: {alone.results[0].figures.accuracy:.3f}")
    unseen = project.evaluate(path, task="risk", models=["ordinal"], group="Project Category")
    print(f"  ordinal on an unseen Project Category: {unseen.results[0].figures.accuracy:.3f}")


def reshuffled(path: Path) -> None:
    """The winner was chosen on one set of folds, so it is tried on others."""
    rows = read_history(path, {}, ()).rows
    texts, labels, found = [row.text for row in rows], [row.label for row in rows], []
    for seed in range(1, RESHUFFLES + 1):
        splitter = StratifiedKFold(shuffle=True, random_state=seed)
        folds = [Fold(*pair) for pair in splitter.split(texts, labels)]
        model = Trial(texts, labels, folds, keep_leaks=False).model("ordinal")
        found.append(compare({"ordinal": model}, labels, folds).results[0].figures.accuracy)
    print(
        f"  ordinal on {RESHUFFLES} other shuffles: {fmean(found):.3f} "
        f"({min(found):.3f} to {max(found):.3f})"
    )


def speed(project: Project, table: Path, count: int) -> None:
    chance = random.Random(0)
    with table.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text", "priority", "Probability", "Estimate", "Depends on"])
        for n in range(count):
            rest = (
                chance.choice(["Must", "Could"]),
                f"{chance.randrange(100)}%",
                chance.randrange(20),
            )
            needs = f"R-{chance.randrange(n)}" if n else ""
            writer.writerow([f"R-{n}", f"The system shall keep record {n}.", *rest, needs])
    project.import_(table)
    print(f"\n{count:,} linked requirements, in seconds of CPU")
    for name, work in (
        ("analyze --only risk", lambda: project.analyze("risk")),
        ("again", lambda: project.analyze("risk")),
        ("list risks", project.risks),
    ):
        start = time.process_time()
        work()
        print(f"  {name}: {time.process_time() - start:.1f}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with TemporaryDirectory() as folder:
        scratch, history = Project(Path(folder, ".reqgraph")), Path(sys.argv[1])
        as_in_the_paper(history)
        as_shipped(history, scratch)
        reshuffled(history)
        speed(scratch, Path(folder, "many.csv"), int(sys.argv[2]) if sys.argv[2:] else 20_000)
