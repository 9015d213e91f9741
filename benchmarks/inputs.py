"""Write a project's files of any size, from text that nothing was tuned to.

    python benchmarks/inputs.py DATA_FOLDER OUT [TIMES]

The usual size is 2,000 requirements, 10,000 reviews and 1,000 source files. A requirement is a real
one with a fifth of its words replaced, a review joins two real ones with a tenth of their words
dropped, and the code is a sample of the Python packages that are installed.
"""

import csv
import random
import shutil
import sys
import sysconfig
from pathlib import Path

REQUIREMENTS, REVIEWS, FILES = 2_000, 10_000, 1_000
SPECIFICATIONS = ("labels/promise", "links/cchit/low", "links/banking/requirements")
STORES = ("labels/review_intents", "labels/review_features", "labels/review_clusters")


def real_texts(data, names):
    texts = []
    for name in names:
        with Path(data, f"{name}.csv").open(encoding="utf-8") as file:
            texts += [row["text"].split() for row in csv.DictReader(file)]
    return texts


def write_table(path, rows):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def requirement_texts(data, count):
    real, draw = real_texts(data, SPECIFICATIONS), random.Random(0)
    words = [word for text in real for word in text if len(word) > 5]
    return [
        " ".join(draw.choice(words) if draw.random() < 0.2 else word for word in text)
        for text in draw.choices(real, k=count)
    ]


def requirement_rows(data, count):
    """Each depends on or refines an earlier one, so they form a tree of a few levels."""
    draw = random.Random(1)
    rows = [("ID", "Description", "Priority", "Estimate", "Depends on", "Refines")]
    for number, text in enumerate(requirement_texts(data, count)):
        earlier = f"R-{draw.randint(number // 12, number // 6)}" if number else ""
        links = draw.choice([(earlier, ""), ("", earlier)])
        priority = draw.choice(["Must", "Should", "Could"])
        rows.append((f"R-{number}", text, priority, draw.choice([1, 2, 3, 5, 8]), *links))
    return rows


def review_rows(data, count):
    real, draw = real_texts(data, STORES), random.Random(0)
    rows = [("reviewId", "content", "score", "at")]
    for number in range(count):
        words = [word for text in draw.sample(real, 2) for word in text if draw.random() > 0.1]
        stars, month = draw.randint(1, 5), draw.randint(1, 12)
        rows.append((number, " ".join(words) or "ok", stars, f"2026-{month:02}-01"))
    return rows


def copy_code(folder, count):
    packages = Path(sysconfig.get_path("purelib"))
    files = sorted(f for f in packages.rglob("*.py") if 500 < f.stat().st_size < 40_000)
    if len(files) < count:
        sys.exit(f"{count:,} Python files are needed, and {len(files):,} are installed.")
    names = [file.relative_to(packages) for file in random.Random(0).sample(files, count)]
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(packages / name, folder / name)
    return [name.as_posix() for name in names]


def write_inputs(data, out, times=1):
    """A quarter of the requirements have declared code."""
    out, draw = Path(out), random.Random(2)
    files = copy_code(out / "code", int(FILES * times))
    rows = requirement_rows(data, int(REQUIREMENTS * times))
    links = [(row[0], "implementedBy", draw.choice(files)) for row in rows[1::4]]
    return [
        write_table(out / "requirements.csv", rows),
        out / "code",
        write_table(out / "links.csv", [("source", "relation", "target"), *links]),
        write_table(out / "reviews.csv", review_rows(data, int(REVIEWS * times))),
    ]


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    write_inputs(*sys.argv[1:3], *map(float, sys.argv[3:]))
