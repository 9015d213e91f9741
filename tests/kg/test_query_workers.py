import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from conftest import live_a_little

from reqgraph import ReqgraphError
from reqgraph.kg.query import BusyError, Request, pool
from reqgraph.kg.query.pool import Workers
from reqgraph.kg.stores import configured_server, open_store
from reqgraph.project.querying import answer

LANGUAGES = pytest.mark.parametrize("language", ["sparql", "cypher"])
LINUX = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
REQUIRES = {
    "sparql": "SELECT ?id { [ rg:id 'R-1' ] rg:requires/rg:id ?id } ORDER BY ?id",
    "cypher": "MATCH ({id: 'R-1'})-[:REQUIRES]->(r) RETURN r.id AS id ORDER BY id",
}
ENDLESS = {
    "sparql": "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }",
    "cypher": "MATCH (a), (b), (c), (d), (e) WHERE a.uri + b.uri + c.uri + d.uri = e.uri RETURN a",
}


@pytest.fixture
def workers(bank):
    with closing(Workers(bank.folder, configured_server())) as workers:
        yield workers


def ask(workers, language, text, timeout=30, **parameters):
    return workers.answer(Request(language, text, parameters, 10_000, timeout))


def required(workers, language):
    return [row["id"] for row in ask(workers, language, REQUIRES[language]).rows]


def until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def settled(workers):
    def idle():
        with workers._lock:
            return not workers._working and not workers._stand_ins

    until(idle)


def readers(project, language):
    return list(project.folder.glob(f"cache/{language}/*.*"))


def state(pid):
    """A process's state and parent."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[:2]
    except OSError:
        return ["Z", ""]


def children(parent):
    found = {int(path.name): state(path.name) for path in Path("/proc").glob("[0-9]*")}
    living = [pid for pid, (now, its) in found.items() if its == str(parent) and now != "Z"]
    return {pid for pid in living if b"query.worker" in Path(f"/proc/{pid}/cmdline").read_bytes()}


@pytest.mark.both_stores
@LANGUAGES
def test_warm_workers_and_the_command_line_see_each_decision(bank, workers, language):
    workers.warm()
    settled(workers)
    assert required(workers, language) == []
    link = bank.link("R-1", "requires", "R-2")
    assert required(workers, language) == ["R-2"]
    bank.link("R-1", "requires", "R-3")
    assert len(bank.query(language, REQUIRES[language]).rows) == 2  # patches the same copy
    assert required(workers, language) == ["R-2", "R-3"]
    bank.undo(link.id)
    assert required(workers, language) == ["R-3"]


@pytest.mark.both_stores
@LANGUAGES
def test_a_runaway_holds_up_nobody_and_is_stopped(bank, workers, language, store_kind):
    required(workers, language)
    settled(workers)
    with ThreadPoolExecutor() as background:
        runaway = background.submit(ask, workers, language, ENDLESS[language], 8)
        if (language, store_kind) == ("cypher", "embedded"):
            until(lambda: readers(bank, language))
        for expected in (["R-2"], ["R-2", "R-3"]):
            bank.link("R-1", "requires", expected[-1])
            assert required(workers, language) == expected
        assert not runaway.done()
        assert "time limit of 8 s" in str(runaway.exception())
    assert required(workers, language) == ["R-2", "R-3"]


@LANGUAGES
def test_a_copy_that_is_being_read_is_left_alone_and_removed_afterwards(bank, language):
    bank.query(language, REQUIRES[language])
    (first,) = bank.folder.glob(f"cache/{language}/*")
    with ThreadPoolExecutor() as background:
        runaway = background.submit(bank.query, language, ENDLESS[language], timeout=5)
        until(lambda: readers(bank, language))
        bank.link("R-1", "requires", "R-2")
        assert bank.query(language, REQUIRES[language]).rows == [{"id": "R-2"}]
        assert first.exists() and not runaway.done()
    assert bank.query(language, REQUIRES[language]).rows == [{"id": "R-2"}]
    (second,) = bank.folder.glob(f"cache/{language}/*")
    assert second != first


def test_a_warm_worker_follows_small_and_large_changes(demo, write, tmp_path):
    everything = Request("sparql", "SELECT * { ?s ?p ?o } ORDER BY ?s ?p ?o", {}, 10**6, 30)
    many = "id,text\n" + "".join(f"M-{n},It shall count to {n}.\n" for n in range(2_100))
    with closing(Workers(demo.folder, None, most=1)) as one:
        before = one.answer(everything).rows
        for change in (
            lambda: live_a_little(demo, tmp_path),
            lambda: demo.import_(write("many.csv", many)),
        ):
            settled(one)
            change()
            after = one.answer(everything).rows
            settled(one)
            shutil.rmtree(demo.folder / "cache")
            assert before != after == demo.query("sparql", everything.text, limit=10**6).rows
            before = after


def test_counts_are_right_when_the_engines_own_notes_are_half_written(bank):
    count = "MATCH (r:Requirement) RETURN count(r) AS n"
    bank.cypher(count)
    (notes,) = bank.folder.glob("cache/cypher/*/statistics.json")
    for kept in (0, 100):
        notes.write_bytes(notes.read_bytes()[:kept])
        assert bank.cypher(count).rows == [{"n": 3}]
        assert notes.exists()


@pytest.mark.both_stores
def test_one_query_too_many_is_turned_away(bank, monkeypatch):
    monkeypatch.setattr(pool, "WAIT_SECONDS", 0.1)
    store, server = open_store(bank.folder, configured_server()), configured_server()
    with closing(Workers(bank.folder, server, most=1)) as one, ThreadPoolExecutor() as background:
        runaway = background.submit(ask, one, "sparql", ENDLESS["sparql"], 600)
        until(lambda: readers(bank, "sparql"))
        with pytest.raises(BusyError):
            answer(store, bank.folder, server, Request("cypher", "RETURN 1", {}, 1, 5), one)
        one.close()
        assert isinstance(runaway.exception(30), ReqgraphError)
        with pytest.raises(ReqgraphError, match="closed"):
            required(one, "sparql")


@LANGUAGES
def test_people_who_decide_at_once_each_see_their_own_decision(
    bank, workers, write, language, monkeypatch
):
    monkeypatch.setattr(pool, "WAIT_SECONDS", 60)
    keys = [f"M-{n}" for n in range(24)]
    bank.import_(write("more.csv", "id,text\n" + "".join(f"{k},It shall {k}.\n" for k in keys)))

    def decide(key):
        bank.link("R-1", "requires", key)
        return key in required(workers, language)

    with ThreadPoolExecutor(6) as people:
        assert all(people.map(decide, keys))
    assert required(workers, language) == sorted(keys)


@LINUX
def test_a_worker_is_reused_and_a_dead_one_replaced(bank):
    bank.sparql("ASK {}")
    with closing(Workers(bank.folder, None, most=1)) as one:
        required(one, "sparql")
        settled(one)
        (first,) = children(os.getpid())
        with pytest.raises(ReqgraphError, match="not valid"):
            ask(one, "sparql", "SELECT")
        assert children(os.getpid()) == {first}
        os.kill(first, signal.SIGKILL)
        os.waitid(os.P_PID, first, os.WEXITED | os.WNOWAIT)
        assert required(one, "sparql") == []
    assert not children(os.getpid())


@LINUX
@LANGUAGES
def test_a_busy_worker_dies_with_its_parent(bank, language):
    script = "import sys, reqgraph; reqgraph.Project(sys.argv[1]).query(*sys.argv[2:], timeout=90)"
    command = [sys.executable, "-c", script, bank.folder, language, ENDLESS[language]]
    with subprocess.Popen(command) as parent:
        try:
            until(lambda: readers(bank, language))
            time.sleep(0.5)  # to be well inside the engine
            (worker,) = children(parent.pid)
        finally:
            parent.kill()
    until(lambda: state(worker)[0] == "Z")
    assert bank.query(language, REQUIRES[language]).rows == []


def overwrite(cache, *, unnoticed=False):
    for file in [path for path in cache.glob("*/*/*" if unnoticed else "**/*") if path.is_file()]:
        before = file.stat()
        file.write_bytes(b"\xff" * before.st_size if unnoticed else b"damaged")
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


@LANGUAGES
def test_a_damaged_cache_is_rebuilt_under_warm_workers(bank, language):
    bank.link("R-1", "requires", "R-2")
    bank.query(language, REQUIRES[language])
    with closing(Workers(bank.folder, None, most=1)) as one:
        for damage in (
            overwrite,
            lambda cache: overwrite(cache, unnoticed=True),
            lambda cache: (overwrite(cache, unnoticed=True), bank.link("R-2", "requires", "R-3")),
            lambda cache: (cache / f"{language}.json").write_text("[1, 2, 3, 4]"),
            shutil.rmtree,
            lambda cache: (shutil.rmtree(cache), cache.write_text("a file")),
        ):
            assert required(one, language) == ["R-2"]
            settled(one)
            damage(bank.folder / "cache")
            if language == "sparql":  # the warm worker answers from memory
                assert bank.sparql(REQUIRES[language]).rows == [{"id": "R-2"}]
        assert required(one, language) == ["R-2"]


@pytest.mark.both_stores
def test_an_answer_has_a_bounded_size(workers, monkeypatch):
    monkeypatch.setattr(pool, "ANSWER_MB", 1)
    for language, text in {
        "sparql": "SELECT ?wide { ?s ?p ?o BIND($x AS ?wide) }",
        "cypher": "UNWIND range(1, 500) AS n RETURN $x AS wide",
    }.items():
        with pytest.raises(ReqgraphError, match="larger than the limit of 1 MB"):
            ask(workers, language, text, x="x" * 10_000)


@pytest.mark.both_stores
def test_input_that_cannot_be_read_is_an_error_and_the_next_query_runs(workers):
    deep = []
    for _ in range(5_000):
        deep = [deep]
    for language, text, parameters in [
        ("sparql", "ASK { FILTER" + "(" * 40_000 + "1" + ")" * 40_000 + "}", {}),
        ("cypher", "RETURN " + "(" * 40_000 + "1" + ")" * 40_000, {}),
        ("cypher", "RETURN reduce(a = [], n IN range(1, 600) | [a]) AS deep", {}),
        ("cypher", "RETURN $x", {"x": deep}),
        ("cypher", "RETURN $x", {"x": 2**63}),
        ("cypher", "RETURN $x", {"x": "\ud800"}),
        ("cypher", "RETURN '\ud800'", {}),
        ("sparql", "ASK { ?s ?p '\0' }", {}),
        ("sparql", r"ASK { ?s ?p '\uD800' }", {}),
        ("sparql", "SELECT (<urn:no:function>(1) AS ?x) {}", {}),
        ("sql", "SELECT 1", {}),
    ]:
        with pytest.raises(ReqgraphError) as refusal:
            ask(workers, language, text, **parameters)
        assert "time limit" not in str(refusal.value), text[:40]
    assert required(workers, "sparql") == required(workers, "cypher") == []


@pytest.mark.both_stores
def test_a_node_in_a_cypher_answer_has_its_uri_wherever_it_is(bank, workers):
    (row,) = ask(
        workers,
        "cypher",
        "MATCH p = (c:CodeClass {name: 'CardFreezer'})-[*1..2]->(f:CodeFile) "
        "RETURN c, p, nodes(p) AS nodes, {deep: [c]} AS map, c {.*} AS spread, "
        "startNode(relationships(p)[0]) AS start, collect(c) AS all",
    ).rows
    (expected,) = bank.sparql("SELECT ?c { ?c a rg:CodeClass ; rg:name 'CardFreezer' }").rows
    nodes = [row["c"], row["spread"], row["start"], row["map"]["deep"][0]]
    nodes += [row[name][0] for name in ("p", "nodes", "all")]
    assert {node["uri"] for node in nodes} == {expected["c"]}
    assert all(row["n"]["uri"] for row in ask(workers, "cypher", "MATCH (n) RETURN n").rows)


@pytest.mark.both_stores
def test_an_empty_cypher_answer_has_its_columns(workers):
    nothing = "MATCH (r:Requirement {id: 'none'}) RETURN r.id, r.text AS text, r"
    for text in (nothing, f"{nothing} UNION {nothing}"):
        assert ask(workers, "cypher", text)[:2] == (["r.id", "text", "r"], [])
