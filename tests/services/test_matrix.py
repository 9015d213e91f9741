import csv
import json
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reqgraph import Project, ReqgraphError
from reqgraph.kg.links import new_link
from reqgraph.kg.store import schema_of

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def state(project, write):
    def state(keys, links, into=project):
        texts = "".join(f"{key},The system shall do {key}.\n" for key in keys)
        rows = "".join(",".join(link.split()) + "\n" for link in links)
        files = [write("reqs.csv", f"id,text\n{texts}")]
        files += [write("links.csv", f"source,relation,target\n{rows}")] if links else []
        into.import_(*files)
        return into

    return state


def propose(project, source, relation, target):
    uris = {requirement.id: requirement.uri for requirement in project.requirements()}

    def work(graph):
        link = new_link(schema_of(graph), uris[source], relation, uris[target])
        graph.put_links([link._replace(service="depend", score=0.9)])

    project._store.write(work)


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def drawn(path):
    """Each mark's tooltip, without the link's id, and its shapes."""
    return {
        mark.findtext(f"{SVG}title").partition(";")[0]: [
            use.get("class", use.get("href")) for use in mark.iter(f"{SVG}use")
        ]
        for mark in ElementTree.parse(path).iterfind(f".//{SVG}g[@class='mark']")
    }


@pytest.mark.both_stores
def test_two_triangles_are_two_clusters_and_the_needed_one_comes_first(state, tmp_path):
    links = ["A requires B", "B calls C", "A refines C", "D requires E", "E requires F"]
    project = state("ABCDEFG", [*links, "D dependsOn F", "C requires D", "G similarTo A"])
    matrix = project.matrix(tmp_path / "m.csv")
    assert matrix.unlinked == 1
    assert [[row[0], *row[2:]] for row in table(tmp_path / "m.csv")] == [
        ["Requirement", "Cluster", "F", "E", "D", "C", "B", "A"],
        ["F", "1", "\\", "", "", "", "", ""],
        ["E", "1", "requires", "\\", "", "", "", ""],
        ["D", "1", "dependsOn", "requires", "\\", "", "", ""],
        ["C", "2", "", "", "requires", "\\", "", ""],
        ["B", "2", "", "", "", "calls", "\\", ""],
        ["A", "2", "", "", "", "refines", "requires", "\\"],
    ]


def test_a_ring_is_one_cluster_with_one_mark_above_the_diagonal(state, tmp_path):
    keys = [f"R-{n}" for n in range(12)]
    project = state(keys, [f"{keys[n - 1]} requires {keys[n]}" for n in range(12)])
    rows, marks, _ = project.matrix(tmp_path / "m.svg")
    assert {row.cluster for row in rows} == {1}
    assert sum(mark.column > mark.row for mark in marks) == 1


def test_proposals_and_suspect_links_differ_from_a_fact_in_the_same_cell(state, write, tmp_path):
    project = state("AB", ["A requires B"])
    project.import_(write("reqs.csv", "id,text\nA,The system shall do A.\nB,It shall never."))
    propose(project, "A", "refines", "B")
    for proposed, cell in ((False, ""), (True, "proposed: refines; ")):
        project.matrix(tmp_path / "m.csv", proposed=proposed)
        assert table(tmp_path / "m.csv")[2][3] == cell + "requires (suspect)"
    project.matrix(tmp_path / "m.svg", proposed=True)
    assert drawn(tmp_path / "m.svg") == {
        "A requires B (declared, suspect": ["#suspect", "dependsOn"],
        "A refines B (proposed": ["refines proposed"],
    }
    project.reject(project.links(status="proposed")[0].id)
    assert len(project.matrix(tmp_path / "m.svg", proposed=True).marks) == 1


def test_users_text_stays_text_and_repeated_keys_differ(project, write, tmp_path):
    project.import_(write("a.csv", "id,text\n=A1,=SUM(1) <script>&\x01\x1b\uffff\nK,One.\n"))
    project.import_(write("b.csv", "id,text\nK,Another.\n<b>,More.\nL,Yet more.\n"))
    project.link("=A1", "requires", "a.csv:K")
    project.link("<b>", "requires", "b.csv:K")
    for name in ("m.csv", "m.svg"):
        project.matrix(tmp_path / name)
    head, *rows = table(tmp_path / "m.csv")
    assert set(head[3:]) == {"'=A1", "<b>", "a.csv:K", "b.csv:K"}
    assert not any(cell.startswith("=") for row in rows for cell in row)
    picture = ElementTree.parse(tmp_path / "m.svg")
    assert {"<b>", "a.csv:K", "b.csv:K"} <= {text.text for text in picture.iter(f"{SVG}text")}
    assert any("=SUM(1) <script>&" in title.text for title in picture.iter(f"{SVG}title"))


def test_a_refusal_names_its_fix_and_leaves_the_file(state, write):
    project, path = state("AB", []), write("m.svg", "old")
    with pytest.raises(ReqgraphError, match="reqgraph link A requires B"):
        project.matrix(path)
    propose(project, "A", "requires", "B")
    with pytest.raises(ReqgraphError, match="add --proposed"):
        project.matrix(path)
    with pytest.raises(ReqgraphError, match=r"end in \.csv or \.svg"):
        project.matrix(path.with_suffix(".png"))
    assert path.read_text() == "old"


def test_what_is_too_large_for_a_csv_is_a_small_svg(state, tmp_path):
    keys = [f"R-{n}" for n in range(5002)]
    project = state(keys, [f"R-{n} requires R-{n + 1}" for n in range(0, 5002, 2)])
    with pytest.raises(ReqgraphError, match=r"5,002 .* at most 5,000.*\.svg"):
        project.matrix(tmp_path / "m.csv")
    project.matrix(tmp_path / "m.svg")
    assert (tmp_path / "m.svg").stat().st_size < 1000 * len(keys)


def test_the_command_gives_the_same_matrix_in_every_process(demo, run, monkeypatch):
    outputs = set()
    for seed in "12":
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        outputs.add(run("matrix", "m.svg", "--json").stdout)
    (output,) = outputs
    assert list(json.loads(output)) == ["file", "rows", "marks", "unlinked"]


KEY = st.sampled_from("ABCDEFGHIJKL")
LINK = st.tuples(KEY, st.sampled_from(["requires", "calls", "refines", "conflictsWith"]), KEY)


@given(links=st.lists(LINK.filter(lambda link: link[0] != link[2]), min_size=1, max_size=30))
def test_each_link_is_marked_once_and_only_a_cycle_is_above_the_diagonal(state, tmp_path, links):
    with TemporaryDirectory() as folder:
        project = state("ABCDEFGHIJKL", map(" ".join, links), Project(folder, root=tmp_path))
        rows, marks, unlinked = project.matrix(tmp_path / "m.svg")

    def plain(a, relation, b):
        return (min(a, b), relation, max(a, b)) if relation == "conflictsWith" else (a, relation, b)

    marked = [plain(rows[m.row].name, m.relation, rows[m.column].name) for m in marks]
    assert sorted(marked) == sorted({plain(*link) for link in links})
    assert len(drawn(tmp_path / "m.svg")) == len(marked)
    assert len(rows) + unlinked == 12
    assert [row.cluster for row in rows] == sorted(row.cluster for row in rows)
    cluster = {row.name: row.cluster for row in rows}
    needs = nx.DiGraph([(a, b) for a, relation, b in links if relation != "conflictsWith"])
    between = nx.DiGraph([(cluster[a], cluster[b]) for a, b in needs.edges])
    for a, b in ((rows[m.row], rows[m.column]) for m in marks if m.column > m.row):
        assert nx.has_path(between, b.cluster, a.cluster)
        assert nx.has_path(needs, b.name, a.name) == (a.cluster == b.cluster)
