"""Time queries in warm workers, from the command line, and beside rdflib's own engine.

    python benchmarks/queries.py PROJECT_FOLDER [decisions] [commands] [rdflib]

It works on a duplicate of the project, which needs some proposals. With REQGRAPH_NEO4J_URI set, it
copies the project into that database, which must be empty, and measures there.
"""

import shutil
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median

from reqgraph import Project
from reqgraph.kg.query import Request
from reqgraph.kg.query.pool import Workers
from reqgraph.kg.query.process import Worker
from reqgraph.kg.query.questions import saved_question, saved_questions
from reqgraph.kg.stores import configured_server, open_store
from reqgraph.ontology.schema import PREFIXES
from reqgraph.project.querying import answer

RUNS, RDFLIB_SECONDS = 5, 10
ENDLESS = {
    "sparql": "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }",
    "cypher": "MATCH (a), (b), (c), (d) WHERE a.id + b.id + c.id = d.id RETURN count(*)",
}
OTHERS = {
    "count by class": "SELECT ?c (COUNT(*) AS ?n) { ?s a ?c } GROUP BY ?c",
    "text search": 'SELECT ?id { ?r rg:text ?t ; rg:id ?id FILTER CONTAINS(LCASE(?t), "secure") }',
    "links by status": "SELECT ?s (COUNT(*) AS ?n) { ?l a rg:Link ; rg:status ?s } GROUP BY ?s",
    "shared code": "SELECT (COUNT(*) AS ?n) { ?a rg:implementedBy ?c . ?b rg:implementedBy ?c }",
}


def timed(work, *arguments, **options):
    started = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - started, result


def report(name, seconds):
    print(f"{name:56} median {median(seconds):.3f} s, worst {max(seconds):.3f} s", flush=True)


def decisions(project, ask):
    waiting = iter(project.links(status="proposed", relation="implementedBy"))

    def after_a_decision(language):
        project.approve(next(waiting).id)
        return timed(ask, language, saved_question("coverage").text(language, ()))[0]

    for language, endless in ENDLESS.items():
        after_a_decision(language)  # takes in the decisions made for the other language
        report(f"{language}, after a decision", [after_a_decision(language) for _ in range(10)])
        with ThreadPoolExecutor() as background:
            runaway = background.submit(ask, language, endless, timeout=6)
            time.sleep(0.5)
            seconds = [after_a_decision(language) for _ in range(3)]
            report(f"{language}, after a decision, beside a runaway query", seconds)
            assert "time limit" in str(runaway.exception()), runaway.exception()


def commands(project, _):
    for language in ENDLESS:
        command = [sys.executable, "-m", "reqgraph", "--project", project.folder, language]
        command += ["--saved", "coverage"]
        seconds = [timed(subprocess.check_output, command)[0] for _ in range(RUNS + 1)]
        report(f"{language}, repeated from the command line", seconds[1:])


def rdflib(project, ask):
    """rdflib has the graph in memory. Its times include parsing the query, as reqgraph's do."""
    from rdflib import Graph, Literal

    def give_up(*_):
        raise TimeoutError

    def theirs(text, given):
        bindings = {name: Literal(value) for name, value in given.items()}
        signal.alarm(RDFLIB_SECONDS)
        try:
            return len(list(graph.query(text, initNs=PREFIXES, initBindings=bindings)))
        except TimeoutError:
            return None
        finally:
            signal.alarm(0)

    signal.signal(signal.SIGALRM, give_up)
    everything = "CONSTRUCT WHERE { ?s ?p ?o }"
    request = Request("sparql", everything, {}, 10**9, 600, ("application/n-triples",))
    with closing(Worker(project.folder, configured_server(), "sparql")) as worker:
        graph = Graph().parse(data=worker.answer(request).body, format="nt")
    (example,) = ask(
        "sparql", "SELECT ?key ?path { [ rg:id ?key ] rg:implementedBy/rg:path ?path } LIMIT 1"
    ).rows
    queries = {q.name: (q.sparql, {p: example[p] for p in q.parameters}) for q in saved_questions()}
    queries |= {name: (text, {}) for name, text in OTHERS.items()}
    print(f"{len(graph):,} triples\n{'':20}{'rows':>7}{'reqgraph':>10}{'rdflib':>10}{'times':>8}")
    ratios = []
    for name, (text, given) in queries.items():
        runs = [timed(ask, "sparql", text, given) for _ in range(3)]
        ours, rows = median(seconds for seconds, _ in runs), len(runs[0][1].rows)
        seconds, their_rows = timed(theirs, text, given)
        if seconds < 1:
            seconds = median(timed(theirs, text, given)[0] for _ in range(3))
        assert their_rows in (rows, None), (name, rows, their_rows)
        ratios.append(seconds / ours)
        stopped = " or more: rdflib was stopped" if their_rows is None else ""
        print(f"{name:20}{rows:7}{ours:10.4f}{seconds:10.4f}{ratios[-1]:8.1f}{stopped}", flush=True)
    print(f"median {median(ratios):.1f} times")


def main(origin, *parts):
    with tempfile.TemporaryDirectory() as scratch:
        folder, server = Path(scratch, "project"), configured_server()
        shutil.copytree(origin, folder, ignore=shutil.ignore_patterns("cache"))
        project, store = Project(folder, user="benchmark"), open_store(folder, server)
        if server:
            project.copy("neo4j")
        with closing(Workers(folder, server)) as workers:

            def ask(language, text, given=None, timeout=120):
                request = Request(language, text, given or {}, 10**6, timeout)
                return answer(store, folder, server, request, workers)

            for language in ENDLESS:
                text = saved_question("coverage").text(language, ())
                report(f"{language}, cold, with no copy yet", [timed(ask, language, text)[0]])
            workers.warm()
            time.sleep(15)  # as a server has between its start and its first visitor
            for part in (decisions, commands, rdflib):
                if part.__name__ in parts or not parts:
                    part(project, ask)


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] and Path(sys.argv[1]).is_dir() else sys.exit(__doc__)
