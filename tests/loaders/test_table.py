import csv
import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sheets import workbook

from reqgraph import ReqgraphError
from reqgraph.loaders import files, kinds
from reqgraph.ontology.schema import read_schema
from reqgraph.progress import silent

TEXTS = {"R-1": "Die Größe muss prüfbar sein, für alle Konten.", "R-2": 'Say "no";\nthen stop.'}
ROWS = [["ID", "Text"], *map(list, TEXTS.items())]


def load(path, kind=None, **mapping):
    return kinds.load(path, kind or "table", "s", read_schema(), mapping, silent)


def texts(batch):
    return {node.id: node.text("text") for node in batch.nodes}


def table(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_a_table_reads_the_same_however_it_was_saved(write, encoding, separator):
    batch = load(write("t.csv", table(ROWS, delimiter=separator).encode(encoding)))
    assert (texts(batch), batch.read, batch.problems) == (TEXTS, 2, [])
    assert any("read as" in note for note in batch.notes) == (encoding == "cp1252")


@given(st.lists(st.text("ab ,;\t|\"'\né語", min_size=1).map(lambda t: f"x{t}x"), min_size=1))
def test_any_text_survives(write, given_texts):
    expected = {f"K-{number}": text for number, text in enumerate(given_texts)}
    assert texts(load(write("t.csv", table([("id", "text"), *expected.items()])))) == expected


@given(st.text('idtex,;"\n\r\x00 é') | st.binary())
def test_any_file_is_read_or_refused_in_words(write, content):
    try:
        batch = load(write("t.csv", content))
    except ReqgraphError as error:
        assert "t.csv" in str(error)
    else:
        assert len(batch.nodes) <= batch.read


def test_every_row_is_read_or_reported(write):
    rows = [["Bank spec, v2"], [], ROWS[0], ROWS[1], ["", ""], ["R-9", ""], ROWS[0], ROWS[2]]
    batch = load(write("t.csv", table(rows)))
    assert texts(batch) == TEXTS
    assert sorted(batch.problems) == [
        ("t.csv, row 1", "it stands above the header"),
        ("t.csv, row 6", "R-9 has no text"),
        ("t.csv, row 7", "it repeats the header"),
    ]


def test_headers_are_known_by_their_usual_names_and_the_rest_is_kept(write):
    header = ["Summary", "Custom field (Requirement ID)", "DESCRIPTION", "Team", "Team", "Assignee"]
    (node,) = load(write("t.csv", table([header, ["T", "K1", "D", "a", "b", "x"]]))).nodes
    assert (node.id, node.text("title"), node.text("text")) == ("K1", "T", "D")
    assert node.text("columns") == '{"Team":"a","Team (column 5)":"b"}'


def test_keys_are_found_under_an_unknown_heading(write):
    assert texts(load(write("t.csv", "Tag,Text\nSYS-1,One.\n"))) == {"SYS-1": "One."}
    assert texts(load(write("t.csv", "Requirement,Description\nSYS-1,One.\n"))) == {"SYS-1": "One."}


def test_a_mapping_names_other_columns(write):
    path = write("t.csv", "id,Code name,Wish\n7,W,Be fast.\n")
    with pytest.raises(ReqgraphError, match=r"row 1 has 'id', 'Code name', 'Wish'.*--map text="):
        load(path)
    assert texts(load(path, text="wish", id="Code name")) == {"W": "Be fast."}
    with pytest.raises(ReqgraphError, match="no column 'Nope'"):
        load(path, text="Wish", id="Nope")
    with pytest.raises(ReqgraphError, match="Did you mean text"):
        load(path, texts="Wish")


def test_rows_with_no_key_or_the_same_key_are_all_kept(write):
    batch = load(write("t.csv", "id,text\nA,One.\nA,Two.\n,Three.\n,Four.\n"))
    assert len({node.uri for node in batch.nodes}) == 4
    assert batch.notes[1].endswith("their text: 2") and batch.notes[2].endswith("kept: A")


def test_a_workbook_may_hold_requirements_links_and_other_sheets(tmp_path):
    path = workbook(
        tmp_path / "t.xlsx",
        {
            "Team": [["Who", "Role"], ["a", "b"]],
            "Spec": [[], [None, "No.", "Requirement"], [None, 3, "Three."], [None, 3.1, "More."]],
            "Links": [["From", "Link type", "To"], [3, "Refined by", 3.1]],
        },
    )
    batch = load(path)
    assert texts(batch) == {"3": "Three.", "3.1": "More."}
    assert [node.properties["row"] for node in batch.nodes] == [3, 4]
    three, more = (node.uri for node in batch.nodes)
    assert batch.mentions == [(more, "refines", three, "t.xlsx, Links, row 2", False)]
    assert [problem.where for problem in batch.problems] == ["t.xlsx, Team"]


def test_source_and_target_columns_do_not_make_requirements_links(write):
    path = write("t.csv", "ID,Text,Type,Source,Target\nR-1,One.,Functional,Legal,v2\n")
    assert texts(load(path)) == {"R-1": "One."}


def test_a_bad_link_row_is_reported(write):
    batch = load(write("l.csv", "source,relation,target\nA,requirs,B\nA,requires,\nA,refines,B\n"))
    assert len(batch.mentions) == 1
    assert batch.problems == [
        ("l.csv, row 2", "'requirs' is not a relation. Did you mean requires?"),
        ("l.csv, row 3", "the target is empty"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", 'id,text\nA,ok\nB,"never closed\nC,lost\n', "line 3: a quote is not closed"),
        ("t.csv", "id,text\nA,one, two\n", "row 2 has 3 cells, but the header has 2"),
        ("t.csv", "id,text\nA," + "x" * 1_000_001, "line 2: a cell is longer than the limit"),
        ("t.xlsx", "PK\x03\x04 and no more", "cut short or damaged"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_file_is_refused_with_its_place(write, name, content, message):
    with pytest.raises(ReqgraphError, match=message):
        load(write(name, content))


def test_size_limits_hold_packed_and_unpacked(write, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MEGABYTES", 1)
    monkeypatch.setattr(files, "UNPACKED_MEGABYTES", 1)
    with pytest.raises(ReqgraphError, match="limit of 1 MB"):
        load(write("t.csv", "x" * 1_000_001))
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet", "x" * 1_000_001)
    with pytest.raises(ReqgraphError, match="unpacks to over"):
        load(tmp_path / "t.xlsx")


def test_a_quote_in_a_typed_tsv_is_text_or_is_asked_about(write):
    typed = 'id\ttext\nA\t"Save" stores it\nB\tA 5" screen\n'
    assert texts(load(write("t.tsv", typed))) == {"A": '"Save" stores it', "B": 'A 5" screen'}
    with pytest.raises(ReqgraphError, match="row 2: a cell starts with a quote"):
        load(write("t.tsv", 'id\ttext\nA\t"Save it\nB\tOther\nC\tA screen of 5"\n'))


def test_of_repeated_columns_the_filled_one_counts(write):
    batch = load(write("t.csv", "ID,Title,Title\nA,Epic,\nB,,Story\n"))
    assert texts(batch) == {"A": "Epic", "B": "Story"}


def test_people_are_not_stored(tmp_path):
    path = workbook(
        tmp_path / "t.xlsx",
        {
            "Team": [["ID", "Name"], [1, "somebody"]],
            "Spec": [
                ["ID", "Text", "Business Owner", "Tested by", "E-mail address"],
                ["A", "a", *"xyz"],
            ],
        },
    )
    assert [node.properties for node in load(path).nodes] == [{"text": "a", "row": 2}]


def test_a_link_table_may_have_a_description(write):
    batch = load(write("l.csv", "source,type,target,description\nA,requires,B,because\n"))
    assert (len(batch.nodes), len(batch.mentions)) == (0, 1)
