"""An import with the cache gives what one without it gives, and parses only what changed."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from conftest import REQUIREMENTS
from hypothesis import given, settings
from hypothesis import strategies as st

from reqgraph import Project, ReqgraphError, sealed
from reqgraph.loaders import table
from reqgraph.loaders.code import load_code, workers

SAMPLES = Path(__file__).parents[1] / "loaders" / "code_samples"
# Each file's versions. They differ in bodies, in what they define or import, or only for others.
VERSIONS = {
    "src/shop/cart.py": [
        "class Cart:\n    '''R-1'''\n",
        "class Cart:\n    '''R-2'''\n    x = 1\n",
        "class Basket: pass\ndef total(): pass\n",
        "class Cart(:\n",
        "\0",
    ],
    "src/shop/__init__.py": [
        "from .cart import Cart",
        "from .cart import Basket as Cart",
        "from .cart import *",
    ],
    "src/pay.py": [
        "from shop import Cart\nclass Pay(Cart): pass\n",
        "from shop import Cart\nclass Pay: pass\n",
        "from shop import Cart\nclass Pay:\n    def run(self): Cart()\n",
        "import shop.cart\nshop.cart.total()  # @req R-9\n",
    ],
    "src/a/Card.java": ["package a; class Card {}", "package b; /** R-3 */ class Card {}"],
    "src/b/Bank.java": ["package c; class Bank { Card c; }", "class Bank {} class Card {}"],
    "src/go.mod": ["module x.org/app", "module x.org/other"],
    "src/till/till.go": ["package till\ntype Till struct{}\n"],
    "src/main.go": ['package main\nimport "x.org/app/till"\nvar t till.Till\n'],
    "src/.gitignore": ["", "b/", "pay.py"],
    "links.csv": [
        "source,relation,target\nR-1,implementedBy,Cart\nR-2,requires,R-1\n",
        "source,relation,target\nR-1,implementedBy,pay.py\nR-2,requires,R-1\nR-4,refines,R-3\n",
        "source,relation,target\nR-1,implementedBy,Card\n",
    ],
    "reviews.csv": [
        "app,rating,review\nBank,5,Fine\nBank,1,It crashes\nBank,5,Fine\n",
        "app,rating,review\nBank,1,It crashes\nBank,4,Fine\n",
    ],
}
TEXTS = ["The user shall sign in.", "The user shall pay by card.", "The app shall list fees.", ""]
PATHS = ["reqs.csv", "src", "links.csv", "reviews.csv"]
ACTIONS = [*["write"] * 5, "remove", "rename", "row", "row", "drop", "rekey", "decide", "damage"]
STEPS = st.lists(st.tuples(st.sampled_from(ACTIONS), *[st.integers(0, 59)] * 3), max_size=12)


def pick(choices, number):
    return list(choices)[number % len(choices)]


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def edit(folder, rows, action, first, second):
    name = pick(VERSIONS, first)
    path, key = folder / name, f"R-{first % 5}"
    if action == "write":
        put(path, pick(VERSIONS[name], second))
    elif action == "remove" and name.startswith("src"):
        path.unlink(missing_ok=True)
    elif action == "rename" and name.startswith("src") and path.exists():
        path.rename(path.with_name(pick(["moved", "test_it"], second) + path.suffix))
    elif action == "row":
        rows[key] = f"{pick(TEXTS, second)},{pick(['', 'R-1', 'R-2'], second)}"
    elif action == "drop":
        rows.pop(key, None)
    elif action == "rekey" and key in rows:
        rows[pick(["R-9", ""], second)] = rows.pop(key)
    put(folder / "reqs.csv", "id,text,requires\n" + "".join(f"{k},{v}\n" for k, v in rows.items()))


def damage(project, first, second):
    if files := sorted(project.folder.glob("cache/import/*")):
        path, other = pick(files, first), pick(files, second).read_bytes()
        data = path.read_bytes()
        path.write_bytes(pick([b"", data[:-9], data.replace(b"R-1", b"R-2"), other], second))


def contents(project):
    def read(graph):
        nodes = [
            node._replace(properties={**node.properties, "at": ""})
            for node in graph.nodes(retired=None)
            if node.kind != "Decision"
        ]
        return nodes, [link._replace(decided_at="") for link in graph.links(retired=None)]

    return project.read(read)


def play(steps, before_import):
    """After each step: the report or the refusal, and the whole graph."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        project = Project(folder / ".reqgraph", user="reviewer")
        rows = {"R-1": f"{TEXTS[0]},", "R-2": f"{TEXTS[1]},R-1", "R-3": f"{TEXTS[2]},"}
        for name, versions in VERSIONS.items():
            put(folder / name, versions[0])
        for action, first, second, how in [("start", 0, 0, 0), *steps]:
            edit(folder, rows, action, first, second)
            if action == "decide" and (links := project.links(status="declared")):
                pick([project.approve, project.reject], second)(pick(links, first).id)
            elif action == "damage":
                damage(project, first, second)
            before_import(project)
            doubted = suspects(project)
            paths = [folder / name for name in (PATHS if how < 40 else [pick(PATHS, how)])]
            try:
                report = project.import_(*paths, replace=how % 7 > 0)
                assert report.suspect == len(suspects(project) - doubted)
            except ReqgraphError as error:
                report = str(error).replace(scratch, "")
            yield report, contents(project)


def suspects(project):
    links = project.read(lambda graph: graph.links(suspect=True)) if project.exists() else []
    return {link.id for link in links}


def forget(project):
    shutil.rmtree(project.folder / "cache", ignore_errors=True)


@settings(max_examples=30)
@given(STEPS)
def test_the_cache_changes_neither_graph_nor_report(steps):
    assert list(play(steps, lambda project: None)) == list(play(steps, forget))


@pytest.mark.parametrize("name", [name for name in VERSIONS if len(VERSIONS[name]) > 1])
def test_each_version_of_a_file_reaches_the_files_that_did_not_change(name):
    steps = [("write", list(VERSIONS).index(name), at, 1) for at in (1, 2, 3, 4, 0)]
    assert list(play(steps, lambda project: None)) == list(play(steps, forget))


@pytest.fixture
def parsed(monkeypatch):
    """The names of the files that are parsed from now on."""
    names, parse_file, read_table = [], workers.parse_file, table.read_table
    monkeypatch.setattr(workers, "parse_file", lambda *a: names.append(a[1]) or parse_file(*a))
    monkeypatch.setattr(table, "read_table", lambda *a: names.append(a[0].name) or read_table(*a))
    return names


def test_only_what_changed_is_parsed(bank, parsed, write, tmp_path):
    write("src/auth/PasswordSignIn.java", "package auth; class PasswordSignIn {}")
    write("reqs.csv", REQUIREMENTS)
    assert bank.import_(tmp_path / "reqs.csv", tmp_path / "src").changed == 2
    assert parsed == ["auth/PasswordSignIn.java"]


def test_another_release_parses_everything(bank, parsed, monkeypatch, tmp_path):
    (tmp_path / "site" / "tree_sitter-99.dist-info").mkdir(parents=True)
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setattr(sealed, "program", sealed.program.__wrapped__)
    bank.import_(tmp_path / "reqs.csv", tmp_path / "src")
    assert len(parsed) == 4


def test_a_new_mapping_or_schema_is_applied_to_an_unchanged_file(project, write):
    path = write("reqs.csv", "id,text,other\nR-1,First.,Second.\n")
    project.import_(path)
    project.import_(path, mapping={"text": "other"})
    assert [item.text for item in project.requirements()] == ["Second."]
    links = write("links.csv", "source,relation,target\nR-1,mirrors,R-1\nR-1,requires,R-2\n")
    assert "is not a relation" in project.import_(links).skipped[0].why
    extension = """@prefix rg: <urn:reqgraph:core#> . @prefix x: <urn:x#> .
        @prefix owl: <http://www.w3.org/2002/07/owl#> .
        @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
        x:mirrors a owl:ObjectProperty ; rdfs:subPropertyOf rg:relatesTo ."""
    project.import_(write("extension.ttl", extension))
    assert "linked to itself" in project.import_(links).skipped[0].why


def test_a_file_saved_while_it_is_read_is_not_cached_as_its_old_text(project, write, monkeypatch):
    path, read_table = write("reqs.csv", REQUIREMENTS), table.read_table
    with monkeypatch.context() as patch:
        edited = REQUIREMENTS.replace("freeze", "thaw")
        patch.setattr(table, "read_table", lambda *a: write("reqs.csv", edited) and read_table(*a))
        project.import_(path)
    assert project.import_(write("reqs.csv", REQUIREMENTS)).changed == 1


@pytest.mark.both_stores
def test_the_cache_does_not_hide_what_another_person_imported(bank, write, tmp_path):
    mine = shutil.copytree(bank.folder / "cache", tmp_path / "mine")
    bank.import_(write("reqs.csv", REQUIREMENTS.replace("freeze", "thaw")))
    shutil.copytree(mine, bank.folder / "cache", dirs_exist_ok=True)
    assert bank.import_(write("reqs.csv", REQUIREMENTS)).changed == 1
    assert "freeze" in bank.requirements()[1].text


def test_the_cache_holds_only_the_last_version_of_each_live_source(bank, write):
    bank.retire("src")
    bank.import_(write("reqs.csv", REQUIREMENTS.replace("freeze", "thaw")))
    (path,) = bank.folder.glob("cache/import/*")
    assert b"thaw" in path.read_bytes() and b"freeze" not in path.read_bytes()


def test_a_cache_that_cannot_be_written_stops_nothing(project, write):
    write(".reqgraph/cache", "no folder")
    assert project.import_(write("reqs.csv", REQUIREMENTS)).added == 3


@pytest.mark.parametrize("python", [sys.executable, shutil.which("false"), "/no/python"])
def test_workers_read_what_one_process_reads_even_if_they_fail(python, parsed, monkeypatch):
    alone = load_code(SAMPLES, "app")
    parsed.clear()
    monkeypatch.setattr(workers, "BYTES_PER_WORKER", 1)
    monkeypatch.setattr(workers, "_cores", lambda: 2)
    working = python == sys.executable
    monkeypatch.setattr(sys, "executable", python)
    assert load_code(SAMPLES, "app") == alone
    assert len(parsed) == (0 if working else alone.read)


def test_a_script_needs_no_main_guard(write, tmp_path):
    script = f"""import reqgraph.loaders.code.workers as workers
workers.BYTES_PER_WORKER, workers._cores, workers.parse_file = 1, lambda: 2, None
from reqgraph import Project
print(Project().import_({str(SAMPLES)!r}).read)"""
    command = [sys.executable, write("script.py", script)]
    assert subprocess.check_output(command, cwd=tmp_path, text=True).split() == ["9"]
