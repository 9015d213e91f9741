"""Measure the EARS patterns, the wording faults and their speed.

    python benchmarks/ears.py DATA_FOLDER

The folder has labels/ears.csv, labels/smells.csv, labels/promise.csv and
inputs/jira_csv/nasa_cfe.csv.
"""

import csv
import re
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

from reqgraph.services.statement import ears, faults, parse
from reqgraph.services.statement.parts import read
from reqgraph.services.statement.patterns import KEYWORDS, PATTERNS

Rows = list[dict[str, str]]
DEVELOPMENT = ("EVS", "CS_E 50")
LABELS = {pattern[:2]: pattern for pattern in ["ubiquitous", *PATTERNS.values()]}
FIRST_WORDS = {word: PATTERNS[kind] for kind, word in KEYWORDS.items()}
SMELLS = ["Subjective_lang.", "Ambiguous_adv._adj.", "Loophole", "Nonverifiable_term"]


def table(path: Path) -> Rows:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def label(row: dict[str, str]) -> str:
    return LABELS[row["pattern"][:2].lower()]


def without_complex(text: str) -> str:
    pattern = ears(text).pattern
    return PATTERNS[parse(text).conditions[-1].kind] if pattern == "complex" else pattern


def first_word(text: str) -> str:
    return FIRST_WORDS.get("".join(re.findall(r"\w+", text.lower())[:1]), "ubiquitous")


def accuracy(name: str, rows: Rows) -> None:
    for column in ("rewritten", "raw"):
        by_text: dict[str, Counter[str]] = defaultdict(Counter)
        for row in rows:
            by_text[row[column].strip()][label(row)] += 1
        figures = [
            *(
                mean(rule(row[column]) == label(row) for row in rows)
                for rule in (lambda text: ears(text).pattern, without_complex, first_word)
            ),
            max(Counter(map(label, rows)).values()) / len(rows),
            sum(max(labels.values()) for labels in by_text.values()) / len(rows),
        ]
        print(f"{name:13}{column:10}{len(rows):5}", *(f"{figure:10.3f}" for figure in figures))


def precision(rows: Rows) -> None:
    """The annotators marked single words, so a flag is right if it holds a marked word."""
    hits = defaultdict(list)
    for row in rows:
        marked = {word.strip() for c in SMELLS for word in re.split("[*,]", row[c].lower())}
        for fault in faults(row["text"]):
            if fault.kind in ("vague", "unmeasurable", "loophole"):
                words = fault.words.lower().split()
                hits[fault.kind].append(not marked.isdisjoint([*words, "".join(words)]))
    for kind, right in [*hits.items(), ("all", [hit for each in hits.values() for hit in each])]:
        print(f"  {kind}: {sum(right)} of {len(right)} flags are marked ({mean(right):.2f})")


def main(data: Path) -> None:
    rows = table(data / "labels/ears.csv")
    heads = ("rules", "no complex", "first word", "majority", "ceiling")
    print(f"{'rows':>28}", *(f"{head:>10}" for head in heads))
    accuracy("development", [row for row in rows if row["spec"] in DEVELOPMENT])
    accuracy("held out", [row for row in rows if row["spec"] not in DEVELOPMENT])
    accuracy("all", rows)
    by_score = defaultdict(list)
    for row in rows:
        found = ears(row["raw"])
        by_score[found.score].append(found.pattern == label(row))
    for score, right in sorted(by_score.items()):
        print(f"score {score:.2f}: {sum(right)} of {len(right)} raw texts right")

    smells = table(data / "labels/smells.csv")
    sets = {
        "cFE": [row["Description"] for row in table(data / "inputs/jira_csv/nasa_cfe.csv")],
        "PROMISE": [row["text"] for row in table(data / "labels/promise.csv")],
        "smells": [row["text"] for row in smells],
    }
    for name, texts in sets.items():
        flagged = [faults(text) for text in texts]
        kinds = Counter(fault.kind for each in flagged for fault in each)
        print(f"{name}: {mean(map(bool, flagged)):.1%} of {len(texts)} flagged", dict(kinds))
    precision(smells)

    texts = list({text for texts in sets.values() for text in texts})
    for function in (parse, ears, faults):
        read.cache_clear()
        start = time.process_time()
        for text in texts:
            function(text)
        print(f"{function.__name__}: {len(texts) / (time.process_time() - start):,.0f} a second")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
