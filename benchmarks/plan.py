"""Compare `plan` with priority order and with an exact solver, and time `plan` and `impact`.

    python benchmarks/plan.py value [DATA_FOLDER]
    python benchmarks/plan.py speed [REQUIREMENTS]

DATA_FOLDER has links/banking and links/firefox. Their links are real; they have no priorities or
estimates, so each is planned as it is and with seeded ones.
"""

import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean, median

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from reqgraph import Project
from reqgraph.demo import BANK
from reqgraph.kg.editor import edit
from reqgraph.kg.links import new_link
from reqgraph.kg.stores import open_store

SOLVER_SECONDS = 10


def write(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def read(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.reader(file))[1:]


def backlog(folder, items, links, seed=None):
    """`items` are keys and texts. A seed gives them priorities and estimates."""
    dice, rows = random.Random(seed), [["id", "text"], *items]
    if seed is not None:
        rows = [["id", "text", "priority", "estimate"]] + [
            [*item, dice.choice(["Must", "Should", "Could"]), dice.choice([1, 2, 3, 5, 8, 13])]
            for item in items
        ]
    project = Project(folder / ".reqgraph")
    folder.mkdir()
    project.import_(
        write(folder / "requirements.csv", rows),
        write(folder / "links.csv", [["source", "relation", "target"], *links]),
    )
    return project


def generated(size, seed):
    """Each requirement needs none, one or two of those before it."""
    dice = random.Random(seed)
    items = [[f"R-{n}", f"The system shall handle case {n}."] for n in range(size)]
    return items, [
        [f"R-{n}", "requires", f"R-{need}"]
        for n in range(1, size)
        for need in {dice.randrange(n) for _ in range(dice.choice([0, 1, 1, 2]))}
    ]


def solved(project, plan):
    """The best mean release that the solver finds, and the bound that it proves."""
    placed = [p for p in plan.placements if p.release]
    size, last = len(placed), len(plan.releases) + 1
    one, steps = np.eye(size), np.eye(last) - np.eye(last, k=-1)
    rows = {p.id: one[n] for n, p in enumerate(placed)}
    links = [k for kind in ("dependsOn", "refines") for k in project.links(relation=kind)]
    needs = [rows[k.source] - rows[k.target] for k in links if {k.source, k.target} <= rows.keys()]
    values = np.array([p.value for p in placed])
    # A variable says that a requirement has shipped by a release.
    result = milp(
        -np.repeat(values, last),
        integrality=1,
        bounds=Bounds(np.tile(np.eye(last)[-1], size), 1),
        constraints=[
            LinearConstraint(np.kron(one, steps), lb=0),
            LinearConstraint(np.kron([p.cost for p in placed], steps), ub=plan.capacity),
            LinearConstraint(np.kron(needs, np.eye(last)), ub=0),
        ],
        options={"time_limit": SOLVER_SECONDS},
    )
    return [last + 1 + figure / values.sum() for figure in (result.fun, result.mip_dual_bound)]


def compare(name, projects, capacity, *, exact=False):
    plans = [project.plan(capacity, stretch=not exact) for project in projects]
    line = f"{name:26}{capacity:9}"
    for field in ("first_value", "mean_release"):
        plain, ours = (fmean(getattr(p.comparison[side], field) for p in plans) for side in (1, 0))
        line += f"{plain:10.2f}{ours:10.2f}"
    if exact:
        started = time.perf_counter()
        best, bound = np.mean([solved(*both) for both in zip(projects, plans, strict=True)], axis=0)
        line += f"{best:8.2f}{bound:8.2f}{(time.perf_counter() - started) / len(plans):9.1f}"
    print(line, flush=True)


def value(scratch, data=None):
    print(f"{'':35}{'value in release 1':>20}{'mean release':>20}{'solver':>8}")
    print(f"{'':26} capacity{'  priority      plan' * 2}    best   bound  seconds")
    demo = Project(scratch / "demo/.reqgraph")
    demo.import_(BANK / "requirements.csv", BANK / "links.csv")
    compare("demo", [demo], 40, exact=True)
    for size, capacity, seeds in ((15, 20, 10), (40, 40, 3)):
        made = [backlog(scratch / f"{size}-{s}", *generated(size, s), s) for s in range(seeds)]
        compare(f"generated, {size}", made, capacity, exact=True)
    for name, capacity in (("banking", 25), ("firefox", 200)) if data else ():
        real = [read(Path(data, "links", name, f"{f}.csv")) for f in ("requirements", "links")]
        compare(f"{name}, as it is", [backlog(scratch / name, *real)], capacity)
        seeded = [backlog(scratch / f"{name}-{seed}", *real, seed) for seed in range(3)]
        compare(f"{name}, seeded columns", seeded, 5 * capacity)


def large_project(folder, size):
    """A class for every ten requirements, and for each one a declared and three proposed links
    to code and a proposed prerequisite."""
    dice, (items, links) = random.Random(0), generated(size, 0)
    classes = size // 10
    links += [[key, "implementedBy", f"C{dice.randrange(classes)}"] for key, _ in items]
    project = backlog(folder, items, links, 0)
    (folder / "src").mkdir()
    for n in range(classes):
        fields = " ".join(f"C{dice.randrange(n + 1)} field{k};" for k in range(4))
        (folder / f"src/C{n}.java").write_text(f"class C{n} {{ {fields} }}")
    project.import_(folder / "src")

    def propose(editor):
        needs, code = (editor.graph.nodes(kinds=[kind]) for kind in ("Requirement", "CodeClass"))
        guesses = {
            link.id: link._replace(service="trace", score=dice.random(), evidence="shared words")
            for node in needs
            for relation, ends in [("requires", needs), *[("implementedBy", code)] * 3]
            if (end := dice.choice(ends)) is not node
            for link in [new_link(editor.schema, node.uri, relation, end.uri)]
        }
        editor.put_links([guesses[i] for i in guesses.keys() - editor.stored_links(guesses).keys()])

    edit(open_store(project.folder, None), propose)
    return project


def speed(scratch, size="20000"):
    folder = scratch / "large"
    project = large_project(folder, int(size))

    def git(*arguments):
        who = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.org"]
        subprocess.run(["git", *who, *arguments], cwd=folder, check=True, capture_output=True)

    def commit(name, old, new):
        (folder / name).write_bytes((folder / name).read_bytes().replace(old, new))
        git("commit", "-am", name)

    git("init")
    git("add", "src", "requirements.csv")
    git("commit", "-m", "start")
    commit("requirements.csv", b"case 1000.", b"case one thousand.")
    commit("src/C100.java", b"field0", b"renamed")
    print(f"{'':40}{'seconds':>8}{'CPU':>6}{'listed':>8}")
    names = ["R-1000", "R-100", "R-0", "C100.java", "HEAD^!", "HEAD~1^!"]
    for arguments in (["plan", "--capacity", "100"], *(["impact", name] for name in names)):
        found = project.impact(arguments[1]) if arguments[0] == "impact" else None
        listed = len(found.affected) + len(found.possible) if found else int(size)
        for extra in ([], ["--json"]):
            runs = []
            for _ in range(3):
                started, command = time.perf_counter(), [*arguments, *extra]
                program = [sys.executable, "-m", "reqgraph", *command]
                nowhere = subprocess.DEVNULL
                child = subprocess.Popen(program, cwd=folder, stdout=nowhere, stderr=nowhere)
                _, status, usage = os.wait4(child.pid, 0)
                if status:
                    sys.exit(f"reqgraph {command[0]} failed")
                runs.append((time.perf_counter() - started, usage.ru_utime + usage.ru_stime))
            wall, cpu = map(median, zip(*runs, strict=True))
            print(f"{' '.join(command):40}{wall:8.2f}{cpu:6.2f}{listed:8,}", flush=True)


if __name__ == "__main__":
    os.environ.pop("REQGRAPH_NEO4J_URI", None)  # never in someone's database
    if not (job := {"value": value, "speed": speed}.get("".join(sys.argv[1:2]))):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        job(Path(scratch), *sys.argv[2:])
