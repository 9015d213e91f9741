import re
import shutil

import pytest
import rdflib
from conftest import live_a_little
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pyoxigraph import RdfFormat, parse, serialize

from reqgraph import Project, ReqgraphError
from reqgraph.kg.editor import Editor
from reqgraph.kg.links import new_link
from reqgraph.kg.store import schema_of
from reqgraph.kg.stores import configured_server, open_store
from reqgraph.kg.views import quads
from reqgraph.loaders.rdf import rdf_kind
from reqgraph.ontology.batch import Node, node_uri
from reqgraph.ontology.schema import PREFIXES, read_schema
from reqgraph.ontology.validation import RESERVED

SUFFIXES = ["ttl", "nt", "jsonld", "rdf"]
EXTENSION = """@prefix rg: <urn:reqgraph:core#> . @prefix : <urn:example:> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix schema: <https://schema.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Goal a owl:Class ; rdfs:subClassOf rg:Requirement ; rdfs:comment "rings \\u0007" .
:supports a owl:ObjectProperty ; rdfs:subPropertyOf rg:dependsOn .
:sil a owl:DatatypeProperty ; schema:domainIncludes :Goal ;
    rdfs:range <http://www.w3.org/2001/XMLSchema#integer> .
"""
AWKWARD = ["", " ", " a\r\n\tb\r", "\x00\x1b\x7f\x85", "\ufffe\u2028", '"""\\]]>&amp;', "<<(" * 200]
TEXTS = st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8"))
VALUES = {
    str: TEXTS,
    int: st.integers(-(2**63), 2**63 - 1),
    float: st.floats(allow_nan=False, allow_infinity=False),
    bool: st.booleans(),
}


def store_of(project):
    return open_store(project.folder, configured_server())


def everything(project):
    return store_of(project).read(lambda g: (g.nodes(retired=None), g.links(retired=None)))


@pytest.fixture
def fresh(tmp_path):
    return Project(tmp_path / "restored")


@pytest.fixture
def exported(bank, tmp_path):
    def exported(suffix):
        bank.export(tmp_path / f"backup.{suffix}")
        return tmp_path / f"backup.{suffix}"

    bank.link("R-1", "requires", "R-2")
    return exported


@pytest.mark.both_stores
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_lost_project_comes_back_and_carries_on(
    demo, store_kind, tmp_path, write, request, suffix
):
    demo.import_(write("goals.ttl", EXTENSION), kind="extension")
    goals = write("goals.csv", "id,text,Kind,SIL\nG-1,No payment shall be lost.,Goal,3\n")
    demo.import_(goals, mapping={"class": "Kind", "sil": "SIL"})
    by_hand = demo.link("PAY-1", "supports", "G-1", note=" two\r\nlines\x0b\ufffe\t")
    live_a_little(demo, tmp_path)
    _, links = before = everything(demo)
    assert {link.status for link in links} >= {"proposed", "declared", "approved", "rejected"}
    assert any(link.suspect for link in links) and any(link.retired for link in links)
    demo.export(backup := tmp_path / f"backup.{suffix}")
    shutil.rmtree(demo.folder, ignore_errors=True)
    if store_kind == "neo4j":
        request.getfixturevalue("server").run("MATCH (n) DETACH DELETE n")

    assert rdf_kind(backup) == "backup"
    report = demo.import_(backup, kind="backup")
    assert (report.nodes["Requirement"], report.nodes["Goal"], report.retired) == (59, 1, 1)
    assert everything(demo) == before
    demo.export(again := tmp_path / f"again.{suffix}")
    assert again.read_bytes() == backup.read_bytes()
    demo.import_(goals, *(tmp_path / name for name in ("requirements.csv", "links.csv", "code")))
    assert everything(demo) == before
    demo.undo(by_hand.id)
    assert demo.links(relation="supports") == []


@st.composite
def nodes(draw):
    classes = read_schema().classes
    storable = {name for name, kind in classes.items() if not kind.abstract}
    kind = draw(st.sampled_from(sorted(storable - {"Retired", "Extension"})))
    types = {
        name: VALUES[t] for name, t in classes[kind].properties.items() if name not in RESERVED
    }
    key, source, part, digest = (draw(TEXTS) for _ in range(4))
    properties = draw(st.fixed_dictionaries({}, optional=types))
    uri = node_uri(source, part, key)
    return Node(uri, kind, key, source, part, digest, draw(st.booleans()), properties)


@settings(max_examples=25)
@given(st.lists(nodes(), max_size=5, unique_by=lambda n: n.uri), TEXTS, VALUES[float])
@example([], "".join(AWKWARD), 0.0)
def test_any_node_and_any_text_survive_every_syntax(tmp_path_factory, some, text, score):
    folder = tmp_path_factory.mktemp("any")
    a, b = (Node(f"urn:example:{key}", "Requirement", key) for key in "ab")
    said = dict.fromkeys(("method", "run", "evidence", "decided_by", "decided_at", "basis"), text)
    link = new_link(read_schema(), a.uri, "requires", b.uri)._replace(
        stated_in={text: text}, service="trace", score=score, verdict="approved", **said
    )
    original = Project(folder / "original")
    store_of(original).write(
        lambda t: (Editor(t).put_nodes([a, b, *some]), Editor(t).put_links([link]))
    )
    for suffix in SUFFIXES:
        original.export(folder / f"backup.{suffix}")
        restored = Project(folder / suffix)
        restored.import_(folder / f"backup.{suffix}", kind="backup")
        assert everything(restored) == everything(original)


@pytest.mark.parametrize("suffix", ["ttl", "jsonld"])
def test_a_text_too_long_for_one_literal_survives(bank, exported, fresh, suffix):
    bank.link("R-2", "requires", "R-3", note="".join(f"{n}é " for n in range(2_000_000)))
    fresh.import_(exported(suffix), kind="backup")
    assert everything(fresh) == everything(bank)


@pytest.mark.parametrize("form", [RdfFormat.TURTLE, RdfFormat.N_TRIPLES], ids=str)
def test_an_export_from_before_the_counts_restores(bank, fresh, write, form):
    bank.link("R-1", "requires", "R-2")
    schema = store_of(bank).read(schema_of)
    axioms = [axiom for axiom in schema.axioms if not axiom.subject.value.endswith("Count")]
    triples = [*axioms, *quads(schema, *everything(bank))]
    path = write("old.txt", serialize(triples, format=form, prefixes=PREFIXES))
    assert rdf_kind(path) == "backup"
    assert "no counts" in fresh.import_(path, kind="backup").notes[-1]
    assert everything(fresh) == everything(bank)


@pytest.mark.parametrize("syntax", ["turtle", "xml", "json-ld"])
def test_a_backup_that_another_tool_saved_again_restores(bank, exported, fresh, write, syntax):
    path = write("saved", rdflib.Graph().parse(exported("nt")).serialize(format=syntax))
    assert rdf_kind(path) == "backup"
    fresh.import_(path, kind="backup")
    assert everything(fresh) == everything(bank)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_backup_checked_out_on_windows_restores(bank, exported, fresh, write, suffix):
    bank.link("R-2", "requires", "R-3", note="one\ntwo\r\nthree")
    content = b"\xef\xbb\xbf" + exported(suffix).read_bytes().replace(b"\n", b"\r\n")
    fresh.import_(write("windows", content), kind="backup")
    assert everything(fresh) == everything(bank)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_backup_cut_anywhere_is_refused_and_leaves_no_project(exported, fresh, write, suffix):
    content = exported(suffix).read_bytes().rstrip()
    line_ends = [match.end() for match in re.finditer(b"\n", content)]
    for cut in [*line_ends[14::97], *line_ends[-12:], len(content) // 2, len(content) - 1]:
        with pytest.raises(ReqgraphError, match=r"cut\b.* is cut short"):
            fresh.import_(write("cut", content[:cut]), kind="backup")
    assert not fresh.folder.exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (r'.*#text> "The customer shall freeze.*\n', "", "cut short or was edited"),
        (r"<urn:reqgraph:backup>.*\n", "", "cut short or was edited"),
        (r'versionInfo> "1"', 'versionInfo> "2"', "has format 2, not 1. Upgrade reqgraph"),
        (r"#CodeFile>", "#Notebook>", "uses <urn:reqgraph:core#Notebook>.* Upgrade reqgraph"),
        (r"#row>", "#mood>", "uses <urn:reqgraph:core#mood>.* Upgrade reqgraph"),
        (r'Name> "requires"', 'Name> "implementedBy"', "damaged: implementedBy cannot lead"),
        (r".*#linkTarget> <urn.*\n", "", r"damaged: the link \w+ is not complete"),
        (r'#row> "2"', '#row> "two"', "damaged: .*'two'"),
    ],
)
def test_a_damaged_or_newer_backup_is_refused(exported, fresh, write, old, new, message):
    path = write("bad.nt", re.sub(old, new, exported("nt").read_text()))
    with pytest.raises(ReqgraphError, match=message):
        fresh.import_(path, kind="backup")
    assert not fresh.folder.exists()


def test_an_ontology_is_no_backup_and_a_backup_no_ontology(exported, fresh, write):
    axioms = serialize(parse(EXTENSION, RdfFormat.TURTLE), format=RdfFormat.N_TRIPLES)
    with pytest.raises(ReqgraphError, match="holds no project"):
        fresh.import_(write("goals.nt", axioms), kind="backup")
    with pytest.raises(ReqgraphError, match="Import it with --kind backup"):
        fresh.import_(exported("ttl"), kind="ontology")


@pytest.mark.both_stores
@pytest.mark.parametrize("dry_run", [False, True])
def test_a_backup_never_overwrites_a_project(bank, exported, dry_run):
    backup = exported("ttl")
    bank.link("R-2", "requires", "R-3")
    with pytest.raises(ReqgraphError, match="only into an empty project"):
        bank.import_(backup, kind="backup", dry_run=dry_run)
    assert len(bank.links(relation="requires")) == 2


def test_a_dry_run_checks_a_backup_and_writes_nothing(exported, fresh, tmp_path):
    report = fresh.import_(exported("ttl"), kind="backup", dry_run=True)
    assert report.nodes == {"Requirement": 3, "CodeClass": 3, "CodeFile": 3}
    assert (report.links, report.sources) == (4, ["reqs.csv", "src"])
    with pytest.raises(ReqgraphError, match="restored alone"):
        fresh.import_(exported("ttl"), tmp_path / "reqs.csv", kind="backup")
    assert not fresh.folder.exists()
