"""Time every feature through the command line, the Python API and HTTP, on both stores.

    python benchmarks/speed.py DATA_FOLDER [TIMES...]

TIMES multiply the usual size of `inputs.py`; the default is 1 and 10. The first import and analysis
go through the command line. With REQGRAPH_NEO4J_URI set, the project is then copied into that
database, which must be empty and is emptied again, and the rest is timed there too.
"""

import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from inputs import write_inputs, write_table
from timing import REQGRAPH, timed
from web import finished, served

from reqgraph.kg.stores import configured_server, open_store

FILES = ["requirements.csv", "code", "links.csv", "reviews.csv"]
# The command, the Python call, and the address or the job.
READING = {
    "status": ("status", "status()", "status"),
    "list requirements": ("list requirements --json", "requirements()", "requirements"),
    "list needs": ("list needs --json", "needs()", "needs"),
    "list changes": ("list changes --json", "changes()", "changes"),
    "queue": ("queue --json", "queue()", "queue"),
    "show": ("show R-100", "show('R-100')", "show?name=R-100"),
    "diff": ("diff", "diff()", "diff"),
    "impact": ("impact R-100", "impact('R-100')", "impact?name=R-100"),
    "check": ("check --json", "check()", "check"),
    "plan": ("plan --capacity 200", "plan(200)", ("plan", {"capacity": 200})),
    "report": ("report out.html", "report('out.html')", ("report", {})),
    "matrix": ("matrix out.svg", "matrix('out.svg')", ("matrix", {})),
    "export as CSV": ("export out.csv", "export('out.csv')", ("export", {"format": "csv"})),
}


def python(folder, expression):
    """In a process of its own, so that it finds no library loaded."""
    script = (
        "import time; from reqgraph import Project; project = Project(); "
        f"started = time.perf_counter(); project.{expression}; print(time.perf_counter() - started)"
    )
    return float(subprocess.check_output([sys.executable, "-c", script], cwd=folder))


def http(client, asked):
    started = time.perf_counter()
    if callable(asked):
        asked()
    elif isinstance(asked, str):
        client.get(f"/api/{asked}").raise_for_status()
    else:
        finished(client, asked[0], **asked[1])
    return time.perf_counter() - started


def row(name, command, *others):
    cells = [f"{seconds:9.2f}" for seconds in (*command[:1], *others)]
    print(f"{name:36}{''.join(cells):27}{command[1]:7.0f}", flush=True)


def edit_ten(folder):
    with (folder / FILES[0]).open(encoding="utf-8", newline="") as file:
        head, *rows = csv.reader(file)
    for cells in random.sample(rows, 10):
        cells[1] += f" It shall log each failure within {random.randint(2, 999)} seconds."
    write_table(folder / FILES[0], [head, *rows])


def on_a_store(folder):
    def command(*words):
        return timed([REQGRAPH, *words], folder)

    def again(importing, analysing):
        edit_ten(folder)
        return importing(), analysing()

    def upload():
        content = (folder / FILES[0]).read_bytes()
        sent = client.post("/api/uploads", params={"name": FILES[0]}, content=content).json()
        finished(client, "import", upload=sent["id"])

    reruns = [
        again(partial(command, "import", *FILES), partial(command, "analyze")),
        again(partial(python, folder, f"import_(*{FILES})"), partial(python, folder, "analyze()")),
    ]
    with served(folder / ".reqgraph") as client_of:
        client = client_of("benchmark")
        client.get("/api/me")
        reruns.append(again(partial(http, client, upload), partial(http, client, ("analyze", {}))))
        for name, *times in zip(("import", "analyze"), *reruns, strict=True):
            row(f"{name} after ten edits", *times)
        links = [link["id"] for link in client.get("/api/queue").json()["items"]]
        for name, (words, expression, asked) in READING.items():
            row(name, command(*words.split()), python(folder, expression), http(client, asked))

        def post(path, **body):
            return http(client, lambda: client.post(f"/api/{path}", json=body).raise_for_status())

        def approve():
            return post("decisions", action="approved", ids=[links.pop()])

        for language in ("sparql", "cypher"):
            words = language, "--saved", "coverage"
            row(f"{language}, first", command(*words))
            saved = f"query({language!r}, *project.saved({language!r}, 'coverage', {{}}))"
            times = command(*words), python(folder, saved)
            post("query", language=language, saved="coverage")
            row(f"{language}, again", *times, post("query", language=language, saved="coverage"))
        times = command("approve", links.pop()), python(folder, f"approve({links.pop()!r})")
        row("approve", *times, approve())


def main(data, *sizes):
    server = configured_server()
    os.environ.pop("REQGRAPH_NEO4J_URI", None)
    if server and open_store(None, server).exists():
        sys.exit("The database must be empty.")
    for times in map(float, sizes or (1, 10)):
        random.seed(0)
        with tempfile.TemporaryDirectory() as scratch:
            write_inputs(data, folder := Path(scratch), times)
            print(f"\n{f'{times:g} times, embedded':36}  command   Python     HTTP     MB")
            row("import", timed([REQGRAPH, "import", *FILES], folder))
            row("analyze", timed([REQGRAPH, "analyze"], folder))
            on_a_store(folder)
            if server:
                os.environ["REQGRAPH_NEO4J_URI"] = server.uri
                print(f"\n{times:g} times, Neo4j")
                row("copy", timed([REQGRAPH, "copy", "--to", "neo4j"], folder))
                on_a_store(folder)
                with open_store(None, server).connection.session() as session:
                    session.run("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS").consume()
                del os.environ["REQGRAPH_NEO4J_URI"]


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 1 else sys.exit(__doc__)
