"""Decisions travel between checkouts in a text file."""

import json
import shutil
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from conftest import CODE, REQUIREMENTS, live_a_little
from hypothesis import given, settings
from hypothesis import strategies as st

from reqgraph import Project, ReqgraphError
from reqgraph.demo import SOURCES

FILES = {"reqs.csv": REQUIREMENTS} | {f"src/{path}": text for path, text in CODE.items()}
KEYLESS = """text
The customer shall sign in with a password of twelve characters.
The clerk shall freeze a stolen card within one minute.
The system shall export a monthly statement as a PDF file.
"""


def checkout(folder, files=FILES, user="ann"):
    """Also how a checkout takes in a later commit."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    project = Project(folder / ".reqgraph", user=user)
    project.import_(*sorted({folder / name.split("/")[0] for name in files}), replace=True)
    return project


def exported(project):
    path = project.folder.parent / "out.jsonl"
    path.unlink(missing_ok=True)
    project.export_decisions(path)
    return path


def decided(project):
    """By texts, since neither a made key nor a link's id is the same in two projects."""
    texts = {r.id: r.text for r in project.requirements()}
    found = []
    for link in project.links():
        if link.decided_by:
            ends = [texts.get(end, end) for end in (link.source, link.target)]
            ends = sorted(ends) if link.relation in ("similarTo", "conflictsWith") else ends
            found.append((*ends, link.relation, link.status, link.suspect, link.decided_by))
    return sorted(found)


def labelled(project):
    return {
        (r.text, name, label.value)
        for r in project.requirements()
        for name, label in r.labels.items()
        if label.origin == "person"
    }


def terms(project):
    tree = project.ontology.tree().terms
    return [(t.name, t.synonyms, t.parents, t.relations, t.requirements) for t in tree]


def links(project):
    return {(k.source, k.target.split(".")[-1], k.status, k.suspect) for k in project.links()}


@pytest.fixture
def clock(monkeypatch):
    """Sets the second at which decisions are made."""
    moment = [0]

    class Clock:
        @staticmethod
        def now(zone):
            return datetime(2030, 1, 1, tzinfo=UTC) + timedelta(seconds=moment[0])

    monkeypatch.setattr("reqgraph.kg.editor.datetime", Clock)
    return lambda second: moment.__setitem__(0, second)


@pytest.fixture
def pair(tmp_path):
    return checkout(tmp_path / "ann"), checkout(tmp_path / "bob", user="bob")


def exchange(ann, bob):
    hers, his = exported(ann), exported(bob)
    reports = ann.import_decisions(his), bob.import_decisions(hers)
    assert exported(ann).read_text() == exported(bob).read_text()
    return reports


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


def test_an_undo_reaches_a_colleague_whose_clock_is_ahead(pair, clock):
    ann, bob = pair
    clock(100)
    bob.link("R-1", "requires", "R-2")
    feature = bob.ontology.propose("addFeature", "Cards", approve=True)
    ann.import_decisions(exported(bob))
    clock(5)
    ann.undo(ann.links()[0].id, feature.id)
    bob.import_decisions(exported(ann))
    assert links(bob) == set() and terms(bob) == []
    assert exported(bob).read_text() == exported(ann).read_text()


def test_of_two_verdicts_the_later_stands_and_both_are_kept(pair, clock):
    ann, bob = pair
    link = ann.link("R-1", "requires", "R-2")
    clock(5)
    ann.link("R-3", "requires", "R-2")
    ann.label("R-1", quality="security")
    bob.import_decisions(exported(ann))
    clock(10)
    ann.approve(link.id, note="checked again")
    ann.label("R-1", quality="usability")
    clock(20)
    bob.reject(link.id)
    bob.label("R-1", quality="performance")
    hers, _ = exchange(ann, bob)
    ((_, why),) = hers.disputed
    assert "ann approved it here and bob rejected it in the file; it is now rejected" in why
    for each in pair:
        assert links(each) == {("R-1", "R-2", "rejected", False), ("R-3", "R-2", "approved", False)}
        assert [d.by for d in each.show(link.id).history] == ["ann", "ann", "bob"]
        assert {value for _, _, value in labelled(each)} == {"performance"}


def test_an_undo_takes_back_only_what_its_author_saw(pair, clock):
    ann, bob = pair
    clock(0)
    first, second = ann.link("R-1", "requires", "R-2"), ann.link("R-3", "requires", "R-2")
    bob.import_decisions(exported(ann))
    clock(1)
    ann.reject(first.id)
    ann.undo(second.id)
    clock(2)
    bob.undo(first.id, second.id)
    exchange(ann, bob)
    assert links(ann) == links(bob) == {("R-1", "R-2", "rejected", False)}


def test_an_approved_change_outranks_a_rejection_that_did_not_see_it(pair, clock):
    ann, bob = pair
    clock(0)
    change = ann.ontology.propose("addFeature", "Cards", approve=True)
    ann.ontology.propose("addSynonym", "Cards", "Plastic", approve=True)
    clock(9)
    bob.reject(bob.ontology.propose("addFeature", "Cards").id)
    bob.ontology.propose("addFeature", "Loans", approve=True)
    exchange(ann, bob)
    assert [t[:2] for t in terms(bob)] == [("Cards", ("Plastic",)), ("Loans", ())]
    assert terms(ann) == terms(bob) and bob.show(change.id).status == "approved"
    bob.undo(*(c.id for c in bob.changes(status="approved")))
    ann.import_decisions(exported(bob))
    assert terms(ann) == terms(bob) == []
    assert ann.show(change.id).status == "pending"


def test_a_change_that_two_people_approved_is_undone_whole(pair):
    ann, bob = pair
    for each in pair:
        for feature in ("Cards", "Loans"):
            each.ontology.propose("addFeature", feature, approve=True)
        change = each.ontology.propose("addRelation", "Cards", "requires", "Loans", approve=True)
    bob.import_decisions(exported(ann))
    bob.undo(change.id)
    ann.import_decisions(exported(bob))
    assert terms(ann) == terms(bob) == [("Cards", (), [], [], 0), ("Loans", (), [], [], 0)]


def test_a_change_that_no_longer_fits_waits_with_its_reason(pair):
    ann, bob = pair
    ann.ontology.propose("addFeature", "Cards", approve=True)
    bob.ontology.propose("addService", "Cards", approve=True)
    hers, _ = exchange(ann, bob)
    assert '"Cards" is already a name of the feature' in hers.waiting[0].why


@pytest.mark.parametrize("style", [["--union"], ["--diff3"], []])
def test_a_merge_by_git_is_read_whole_even_with_conflict_markers(pair, tmp_path, style):
    ann, bob = pair
    base = shutil.copy(exported(ann), tmp_path)
    ann.link("R-1", "requires", "R-2")
    bob.link("R-3", "requires", "R-2")
    file = exported(ann)
    subprocess.run(["git", "merge-file", *style, file, base, exported(bob)], check=False)
    assert ("<<<<<<<" in file.read_text()) == (style != ["--union"])
    with pytest.raises(ReqgraphError, match=r"line \d+ has a decision that the project lacks"):
        ann.export_decisions(file)
    assert ann.import_decisions(file).added == 1
    assert ann.export_decisions(file) == 2
    assert [json.loads(line).get("by") for line in file.read_text().splitlines()][1:] == [
        "ann",
        "bob",
    ]


def test_windows_line_ends_a_bom_and_any_order_of_lines_change_nothing(pair, write):
    ann, bob = pair
    ann.reject(ann.link("R-1", "requires", "R-2").id)
    head, *lines = (text := exported(ann).read_text()).splitlines()
    bob.import_decisions(write("d.jsonl", "\ufeff" + "\r\n".join([head, "", *lines[::-1], *lines])))
    assert exported(bob).read_text() == text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"approved"', b'"aproved"', "line 2 is damaged .verdict"),
        (b'"by":"ann",', b"", "line 2 is damaged .it has no by"),
        (b'"by"', b'"bye"', "line 2 is damaged .bye"),
        (b'"at":"', b'"at":"x', "line 2 is damaged .at"),
        (b'"}\n', b"", "line 2 is damaged .Invalid JSON"),
        (b"ann", b"\xe4nn", "line 2 is not UTF-8"),
        (b'decisions":1', b'decisions":2', "line 1: the format is 2, not 1. Upgrade"),
        (b"decisions", b"baseline", "is no decisions file"),
    ],
)
def test_a_damaged_file_is_refused_whole_and_never_overwritten(pair, write, old, new, message):
    ann, bob = pair
    ann.link("R-1", "requires", "R-2")
    path = write("d.jsonl", content := exported(ann).read_bytes().replace(old, new))
    for use in (bob.import_decisions, ann.export_decisions):
        with pytest.raises(ReqgraphError, match=message):
            use(path)
    assert links(bob) == set() and path.read_bytes() == content


@pytest.mark.parametrize(
    "name", ["reqs.csv", "src/cards/CardFreezer.java", ".reqgraph/graph.sqlite"]
)
def test_an_export_replaces_no_other_file(bank, tmp_path, name):
    before = (tmp_path / name).read_bytes()
    with pytest.raises(ReqgraphError):
        bank.export_decisions(tmp_path / name)
    assert (tmp_path / name).read_bytes() == before


WORDS = ["freeze a stolen card", "print the monthly statement", "order new cheques", "call a clerk"]
FEATURES = st.sampled_from(["Cards", "Loans", "Alerts"])
ROW = st.integers(0, 3)
STEP = st.one_of(
    st.tuples(st.just("link"), ROW, st.sampled_from(["requires", "similarTo"]), ROW),
    st.tuples(st.just("refer"), ROW, FEATURES),
    st.tuples(st.sampled_from(["approve", "reject", "undo", "undo change"]), ROW),
    st.tuples(st.just("label"), ROW, st.sampled_from(["security", "usability", "safety"])),
    st.tuples(st.just("change"), st.sampled_from(["addFeature", "retire"]), FEATURES),
    st.tuples(st.just("change"), st.sampled_from(["move", "merge", "rename"]), FEATURES, FEATURES),
    st.tuples(st.sampled_from(["reword", "drop", "insert"]), ROW),
)
STEPS = st.lists(st.tuples(st.integers(0, 2), STEP), min_size=6, max_size=16)


def table(rows, keys):
    key = {"numbered": "3.{n}", "none": "", "shared": "TBD", "fixed": "R-{own}"}[keys]
    lines = [f"{key.format(n=n, own=own)},{text}\n" for n, (own, text) in enumerate(rows, 1)]
    return {"reqs.csv": "id,text\n" + "".join(lines)}


def act(project, step, rows, keys):
    def pick(options, at):
        if not options:
            raise ReqgraphError("There is nothing to choose.")
        return options[at % len(options)]

    items = project.requirements()
    try:
        match step:
            case "link", a, relation, b:
                project.link(pick(items, a).uri, relation, pick(items, b).uri)
            case "refer", a, feature:
                project.link(pick(items, a).uri, "refersTo", feature)
            case "label", a, value:
                project.label(pick(items, a).uri, quality=value)
            case "change", *values:
                project.ontology.propose(*values, approve=True)
            case "undo change", a:
                project.undo(pick(project.changes(status="approved"), a).id)
            case "reword" | "drop" | "insert" as edit, a:
                own, text = rows[at := a % len(rows)]
                fresh = max(own for own, _ in rows) + 1
                rows[at : at + 1] = {
                    "reword": [(own, text.replace(".", " again."))],
                    "drop": [] if len(rows) > 2 else [(own, text)],
                    "insert": [(fresh, f"Item {fresh} shall exist."), (own, text)],
                }[edit]
                checkout(project.folder.parent, table(rows, keys))
            case verb, a:
                getattr(project, verb)(pick(project.links(), a).id)
    except ReqgraphError:
        pass  # a step that makes no sense where it comes


def start(folder, keys):
    rows = [(own, f"The customer shall {words}.") for own, words in enumerate(WORDS)]
    ann = checkout(Path(folder, "ann"), table(rows, keys))
    for feature in ("Cards", "Loans"):
        ann.ontology.propose("addFeature", feature, approve=True)
    act(ann, ("link", 0, "similarTo", 1), rows, keys)
    return ann, rows


@settings(max_examples=15)
@given(STEPS, st.sampled_from(["numbered", "none", "shared", "fixed"]))
def test_any_history_arrives_whole_in_a_fresh_checkout(clock, steps, keys):
    with TemporaryDirectory() as folder:
        clock(0)
        ann, rows = start(folder, keys)
        for second, step in steps:
            clock(second)
            act(ann, step, rows, keys)
        file = exported(ann)
        fresh = checkout(Path(folder, "ci"), table(rows, keys))
        fresh.import_decisions(file)
        for view in (decided, labelled, terms, lambda project: exported(project).read_text()):
            assert view(fresh) == view(ann)
        assert fresh.import_decisions(file).added == ann.import_decisions(file).added == 0


@settings(max_examples=15)
@given(STEPS, STEPS)
def test_two_people_who_decide_on_links_apart_lose_nothing_and_agree(clock, hers, his):
    with TemporaryDirectory() as folder:
        clock(0)
        ann, rows = start(folder, "fixed")
        bob = checkout(Path(folder, "bob"), table(rows, "fixed"), "bob")
        bob.import_decisions(exported(ann))
        for person, steps in ((ann, hers), (bob, his)):
            for second, step in steps:
                clock(second)
                if step[0] not in ("reword", "drop", "insert", "change", "undo change"):
                    act(person, step, rows, "fixed")

        def said(project):
            lines = map(json.loads, exported(project).read_text().splitlines()[1:])
            return {json.dumps(line | {"after": None}, sort_keys=True) for line in lines}

        everything = said(ann) | said(bob)
        exchange(ann, bob)
        assert said(ann) >= everything
        assert (decided(ann), labelled(ann)) == (decided(bob), labelled(bob))
