"""Projects as releases left them on disk. `make.py` tells their story, and what is expected here
follows from that story and from `files/`. A dump is never edited: a new format gets a new one."""

import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from reqgraph import Project
from reqgraph.kg.sqlite import FORMAT
from reqgraph.ontology.schema import read_schema

HERE = Path(__file__).parent
RELEASES = ["0.2.0", "0.3.0"]
ANNS_TOKEN = "rg_RVFC1ZO7EkjzKfhXmBUkTtA59r0zHoqYBIx6Cly5jEA"
SAID = {
    ("R-2", "implementedBy", "TransferLimit"): ("approved", True, "ann"),
    ("S-1", "enables", "R-1"): ("approved", False, "ann"),
    ("R-3", "requires", "R-2"): ("rejected", False, "bob"),
    ("R-3", "requires", "R-1"): ("declared", False, None),
    ("R-1", "verifiedBy", "T-1"): ("declared", False, None),
    **{
        (key, "isPartOf", "H-1"): ("declared", False, None)
        for key in ("R-1", "R-2", "R-3", "S-1", "T-1")
    },
}


def unpacked(release, root):
    shutil.copytree(HERE / "files", root, dirs_exist_ok=True)
    (folder := root / ".reqgraph").mkdir()
    for dump in (HERE / release).glob("*.sql"):
        with closing(sqlite3.connect(folder / f"{dump.stem}.sqlite")) as db:
            db.executescript(dump.read_text("utf-8"))
    return Project(folder, user="cat")


def column(project, query):
    with closing(sqlite3.connect(project.folder / "graph.sqlite")) as db:
        return [value for (value,) in db.execute(query)]


def said(project):
    links = [link for link in project.links() if link.status != "proposed"]
    return {tuple(k[1:4]): (k.status, k.suspect, k.decided_by) for k in links}


def everything(project):
    return project.read(lambda graph: (graph.nodes(retired=None), graph.links(retired=None)))


@pytest.fixture(params=RELEASES)
def stored(request, tmp_path):
    return unpacked(request.param, tmp_path)


def test_its_items_decisions_and_versions_are_all_there(stored):
    assert {r.id: r.text for r in stored.requirements()} == {
        "R-1": "The customer shall sign in with a password.",
        "R-2": "The app shall limit transfers to 6000 € a day.",
        "R-3": "When a card is lost, the customer shall freeze the card.",
        "S-1": "The app shall never debit twice.",
    }
    goal = stored.show("S-1").item
    assert (goal.kind, goal.properties["points"]) == ("SafetyGoal", 8)
    assert said(stored) == SAID
    logs = {tuple(k[1:4]): stored.show(k.id).history for k in stored.links()}
    assert [(d.verdict, d.by, d.note) for d in logs["R-3", "requires", "R-2"]] == [
        ("approved", "ann", ""),
        ("rejected", "bob", "Not so"),
        ("approved", "bob", ""),
        ("undone", "bob", ""),
    ]
    assert logs["R-2", "implementedBy", "TransferLimit"][0].note == "Checked in review ✓"
    label = stored.show("R-3").labels["quality"]
    assert (label.value, label.origin) == ("security", "person")
    difference = stored.diff("reqs.csv")
    assert [change.id for change in difference.removed] == ["R-9"]
    assert [c.before for c in difference.reworded] == [
        "The app shall limit transfers to 5000 € a day."
    ]
    assert [(r.id, r.rating) for r in stored.reviews()] == [("V-1", 4), ("V-2", 3), ("V-3", 1)]
    assert [(need.reviews, need.rating) for need in stored.needs()] == [(2, 3.5)]
    assert {term.name for term in stored.ontology.tree().terms} == {
        "Cards",
        "Card freezing",
        "Gift vouchers",
    }
    assert [(v.version, v.by) for v in stored.ontology.history()] == [(1, "ann")]
    assert 'Add the service "Insurance".' in [change.text for change in stored.changes()]
    assert [(r.labeller, r.f1) for r in stored.learn().rounds] == [("a-model", 0.5)]
    assert [problem.where for problem in stored.status().dangling] == ["links.csv, row 4"]


def test_every_row_is_read_and_outlasts_a_backup(stored, tmp_path):
    nodes, links = everything(stored)
    assert [node.uri for node in nodes] == column(stored, "SELECT uri FROM nodes ORDER BY 1")
    assert [link.id for link in links] == column(stored, "SELECT id FROM links ORDER BY 1")
    stored.export(tmp_path / "backup.ttl")
    (restored := Project(tmp_path / "restored")).import_(tmp_path / "backup.ttl")
    assert everything(restored) == (nodes, links)


def test_work_goes_on_in_it(stored, tmp_path):
    sources = ("reqs.csv", "src", "links.csv", "reviews.csv", "domain.ttl")
    report = stored.import_(*(tmp_path / name for name in sources))
    assert (report.added, report.changed, report.retired, report.suspect) == (0, 0, 0, 0)
    stored.analyze("trace", "risk")
    stored.report(tmp_path / "report.html")
    assert said(stored) == SAID
    stored.undo(stored.links(status="rejected")[0].id)
    with (tmp_path / "reqs.csv").open("a") as file:
        file.write("R-9,The app shall send a fax.,Requirement,\n")
    stored.import_(tmp_path / "reqs.csv")
    assert said(stored) == SAID | {
        ("R-3", "requires", "R-2"): ("approved", True, "ann"),  # R-2 was reworded since
        ("R-9", "requires", "R-1"): ("approved", False, "ann"),
        ("R-9", "isPartOf", "H-1"): ("declared", False, None),
    }


def test_the_risks_and_accounts_are_there(tmp_path):
    stored = unpacked("0.3.0", tmp_path)
    risks = {risk.id: risk for risk in stored.risks()}
    assert (risks["R-1"].origin, risks["R-1"].likelihood, risks["R-1"].impact) == ("file", 4, 5)
    assert Counter(risk.origin for risk in risks.values()) == {"file": 1, "score": 3}
    assert stored.users.all() == [("ann", "admin", True), ("bob", "viewer", False)]
    assert stored.users.by_token(ANNS_TOKEN).name == "ann"


def test_the_newest_has_every_class_and_status_in_the_current_format(tmp_path):
    """When this fails, add the stored project of the coming release."""
    stored = unpacked(RELEASES[-1], tmp_path)
    classes = {name for name, kind in read_schema().classes.items() if not kind.abstract}
    assert classes - {*column(stored, "SELECT kind FROM nodes")} == {"Retired"}  # that is a flag
    statuses = {"proposed", "declared", "approved", "rejected", "derived"}
    assert {*column(stored, "SELECT status FROM links")} == statuses
    assert column(stored, "PRAGMA user_version") == [FORMAT]
