from itertools import permutations

import pytest
from conftest import CODE, REQUIREMENTS

from reqgraph import ReqgraphError
from reqgraph.kg.stores import configured_server, open_store

pytestmark = pytest.mark.both_stores

HEAD = "source,relation,target\n"


def revision(project):
    return open_store(project.folder, configured_server()).read(lambda graph: graph.revision())


def triples(project, **filters):
    return {(link.source, link.relation, link.target) for link in project.links(**filters)}


def test_importing_and_analysing_again_changes_nothing(demo, tmp_path):
    before = revision(demo)
    report = demo.import_(*(tmp_path / name for name in ("links.csv", "code", "requirements.csv")))
    changes = {(analysis.added, analysis.withdrawn) for analysis in demo.analyze()}
    assert {(report.added, report.changed)} == changes == {(0, 0)}
    assert revision(demo) == before


@pytest.mark.parametrize("order", list(permutations(["reqs.csv", "src", "links.csv"])), ids=str)
def test_links_resolve_in_any_order(project, write, tmp_path, order):
    write("reqs.csv", REQUIREMENTS + "12,Twelve.\n")
    write("src/cards/Card.java", "package cards;\n/** R-2, up to 12 cards. */\nclass Card {}")
    write("src/test/CardTest.java", "// @verifies R-2, 12\nclass CardTest {}")
    write("links.csv", HEAD + "R-2,requires,R-1\nR-3,implementedBy,cards/Card.java\n")
    for name in order:
        project.import_(tmp_path / name)
    assert triples(project, status="declared") == {
        ("R-2", "implementedBy", "cards.Card"),
        ("R-2", "verifiedBy", "CardTest"),
        ("12", "verifiedBy", "CardTest"),
        ("R-2", "requires", "R-1"),
        ("R-3", "implementedBy", "cards/Card.java"),
    }
    assert project.status().dangling == []


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("cards.CardFreezer", "cards.CardFreezer"),
        ("CardFreezer", "cards.CardFreezer"),
        ("CardFreezer.java", "cards/CardFreezer.java"),
        (".\\src\\cards\\CardFreezer.java", "cards/CardFreezer.java"),
    ],
)
def test_code_is_named_by_path_or_class(bank, write, name, target):
    bank.import_(write("links.csv", f"{HEAD}r-2,implemented by,{name}\n"))
    assert triples(bank) == {("R-2", "implementedBy", target)}


def test_a_link_that_cannot_be_made_is_reported_and_stops_nothing(bank, write):
    rows = "R-1,requires,R-9\nR-1,implementedBy,R-2\nR-2,conflictsWith,R-1\nR-1,conflictsWith,R-2\n"
    report = bank.import_(write("links.csv", HEAD + rows))
    assert (report.read, report.links) == (4, 1)
    assert [problem.where for problem in report.skipped] == ["links.csv, row 2", "links.csv, row 3"]
    assert bank.status().dangling == report.skipped


def test_a_key_that_fits_two_nodes_offers_source_and_key(bank, write):
    bank.import_(write("early.csv", HEAD + "R-1,requires,R-2\n"))
    bank.import_(write("other.csv", "id,text\nR-1,Other.\nO-2,More.\nO-3,Most.\n"))
    assert len(bank.links()) == 1
    with pytest.raises(ReqgraphError, match=r"row 2: R-1 fits 2 .* other\.csv:R-1, reqs\.csv:R-1"):
        bank.import_(write("links.csv", HEAD + "R-1,requires,R-3\n"))
    bank.import_(write("links.csv", HEAD + "other.csv:R-1,requires,R-3\n"))
    assert [link.target for link in bank.show("other.csv:R-1").links] == ["R-3"]


def test_a_link_stays_while_any_source_states_it(bank, write):
    for name in ("a.csv", "b.csv"):
        bank.import_(write(name, HEAD + "R-2,requires,R-1\n"))
    bank.retire("a.csv")
    assert [link.evidence for link in bank.links()] == ["stated in b.csv, row 2"]
    bank.retire("b.csv")
    assert bank.links() == []


def test_a_renamed_file_asks_which_is_meant(bank, write):
    link = bank.link("R-2", "requires", "R-1")
    renamed = write("reqs v2.csv", REQUIREMENTS + "R-4,New.\n")
    with pytest.raises(ReqgraphError, match=r"--source reqs\.csv.*--source 'reqs v2\.csv'"):
        bank.import_(renamed)
    assert bank.import_(renamed, source="reqs.csv").added == 1
    assert bank.import_(renamed).sources == ["reqs.csv"]
    assert bank.links() == [link]


def test_retiring_most_of_a_source_needs_replace(bank, write):
    short = write("reqs.csv", "id,text\nR-1,Only this.\n")
    with pytest.raises(ReqgraphError, match=r"retire 2 of the 3 items.*--replace"):
        bank.import_(short)
    assert len(bank.requirements()) == 3
    assert bank.import_(short, replace=True).retired == 2


def test_a_row_that_leaves_comes_back_with_its_links(bank, write):
    bank.import_(write("links.csv", HEAD + "R-3,requires,R-1\n"))
    bank.link("R-3", "implementedBy", "StatementExport")
    links = bank.links()
    bank.import_(write("reqs.csv", REQUIREMENTS.rpartition("R-3")[0]))
    assert bank.links() == [] and bank.status().implemented == 0
    assert bank.status().dangling == [("links.csv, row 2", "R-3 has left reqs.csv")]
    assert [link.retired for link in bank.show("R-3").links] == [True, True]
    bank.import_(write("reqs.csv", REQUIREMENTS))
    assert bank.links() == links


def test_a_class_that_moves_to_another_file_keeps_its_links(bank, tmp_path):
    link = bank.link("R-2", "implementedBy", "CardFreezer")
    (tmp_path / "src/cards/CardFreezer.java").rename(tmp_path / "src/cards/Cards.java")
    bank.import_(tmp_path / "src")
    assert bank.links() == [link._replace(target_path="cards/Cards.java")]


def test_rows_with_one_key_keep_their_own_links_when_reordered(project, write):
    project.import_(write("r.csv", "id,text\nA,One.\nA,Two.\nB,Three.\n"))
    link = project.link(project.requirements()[1].uri, "requires", "B")
    project.import_(write("r.csv", "id,text\nA,Two.\nB,Three.\nA,One.\n"))
    assert project.show(link.id).source.properties["text"] == "Two."


def test_a_mapping_is_remembered(project, write):
    project.import_(write("r.csv", "id,text,Wish\nA,no,One.\n"), mapping={"text": "Wish"})
    project.import_(write("r.csv", "id,text,Wish\nA,no,Two.\n"))
    assert project.requirements()[0].text == "Two."


def test_several_paths_land_together_or_not_at_all(bank, write):
    before = revision(bank)
    good, gutted = write("new.csv", "id,text\nN-1,New.\n"), write("reqs.csv", "id,text\nZ,Z.\n")
    with pytest.raises(ReqgraphError, match="--replace"):
        bank.import_(good, gutted)
    assert revision(bank) == before


def test_a_dry_run_reports_and_writes_nothing(bank, write, tmp_path):
    before, path = revision(bank), write("reqs.csv", REQUIREMENTS + "R-4,New.\n")
    rehearsed = bank.import_(path, dry_run=True)
    assert revision(bank) == before
    assert rehearsed == bank.import_(path)


def test_a_dry_run_starts_no_project(project, write):
    assert project.import_(write("reqs.csv", REQUIREMENTS), dry_run=True).added == 3
    assert not project.exists() and not project.folder.exists()


def test_a_source_file_that_does_not_parse_stops_nothing(bank, write, tmp_path):
    write("src/Broken.java", "class Broken { void f( { ")
    report = bank.import_(tmp_path / "src")
    assert report.nodes["CodeFile"] == len(CODE) + 1
    assert ["Broken.java" in problem.where for problem in report.skipped] == [True]


def test_moved_files_keep_their_links(bank, write, tmp_path):
    write("src/lock.c", "void lock(void) {}")
    write("src/pay.py", "class Pay: ...")
    bank.import_(tmp_path / "src")
    ids = {bank.link("R-1", "implementedBy", name).id for name in ("lock.c", "pay.Pay")}
    for name in ("lock.c", "pay.py"):
        (tmp_path / "src" / name).rename(tmp_path / "src/auth" / name)
    bank.import_(tmp_path / "src")
    assert {(k.target, k.id in ids, k.suspect) for k in bank.links()} == {
        ("auth/lock.c", True, False),
        ("auth.pay.Pay", True, False),
    }


def test_a_retired_source_returns_under_its_name_with_its_doubts(project, write):
    spec, code = write("v1.csv", "id,Wish\nA-1,Use 5 mW.\n"), write("a.py", "# A-1\n")
    project.import_(spec, source="spec", mapping={"text": "Wish"})
    project.import_(code)
    project.import_(write("v1.csv", "id,Wish\nA-1,Use 5 MW.\n"))
    for name in ("spec", "a.py"):
        project.retire(name)
    assert project.links() == project.status().sources == []
    assert project.import_(spec).sources == ["spec"] and project.links() == []
    project.import_(code)
    assert [link.suspect for link in project.links()] == [True]


def test_in_python_nesting_is_meaning_and_its_width_is_not(project, write):
    project.import_(write("a.py", "if x:\n  log()\n  lock()\n"))
    assert project.import_(write("a.py", "if x:\n    log()\n\n    lock()\n")).changed == 0
    assert project.import_(write("a.py", "if x:\n    log()\nlock()\n")).changed == 1


def test_a_renamed_link_table_and_a_folder_within_a_source_are_asked_about(bank, write, tmp_path):
    bank.import_(write("l.csv", HEAD + "R-2,requires,R-1\n"))
    with pytest.raises(ReqgraphError, match=r"1 links with l\.csv"):
        bank.import_((tmp_path / "l.csv").rename(tmp_path / "links.csv"))
    with pytest.raises(ReqgraphError, match="overlaps the source src"):
        bank.import_(tmp_path / "src/auth")


def test_overlapping_folders_in_one_import_are_asked_about(project, write):
    inner = write("src/auth/lock.c", "void lock(void) {}").parent
    with pytest.raises(ReqgraphError, match="overlaps the source src"):
        project.import_(inner.parent, inner)
