"""Measure `conflict` beside TF-IDF above .8, and time it with `refine` and `depend`.

    python benchmarks/conflicts.py DATA_FOLDER [REQUIREMENTS]

The timed requirements are real ones with a fifth of their words drawn anew, so that few repeat.
"""

import csv
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from inputs import requirement_texts
from sklearn.feature_extraction.text import TfidfVectorizer
from timing import command

from reqgraph import Project

PAIRS = Path(__file__).parents[1] / "tests/conflict_pairs.csv"


def read(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write(path, texts):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *texts.items()])
    return path


def analyse(path):
    """The proposals by their ends, and the pairs that TF-IDF would raise."""
    with tempfile.TemporaryDirectory() as scratch:
        project = Project(Path(scratch, "project"))
        project.import_(path)
        project.analyze("conflict")
        links, items = project.links(status="proposed"), project.requirements()
    rows = TfidfVectorizer().fit_transform(item.text for item in items)
    close = zip(*(rows @ rows.T > 0.8).nonzero(), strict=True)
    baseline = {frozenset((items[a].id, items[b].id)) for a, b in close if a < b}
    return {frozenset((link.source, link.target)): link for link in links}, baseline


def report(name, found, gold):
    right = len(gold.intersection(found))
    f1 = 2 * right / (len(found) + len(gold))
    print(f"{name:40}{right:4} of {len(gold):3} found,{len(found):4} proposed, F1 {f1:.3f}")


def rule(link):
    return link.evidence.partition(":")[0]


def labelled(scratch, split):
    rows = [row for row in read(PAIRS) if split in ("all", row["split"])]
    texts = {f"{end}-{n}": row[end] for n, row in enumerate(rows) for end in ("first", "second")}
    links, baseline = analyse(write(scratch / "pairs.csv", texts))
    for label, relation in (("conflict", "conflictsWith"), ("duplicate", "similarTo")):
        places = [n for n, row in enumerate(rows) if row["label"] == label]
        gold = {frozenset((f"first-{n}", f"second-{n}")) for n in places}
        found = {ends: rule(link) for ends, link in links.items() if link.relation == relation}
        report(f"{split}, {label}", found, gold)
        report("  TF-IDF", baseline, gold)
        for name, count in Counter(found.values()).items() if split == "all" else ():
            print(f"  {name}: {sum(found.get(ends) == name for ends in gold)} right of {count}")


def timed(scratch, data, count):
    texts = {f"R-{n}": text for n, text in enumerate(requirement_texts(data, count))}
    project, keys = scratch / "project", list(texts)
    high, low = (
        {key: texts[key] for key in part} for part in (keys[: count // 4], keys[count // 4 :])
    )
    command(project, ["import", write(scratch / "high.csv", high)])
    command(project, ["import", write(scratch / "low.csv", low), "--refines", "high.csv"])
    for services in ("refine,conflict,depend", "conflict", "refine", "depend"):
        seconds, megabytes = command(project, ["analyze", "--only", services])
        print(f"{count:,} requirements, {services}: {seconds:.1f} s, {megabytes:.0f} MB")


def main(folder, count="20000"):
    data = Path(folder)
    with tempfile.TemporaryDirectory() as scratch:
        timed(Path(scratch), data, int(count))
        for split in ("development", "held-out", "all"):
            labelled(Path(scratch), split)
    for name in ("worldvista", "uav"):
        links, baseline = analyse(data / f"links/{name}/requirements.csv")
        answers = read(data / f"links/{name}/links.csv")
        gold = {frozenset((row["source"], row["target"])) for row in answers}
        report(name, links, gold)
        report("  TF-IDF", baseline, gold)
    for path in (
        "inputs/jira_csv/nasa_cfe.csv",
        "links/cchit/low.csv",
        "links/banking/requirements.csv",
    ):
        links, baseline = analyse(data / path)
        counts = Counter(link.relation for link in links.values())
        print(path, f"{counts['conflictsWith']} conflicts, {counts['similarTo']} similar;", end=" ")
        print(f"TF-IDF {len(baseline)}")


if __name__ == "__main__":
    os.environ.pop("REQGRAPH_NEO4J_URI", None)  # never in someone's database
    main(*sys.argv[1:]) if len(sys.argv) in (2, 3) else sys.exit(__doc__)
