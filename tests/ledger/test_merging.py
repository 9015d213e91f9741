"""Two people's decisions merge, and a damaged file changes nothing."""

import json
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from checkouts import checkout, decided, exchange, exported, labelled, links, terms
from hypothesis import given, settings
from hypothesis import strategies as st

from reqgraph import ReqgraphError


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
