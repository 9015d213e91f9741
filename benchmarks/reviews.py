"""Time the import and analysis of many different reviews, through the command line.

    python benchmarks/reviews.py LABELS_FOLDER [REVIEWS]

Each review joins two real ones, with a tenth of the words dropped, so that few sentences repeat.
"""

import csv
import os
import random
import sys
import tempfile
from pathlib import Path

from speed import command


def main(labels, count="10000"):
    texts = []
    for name in ("review_intents", "review_features", "review_clusters"):
        with Path(labels, f"{name}.csv").open(encoding="utf-8") as file:
            texts += [row["text"].split() for row in csv.DictReader(file)]
    draw = random.Random(0)

    def review(number):
        words = [word for text in draw.sample(texts, 2) for word in text if draw.random() > 0.1]
        return (
            number,
            " ".join(words) or "ok",
            draw.randint(1, 5),
            f"2026-{draw.randint(1, 12):02}-01",
        )

    rows = [("reviewId", "content", "score", "at"), *map(review, range(int(count) + 10))]
    print(f"{sum(len(row[1].split()) for row in rows) / len(rows):.0f} words a review")
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "reviews.csv")

        def step(name, *arguments):
            seconds, megabytes = command(f"{scratch}/project", arguments)
            print(f"{name:28}{seconds:7.2f} s{megabytes:7.0f} MB", flush=True)

        for name, chosen in (("", rows[:-10]), (", ten more", rows)):
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows(chosen)
            step("import" + name, "import", path)
            step("analyze" + name, "analyze", "--only", "reviews")
            step("analyze again", "analyze", "--only", "reviews")
        for what in ("needs", "changes", "reviews"):
            step(f"list {what}", "list", what)


if __name__ == "__main__":
    os.environ.pop("REQGRAPH_NEO4J_URI", None)  # never in someone's database
    main(*sys.argv[1:]) if len(sys.argv) in (2, 3) else sys.exit(__doc__)
