import json
from itertools import count

import pytest
from conftest import live_a_little
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

from reqgraph import Project, ReqgraphError

SPEC = (
    "ID,Text,Type,Depends on,Description,Title\nCards,,,,,\n007,=1+1,Story,,'@x,\n"
    '3.10,-5 °C shall do.,Story,007,"two\nlines",Cold\nT-1,Try it.,Test,007,,\n'
    "D,First.,Story,007,,\nD,Second.,Story,3.10,,\n,No key.,Story,,,\n"
)
FOLDERS = count()


def content(project):
    """Items and facts, told by their words, since sources and URIs change."""
    items = project.sparql(
        """SELECT ?kind ?id ?p ?value {
          VALUES ?kind { rg:Requirement rg:TestCase rg:Section }
          ?item a ?kind ; rg:id ?id ; ?p ?value .
          FILTER (isLiteral(?value) && ?p NOT IN (rg:source, rg:part, rg:row)) }"""
    ).rows
    links = [project.show(k.id) for k in project.links() if k.status in ("declared", "approved")]
    links = [k for k in links if k.source.kind != "Feature"]
    ends = [[(e.id, e.properties.get("text")) for e in (k.source, k.target)] for k in links]
    return sorted(map(str, items)), {
        (k.link.relation, *(sorted(pair) if k.link.relation == "relatesTo" else pair))
        for k, pair in zip(links, ends, strict=True)
    }


def again(project, tmp_path, suffix, *others):
    project.export(tmp_path / f"out{suffix}")
    fresh = Project(tmp_path / f"fresh{next(FOLDERS)}")
    skipped = fresh.import_(tmp_path / f"out{suffix}", *others).skipped
    assert [problem for problem in skipped if problem.where.startswith("out")] == []
    return fresh


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
def test_awkward_items_and_their_links_come_back(project, write, tmp_path, suffix):
    project.import_(write("spec.csv", SPEC))
    assert len(content(project)[1]) == 10
    assert content(again(project, tmp_path, suffix)) == content(project)


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
def test_facts_about_code_come_back_and_guesses_do_not(demo, tmp_path, suffix):
    live_a_little(demo, tmp_path)
    fresh = again(demo, tmp_path, suffix, tmp_path / "code")
    (items, links), (items_after, links_after) = content(demo), content(fresh)
    assert items_after == items

    def plain(found):
        return {(relation, frozenset(ends)) for relation, *ends in found}

    assert plain(links_after) == plain(links)


@given(st.text("=+-@' ,;\"\n\t\x01a_x0D1é", min_size=1).map(str.strip).filter(bool))
def test_any_text_comes_back(write, tmp_path, text):
    project = Project(tmp_path / f"p{next(FOLDERS)}")
    project.import_(write("in.json", json.dumps([{"id": "A", "text": text, "Note": "n" * 900}])))
    for suffix in (".xlsx", ".csv"):
        assert again(project, tmp_path, suffix).requirements()[0].text == text


def test_no_cell_is_a_formula(project, write, tmp_path):
    project.import_(write("spec.csv", SPEC))
    project.export(tmp_path / "out.xlsx")
    project.export(tmp_path / "out.csv")
    cells = [c for sheet in load_workbook(tmp_path / "out.xlsx") for row in sheet for c in row]
    assert "=1+1" in [c.value for c in cells] and "f" not in [c.data_type for c in cells]
    assert ",'=1+1," in (tmp_path / "out.csv").read_text("utf-8")


def test_the_matrix_has_every_requirement_and_only_facts(bank, tmp_path):
    bank.link("R-2", "implementedBy", "CardFreezer")
    bank.analyze()
    bank.export(tmp_path / "out.xlsx")
    assert list(load_workbook(tmp_path / "out.xlsx")["Trace matrix"].values) == [
        (None, "cards.CardFreezer"),
        ("R-1", None),
        ("R-2", "implementedBy"),
        ("R-3", None),
    ]


def test_reviews_come_back_from_a_workbook(bank, write, tmp_path):
    bank.import_(write("v.csv", "reviewId,content,score,at,app\nv1,Slow,2,2024-03-02,bank\n"))
    bank.link("R-1", "derivedFrom", "v1")
    fresh = again(bank, tmp_path, ".xlsx")
    assert fresh.reviews()[0][:6] == bank.reviews()[0][:6] and fresh.status().nodes["App"] == 1
    assert [link.target for link in fresh.links()] == ["v1"]


def test_a_text_that_no_cell_holds_is_not_cut(project, write, tmp_path):
    project.import_(write("r.csv", "id,text\nA," + "x" * 40_000))
    with pytest.raises(ReqgraphError, match="A: its Text is longer"):
        project.export(tmp_path / "out.xlsx")
    assert not (tmp_path / "out.xlsx").exists()


def test_a_row_of_a_link_table_that_is_only_proposed_makes_no_fact(bank, write):
    table = "source,relation,target,status\nR-2,requires,R-1,proposed\nR-3,requires,R-1,approved\n"
    assert len(bank.import_(write("l.csv", table)).skipped) == 1
    assert [link.source for link in bank.links()] == ["R-3"]


def test_no_export_overwrites_an_imported_file(project, write):
    table = write("spec.csv", SPEC)
    domain = write("domain.ttl", "<urn:x:Cards> a <http://www.w3.org/2002/07/owl#Class> .")
    project.import_(table, domain)
    before = table.read_bytes(), domain.read_bytes()
    for export, path in (
        (project.export, table),
        (project.matrix, table),
        (project.ontology.export, domain),
    ):
        with pytest.raises(ReqgraphError, match="is not overwritten"):
            export(path)
    assert (table.read_bytes(), domain.read_bytes()) == before
    table.unlink()
    project.export(table)
    assert "Try it." in table.read_text(encoding="utf-8")
