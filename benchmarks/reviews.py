"""Time the import and analysis of many different reviews, through the command line.

python benchmarks/reviews.py DATA_FOLDER [REVIEWS]
"""

import os
import sys
import tempfile
from pathlib import Path

from inputs import review_rows, write_table
from timing import command


def main(data, count="10000"):
    rows = review_rows(data, int(count) + 10)
    print(f"{sum(len(row[1].split()) for row in rows) / len(rows):.0f} words a review")
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "reviews.csv")

        def step(name, *arguments):
            seconds, megabytes = command(f"{scratch}/project", arguments)
            print(f"{name:28}{seconds:7.2f} s{megabytes:7.0f} MB", flush=True)

        for name, chosen in (("", rows[:-10]), (", ten more", rows)):
            write_table(path, chosen)
            step("import" + name, "import", path)
            step("analyze" + name, "analyze", "--only", "reviews")
            step("analyze again", "analyze", "--only", "reviews")
        for what in ("needs", "changes", "reviews"):
            step(f"list {what}", "list", what)


if __name__ == "__main__":
    os.environ.pop("REQGRAPH_NEO4J_URI", None)  # never in someone's database
    main(*sys.argv[1:]) if len(sys.argv) in (2, 3) else sys.exit(__doc__)
