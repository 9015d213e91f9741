"""A full disk, a folder that may only be read, and files that are damaged or from the future."""

import random
import re
import resource
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from faults.children import drop_privileges, in_child, mount_small_disk
from faults.small import SERVICES, contents, table

from reqgraph import Project, ReqgraphError
from reqgraph.kg import sqlite_file
from reqgraph.ontology.schema import RG

SPARQL = "SELECT ?a ?b { ?x rg:requires ?y . ?x rg:id ?a . ?y rg:id ?b }"
CYPHER = "MATCH (x)-[:REQUIRES]->(y) RETURN x.id AS a, y.id AS b"
DECIDED = [{"a": "export-card", "b": "freeze-card"}]
MORE = table([("close", f"fund{n}") for n in range(300)])


def files(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def fill_the_disk(origin, disk, mount):
    """Each job gets more and more room, until it has enough."""
    mounted = mount and mount_small_disk(disk, 4)
    tempfile.gettempdir()  # it is found by writing a file

    def leave(room):
        if not mounted:
            return resource.setrlimit(resource.RLIMIT_FSIZE, (-1 if room is None else room, -1))
        (disk / "ballast").write_bytes(b"")
        if room is not None:
            (disk / "ballast").write_bytes(bytes(max(0, shutil.disk_usage(disk).free - room)))
        return None

    root = Path(shutil.copytree(origin, disk / "bank"))
    old, new = Project(root / ".reqgraph", user="ann"), Project(root / "new")
    (root / "more.csv").write_text(MORE)
    (root / "backup.ttl").write_text("an earlier backup")
    for project, job in (
        (new, lambda: new.import_(root / "reqs.csv")),
        (old, lambda: old.link("print-card", "requires", "freeze-card")),
        (old, lambda: old.export(root / "backup.ttl")),
        (old, lambda: old.users.add("bob", "viewer")),
        (old, lambda: old.import_(root / "more.csv")),
        (old, lambda: old.analyze("risk")),
    ):
        before = contents(project.folder), (root / "backup.ttl").read_text()
        keys, names = old.requirements(), set(files(root))
        for room in (0, *(int(4096 * 1.6**n) for n in range(20))):
            leave(room)
            try:
                job()
                break
            except ReqgraphError as error:
                assert "space" in str(error) or "too large" in str(error), error
            assert old.requirements() == keys, "it cannot be read while the disk is full"
            leave(None)
            assert (contents(project.folder), (root / "backup.ttl").read_text()) == before
        else:
            raise AssertionError("no room was enough")
        leave(None)
        assert room, "it needed no room"
        left = {path.name for path in {*files(root)} - names if "cache" not in path.parts}
        assert all(re.fullmatch(r"\w+\.(lock|sqlite(-wal|-shm)?)", name) for name in left), left
    if mounted:
        leave(300_000)
        with pytest.raises(ReqgraphError, match="Is its disk full"):
            old.sparql(SPARQL)
        old.link("print-loan", "requires", "freeze-card")  # the failed copy gave its room back
    return len(new.requirements()), len(old.risks()), [user.name for user in old.users.all()]


@pytest.mark.parametrize("mount", [True, False], ids=["a small disk", "a limit on file size"])
def test_a_full_disk_changes_nothing_and_the_job_works_once_there_is_room(small, tmp_path, mount):
    (tmp_path / "disk").mkdir()
    assert in_child(fill_the_disk, small.root, tmp_path / "disk", mount) == (12, 312, ["bob"])


def use_read_only(root, out):
    drop_privileges()
    project = Project(root / ".reqgraph", user="ann")
    for job in (
        lambda: project.link("print-card", "requires", "freeze-card"),
        lambda: project.import_(out / "more.csv"),
        lambda: project.users.add("bob", "viewer"),
    ):
        with pytest.raises(ReqgraphError, match="may not write"):
            job()
    project.export(out / "backup.ttl")
    project.report(out / "report.html")
    return project.status(), project.links(), project.check(), project.sparql(SPARQL).rows


@pytest.mark.parametrize("locked", ["folder", "files", "folder in use"])
def test_a_read_only_project_can_be_read_and_queried(small, write, tmp_path, locked):
    write("more.csv", MORE)
    small.users.add("ann", "admin")
    with closing(sqlite3.connect(small.folder / "graph.sqlite")) as other:
        if locked == "folder in use":  # so that the decision stays in the write-ahead log
            other.execute("SELECT * FROM nodes").fetchall()
            small.reject(small.queue()[0].id)
        expected, names = (small.status(), small.links(), small.check(), DECIDED), files(small.root)
        for path in names if locked == "files" else [small.folder, *small.folder.rglob("*")]:
            path.chmod(0o555)
        assert in_child(use_read_only, small.root, tmp_path) == expected
        assert [path for path in files(small.root) if "cache" not in path.parts] == [
            path for path in names if "cache" not in path.parts
        ]


def start_in_read_only(root):
    drop_privileges()
    project = Project(root / "new")
    for job in (
        lambda: project.import_(root / "reqs.csv"),
        lambda: project.users.add("a", "admin"),
    ):
        with pytest.raises(ReqgraphError, match=r"new.*may not write"):
            job()
    return project.exists()


def test_no_project_is_started_in_a_read_only_folder(small):
    small.root.chmod(0o555)
    assert in_child(start_in_read_only, small.root) is False


def test_a_reader_without_locks_starts_again_when_the_owner_writes(small, monkeypatch):
    seen = []

    def count(graph):
        seen.append(len(graph.links(relations=["requires"])))
        if len(seen) == 1:
            monkeypatch.undo()
            small.link("print-card", "requires", "freeze-card")
        return seen[-1]

    monkeypatch.setattr(sqlite_file.os, "access", lambda *_: False)
    assert (small.read(count), seen) == (2, [1, 2])


DAMAGE = {
    "noise": lambda path, chance: path.write_bytes(chance.randbytes(path.stat().st_size or 9)),
    "cut": lambda path, _: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "emptied": lambda path, _: path.write_bytes(b""),
    "gone": lambda path, _: path.unlink(),
    "a folder": lambda path, _: (path.unlink(), path.mkdir()),
}


def test_whatever_happens_to_the_cache_the_results_are_the_same(small, encoder):
    def results():
        small.analyze("classify", *SERVICES)
        return contents(small.folder)[:2], small.sparql(SPARQL).rows

    expected, chance, cache = results(), random.Random(1), small.folder / "cache"
    assert expected[1] == DECIDED
    shutil.copytree(cache, whole := small.root / "whole")
    for name, damage in DAMAGE.items():
        for share in (1, 0.4):
            shutil.rmtree(cache)
            found = files(shutil.copytree(whole, cache))
            for path in chance.sample(found, round(share * len(found))):
                damage(path, chance)
            assert results() == expected, (name, share)
    shutil.rmtree(cache)
    cache.write_text("a file")
    assert results() == expected


def test_a_damaged_cypher_copy_is_built_again(small):
    assert small.cypher(CYPHER).rows == DECIDED
    for path in files(small.folder / "cache" / "cypher"):
        DAMAGE["cut"](path, None)
    assert small.cypher(CYPHER).rows == DECIDED


def test_a_damaged_record_is_named_with_the_way_out(small):
    path, chance, refused = small.folder / "graph.sqlite", random.Random(2), 0
    whole = path.read_bytes()
    for _ in range(60):
        at = chance.randrange(100, len(whole))
        path.write_bytes(chance.choice([whole[:at], whole[:at] + bytes(600) + whole[at + 600 :]]))
        try:
            contents(small.folder)
        except ReqgraphError as error:
            assert "graph.sqlite is damaged" in str(error) and "backup" in str(error)
            refused += 1
    assert refused > 30


def test_the_log_of_a_deleted_project_does_not_get_into_the_next(small, write, tmp_path):
    with closing(sqlite3.connect(small.folder / "graph.sqlite")) as other:
        other.execute("SELECT * FROM nodes").fetchall()
        small.reject(small.queue()[0].id)
        fresh = Project(shutil.copytree(small.folder, tmp_path / "killed"))
    (fresh.folder / "graph.sqlite").unlink()
    fresh.import_(write("more.csv", MORE))
    assert (len(fresh.requirements()), fresh.links()) == (300, [])


def test_a_writer_that_waits_in_vain_is_told_why(small, monkeypatch):
    monkeypatch.setattr(sqlite_file, "WAIT_SECONDS", 0.05)
    with closing(sqlite3.connect(small.folder / "graph.sqlite")) as other:
        other.execute("BEGIN IMMEDIATE")
        assert small.status().requirements == 12
        with pytest.raises(ReqgraphError, match=r"Another.*Nothing was changed"):
            small.link("print-card", "requires", "freeze-card")


@pytest.mark.parametrize(
    "future",
    [
        "PRAGMA user_version = 2",
        "UPDATE nodes SET kind = 'Hazard' WHERE id = 'freeze-card'",
        "UPDATE links SET relation = 'mitigates' WHERE relation = 'requires'",
    ],
)
def test_a_project_from_a_newer_release_is_refused_and_left_as_it_is(small, tmp_path, future):
    path = small.folder / "graph.sqlite"
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(future)
    before, project = path.read_bytes(), Project(small.folder, user="ann")
    for job in (
        lambda: project.export(tmp_path / "backup.ttl"),
        project.status,
        project.links,
        project.analyze,
        lambda: project.import_(small.root / "reqs.csv"),
        lambda: project.link("print-card", "requires", "freeze-card"),
        lambda: project.sparql(SPARQL),
    ):
        with pytest.raises(ReqgraphError, match="Upgrade reqgraph"):
            job()
    assert path.read_bytes() == before


@pytest.mark.neo4j
def test_on_neo4j_a_class_from_a_newer_release_is_not_passed_over(server, bank, tmp_path):
    server.run("CREATE (:OntologyTerm:OntologyClass {name: 'Hazard', iri: $i})", i=RG + "Hazard")
    project = Project(bank.folder)
    for job in (project.status, lambda: project.import_(tmp_path / "reqs.csv")):
        with pytest.raises(ReqgraphError, match=r"Hazard.*Upgrade reqgraph"):
            job()
