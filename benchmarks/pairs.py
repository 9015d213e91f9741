"""Measure the trained methods for dependencies. It needs a parser: see docs/pair-methods.md.

    python benchmarks/pairs.py compare SET [--areas WORKBOOK] [--pairs N] [--models A,B] ...
    python benchmarks/pairs.py speed SET [--iterations N]

A set is a folder with links.csv and tables of requirements; `refines` counts as `dependsOn`.
The sets have no ontology. A requirement's features are the `_Component_` names in its text, under
their last word, or with --areas the first column of the banking backlog's workbook.
"""

import argparse
import csv
import re
import tempfile
from functools import partial
from pathlib import Path
from time import process_time

import numpy as np
from openpyxl import load_workbook
from sklearn.metrics import f1_score

from reqgraph import Project
from reqgraph.kg.stores import open_store
from reqgraph.progress import silent
from reqgraph.services.pairs.examples import INDEPENDENT, read_examples, texts_of
from reqgraph.services.pairs.parsers import parse
from reqgraph.services.pairs.stacking import fit_stacking
from reqgraph.services.pairs.swarm import ITERATIONS, PARTICLES, ROLES, fly, forest_f1, role_weights
from reqgraph.services.pairs.trial import METHODS, learners, on_trial, side_by_side
from reqgraph.services.service import Learning, Options

TRAINING_PAIRS = 700


def features(project, workbook):
    """(requirement, feature, its parent), found without the links."""
    if workbook:
        rows = list(load_workbook(workbook).worksheets[1].values)[2:]
        keys = {requirement.id for requirement in project.requirements()}
        areas = {f"US{at}": re.sub(r"\W", "", row[0] or "") for at, row in enumerate(rows, 1)}
        return [(key, area, "Banking") for key, area in areas.items() if area and key in keys]
    return [
        (requirement.id, name, "Any" + re.findall("[A-Z][^A-Z]*", name)[-1])
        for requirement in project.requirements()
        for name in re.findall(r"_([A-Z][A-Za-z]+)_", requirement.text)
    ]


def build(folder, scratch, workbook):
    project = Project(scratch / ".reqgraph")
    project.import_(*(path for path in sorted(folder.glob("*.csv")) if path.name != "links.csv"))
    found = features(project, workbook)
    prefixes = "@prefix : <urn:set#> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n"
    terms = (f":{f} a skos:Concept; skos:broader :{p} . :{p} a skos:Concept ." for _, f, p in found)
    (scratch / "features.ttl").write_text(prefixes + "\n".join(terms))
    links = (folder / "links.csv").read_text("utf-8").replace(",refines,", ",dependsOn,")
    with (scratch / "links.csv").open("w", newline="", encoding="utf-8") as file:
        file.write(links)
        csv.writer(file).writerows((key, "refersTo", feature) for key, feature, _ in found)
    project.import_(*[scratch / "features.ttl"] * bool(found), scratch / "links.csv")
    project.analyze("classify")
    print(f"{folder.name}: {len(project.links(relation='refersTo'))} links to features")
    return project


def compare(graph, folder, given):
    learning = Learning(base=given.base, epochs=given.epochs)
    examples = read_examples(graph, learning, given.pairs)
    print(len(examples.pairs.rows), "pairs,", sum(examples.pairs.labels != INDEPENDENT), "links")
    options = Options(folder=folder, learning=learning)
    methods = learners(given.models.split(","), graph, examples, options, silent)
    for name, method in methods.items():  # one at a time, so that figures show as they come
        for r in side_by_side({name: method}, examples.pairs, given.folds, silent):
            if r.method == name:
                shares = f"P {r.precision:.2f}  R {r.recall:.2f}  F1 {r.f1:.2f}"
                rest = f"AUC {r.figures.roc_auc:.2f}  {r.seconds:.0f} s"
                print(f"{name:16}{r.split:8}{shares}  {rest}", flush=True)


def speed(graph, folder, given):
    """The same stack after each search, on 700 random pairs, tested on all of the others."""
    examples = read_examples(graph, Learning())
    parses, pairs, spent = parse(texts_of(examples), "", silent), examples.pairs, {}

    def plain_loop(parts, labels, fold):
        start = process_time()
        leaders = fly(lambda w: -forest_f1(parts.weighted(w), labels, fold), given.iterations)
        spent["loop"] = (process_time() - start) * ITERATIONS / given.iterations
        return leaders[-1]

    def tested(search, seed):
        order = np.random.default_rng(seed).permutation(len(pairs.rows))
        train, test = np.split(order, [TRAINING_PAIRS])
        start = process_time()
        guess = on_trial(partial(fit_stacking, parses, search=search), pairs)(train, test)
        guessed = np.array(guess.classes)[guess.chances.argmax(axis=1)]
        f1 = f1_score(pairs.labels[test] != INDEPENDENT, guessed != INDEPENDENT)
        return f1, process_time() - start

    searches = {"ours": role_weights, "unweighted": lambda *_: np.zeros(ROLES), "loop": plain_loop}
    for seed in range(given.seeds):
        found = {name: tested(search, seed) for name, search in searches.items()}
        print(", ".join(f"{name} F1 {f1:.3f}" for name, (f1, _) in found.items()), end="; ")
        ours, fits = found["ours"][1], PARTICLES * given.iterations
        print(f"ours {ours:.1f} s, 1,500 fits {spent['loop']:.0f} s (from {fits}): ", end="")
        print(f"{spent['loop'] / ours:.0f} times", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["compare", "speed"])
    parser.add_argument("set", type=Path)
    parser.add_argument("--areas", type=Path)
    parser.add_argument("--models", default=",".join(METHODS))
    parser.add_argument("--base", default="sentence-transformers/all-MiniLM-L6-v2")
    numbers = {"pairs": 400, "folds": 2, "epochs": 1, "iterations": ITERATIONS, "seeds": 1}
    for name, default in numbers.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = build(given.set, Path(scratch), given.areas).folder
        work = compare if given.what == "compare" else speed
        open_store(folder, None).read(lambda graph: work(graph, folder, given))


if __name__ == "__main__":
    main()
