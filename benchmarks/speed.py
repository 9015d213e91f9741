"""Time each command and its Python call on a requirement table and a folder of code.

    python benchmarks/speed.py REQUIREMENTS.csv CODE_FOLDER

Steps that can be repeated give the median of five runs. Memory is the command's peak.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from reqgraph import Project
from reqgraph.kg.query.questions import saved_question


def command(folder, arguments):
    started = time.perf_counter()
    program = Path(sys.executable).with_name("reqgraph")
    child = subprocess.Popen([program, "--project", folder, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"reqgraph {arguments[0]} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def call(folder, expression):
    """In a process of its own, so that it neither finds libraries loaded nor swells this one."""
    script = (
        "import sys, time; from reqgraph import Project; project = Project(sys.argv[1]); "
        f"started = time.perf_counter(); project.{expression}; print(time.perf_counter() - started)"
    )
    return float(subprocess.check_output([sys.executable, "-c", script, folder]))


def main(requirements, code):
    with tempfile.TemporaryDirectory() as scratch:
        folders = [f"{scratch}/command", f"{scratch}/python"]

        def step(name, arguments, expression, runs=1):
            timed = [command(folders[0], arguments) for _ in range(runs)]
            seconds, megabytes = map(median, zip(*timed, strict=True))
            python = median(call(folders[1], expression) for _ in range(runs))
            print(f"{name:28}{seconds:9.2f}{python:9.2f}{megabytes:7.0f}", flush=True)

        print(f"{'':28}{'command':>9}{'Python':>9}{'MB':>7}")
        step("--help", ["--help"], "exists()", 5)
        for again in ("", " again"):
            both = f"import_({requirements!r}, {code!r})"
            step("import" + again, ["import", requirements, code], both)
            step("analyze" + again, ["analyze", "--only", "trace"], "analyze('trace')")
        step("list requirements", ["list", "requirements"], "requirements()", 5)
        step("list links", ["list", "links"], "links()", 5)
        step("status", ["status"], "status()", 5)
        queries = {
            language: ([language, text], f"{language}({json.dumps(text)})")
            for language in ("sparql", "cypher")
            if (text := saved_question("coverage").text(language, []))
        }
        for language, query in queries.items():
            step(f"{language}, first", *query)
            step(f"{language}, again", *query, 5)
        best = Project(folders[0]).queue()[0]
        step("show", ["show", best.source], f"show({best.source!r})", 5)
        step("approve", ["approve", best.id], f"approve({best.id!r})")
        for language, query in queries.items():
            step(f"{language}, after a decision", *query)
        lsi = ["analyze", "--only", "trace", "--method", "lsi", "--topics", "100"]
        step("analyze, LSI, 100 topics", lsi, "analyze('trace', method='lsi', topics=100)")


if __name__ == "__main__":
    os.environ.pop("REQGRAPH_NEO4J_URI", None)  # never in someone's database
    main(*sys.argv[1:]) if len(sys.argv) == 3 else sys.exit(__doc__)
