"""Decisions reach a fresh checkout."""

import shutil

import pytest
from checkouts import FILES, KEYLESS, checkout, decided, exported, labelled, links, terms
from conftest import CODE, REQUIREMENTS, live_a_little

from reqgraph import Project
from reqgraph.demo import SOURCES


@pytest.mark.both_stores
def test_a_fresh_checkout_of_the_demo_knows_all_that_was_decided(
    built_demo, project, tmp_path, monkeypatch
):
    shutil.copytree(built_demo, old := tmp_path / "old")
    with monkeypatch.context() as embedded:
        embedded.delenv("REQGRAPH_NEO4J_URI", raising=False)
        ann = Project(old / ".reqgraph", user="ann")
    live_a_little(ann, old)
    ann.link("AUTH-1", "similarTo", "PAY-3", note='a "note"\nof two lines\u2028é')
    ann.label("NFR-2", quality="safety")
    ann.label("NFR-2", quality="security")
    wanted, refused, *_ = (c for c in ann.changes() if c.kind == "addRequirement")
    ann.approve(wanted.id, text="The app shall have a dark theme.")
    ann.reject(refused.id)
    ann.link(wanted.id, "requires", "AUTH-1")
    vouchers = ann.ontology.propose("addFeature", "Vouchers", reason="for spring")
    ann.approve(vouchers.id, edits={"term": "Gift vouchers"})
    ann.link("PAY-2", "refersTo", "Gift-vouchers")
    ann.ontology.propose("addFeature", "Coupons", approve=True)
    merge = ann.ontology.propose("merge", "Gift vouchers", "Coupons", approve=True)
    ann.reject(ann.ontology.propose("addService", "Insurance").id)
    file = exported(ann)

    shutil.copytree(old, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".reqgraph"))
    project.import_(*(tmp_path / name for name in SOURCES))
    adopted = project.import_decisions(file)

    assert adopted.read == len(file.read_text().split("\n")) - 2
    assert all("AUTH-2 has left requirements.csv" in why for _, why in adopted.waiting)
    assert adopted.added == adopted.read - len(adopted.waiting)
    assert decided(project) == decided(ann) and terms(project) == terms(ann)
    assert {value for _, _, value in labelled(project)} == {"security"}
    assert project.ontology.history() == ann.ontology.history()
    for status in ("approved", "rejected"):
        ours, hers = ([c[:4] for c in p.changes(status=status)] for p in (project, ann))
        assert sorted(ours) == sorted(hers)
    assert exported(project).read_bytes() == file.read_bytes()
    revision = project._store.read(lambda graph: graph.revision())
    assert project.import_decisions(file).added == 0
    assert project._store.read(lambda graph: graph.revision()) == revision

    project.user = "ann"
    for each in (project, ann):  # what was read can be worked on as if it had been decided here
        each.undo(merge.id)
        each.approve(wanted.id, text="The app shall offer a dark theme.")
        each.undo(each.show("NFR-2").labels["quality"].id)
    assert decided(project) == decided(ann) and terms(project) == terms(ann)
    assert {value for _, _, value in labelled(project)} == {"safety"}


def test_an_approval_is_suspect_where_a_text_has_changed_since(pair, tmp_path):
    ann, _ = pair
    ann.link("R-1", "implementedBy", "PasswordSignIn")
    ann.link("R-2", "implementedBy", "CardFreezer")
    ann.link("R-3", "implementedBy", "StatementExport")
    files = FILES | {"reqs.csv": REQUIREMENTS.replace("a card", "any card")}
    files["src/docs/StatementExport.java"] = "package docs; class StatementExport { int x; }"
    fresh = checkout(tmp_path / "ci", files)
    assert fresh.import_decisions(exported(ann)).suspect == 2
    assert {k.source for k in fresh.links(suspect=True)} == {"R-2", "R-3"}


def test_approving_a_declared_link_lets_a_fresh_checkout_see_it_turn_suspect(tmp_path):
    files = FILES | {"links.csv": "source,relation,target\nR-2,requires,R-1\nR-3,requires,R-1\n"}
    ann = checkout(tmp_path / "ann", files)
    ann.link("R-2", "requires", "R-1")
    files["reqs.csv"] = REQUIREMENTS.replace("a password", "a PIN")
    fresh = checkout(tmp_path / "ci", files)
    fresh.import_decisions(exported(ann))
    assert links(fresh) == {("R-2", "R-1", "approved", True), ("R-3", "R-1", "declared", False)}


NUMBERED = REQUIREMENTS.replace("R-", "3.")
SHIFTED = "id,text\n3.1,The app shall start.\n" + "".join(
    f"3.{n + 2},{row.split(',')[1]}\n" for n, row in enumerate(NUMBERED.splitlines()[1:])
)


@pytest.mark.parametrize("exported_after", [False, True])
@pytest.mark.parametrize(
    ("before", "after", "words", "suspect"),
    [
        (NUMBERED, SHIFTED, "freeze a card", False),
        (REQUIREMENTS, REQUIREMENTS.replace("R-", "BANK-"), "freeze a card", False),
        (KEYLESS, KEYLESS.replace("one minute", "two minutes"), "two minutes", True),
    ],
    ids=["renumbered", "renamed", "keyless"],
)
def test_a_decision_follows_its_row(tmp_path, before, after, words, suspect, exported_after):
    ann = checkout(tmp_path / "ann", FILES | {"reqs.csv": before})
    ann.link(ann.requirements()[1].id, "implementedBy", "CardFreezer")
    file = shutil.copy(exported(ann), tmp_path)
    checkout(tmp_path / "ann", {"reqs.csv": after})
    file = exported(ann) if exported_after else file
    fresh = checkout(tmp_path / "ci", FILES | {"reqs.csv": after})
    assert fresh.import_decisions(file).waiting == []
    ((text, _, _, status, doubted, _),) = decided(fresh)
    assert (words in text, status, doubted) == (True, "approved", suspect)
    assert ann.import_decisions(file).added == 0
    assert exported(fresh).read_text() == exported(ann).read_text()


def test_a_decision_follows_a_class_that_moved_and_a_source_with_another_name(tmp_path):
    ann = checkout(tmp_path / "ann")
    (ann.folder.parent / "reqs.csv").rename(renamed := ann.folder.parent / "v2.csv")
    ann.import_(renamed, source="reqs.csv")
    ann.link("R-2", "implementedBy", "CardFreezer")
    moved = {"src/new/CardFreezer.java": "package fresh; class CardFreezer { int x; }"}
    fresh = checkout(tmp_path / "ci", {"v2.csv": REQUIREMENTS} | moved)
    fresh.import_decisions(exported(ann))
    assert links(fresh) == {("R-2", "CardFreezer", "approved", True)}


def test_a_decision_never_moves_to_a_twin_or_to_the_heir_of_a_key(tmp_path):
    twins = "id,text\n1,The app shall log in.\n2,The app shall log in.\n3,The app shall print.\n"
    ann = checkout(tmp_path / "ann", FILES | {"reqs.csv": twins})
    ann.link("1", "implementedBy", "PasswordSignIn")
    fresh = checkout(tmp_path / "ci", FILES | {"reqs.csv": twins.replace("log in", "run", 1)})
    fresh.import_decisions(exported(ann))
    assert links(fresh) == {("1", "PasswordSignIn", "approved", True)}

    bob = checkout(tmp_path / "bob", FILES | {"reqs.csv": NUMBERED})
    bob.link("3.2", "implementedBy", "CardFreezer")
    rows = NUMBERED.splitlines(keepends=True)
    shorter = {"reqs.csv": "".join(rows[:2]) + rows[3].replace("3.3", "3.2")}
    checkout(tmp_path / "bob", shorter)
    fresh = checkout(tmp_path / "ci2", FILES | shorter)
    assert len(fresh.import_decisions(exported(bob)).waiting) == 1
    assert links(fresh) == links(bob) == set()


@pytest.mark.both_stores
def test_a_decision_waits_for_its_end_and_is_not_lost(project, write, tmp_path, monkeypatch):
    with monkeypatch.context() as embedded:
        embedded.delenv("REQGRAPH_NEO4J_URI", raising=False)
        ann = checkout(tmp_path / "ann")
    ann.link("R-1", "implementedBy", "PasswordSignIn")
    file = exported(ann)
    project.import_(write("reqs.csv", REQUIREMENTS))
    ((where, why),) = project.import_decisions(file).waiting
    assert where.endswith("out.jsonl, line 2") and "auth.PasswordSignIn is not in src" in why
    assert exported(project).read_text() == file.read_text()
    assert "wait for an end" in " ".join(project.check().notes)
    project.export(tmp_path / "backup.ttl")
    write("src/auth/PasswordSignIn.java", CODE["auth/PasswordSignIn.java"])
    project.import_(tmp_path / "src")
    adopted = project.import_decisions(write("none.jsonl", '{"reqgraph-decisions":1}'))
    assert (adopted.added, adopted.waiting) == (1, [])
    assert links(project) == {("R-1", "PasswordSignIn", "approved", False)}
    assert exported(project).read_text() == file.read_text()


def test_a_value_that_two_labels_have_keeps_its_label(pair):
    ann, bob = pair
    ann.label("R-1", intent="feature", quality="feature")
    ann.label("R-2", quality="feature")
    assert bob.import_decisions(exported(ann)).waiting == []
    assert labelled(bob) == labelled(ann) and len(labelled(bob)) == 3
    assert '"copy"' not in exported(bob).read_text()


def test_files_that_need_an_approved_class_can_be_imported(pair, tmp_path):
    ann, _ = pair
    ann.ontology.propose("addClass", "Hazard", approve=True)
    fresh = Project(tmp_path / "ci" / ".reqgraph")
    fresh.import_decisions(exported(ann))
    checkout(tmp_path / "ci", {"hazards.csv": "class,id,text\nHazard,H-1,A card is stolen.\n"})
    assert fresh.status().nodes["Hazard"] == 1
