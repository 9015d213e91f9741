"""SIGKILL at seeded moments. A job is a list of calls, and each call lands whole or not at all."""

import os
import random
import shutil
import time
from collections import Counter
from functools import partial
from itertools import pairwise

import pytest
from faults.children import in_child, kill_after
from faults.small import JOBS, SERVICES, contents, records, small_project, table

from reqgraph import Project
from reqgraph.kg.sqlite import SqliteStore
from reqgraph.kg.stores import configured_server, open_store

# Inside the writes of each job. One on Neo4j costs twenty times as much.
KILLS = {"embedded": 25, "neo4j": int(os.environ.get("NEO4J_KILLS", 3))}
ELSEWHERE = 2  # and while it reads, or fills caches
LANDED = {
    "reading": [0],
    "writing": [0],
    "committing": [0, 1],
    "returning": [1],
    "acknowledged": [1],
}


def calls(job, root, ids):
    project = Project(root / ".reqgraph", user="bob")
    if job == "import":
        return [partial(project.import_, root / "reqs.csv", root / "more.csv")]
    if job == "analysis":
        return [partial(project.analyze, service) for service in SERVICES]
    if job == "approval":
        return [
            partial(project.approve, ids[0]),
            partial(project.approve, *ids[1:]),
            partial(project.link, "print-card", "requires", "freeze-card"),
        ]
    return [partial(project.copy, job.removeprefix("copy to "))]


def work(job, root, ids, first, moment):
    """Runs the calls from `first` on, and notes how far it is. `moment` is a call, a stage of it
    and a delay. With none, it gives the state after each call."""
    from reqgraph.kg.neo4j.store import Neo4jStore

    notes = os.open(root / "notes", os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
    states = []

    def reach(stage):
        os.write(notes, f"{number} {stage} {time.monotonic()}\n".encode())
        if moment and moment[0] == (number, stage):
            kill_after(moment[1])

    def watched(write):
        def watching(store, fill):
            def filling(transaction):
                result = fill(transaction)
                reach("committing")
                return result

            reach("writing")
            result = write(store, filling)
            reach("returning")
            return result

        return watching

    for store in (SqliteStore, Neo4jStore):
        store.write = watched(store.write)
    for number, call in list(enumerate(calls(job, root, ids)))[first:]:  # noqa: B007
        reach("reading")
        call()
        reach("acknowledged")
        if not moment:
            states.append(contents(root / ".reqgraph", embedded=job == "copy to embedded"))
    if moment:
        time.sleep(60)
    return states


def progress(root):
    """The last stage that the child reached, and how long it took for each before that."""
    notes = map(str.split, (root / "notes").read_text().splitlines())
    times = {(int(number), stage): float(at) for number, stage, at in notes}
    return [*times][-1], {a: times[b] - times[a] for a, b in pairwise(times)}


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """A project whose requirements have changed since it was analysed, and change again."""
    root = tmp_path_factory.mktemp("prepared")
    project = small_project(root)
    (root / "reqs.csv").write_text(table(JOBS[:4], "clerk") + table(JOBS[4:]).partition("\n")[2])
    project.import_(root / "reqs.csv")
    (root / "reqs.csv").write_text(table(JOBS[:-2], "owner"))
    (root / "more.csv").write_text(table([("close", f"fund{n}") for n in range(30)]))
    return root, [link.id for link in project.links(status="proposed")[:4]]


@pytest.mark.both_stores
@pytest.mark.parametrize("job", ["import", "analysis", "approval", "copy"])
def test_a_killed_job_leaves_each_call_whole_or_undone(
    prepared, store_kind, request, tmp_path, monkeypatch, job
):
    (origin, ids), root = prepared, tmp_path / "bank"
    folder, chance = root / ".reqgraph", random.Random(f"{job} {store_kind}")
    if job == "copy" or store_kind == "neo4j":
        job, server = (
            job.replace("copy", f"copy to {store_kind}"),
            request.getfixturevalue("server"),
        )
        server.start_empty(monkeypatch)
    remote = configured_server() and open_store(folder, configured_server())
    nodes, links = records(SqliteStore(origin / ".reqgraph"))

    def reset():
        shutil.rmtree(root, ignore_errors=True)
        shutil.copytree(origin, root)
        if store_kind == "neo4j":
            server.start_empty(monkeypatch)
        if remote and job != "copy to neo4j":
            if not remote.exists():
                remote.write(lambda graph: (graph.put_nodes(nodes), graph.put_links(links)))
            shutil.rmtree(folder)

    def state():
        if store_kind == "neo4j":
            remote.write(lambda _: None)  # the server may still be ending the dead client's commit
        return contents(folder, embedded=store_kind == "embedded")

    reset()
    before = state()
    after, (_, lengths) = in_child(work, job, root, ids, 0, None), progress(root)
    states = [before, *after]
    assert all(states.count(one) == 1 for one in states)
    reset()
    landed, done, kills = Counter(), 0, KILLS[store_kind]
    while landed["writing"] + landed["committing"] < kills or landed["reading"] < ELSEWHERE:
        assert landed.total() < 10 * kills, landed
        inside = landed["writing"] + landed["committing"] < kills
        aim = (
            chance.randrange(done, len(after)),
            chance.choice(["writing", "committing"]) if inside else "reading",
        )
        delay = chance.random() * lengths[aim]
        assert in_child(work, job, root, ids, done, (aim, delay)) is None
        (number, stage), latest = progress(root)
        lengths |= latest
        landed[stage] += 1
        done = states.index(state())
        assert done - number in LANDED[stage], (aim, delay, stage)
        # What a kill leaves must not be in the way of the same job, be it at once or after more.
        if done < len(after) and chance.random() < 0.1:
            assert in_child(work, job, root, ids, done, None) == after[done:]
            done = len(after)
        if done == len(after):
            reset()
            done = 0
    assert in_child(work, job, root, ids, done, None) == after[done:]
