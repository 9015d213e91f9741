"""Time the import of a large table, and each export with its import, through the command line.

python benchmarks/formats.py [ROWS]
"""

import csv
import os
import random
import sys
import tempfile
from pathlib import Path

from timing import command

SUFFIXES = (".csv", ".xlsx", ".reqifz", ".ttl", ".nt", ".jsonld", ".rdf", ".graphml")


def main(count="50000"):
    draw = random.Random(0)
    words = ["".join(draw.choices("abcdeéfghiklmnop", k=draw.randint(3, 9))) for _ in range(8000)]
    rows = [("ID", "Description", "Priority", "Area", "Depends on")] + [
        (f"R-{n}", f"It shall {' '.join(draw.choices(words, k=18))}.", "High", "A", f"R-{n // 2}")
        for n in range(1, int(count) + 1)
    ]
    with tempfile.TemporaryDirectory() as scratch:

        def step(name, project, *arguments):
            seconds, megabytes = command(f"{scratch}/{project}", arguments)
            print(f"{name:28}{seconds:7.1f} s{megabytes:7.0f} MB", flush=True)

        for name, width in (("plain", 4), ("linked", 5)):
            with Path(scratch, f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows(row[:width] for row in rows)
            step(f"import {name}.csv", name, "import", file.name)
        for suffix in SUFFIXES:
            step(f"export {suffix}", "linked", "export", f"{scratch}/out{suffix}")
            if suffix != ".graphml":
                step(f"import {suffix}", suffix, "import", f"{scratch}/out{suffix}")


if __name__ == "__main__":
    os.environ.pop("REQGRAPH_NEO4J_URI", None)  # never in someone's database
    main(*sys.argv[1:2])
